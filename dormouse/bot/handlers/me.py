"""What the assistant always knows, and pinning a fact to it or keeping one out."""

from dormouse.assistant import Home
from dormouse.assistant.notes import always
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import bold, paragraphs
from dormouse.memory import Fact, mask
from dormouse.memory.fact import KEPT_OUT, PINNED

group = HandlerGroup("Memory")

_NO_CHANGE = "It is so already."
_HOW_TO_PIN = "To pin another fact, send /me and a word from it."


@group.command("me", "What I always know about you; add a word to pin a fact", slow=True)
def me(home: Home, request: Request) -> Card:
    if request.text:
        return _page(home, request.text)
    text = always.always(home, wait=home.index_nearly_ready()).text
    change = [[turn_page.button("Change", "", "")]] if text or always.kept_out(home) else []
    if not text:
        return Card("Nothing yet. Tell me about yourself, or use /remember.", change)
    return Card(paragraphs(bold("Sent to the model with every message"), text, _HOW_TO_PIN), change)


@group.action("me.page", once=False)
def turn_page(home: Home, words: str, start: str) -> Card:
    return _page(home, words, start)


@group.action("me.pin")
def pin(home: Home, id: str) -> Card:
    return changes.changed(always.choose(home, id, "pin"), _NO_CHANGE)


@group.action("me.keep_out")
def keep_out(home: Home, id: str) -> Card:
    return changes.changed(always.choose(home, id, "keep out"), _NO_CHANGE)


@group.action("me.auto")
def reset(home: Home, id: str) -> Card:
    return changes.changed(always.choose(home, id, "auto"), _NO_CHANGE)


def _page(home: Home, words: str, start: str = "") -> Card:
    if words:
        listed = always.matching(home, words)
    else:
        listed = [*always.always(home).facts, *always.kept_out(home)]
    return page(
        bold("Pin a fact to every prompt, or keep it out") if listed else "No fact matches.",
        listed,
        start,
        show=_shown,
        buttons=_buttons,
        go_to=lambda label, first: turn_page.button(label, words, first),
    )


def _shown(fact: Fact) -> str:
    return mask(fact.text) + " (pinned)" * fact.has(PINNED) + " (kept out)" * fact.has(KEPT_OUT)


def _buttons(number: int, fact: Fact) -> list[Button]:
    pinning = (reset, "Unpin") if fact.has(PINNED) else (pin, "Pin")
    excluding = (reset, "Allow") if fact.has(KEPT_OUT) else (keep_out, "Keep out")
    return [action.button(f"{label} {number}", fact.id) for action, label in (pinning, excluding)]
