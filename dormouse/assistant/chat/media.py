"""Voice notes, photos and documents, turned into text that memory can hold.

Only a transcript can be the owner's words. What a model sees in a photo and what a document
says are kept with the origin `document`, so neither becomes a fact unasked.
"""

import hashlib
import itertools
from dataclasses import dataclass
from datetime import datetime
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from dormouse import llm
from dormouse.assistant.chat import turn
from dormouse.errors import DormouseError, RefusedError
from dormouse.importers import Document, read_document
from dormouse.memory import Message, changes, layout, one_line, quoted

if TYPE_CHECKING:
    from dormouse.assistant.home import Home

_FOLDER = "semantic/reference/documents"
_PICTURES = ("image/jpeg", "image/png", "image/webp", "image/gif")
_NAME_CHARS = 120
# Enough for "what is this?" to be answered at once; the rest is recalled from the note.
_OPENING_CHARS = 1_500


@dataclass(frozen=True)
class Filed:
    """A document that was saved as a note, and the message that records it."""

    path: str
    summary: str
    message: Message


def transcribe(home: "Home", audio: bytes) -> str:
    """The words of a voice note. The sound never leaves this machine, and is not kept."""
    settings = home.settings
    if text := llm.transcribe(audio, settings.whisper_model, settings.languages):
        return text
    raise DormouseError("I heard no words in that recording. Record it again, or type it.")


def see(
    home: "Home",
    image: bytes,
    media_type: str,
    *,
    id: str | None = None,
    time: datetime | None = None,
) -> Message:
    """Journal what the model sees in a photo. A repeat with the same `id` costs nothing."""
    if id and (seen := home.memory.journal.get(id, (time or home.now()).date())):
        return seen
    if media_type not in _PICTURES:
        raise llm.CannotSee("I cannot see pictures in that format. Send it as a photo.")
    description = home.model.describe(image, media_type, home.ledger.allowance("chat"))
    text = f"A photo, as described by {home.model.name}: {description}"
    return turn.hear(
        home, text, id=id, time=time, origin="document", speaker="Photo", medium="photo"
    )


def file_document(
    home: "Home",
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
    path, is_new = _save_note(home, document, name, hashlib.sha256(data).hexdigest()[:16], time)

    count = len(document.pages)
    title = f"{name} ({count} page{'s' * (count != 1)})" if document.paged else name
    summary = f"Filed {title} as {path}." if is_new else f"{title} is already filed as {path}."
    if document.paged and (blank := document.pages.count("")):
        summary += f" I found no text on {blank} of its pages, so those cannot be searched."

    whole = "\n\n".join(filter(None, document.pages))
    extent = "It reads" if len(whole) <= _OPENING_CHARS else "It begins"
    text = f"The document {title}, filed as {path}. {extent}:\n\n{whole[:_OPENING_CHARS]}"
    message = turn.hear(
        home, text, id=id, time=time, origin="document", speaker=name, medium="document"
    )
    return Filed(path, summary, message)


def _save_note(
    home: "Home", document: Document, name: str, fingerprint: str, time: datetime
) -> tuple[str, bool]:
    """The note's path, and whether it is new. Another file of the same name gets another note."""
    memory = home.memory
    with memory.tree.lock():
        for note in memory.notes.all():
            if note.value("fingerprint") == fingerprint:
                return note.path, False
        stem = f"{_FOLDER}/{layout.slug(PureWindowsPath(name).stem)}"
        paths = (f"{stem}.md" if n == 1 else f"{stem}-{n}.md" for n in itertools.count(1))
        path = next(path for path in paths if memory.tree.stamp(path) is None)
        header = layout.Place(path, name, "reference").skeleton(
            origin="document", received=time.date(), fingerprint=fingerprint
        )
        change = changes.create(path, header + _body(document), f"Filed {name}")
        for _, reason in memory.apply([change], "owner", time).refused:
            raise RefusedError(f"{name} was not filed. {reason}")
    return path, True


def _body(document: Document) -> str:
    """Quoted, so that no line is parsed as a heading or a fact."""
    if not document.paged:
        return f"\n{quoted(document.pages[0])}"
    return "".join(
        f"\n## Page {number}\n\n{quoted(page)}"
        for number, page in enumerate(document.pages, 1)
        if page
    )
