"""Searching, and what was recalled for an answer."""

from dormouse.bot.handlers import changes, forget
from dormouse.bot.handlers.facts import saved_card
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, code, italic, lines, paragraphs, quote
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.memory.secrets import reveal
from dormouse.notes import review, why
from dormouse.recall import Hit

group = HandlerGroup("Memory")

_MOST_HITS = 30


@group.command("search", "Search the notes and the journal", asks="What shall I look for?")
def search(home: Home, request: Request) -> Card:
    return search_page(home, request.text)


@group.action("search.open", once=False)
def open_hit(home: Home, id: str) -> Card:
    hit = home.recall.passage(id)
    if hit is None:
        return Card("That is no longer in memory.")
    row = [flag.button("Flag for review", id)] if hit.kind == "fact" else []
    text = paragraphs(_heading(hit), reveal(hit.text, home.memory), code(hit.path))
    return Card(text, [row, [forget.ask.button("Forget", id)]])


@group.action("search.flag")
def flag(home: Home, id: str) -> Card:
    return changes.changed(review.flag(home, id), "That is not a current fact any more.")


@group.action("search.page", once=False)
def search_page(home: Home, text: str, start: str = "") -> Card:
    hits = home.recall.search(text, home.now(), _MOST_HITS)
    title = bold(f"Found for “{shortened(text, 80)}”") if hits else "I found nothing for that."
    return page(
        lines(title, home.recall.still_reading()),
        hits,
        start,
        show=lambda hit: lines(_heading(hit), hit.preview(text)),
        buttons=lambda n, hit: [open_hit.button(f"Open {n}", hit.id)],
        go_to=lambda label, start: search_page.button(label, text, start),
    )


def _heading(hit: Hit) -> Styled:
    return italic(f"{hit.day or 'undated'} · {hit.label or hit.path}")


@group.command("why", "What was recalled for the last answer, or the one you reply to")
def explain(home: Home, request: Request) -> Card:
    if request.is_reply and not request.reply_to:
        return Card("Nothing was recalled for that message. Reply with /why to one of my answers.")
    return why_page(home, request.reply_to)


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


@group.action("why.page", once=False)
def why_page(home: Home, reply: str, start: str = "") -> Card:
    explanation = why.explain(home, reply or None)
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
        go_to=lambda label, start: why_page.button(label, reply, start),
    )


def _recalled(item: why.Recalled) -> Styled:
    return lines(
        shortened(item.text, 300),
        italic(item.provenance),
        quote(shortened(item.words or "", 250)),
    )
