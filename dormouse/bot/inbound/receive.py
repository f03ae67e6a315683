"""Getting what the owner sent into the journal, whatever its medium."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from dormouse.assistant.chat import media, turn
from dormouse.assistant.format import shortened
from dormouse.bot.context import BotContext
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.outbound.client import download
from dormouse.bot.outbound.styled import Styled, quote
from dormouse.errors import DormouseError, StorageError
from dormouse.llm import CannotSee, ModelError
from dormouse.memory import Change, Message


@dataclass(frozen=True)
class Heard:
    """The messages that want an answer, and what the bot has to say before it.

    A `failure` is kept and not raised, so that the rest of a burst is journalled all the same.
    """

    messages: tuple[Message, ...] = ()
    remark: Styled | str = ""
    failure: ModelError | None = None


async def hear(line: BotContext, item: Incoming) -> Heard:
    """Can be repeated: what the journal has already is not added, or paid for, again."""
    try:
        return await _HEARERS[item.kind](line, item)
    except StorageError:
        raise
    except DormouseError as error:
        if isinstance(error, ModelError) and not isinstance(error, CannotSee):
            return Heard(failure=error)
        kept = " I have kept your caption." if item.text and item.kind != "text" else ""
        return Heard(remark=f"{error}{kept}")


async def fetch(line: BotContext, item: Incoming) -> bytes:
    media.check_size(item.file_name or "That file", item.file_size)
    return await download(line.bot, item.file_id, line.pace)


def revise(line: BotContext, item: Incoming) -> tuple[Change, ...]:
    """An edit of something that was never journalled, such as a command, changes nothing."""
    earlier = _known(line, item, line.inbox.journal_id(item.message_id))
    if earlier and item.text and item.text != earlier.text:
        return turn.revise(line.home, earlier, item.text)
    return ()


def replied_to(line: BotContext, item: Incoming) -> str:
    """The journal's id for the message that this one answers, if it has one."""
    if not item.reply_to:
        return ""
    journal_id = line.chat.sent(item.reply_to).journal_id or line.inbox.journal_id(item.reply_to)
    return journal_id if line.home.memory.journal.get(journal_id) else ""


async def _text(line: BotContext, item: Incoming) -> Heard:
    return Heard(await _words(line, item))


async def _voice(line: BotContext, item: Incoming) -> Heard:
    caption = await _words(line, item, medium="")
    journal_id = line.inbox.journal_id(item.message_id, "content")
    spoken = await asyncio.to_thread(_known, line, item, journal_id)
    if spoken is None:
        text = await asyncio.to_thread(media.transcribe, line.home, await fetch(line, item))
        spoken = await asyncio.to_thread(_journal, line, item, journal_id, text, item.medium)
    # The owner should see what was understood, since that is what will be remembered.
    return Heard((*caption, spoken), quote(f"🎙 {shortened(spoken.text, 600)}"))


async def _photo(line: BotContext, item: Incoming) -> Heard:
    caption = await _words(line, item)
    seen = await asyncio.to_thread(
        media.see,
        line.home,
        await fetch(line, item),
        item.media_type,
        id=line.inbox.journal_id(item.message_id, "content"),
        time=_time(line, item),
    )
    return Heard((*caption, seen))


async def _document(line: BotContext, item: Incoming) -> Heard:
    caption = await _words(line, item)
    filed = await asyncio.to_thread(
        media.file_document,
        line.home,
        await fetch(line, item),
        item.file_name or "document",
        id=line.inbox.journal_id(item.message_id, "content"),
        time=_time(line, item),
    )
    return Heard((*caption, filed.message) if caption else (), filed.summary)


async def _unreadable(line: BotContext, item: Incoming) -> Heard:
    await _words(line, item)
    raise DormouseError(
        f"I cannot read that {item.medium}. I take text, voice notes, photos and documents."
    )


async def _words(
    line: BotContext, item: Incoming, medium: str | None = None
) -> tuple[Message, ...]:
    """The text or the caption, if there is one."""
    journal_id = line.inbox.journal_id(item.message_id)
    if item.text.strip():
        medium = item.medium if medium is None else medium
        return (await asyncio.to_thread(_journal, line, item, journal_id, item.text, medium),)
    # The inbox lets go of a text that waits for a Retry, since the journal has it.
    known = await asyncio.to_thread(_known, line, item, journal_id)
    return (known,) if known else ()


def _journal(line: BotContext, item: Incoming, journal_id: str, text: str, medium: str) -> Message:
    return turn.hear(
        line.home,
        text,
        id=journal_id,
        time=_time(line, item),
        origin="forwarded" if item.speaker else "owner",
        speaker=item.speaker or None,
        medium=medium,
        reply_to=replied_to(line, item) or None,
    )


def _known(line: BotContext, item: Incoming, journal_id: str) -> Message | None:
    return line.home.memory.journal.get(journal_id, _time(line, item).date())


def _time(line: BotContext, item: Incoming) -> datetime:
    return datetime.fromtimestamp(item.sent, line.home.settings.zone)


_HEARERS = {
    "text": _text,
    "voice": _voice,
    "photo": _photo,
    "document": _document,
    "unreadable": _unreadable,
}
