"""Tools for reading memory."""

from datetime import date

from dormouse.agenda import open_items
from dormouse.chat.exchange import Exchange
from dormouse.chat.tools.tool import tool
from dormouse.chat.trust import Effect
from dormouse.errors import NotFoundError
from dormouse.lang.dates import Period
from dormouse.lang.format import counted, shortened
from dormouse.lang.words import fold
from dormouse.memory import Message

_PAGE_CHARS = 6000
_LISTED = 25


@tool(Effect.READS)
def search_memory(
    turn: Exchange,
    query: str,
    first_day: date | None = None,
    last_day: date | None = None,
    page: int = 1,
) -> str:
    """Search the owner's notes and past conversations. Gives short previews, each with an id.

    Args:
        query: What to look for, with any names and dates.
        first_day: Give either day to list every message with all the words, newest first.
        last_day: Included.
        page: Of that list.
    """
    recall, period = turn.home.recall, Period(first_day or date.min, last_day or date.max)
    best = recall.search(query, turn.home.now(), 12)  # which also brings the index up to date
    start = (max(page, 1) - 1) * _LISTED
    count, hits = recall.messages_with(query, period, slice(start, start + _LISTED))
    ending = f"{counted(count, 'message')} in all with every word."
    if not (first_day or last_day):
        hits, ending = best, f"These are the best {len(best)}. {ending}"
    elif start + _LISTED < count:
        ending += f" Ask for page {max(page, 1) + 1} to read on."
    elif not count:
        hits = [hit for hit in best if hit.day and hit.day in period]
    turn.recalled(hits)
    lines = (f"{h.id} {h.day or 'undated'} {h.label}: {h.preview(query, 240)}" for h in hits)
    return "\n".join([*lines, ending]) if hits or count else "Nothing found."


@tool(Effect.READS)
def read_memory(turn: Exchange, id: str, page: int = 1) -> str:
    """Read a search result in full: the whole message, or the whole note that holds it.

    Args:
        id: From search_memory.
        page: For a long one, which page.
    """
    memory, hit = turn.home.memory, turn.home.recall.passage(id)
    if hit and (message := memory.journal.get(id.partition(".")[0], hit.day)):
        turn.secrets.look_up(hit.text, memory)
        return _page(turn, _line(*turn.shown([message])), page)
    note = memory.notes.get(hit.path) if hit else None
    if note is None:
        raise NotFoundError("Nothing has that id. Use one from search_memory.")
    text = turn.shown_note(note)
    return _page(turn, f"{note.path}, in the words of the {note.origin}:\n{text}", page)


@tool(Effect.READS)
def read_journal(
    turn: Exchange, first_day: date, last_day: date, subject: str = "", page: int = 1
) -> str:
    """Read what was said between two days, in order. Use it for recaps.

    Args:
        first_day: As YYYY-MM-DD.
        last_day: As YYYY-MM-DD, included.
        subject: If given, only messages with any of these words.
        page: Which page, when the result says that it was cut.
    """
    words = fold(subject).split()
    lines = [
        shortened(_line(message), 200 if message.by_assistant else 1000)
        for message in turn.shown(list(turn.home.memory.journal.messages(first_day, last_day)))
        if not words or any(word in fold(message.text) for word in words)
    ]
    return _page(turn, "\n".join(lines), page) if lines else "Nothing was said then."


@tool(Effect.READS)
def whats_open(turn: Exchange, page: int = 1) -> str:
    """Every open task and list item, today's reminders and the upcoming dated facts.

    Args:
        page: Which page, when the result says that it was cut.
    """
    return _page(turn, "\n".join(open_items.today(turn.home).lines()), page)


def _line(message: Message) -> str:
    return f"{message.time:%a %Y-%m-%d %H:%M} {message.speaker} ({message.origin}): {message.text}"


def _page(turn: Exchange, text: str, page: int) -> str:
    size = min(_PAGE_CHARS, turn.home.model.context_chars // 6)
    pages = -(-len(text) // size)
    page = min(max(page, 1), pages)
    cut = f"\n[Cut: this is page {page} of {pages}. Ask for page {page + 1} to read on.]"
    return text[(page - 1) * size : page * size] + (cut if page < pages else "")
