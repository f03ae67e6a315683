"""Telling the assistant a fact or a rule, and checking a claim against what it knows."""

from dormouse.assistant import Home
from dormouse.assistant.links import claims
from dormouse.assistant.notes import facts
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import Request, Topic
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.paging import page
from dormouse.bot.outbound.styled import bold, lines

topic = Topic("Memory")


@topic.command("remember", "Save a fact, as important", asks="What should I remember?")
def remember(home: Home, request: Request) -> Card:
    try:
        return saved_card(facts.remember(home, request.text))
    except facts.ContactRefused as refusal:
        offer = save_verified.button("Save as verified contact details", request.text)
        return Card(str(refusal), [[offer, leave.button("Leave it")]])


@topic.command("check", "The stored evidence for and against a claim", asks="Which claim?")
def check(home: Home, request: Request) -> Card:
    return Card(lines(*claims.check(home, request.text).lines()))


@topic.command("rules", "List and remove standing rules")
def rules(home: Home, _request: Request) -> Card:
    return _page(home, 0, in_place=False)


@topic.action("facts.verified")
def save_verified(home: Home, text: str) -> Card:
    return saved_card(facts.remember(home, text, verified=True))


@topic.action("leave")
def leave(_home: Home) -> Card:
    return Card("Left as it is.", in_place=True)


@topic.action("rules.page", once=False)
def turn(home: Home, start: str) -> Card:
    return _page(home, int(start), in_place=True)


@topic.action("rules.remove")
def remove_rule(home: Home, id: str) -> Card:
    return changes.changed(facts.remove_rule(home, id))


def saved_card(saved: facts.Saved) -> Card:
    return Card(lines(*saved.lines()), changes.undo_buttons(saved.changes))


def _page(home: Home, start: int, *, in_place: bool) -> Card:
    standing = facts.rules(home)
    return page(
        bold("Standing rules") if standing else "No rules yet. Try “always answer briefly”.",
        standing,
        start,
        show=lambda rule: rule.text,
        buttons=lambda n, rule: [remove_rule.button(f"Remove {n}", rule.id)],
        turn=turn.button,
        in_place=in_place,
    )
