"""/why: what was recalled for an answer, with buttons to rate each item."""

from dormouse.assistant import Home
from dormouse.assistant.chat import why
from dormouse.assistant.format import shortened
from dormouse.bot.handlers import forget
from dormouse.bot.handlers.facts import saved_card
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, italic, lines, quote

group = HandlerGroup("Memory")


@group.command("why", "What was recalled for the last answer, or the one you reply to")
def explain(home: Home, request: Request) -> Card:
    if request.is_reply and not request.reply_to:
        return Card("Nothing was recalled for that message. Reply with /why to one of my answers.")
    return _page(why.explain(home, request.reply_to or None))


@group.action("why.page", once=False)
def turn_page(home: Home, reply: str, start: str) -> Card:
    return _page(why.explain(home, reply), start)


@group.action("why.useful")
def useful(home: Home, reply: str, hit: str) -> Card:
    why.rate(home, reply, hit, useful=True)
    return Card("Good. That will come up sooner for questions like this one.")


@group.action("why.wrong")
def wrong(home: Home, reply: str, hit: str) -> Card:
    why.rate(home, reply, hit, useful=False)
    return Card("I will rank that lower. What is right?", question=correct.button("It is…", hit))


@group.action("why.correct")
def correct(home: Home, hit: str, text: str) -> Card:
    return saved_card(why.correct(home, hit, text))


def _page(explanation: why.Explanation, start: str = "") -> Card:
    reply, question = explanation.reply, shortened(explanation.question, 80)

    def ratings(n: int, item: why.Recalled) -> list[Button]:
        return [
            useful.button(f"Useful {n}", reply, item.id),
            wrong.button(f"Wrong {n}", reply, item.id),
            forget.ask.button(f"Forget {n}", item.id),
        ]

    return page(
        bold(f"{'Recalled' if explanation.recalled else 'Nothing was recalled'} for “{question}”"),
        explanation.recalled,
        start,
        show=_recalled,
        buttons=ratings,
        go_to=lambda label, start: turn_page.button(label, reply, start),
    )


def _recalled(item: why.Recalled) -> Styled:
    return lines(
        shortened(item.text, 300),
        italic(f"{item.day or 'undated'} · {item.path}{' · superseded' * item.superseded}"),
        quote(shortened(item.words or "", 250)),
    )
