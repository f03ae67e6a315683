"""Searching: pages of previews, and one result in full."""

from dormouse.assistant import Home
from dormouse.assistant.format import shortened
from dormouse.assistant.notes import review
from dormouse.bot.handlers import changes, forget
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, page
from dormouse.bot.outbound.styled import Styled, bold, code, italic, lines, paragraphs
from dormouse.recall import Hit

group = HandlerGroup("Memory")

_MOST_HITS = 30


@group.command("search", "Search the notes and the journal", asks="What shall I look for?")
def search(home: Home, request: Request) -> Card:
    return _page(home, request.text)


@group.action("search.page", once=False)
def turn_page(home: Home, text: str, start: str) -> Card:
    return _page(home, text, start)


@group.action("search.open", once=False)
def open_hit(home: Home, id: str) -> Card:
    hit = home.recall.passage(id)
    if hit is None:
        return Card("That is no longer in memory.")
    row = [flag.button("Flag for review", id)] if hit.kind == "fact" else []
    text = paragraphs(_heading(hit), hit.text, code(hit.path))
    return Card(text, [row, [forget.ask.button("Forget", id)]])


@group.action("search.flag")
def flag(home: Home, id: str) -> Card:
    return changes.changed(review.flag(home, id), "That is not a current fact any more.")


def _page(home: Home, text: str, start: str = "") -> Card:
    hits = home.recall.search(text, home.now(), _MOST_HITS)
    return page(
        bold(f"Found for “{shortened(text, 80)}”") if hits else "I found nothing for that.",
        hits,
        start,
        show=lambda hit: lines(_heading(hit), hit.preview(text)),
        buttons=lambda n, hit: [open_hit.button(f"Open {n}", hit.id)],
        go_to=lambda label, start: turn_page.button(label, text, start),
    )


def _heading(hit: Hit) -> Styled:
    return italic(f"{hit.day or 'undated'} · {hit.label or hit.path}")
