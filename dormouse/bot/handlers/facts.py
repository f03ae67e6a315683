"""Telling the assistant a fact or a rule, and checking a claim against what it knows."""

from dormouse.assistant import Home
from dormouse.assistant.links import claims
from dormouse.assistant.notes import facts
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, page
from dormouse.bot.outbound.styled import bold, lines

group = HandlerGroup("Memory")


@group.command("remember", "Save a fact, as important", asks="What should I remember?")
def remember(home: Home, request: Request) -> Card:
    try:
        return saved_card(facts.remember(home, request.text))
    except facts.ContactRefused as refusal:
        offer = save_verified.button("Save as verified contact details", request.text)
        return Card(str(refusal), [[offer, leave.button("Leave it")]])


@group.command("check", "The stored evidence for and against a claim", asks="Which claim?")
def check(home: Home, request: Request) -> Card:
    return Card(lines(*claims.check(home, request.text).lines()))


@group.command("rules", "List and remove standing rules")
def rules(home: Home, _request: Request) -> Card:
    return _page(home)


@group.action("facts.verified")
def save_verified(home: Home, text: str) -> Card:
    return saved_card(facts.remember(home, text, verified=True))


@group.action("leave")
def leave(_home: Home) -> Card:
    return Card("Left as it is.", in_place=True)


@group.action("rules.page", once=False)
def turn_page(home: Home, start: str) -> Card:
    return _page(home, start)


@group.action("rules.remove")
def remove_rule(home: Home, id: str) -> Card:
    return changes.changed(facts.remove_rule(home, id))


def saved_card(saved: facts.Saved) -> Card:
    return Card(lines(*saved.lines()), changes.undo_buttons(saved.changes))


def _page(home: Home, start: str = "") -> Card:
    standing = facts.rules(home)
    return page(
        bold("Standing rules") if standing else "No rules yet. Try “always answer briefly”.",
        standing,
        start,
        show=lambda rule: rule.text,
        buttons=lambda n, rule: [remove_rule.button(f"Remove {n}", rule.id)],
        go_to=turn_page.button,
    )
