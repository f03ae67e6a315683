"""Getting what the owner sent into the journal, whatever its medium."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime

from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.outbound.client import download
from dormouse.bot.outbound.styled import Styled, quote
from dormouse.bot.parts import BotContext
from dormouse.chat import incognito, media, turn
from dormouse.errors import DormouseError, StorageError
from dormouse.lang import wishes
from dormouse.lang.documents import check_size
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.llm import CannotSee, ModelError
from dormouse.memory import Change, Message
from dormouse.notes.documents import file_document
from dormouse.notes.messages import hear

# A kind that Telegram adds later keeps its English name.
_MEDIA = (N_("animation"), N_("audio"), N_("message"), N_("photo"), N_("story"), N_("video"))


@dataclass(frozen=True)
class Received:
    """The journalled messages to answer, and a remark to show above the answer.

    A `failure` is kept and not raised, so that the rest of a burst is journalled all the same.
    """

    messages: tuple[Message, ...] = ()
    remark: Styled | str = ""
    failure: ModelError | None = None


class OffTheRecord(Exception):
    """A message asks not to be kept, which shows only once a model has read it."""

    def __init__(self, item: Incoming) -> None:
        self.item = item


async def receive(context: BotContext, item: Incoming) -> Received:
    """Idempotent: what the journal has already is not added, or paid for, again."""
    try:
        return await _BY_KIND[item.kind](context, item)
    except StorageError:
        raise
    except DormouseError as error:
        if isinstance(error, ModelError) and not isinstance(error, CannotSee):
            return Received(failure=error)
        kept = _("I have kept your caption.") if item.text and item.kind != "text" else ""
        return Received(remark=f"{error} {kept}".rstrip())


async def fetch(context: BotContext, item: Incoming) -> bytes:
    check_size(item.file_name or _("That file"), item.file_size)
    return await download(context.bot, item.file_id, context.intervals.backoff)


def revise(context: BotContext, item: Incoming) -> tuple[Change, ...]:
    """A caption that an edit adds is journalled. An edited command changes nothing."""
    earlier = _journalled(context, item, context.inbox.journal_id(item.message_id))
    if earlier and item.text and item.text != earlier.text:
        return turn.revise(context.home, earlier, item.text)
    if not earlier and item.medium == "caption":
        _journal(context, item, context.inbox.journal_id(item.message_id), item.text, "")
    return ()


def replied_to(context: BotContext, item: Incoming) -> str:
    """The journal's id for the message that this one answers, if it has one."""
    if not item.reply_to:
        return ""
    sent = context.sender.sent(item.reply_to)
    journal_id = sent.journal_id or context.inbox.journal_id(item.reply_to)
    return journal_id if context.home.memory.journal.get(journal_id) else ""


def last_shown(context: BotContext, item: Incoming) -> str:
    """The journal's id for the reply that a "yes" would answer. Empty if it is something else."""
    sender = context.sender
    seen = sender.sent(item.reply_to) if item.reply_to else sender.last_before(item.message_id)
    return seen.journal_id


async def _text(context: BotContext, item: Incoming) -> Received:
    remark = _("I read the text of that, but cannot read its {medium}.").format(
        medium=_named(item.unread)
    )
    return Received(await _text_or_caption(context, item), remark if item.unread else "")


async def _voice(context: BotContext, item: Incoming) -> Received:
    caption = await _text_or_caption(context, item, medium="")
    journal_id = context.inbox.journal_id(item.message_id, "content")
    spoken = await asyncio.to_thread(_journalled, context, item, journal_id)
    if spoken is None:
        text = await asyncio.to_thread(media.transcribe, context.home, await fetch(context, item))
        # A file may be a podcast or somebody's message, so it is attributed like a forward.
        if item.medium == "audio":
            item = replace(item, speaker=item.speaker or item.file_name or "An audio file")
        await _check_may_be_kept(context, replace(item, kind="text", text=text))
        spoken = await asyncio.to_thread(_journal, context, item, journal_id, text, item.medium)
    # The owner should see what was understood, since that is what will be remembered.
    return Received((*caption, spoken), quote(f"🎙 {shortened(spoken.text, 600)}"))


async def _photo(context: BotContext, item: Incoming) -> Received:
    caption = await _text_or_caption(context, item)
    seen = await asyncio.to_thread(
        media.see,
        context.home,
        await fetch(context, item),
        item.media_type,
        id=context.inbox.journal_id(item.message_id, "content"),
        time=_time(context, item),
    )
    return Received((*caption, seen))


async def _document(context: BotContext, item: Incoming) -> Received:
    caption = await _text_or_caption(context, item)
    filed = await asyncio.to_thread(
        file_document,
        context.home,
        await fetch(context, item),
        item.file_name or "document",
        id=context.inbox.journal_id(item.message_id, "content"),
        time=_time(context, item),
    )
    return Received((*caption, filed.message) if caption else (), filed.summary)


async def _unreadable(context: BotContext, item: Incoming) -> Received:
    await _text_or_caption(context, item)
    raise unreadable(item)


def unreadable(item: Incoming) -> DormouseError:
    text = _("I cannot read that {medium}. I take text, voice notes, photos and documents.")
    return DormouseError(text.format(medium=_named(item.medium)))


def _named(media: str) -> str:
    return ", ".join(_(medium) if medium in _MEDIA else medium for medium in media.split(", "))


async def _text_or_caption(
    context: BotContext, item: Incoming, medium: str | None = None
) -> tuple[Message, ...]:
    journal_id = context.inbox.journal_id(item.message_id)
    if item.text.strip():
        await _check_may_be_kept(context, item)
        medium = item.medium if medium is None else medium
        return (await asyncio.to_thread(_journal, context, item, journal_id, item.text, medium),)
    # On a Retry the inbox no longer has the text, but the journal does.
    known = await asyncio.to_thread(_journalled, context, item, journal_id)
    return (known,) if known else ()


async def _check_may_be_kept(context: BotContext, item: Incoming) -> None:
    if not item.speaker and (
        wishes.off_the_record(item.text)
        or await asyncio.to_thread(incognito.is_asked_by_meaning, context.home, item.text)
    ):
        raise OffTheRecord(item)


def _journal(
    context: BotContext, item: Incoming, journal_id: str, text: str, medium: str
) -> Message:
    return hear(
        context.home,
        text,
        id=journal_id,
        time=_time(context, item),
        origin="forwarded" if item.speaker else "owner",
        speaker=item.speaker or None,
        medium=medium,
        reply_to=replied_to(context, item) or None,
    )


def _journalled(context: BotContext, item: Incoming, journal_id: str) -> Message | None:
    return context.home.memory.journal.get(journal_id, _time(context, item).date())


def _time(context: BotContext, item: Incoming) -> datetime:
    return datetime.fromtimestamp(item.sent, context.home.settings.zone)


_BY_KIND = {
    "text": _text,
    "voice": _voice,
    "photo": _photo,
    "document": _document,
    "unreadable": _unreadable,
}
