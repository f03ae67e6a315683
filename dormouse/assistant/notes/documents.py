"""Keeping a document or a web page as a note, attributed so that it never becomes a fact."""

import itertools
from datetime import datetime

from dormouse.assistant.home import Home
from dormouse.errors import RefusedError
from dormouse.importers import Document
from dormouse.memory import changes, layout, mask, quoted
from dormouse.text.encoding import digest
from dormouse.web import WebPage

_FOLDER = "semantic/reference/documents"
# Enough for "what is this?" to be answered at once; the rest is recalled from the note.
_OPENING_CHARS = 1_500


def save(
    home: Home,
    document: Document,
    name: str,
    time: datetime,
    *,
    stem: str,
    fingerprint: str,
    url: str = "",
) -> tuple[str, bool]:
    """The note's path, and whether it is new. Another text of the same name gets another note."""
    memory = home.memory
    with memory.tree.lock():
        for note in memory.notes.all():
            if note.value("fingerprint") == fingerprint:
                return note.path, False
        stem = f"{_FOLDER}/{layout.slug(stem)}"
        paths = (f"{stem}.md" if n == 1 else f"{stem}-{n}.md" for n in itertools.count(1))
        path = next(path for path in paths if memory.tree.stamp(path) is None)
        header = layout.Place(path, name, "reference").skeleton(
            origin="document", url=url, received=time.date(), fingerprint=fingerprint
        )
        # In the text too, so that recall brings the address with the page.
        source = f"\n{quoted(f'From {url}')}" if url else ""
        change = changes.create(path, header + source + _body(document), f"Filed {name}")
        for _, reason in memory.apply([change], "owner", time).refused:
            raise RefusedError(f"{name} was not filed. {reason}")
    return path, True


def save_page(home: Home, page: WebPage, time: datetime) -> str:
    """Returns the text with which the journal records it."""
    title, url = page.title, mask(page.url)
    fingerprint = digest(url, page.text, length=16)
    path, _ = save(home, page.document, title, time, stem=title, fingerprint=fingerprint, url=url)
    return journal_text(f"{title} ({url})", path, page.document)


def journal_text(title: str, path: str, document: Document) -> str:
    whole = "\n\n".join(filter(None, document.pages))
    extent = "It reads" if len(whole) <= _OPENING_CHARS else "It begins"
    return f"The document {title}, filed as {path}. {extent}:\n\n{whole[:_OPENING_CHARS]}"


def _body(document: Document) -> str:
    """Quoted, so that no line is parsed as a heading or a fact."""
    if not document.paged:
        return f"\n{quoted(document.pages[0])}"
    return "".join(
        f"\n## Page {number}\n\n{quoted(page)}"
        for number, page in enumerate(document.pages, 1)
        if page
    )
