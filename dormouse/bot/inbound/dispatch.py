"""Taking a command, a button, an answer to a question or an archive to its handler."""

import asyncio
from collections.abc import Callable
from pathlib import PurePath
from typing import TypeVar

from dormouse.bot import handlers
from dormouse.bot.background import detached
from dormouse.bot.context import BotContext
from dormouse.bot.handlers.registry import Request
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.inbound.receive import fetch, replied_to
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.streaming import typing
from dormouse.errors import DormouseError

T = TypeVar("T")

_ARCHIVES = {".json", ".jsonl", ".zip"}
_LARGE_ARCHIVE = 200_000


def is_for_a_handler(line: BotContext, item: Incoming) -> bool:
    return item.kind in {"command", "press"} or _is_archive(item) or bool(_question(line, item))


def is_slow(line: BotContext, item: Incoming) -> bool:
    if command := handlers.COMMANDS.get(item.command[0]):
        return command.slow
    action = handlers.ACTIONS.get(line.buttons.action(item.button)) if item.button else None
    return action.slow if action else _is_archive(item)


async def dispatch(line: BotContext, item: Incoming) -> None:
    try:
        if item.kind == "press":
            await _press(line, item, item.button)
        elif item.kind == "command":
            await line.chat.send(await _run(line, lambda: _command(line, item)))
        elif _is_archive(item):
            await _archive(line, item)
        else:
            await _press(line, item, await asyncio.to_thread(_question, line, item), item.text)
    except DormouseError as error:
        await line.chat.send(Card(str(error)))


def _command(line: BotContext, item: Incoming) -> Card:
    name, text = item.command
    request = Request(text, replied_to(line, item), bool(item.reply_to))
    return handlers.run_command(line.home, name, request)


async def _press(line: BotContext, item: Incoming, token: str, *typed: str) -> None:
    press = await asyncio.to_thread(line.buttons.press, token, item.update_id)
    action = handlers.ACTIONS.get(press.button.action) if press else None
    if press is None or action is None:
        return
    try:
        card = await _run(line, lambda: action.handler(line.home, *press.button.arguments, *typed))
    except DormouseError:
        await asyncio.to_thread(line.buttons.release, press)
        raise
    replaces = card is not None and card.in_place and not typed
    if card:
        await (line.chat.rewrite(item.message_id, card) if replaces else line.chat.send(card))
    if press.button.once:
        left = await asyncio.to_thread(line.buttons.use_up, press)
        if not replaces and not typed:
            await line.chat.set_keyboard(item.message_id, left)


async def _archive(line: BotContext, item: Incoming) -> None:
    if item.speaker:
        raise DormouseError(
            "I do not import a forwarded archive, since it could put words in your mouth. "
            "If it is yours, save it and send it to me directly."
        )
    data = await fetch(line, item)
    if len(data) > _LARGE_ARCHIVE:
        await line.chat.send(Card("Importing. That can take a while, and we can talk meanwhile."))
    card = await _run(
        line, lambda: handlers.import_file(line.home, item.file_name, data, item.text)
    )
    await line.chat.send(card)


async def _run(line: BotContext, handler: Callable[[], T]) -> T:
    # Not at once: editing a message, as turning a page does, would leave the sign showing.
    async with typing(line, after=0.4):
        return await detached(handler)


def _is_archive(item: Incoming) -> bool:
    return item.kind == "document" and PurePath(item.file_name).suffix.lower() in _ARCHIVES


def _question(line: BotContext, item: Incoming) -> str:
    """The token of the open question that this message answers, if it does."""
    if item.kind != "text" or item.speaker or item.medium or not item.reply_to:
        return ""
    token = line.chat.sent(item.reply_to).question
    return token if line.buttons.action(token) else ""
