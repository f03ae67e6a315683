"""Telling the assistant a fact or a rule, checking a claim, and what it always knows."""

from functools import partial

from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import bold, lines, paragraphs
from dormouse.home import Home
from dormouse.lang.translation import N_, _
from dormouse.memory import Fact
from dormouse.memory.formats.fact import KEPT_OUT, PINNED
from dormouse.notes import always, facts
from dormouse.notes.links import claims

group = HandlerGroup(N_("Memory"))


@group.command("remember", N_("Save a fact, as important"), asks=N_("What should I remember?"))
def remember(home: Home, request: Request) -> Card:
    try:
        return saved_card(facts.remember(home, request.text))
    except facts.ContactRefused as refusal:
        offer = save_verified.button(_("Save as verified contact details"), request.text)
        return Card(str(refusal), [[offer, leave.button(_("Leave it"))]])


@group.command("check", N_("The stored evidence for and against a claim"), asks=N_("Which claim?"))
def check(home: Home, request: Request) -> Card:
    return Card(lines(*claims.check(home, request.text).lines()))


@group.shows("rules", N_("List and remove standing rules"))
@group.action("rules.page", once=False)
def rules_page(home: Home, start: str = "") -> Card:
    standing = facts.rules(home)
    return page(
        bold(_("Standing rules")) if standing else _("No rules yet. Try “always answer briefly”."),
        standing,
        start,
        show=lambda rule: rule.text,
        buttons=lambda rule: [remove_rule.button(_("Remove {n}"), rule.id)],
        go_to=rules_page.button,
    )


@group.action("facts.verified")
def save_verified(home: Home, text: str) -> Card:
    return saved_card(facts.remember(home, text, verified=True))


@group.action("leave")
def leave(_home: Home) -> Card:
    return Card(_("Left as it is."), in_place=True)


@group.action("rules.remove")
def remove_rule(home: Home, id: str) -> Card:
    return changes.changed(facts.remove_rule(home, id))


def saved_card(saved: facts.Saved) -> Card:
    return Card(lines(*saved.lines()), changes.undo_buttons(saved.changes))


@group.command("me", N_("What I always know about you; add a word to pin a fact"), slow=True)
def me(home: Home, request: Request) -> Card:
    if request.text:
        return me_page(home, request.text)
    known = always.about_owner(home)
    text, lately = known.always.text, lines(*known.lately_lines())
    change = [[me_page.button(_("Change"), "", "")]] if text or known.facts else []
    if not text:
        return Card(
            lately if known.lately else _("Nothing yet. Tell me about yourself, or use /remember."),
            change,
        )
    title = bold(_("Sent to the model with every message"))
    how_to_pin = _("To pin another fact, send /me and a word from it.")
    return Card(paragraphs(title, text, lately, how_to_pin), change)


def _choose(home: Home, id: str, choice: always.Choice) -> Card:
    return changes.changed(always.choose(home, id, choice), _("It is so already."))


pin = group.action("me.pin")(partial(_choose, choice="pin"))
keep_out = group.action("me.keep_out")(partial(_choose, choice="keep out"))
reset = group.action("me.auto")(partial(_choose, choice="auto"))


@group.action("me.page", once=False)
def me_page(home: Home, words: str, start: str = "") -> Card:
    listed = always.matching(home, words) if words else always.about_owner(home).facts
    return page(
        bold(_("Pin a fact to every prompt, or keep it out")) if listed else _("No fact matches."),
        listed,
        start,
        show=always.describe,
        buttons=_buttons,
        go_to=lambda label, first: me_page.button(label, words, first),
    )


def _buttons(fact: Fact) -> list[Button]:
    pinning = (reset, _("Unpin {n}")) if fact.has(PINNED) else (pin, _("Pin {n}"))
    excluding = (reset, _("Allow {n}")) if fact.has(KEPT_OUT) else (keep_out, _("Keep out {n}"))
    return [action.button(label, fact.id) for action, label in (pinning, excluding)]
