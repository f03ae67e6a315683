"""An update from Telegram, reduced to what the bot needs and can store as plain columns."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import telegram
from telegram import Message, Update

from dormouse.bot.outbound.styled import well_formed

Kind = Literal["text", "voice", "photo", "document", "unreadable", "command", "edit", "press"]

_COMMAND = re.compile(r"/([A-Za-z][A-Za-z0-9_]*)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)
_SPOKEN_COMMANDS = {"dream": "/dream", "consolidate memory": "/dream"}
_UNREADABLE = ("animation", "video", "live_photo", "story", "paid_media", "game", "invoice")


@dataclass(frozen=True)
class Incoming:
    update_id: int
    kind: Kind
    message_id: int
    sent: int
    text: str = ""
    speaker: str = ""  # who wrote a forward
    reply_to: int = 0
    quote: str = ""
    medium: str = ""
    file_id: str = ""
    file_name: str = ""
    file_size: int = 0
    media_type: str = ""
    button: str = ""
    query_id: str = ""

    @property
    def command(self) -> tuple[str, str]:
        """The name and the rest of the line; both empty if this is no command."""
        match = _COMMAND.fullmatch(self.text) if self.kind == "command" else None
        return (match[1].lower(), match[2] or "") if match else ("", "")


def read(update: Update) -> Incoming | None:
    """None for an update that needs no answer, such as a pinned message or a new wallpaper."""
    if query := update.callback_query:
        message_id = query.message.message_id if query.message else 0
        button = well_formed(query.data or "")
        return Incoming(update.update_id, "press", message_id, 0, button=button, query_id=query.id)
    message = update.message or update.edited_message
    if message is None:
        return None
    answered = message.reply_to_message
    quoted = message.quote.text if message.quote else answered and _words(answered)
    item = Incoming(
        update.update_id,
        "edit" if update.edited_message else "text",
        message.message_id,
        int(message.date.timestamp()),
        text=_words(message),
        speaker=_author(message.forward_origin),
        reply_to=answered.message_id if answered else 0,
        quote=quoted or "",
    )
    content = item if update.edited_message else _with_content(item, message)
    if content is None:
        return None
    texts = ("text", "speaker", "quote", "file_name")
    return replace(content, **{name: well_formed(getattr(content, name)) for name in texts})  # type: ignore[arg-type]


def _with_content(item: Incoming, message: Message) -> Incoming | None:
    if message.text:
        line = _SPOKEN_COMMANDS.get(item.text.strip(" .!\n").lower(), item.text.strip())
        # A forwarded "/forget everything" is somebody else's text, not the owner's command.
        if _COMMAND.fullmatch(line) and not item.speaker:
            return replace(item, kind="command", text=line)
        return item
    for medium in _UNREADABLE:  # first, because an animation also arrives as a document
        if getattr(message, medium, None):
            return replace(item, kind="unreadable", medium=medium.replace("_", " "))
    if sound := message.voice or message.audio or message.video_note:
        return _with_file(replace(item, medium="voice"), "voice", sound)
    if message.photo:
        return _with_file(replace(item, media_type="image/jpeg"), "photo", message.photo[-1])
    if document := message.document:
        media_type = document.mime_type or ""
        is_picture = media_type in {"image/jpeg", "image/png", "image/webp", "image/gif"}
        named = replace(item, file_name=document.file_name or "", media_type=media_type)
        return _with_file(named, "photo" if is_picture else "document", document)
    if shared := _shared(message):
        return replace(item, medium=shared[0], text=shared[1])
    return None


def _with_file(
    item: Incoming,
    kind: Kind,
    file: telegram.Voice
    | telegram.Audio
    | telegram.VideoNote
    | telegram.PhotoSize
    | telegram.Document,
) -> Incoming:
    return replace(item, kind=kind, file_id=file.file_id, file_size=file.file_size or 0)


def _shared(message: Message) -> tuple[str, str] | None:
    """The medium of a message without text, and a description to journal in its place."""
    if sticker := message.sticker:
        return "sticker", sticker.emoji or "(a sticker)"
    if venue := message.venue:
        return "location", f"Shared a place: {venue.title}, {venue.address}"
    if place := message.location:
        return "location", f"Shared a location: {place.latitude:.5f}, {place.longitude:.5f}"
    if contact := message.contact:
        name = f"{contact.first_name} {contact.last_name or ''}".strip()
        return "contact", f"Shared a contact: {name}, {contact.phone_number}"
    if poll := message.poll:
        return (
            "poll",
            f"Shared a poll: {poll.question} ({' / '.join(o.text for o in poll.options)})",
        )
    if checklist := message.checklist:
        return "checklist", "\n- ".join([checklist.title, *(task.text for task in checklist.tasks)])
    if dice := message.dice:
        return "dice", f"{dice.emoji} {dice.value}"
    return None


def _words(message: Message) -> str:
    """The text or caption, followed by the URLs of its text links."""
    entities = (*message.entities, *message.caption_entities)
    hidden = (entity.url for entity in entities if entity.url)
    return "\n".join([message.text or message.caption or "", *hidden])


def _author(origin: telegram.MessageOrigin | None) -> str:
    match origin:
        case None:
            return ""
        case telegram.MessageOriginUser():
            name = origin.sender_user.full_name
        case telegram.MessageOriginHiddenUser():
            name = origin.sender_user_name
        case telegram.MessageOriginChat():
            name = origin.sender_chat.effective_name or ""
        case telegram.MessageOriginChannel():
            name = origin.chat.effective_name or ""
        case _:
            name = ""
    return name or "someone"
