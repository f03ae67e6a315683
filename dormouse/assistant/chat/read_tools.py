"""The model's tools for reading memory. Their docstrings are the tool descriptions."""

from datetime import date

from dormouse.assistant.agenda import open_items
from dormouse.assistant.format import shortened
from dormouse.assistant.home import Home
from dormouse.errors import NotFoundError
from dormouse.llm import read_only
from dormouse.memory import Message, mask
from dormouse.text.words import fold

UNTRUSTED_ORIGINS = ("forwarded", "document")
AFTER_A_SEARCH = "web"
"""The medium of a reply that may repeat search results, which are not journalled themselves."""
_PAGE_CHARS = 6000


class ReadTools:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.untrusted: list[str] = []
        """What the model has been shown of text that somebody else wrote."""

    @read_only
    def search_memory(self, query: str) -> str:
        """Search the owner's notes and past conversations. Gives short previews, each with an id.

        Args:
            query: What to look for, with any names and dates.
        """
        hits = self._home.recall.search(query, self._home.now(), 12)
        self.untrusted += (hit.text for hit in hits if hit.origin in UNTRUSTED_ORIGINS)
        lines = (f"{h.id} {h.day or 'undated'} {h.label}: {h.preview(query, 240)}" for h in hits)
        return "\n".join(lines) or "Nothing found."

    @read_only
    def read_memory(self, id: str, page: int = 1) -> str:
        """Read a search result in full: the whole message, or the whole note that holds it.

        Args:
            id: From search_memory.
            page: For a long one, which page.
        """
        memory, hit = self._home.memory, self._home.recall.passage(id)
        if hit and (message := memory.journal.get(id.partition(".")[0], hit.day)):
            return self._page(self._shown(message), page)
        note = memory.notes.get(hit.path) if hit else None
        if note is None:
            raise NotFoundError("Nothing has that id. Use one from search_memory.")
        self.untrusted += [note.text] * (note.origin in UNTRUSTED_ORIGINS)
        return self._page(
            f"{note.path}, in the words of the {note.origin}:\n{mask(note.text)}", page
        )

    @read_only
    def read_journal(
        self, first_day: date, last_day: date, subject: str = "", page: int = 1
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
            shortened(self._shown(message), 200 if message.origin == "assistant" else 1000)
            for message in self._home.memory.journal.messages(first_day, last_day)
            if not words or any(word in fold(message.text) for word in words)
        ]
        return self._page("\n".join(lines), page) if lines else "Nothing was said then."

    @read_only
    def whats_open(self, page: int = 1) -> str:
        """Every open task and list item, today's reminders and the upcoming dated facts.

        Args:
            page: Which page, when the result says that it was cut.
        """
        return self._page("\n".join(open_items.today(self._home).lines()), page)

    def _shown(self, message: Message) -> str:
        self.untrusted += [message.text] * (message.origin in UNTRUSTED_ORIGINS)
        who = f"{message.speaker} ({message.origin})"
        return f"{message.time:%a %Y-%m-%d %H:%M} {who}: {mask(message.text)}"

    def _page(self, text: str, page: int) -> str:
        size = min(_PAGE_CHARS, self._home.model.context_chars // 6)
        pages = -(-len(text) // size)
        page = min(max(page, 1), pages)
        cut = f"\n[Cut: this is page {page} of {pages}. Ask for page {page + 1} to read on.]"
        return text[(page - 1) * size : page * size] + (cut if page < pages else "")
