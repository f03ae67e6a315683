"""Telling the assistant a fact or a rule, checking a claim, and what it always knows."""

from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import bold, lines, paragraphs
from dormouse.home import Home
from dormouse.memory import Fact
from dormouse.memory.formats.fact import KEPT_OUT, PINNED
from dormouse.notes import always, facts
from dormouse.notes.links import claims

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


@group.shows("rules", "List and remove standing rules")
@group.action("rules.page", once=False)
def rules_page(home: Home, start: str = "") -> Card:
    standing = facts.rules(home)
    return page(
        bold("Standing rules") if standing else "No rules yet. Try “always answer briefly”.",
        standing,
        start,
        show=lambda rule: rule.text,
        buttons=lambda n, rule: [remove_rule.button(f"Remove {n}", rule.id)],
        go_to=rules_page.button,
    )


@group.action("facts.verified")
def save_verified(home: Home, text: str) -> Card:
    return saved_card(facts.remember(home, text, verified=True))


@group.action("leave")
def leave(_home: Home) -> Card:
    return Card("Left as it is.", in_place=True)


@group.action("rules.remove")
def remove_rule(home: Home, id: str) -> Card:
    return changes.changed(facts.remove_rule(home, id))


def saved_card(saved: facts.Saved) -> Card:
    return Card(lines(*saved.lines()), changes.undo_buttons(saved.changes))


_NO_CHANGE = "It is so already."
_HOW_TO_PIN = "To pin another fact, send /me and a word from it."


@group.command("me", "What I always know about you; add a word to pin a fact", slow=True)
def me(home: Home, request: Request) -> Card:
    if request.text:
        return me_page(home, request.text)
    known = always.about_owner(home)
    text, lately = known.always.text, lines(*known.lately_lines())
    change = [[me_page.button("Change", "", "")]] if text or known.facts else []
    if not text:
        return Card(
            lately if known.lately else "Nothing yet. Tell me about yourself, or use /remember.",
            change,
        )
    title = bold("Sent to the model with every message")
    return Card(paragraphs(title, text, lately, _HOW_TO_PIN), change)


@group.action("me.pin")
def pin(home: Home, id: str) -> Card:
    return changes.changed(always.choose(home, id, "pin"), _NO_CHANGE)


@group.action("me.keep_out")
def keep_out(home: Home, id: str) -> Card:
    return changes.changed(always.choose(home, id, "keep out"), _NO_CHANGE)


@group.action("me.auto")
def reset(home: Home, id: str) -> Card:
    return changes.changed(always.choose(home, id, "auto"), _NO_CHANGE)


@group.action("me.page", once=False)
def me_page(home: Home, words: str, start: str = "") -> Card:
    listed = always.matching(home, words) if words else always.about_owner(home).facts
    return page(
        bold("Pin a fact to every prompt, or keep it out") if listed else "No fact matches.",
        listed,
        start,
        show=always.describe,
        buttons=_buttons,
        go_to=lambda label, first: me_page.button(label, words, first),
    )


def _buttons(number: int, fact: Fact) -> list[Button]:
    pinning = (reset, "Unpin") if fact.has(PINNED) else (pin, "Pin")
    excluding = (reset, "Allow") if fact.has(KEPT_OUT) else (keep_out, "Keep out")
    return [action.button(f"{label} {number}", fact.id) for action, label in (pinning, excluding)]
