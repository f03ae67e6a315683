"""An update from Telegram, reduced to what the bot needs and can store as plain columns."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import telegram
from telegram import Audio, Document, Message, PhotoSize, Update, VideoNote, Voice

from dormouse.bot.inbound import rich
from dormouse.bot.outbound.styled import well_formed
from dormouse.chat.media import PICTURES
from dormouse.connect.config import CALLBACK

Kind = Literal[
    "text", "voice", "photo", "document", "unreadable", "command", "edit", "press", "incognito"
]
_File = Audio | Document | PhotoSize | VideoNote | Voice

_COMMAND = re.compile(r"/([A-Za-z][A-Za-z0-9_]*)(?:@\w+)?(?:\s+(.*))?", re.DOTALL)
_SPOKEN_COMMANDS = {"dream": "/dream", "consolidate memory": "/dream"}
# Changes to the chat's settings: the only messages that get no answer.
_SERVICE = re.compile(
    r"pinned_message|message_auto_delete_timer_changed|chat_background_set|connected_website"
    r"|write_access_allowed|(general_)?forum_topic_\w+"
)
# A message's fields that say something about its content, rather than being content.
_METADATA = re.compile(
    r"date|from|chat|quote|via_bot|\w*_(id|date|count)|\w*entities|(is|has|show)_\w+|caption"
    r"|(sender|reply|forward|guest|direct_messages)_\w+|external_reply|author_signature"
    r"|link_preview_options|suggested_post_info"
)


@dataclass(frozen=True)
class Incoming:
    update_id: int
    kind: Kind
    message_id: int
    sent: int
    text: str = ""
    speaker: str = ""  # who wrote a forward, or the inline bot that wrote the message
    reply_to: int = 0
    quote: str = ""
    medium: str = ""
    file_id: str = ""
    file_name: str = ""
    file_size: int = 0
    media_type: str = ""
    button: str = ""
    query_id: str = ""
    topic: int = 0
    unread: str = ""  # the kinds of block in a rich message that cannot be read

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
        press = Incoming(update.update_id, "press", message_id, 0, button=button, query_id=query.id)
        return replace(press, topic=_topic(query.message))
    message = update.message or update.edited_message
    if message is None:
        return None
    answered = message.reply_to_message
    if answered and answered.forum_topic_created:  # every message in a topic "replies" to that
        answered = None
    quoted = message.quote.text if message.quote else answered and _words(answered)
    item = Incoming(
        update.update_id,
        "edit" if update.edited_message else "text",
        message.message_id,
        int(message.date.timestamp()),
        text=_words(message),
        speaker=_author(message.forward_origin)
        or (message.via_bot.name if message.via_bot else ""),
        reply_to=answered.message_id if answered else 0,
        quote=CALLBACK.sub("", quoted or ""),
        topic=_topic(message),
    )
    content: Incoming | None = replace(item, medium="caption" if message.caption else "")
    if not update.edited_message:
        content = _with_content(item, message)
    if content is None:
        return None
    if content.kind != "command" and (address := CALLBACK.search(content.text)):
        # It holds a sign-in's code, which must reach neither the journal nor a model.
        content = replace(item, kind="command", text=f"/tools login http://{address[0]}")
    texts = ("text", "speaker", "quote", "file_name", "medium", "unread")
    return replace(content, **{name: well_formed(getattr(content, name)) for name in texts})  # type: ignore[arg-type]


def _with_content(item: Incoming, message: Message) -> Incoming | None:
    if message.text:
        line = _SPOKEN_COMMANDS.get(item.text.strip(" .!\n").lower(), item.text.strip())
        # A forwarded "/forget everything" is somebody else's text, not the owner's command.
        if _COMMAND.fullmatch(line) and not item.speaker:
            return replace(item, kind="command", text=line)
        return item
    content = [name for name, value in message.to_dict().items() if value is not False]
    content = [name for name in content if not _METADATA.fullmatch(name)]
    if "rich_message" in content:
        unread = ", ".join(rich.unread_kinds(message.to_dict()["rich_message"]))
        if item.text.strip():
            return replace(item, unread=unread)
        return replace(item, kind="unreadable", medium=unread or "message")
    if file := _readable_file(item, message):
        return file
    if shared := _shared(message):
        return replace(item, medium=shared[0], text=shared[1])
    if any(map(_SERVICE.fullmatch, content)):
        return None
    medium = "animation" if message.animation else next(iter(content), "message")
    return replace(item, kind="unreadable", medium=medium.replace("_", " "))


def _readable_file(item: Incoming, message: Message) -> Incoming | None:
    if recording := message.voice or message.video_note:
        return _with_file(replace(item, medium="voice"), "voice", recording)
    if audio := message.audio:
        name = " - ".join(filter(None, [audio.performer, audio.title])) or audio.file_name or ""
        return _with_file(replace(item, medium="audio", file_name=name), "voice", audio)
    if sizes := message.photo or (message.live_photo and message.live_photo.photo):
        return _with_file(replace(item, media_type="image/jpeg"), "photo", sizes[-1])
    # An animation also arrives as a document.
    if (document := message.document) and not message.animation:
        media_type = document.mime_type or ""
        named = replace(item, file_name=document.file_name or "", media_type=media_type)
        if media_type.startswith("audio/"):
            return _with_file(replace(named, medium="audio"), "voice", document)
        return _with_file(named, "photo" if media_type in PICTURES else "document", document)
    return None


def _with_file(item: Incoming, kind: Kind, file: _File) -> Incoming:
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
        options = " / ".join(option.text for option in poll.options)
        return (
            "poll",
            f"Shared a poll: {poll.question} ({options})\n{poll.description or ''}".strip(),
        )
    if checklist := message.checklist:
        return "checklist", "\n- ".join([checklist.title, *(task.text for task in checklist.tasks)])
    if added := message.checklist_tasks_added:
        return "checklist", "\n- ".join(
            ["Added to a checklist:", *(task.text for task in added.tasks)]
        )
    if dice := message.dice:
        return "dice", f"{dice.emoji} {dice.value}"
    return None


def _words(message: Message) -> str:
    """The text or caption, followed by the URLs of its text links."""
    if not message.text and (blocks := message.to_dict().get("rich_message")):
        return rich.markdown(blocks)
    entities = (*message.entities, *message.caption_entities)
    hidden = (entity.url for entity in entities if entity.url)
    return "\n".join([message.text or message.caption or "", *hidden])


def _topic(message: telegram.MaybeInaccessibleMessage | None) -> int:
    if isinstance(message, Message) and message.is_topic_message:
        return message.message_thread_id or 0
    return 0


def _author(origin: telegram.MessageOrigin | None) -> str:
    match origin:
        case telegram.MessageOriginUser():
            return origin.sender_user.full_name or "someone"
        case telegram.MessageOriginHiddenUser():
            return origin.sender_user_name or "someone"
        case (
            telegram.MessageOriginChat(sender_chat=chat) | telegram.MessageOriginChannel(chat=chat)
        ):
            return chat.effective_name or "someone"
    return "someone" if origin else ""
