"""Voice notes, photos and documents, turned into text that memory can hold.

Only a transcript can be the owner's words. What a model sees in a photo and what a document
says are kept with the origin `document`, so neither becomes a fact unasked.
"""

from datetime import datetime

from dormouse import llm
from dormouse.chat.browsing import excerpt
from dormouse.errors import DormouseError
from dormouse.home import Home
from dormouse.lang.documents import read_document
from dormouse.lang.translation import _
from dormouse.memory import Message
from dormouse.notes.messages import hear

PICTURES = ("image/jpeg", "image/png", "image/webp", "image/gif")


def transcribe(home: Home, audio: bytes) -> str:
    """The words of a voice note. The sound never leaves this machine, and is not kept."""
    settings = home.settings
    if text := llm.transcribe(audio, settings.whisper_model, settings.languages):
        return text
    raise DormouseError(_("I heard no words in that recording. Record it again, or type it."))


def describe(home: Home, image: bytes, media_type: str) -> str:
    if media_type not in PICTURES:
        raise llm.CannotSee(_("I cannot see pictures in that format. Send it as a photo."))
    description = home.model.describe(image, media_type, home.ledger.allowance("chat"))
    return f"A photo, as described by {home.model.name}: {description}"


def document_excerpt(home: Home, data: bytes, file_name: str, question: str) -> str:
    """As much as a turn has room for, of a document that is not to be filed."""
    pages = read_document(data, file_name or _("That file")).pages
    return excerpt("\n\n".join(pages), question, home.model.reply_chars // 5)


def see(
    home: Home,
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
    return hear(home, text, id=id, time=time, origin="document", speaker="Photo", medium="photo")
