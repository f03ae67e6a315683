"""Voice notes, photos and documents, turned into text that memory can hold.

Only a transcript can be the owner's words. What a model sees in a photo and what a document
says are kept with the origin `document`, so neither becomes a fact unasked.
"""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from dormouse import llm
from dormouse.assistant.chat import turn
from dormouse.assistant.chat.browsing import excerpt
from dormouse.assistant.notes import documents
from dormouse.errors import DormouseError
from dormouse.importers import read_document
from dormouse.memory import Message, one_line

if TYPE_CHECKING:
    from dormouse.assistant.home import Home

_PICTURES = ("image/jpeg", "image/png", "image/webp", "image/gif")
_NAME_CHARS = 120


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


def describe(home: "Home", image: bytes, media_type: str) -> str:
    if media_type not in _PICTURES:
        raise llm.CannotSee("I cannot see pictures in that format. Send it as a photo.")
    description = home.model.describe(image, media_type, home.ledger.allowance("chat"))
    return f"A photo, as described by {home.model.name}: {description}"


def document_excerpt(home: "Home", data: bytes, file_name: str, question: str) -> str:
    """As much as a turn has room for, of a document that is not to be filed."""
    pages = read_document(data, file_name or "That file").pages
    return excerpt("\n\n".join(pages), question, home.model.reply_chars // 5)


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
    text = describe(home, image, media_type)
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
    stem, fingerprint = PureWindowsPath(name).stem, hashlib.sha256(data).hexdigest()[:16]
    path, is_new = documents.save(home, document, name, time, stem=stem, fingerprint=fingerprint)

    count = len(document.pages)
    title = f"{name} ({count} page{'s' * (count != 1)})" if document.paged else name
    summary = f"Filed {title} as {path}." if is_new else f"{title} is already filed as {path}."
    if document.paged and (blank := document.pages.count("")):
        summary += f" I found no text on {blank} of its pages, so those cannot be searched."

    text = documents.journal_text(title, path, document)
    message = turn.hear(
        home, text, id=id, time=time, origin="document", speaker=name, medium="document"
    )
    return Filed(path, summary, message)
