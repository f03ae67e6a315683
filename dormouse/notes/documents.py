"""Keeping a document or a web page as a note, attributed so that it never becomes a fact."""

import hashlib
import itertools
from dataclasses import dataclass
from datetime import datetime
from pathlib import PureWindowsPath

from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.documents import Document, read_document
from dormouse.lang.encoding import digest, one_line
from dormouse.lang.format import counted, spoken_number
from dormouse.lang.translation import _, ngettext
from dormouse.memory import Message, changes, layout, mask, quoted
from dormouse.notes.messages import hear
from dormouse.web import WebPage

_FOLDER = "semantic/reference/documents"
# Enough for "what is this?" to be answered at once; the rest is recalled from the note.
_OPENING_CHARS = 1_500
_NAME_CHARS = 120


@dataclass(frozen=True)
class Filed:
    """A document that was saved as a note, and the message that records it."""

    path: str
    summary: str
    message: Message


def file_document(
    home: Home,
    data: bytes,
    file_name: str,
    *,
    id: str | None = None,
    time: datetime | None = None,
) -> Filed:
    """Keep a document's text as a note. The same file sent twice makes one note."""
    name = one_line(PureWindowsPath(file_name).name)[-_NAME_CHARS:] or "document"
    document = read_document(data, name)
    time = time or home.now()
    stem, fingerprint = PureWindowsPath(name).stem, hashlib.sha256(data).hexdigest()[:16]
    path, is_new = save(home, document, name, time, stem=stem, fingerprint=fingerprint)

    count = len(document.pages)
    pages = ngettext("{n} page", "{n} pages", count).format(n=spoken_number(count))
    title = f"{name} ({pages})" if document.paged else name
    summary = (
        _("Filed {title} as {path}.").format(title=title, path=path)
        if is_new
        else _("{title} is already filed as {path}.").format(title=title, path=path)
    )
    if document.paged and (blank := document.pages.count("")):
        summary += " " + _(
            "I found no text on {blank} of its pages, so those cannot be searched."
        ).format(blank=blank)

    stored = f"{name} ({counted(count, 'page')})" if document.paged else name
    text = journal_text(stored, path, document)
    message = hear(home, text, id=id, time=time, origin="document", speaker=name, medium="document")
    return Filed(path, summary, message)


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
        change = changes.create(
            path, header + source + _body(document), _("Filed {name}").format(name=name)
        )
        for _change, reason in memory.apply([change], "owner", time).refused:
            raise RefusedError(_("{name} was not filed. {reason}").format(name=name, reason=reason))
    return path, True


def save_page(home: Home, page: WebPage, time: datetime) -> str:
    """Returns the text with which the journal records it."""
    title, url = page.title, mask(page.url)
    text = page.text
    # A redirect or a tracking parameter gives a page that is already saved another address.
    saved = ((note.value("url"), note.value("fingerprint")) for note in home.memory.notes.all())
    same = (mark for address, mark in saved if address and mark == digest(address, text, length=16))
    fingerprint = next(same, digest(url, text, length=16))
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
