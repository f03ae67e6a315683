"""Searching: pages of previews, and one result in full."""

from dormouse.assistant import Home
from dormouse.assistant.format import shortened
from dormouse.assistant.notes import review
from dormouse.bot.handlers import changes, forget
from dormouse.bot.handlers.registry import Request, Topic
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.paging import page
from dormouse.bot.outbound.styled import Styled, bold, code, italic, lines, paragraphs
from dormouse.recall import Hit

topic = Topic("Memory")

_MOST_HITS = 30


@topic.command("search", "Search the notes and the journal", asks="What shall I look for?")
def search(home: Home, request: Request) -> Card:
    return _page(home, request.text, 0, in_place=False)


@topic.action("search.page", once=False)
def turn(home: Home, text: str, start: str) -> Card:
    return _page(home, text, int(start), in_place=True)


@topic.action("search.open", once=False)
def open_hit(home: Home, id: str) -> Card:
    hit = home.recall.passage(id)
    if hit is None:
        return Card("That is no longer in memory.")
    row = [flag.button("Flag for review", id)] if hit.kind == "fact" else []
    text = paragraphs(_heading(hit), hit.text, code(hit.path))
    return Card(text, [row, [forget.ask.button("Forget", id)]])


@topic.action("search.flag")
def flag(home: Home, id: str) -> Card:
    return changes.changed(review.flag(home, id), "That is not a current fact any more.")


def _page(home: Home, text: str, start: int, *, in_place: bool) -> Card:
    hits = home.recall.search(text, home.now(), _MOST_HITS)
    return page(
        bold(f"Found for “{shortened(text, 80)}”") if hits else "I found nothing for that.",
        hits,
        start,
        show=lambda hit: lines(_heading(hit), hit.preview(text)),
        buttons=lambda n, hit: [open_hit.button(f"Open {n}", hit.id)],
        turn=lambda label, start: turn.button(label, text, start),
        in_place=in_place,
    )


def _heading(hit: Hit) -> Styled:
    return italic(f"{hit.day or 'undated'} · {hit.label or hit.path}")
