"""Forgetting: show what matches, ask once, erase."""

from dormouse.assistant import Home
from dormouse.assistant.notes import forget
from dormouse.bot.handlers.facts import leave
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import bold, lines, paragraphs

group = HandlerGroup("Memory")


@group.command("forget", "Erase a phrase or a person for good", asks="What, or whom?")
def by_phrase(home: Home, request: Request) -> Card:
    return _question(home, request.text, "")


@group.action("forget.ask", once=False)
def ask(home: Home, id: str) -> Card:
    return _question(home, "", id)


@group.action("forget.erase")
def erase(home: Home, phrase: str, id: str) -> Card:
    # In place, so that the preview's copy of the words leaves the chat too.
    return Card(lines(*forget.forget(home, phrase, id or None).lines()), in_place=True)


def _question(home: Home, phrase: str, id: str) -> Card:
    preview = forget.preview(home, phrase, id or None)
    if not preview.found:
        return Card(lines(*preview.lines()))
    text = paragraphs(lines(*preview.lines()), bold("Erase all of this? There is no undo."))
    return Card(text, [[erase.button("Erase", phrase, id), leave.button("Keep")]])
