"""Routes a command, a button, an answer to a question or an archive to its handler."""

import asyncio
from collections.abc import Callable
from pathlib import PurePath
from typing import TypeVar

from dormouse.bot import handlers
from dormouse.bot.handlers.archives import import_file
from dormouse.bot.handlers.registry import Request
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.inbound.receive import fetch, replied_to
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.streaming import typing
from dormouse.bot.parts import BotContext, in_daemon_thread
from dormouse.errors import DormouseError
from dormouse.lang.translation import _

T = TypeVar("T")

_ARCHIVES = {".json", ".jsonl", ".zip"}


def is_for_a_handler(context: BotContext, item: Incoming) -> bool:
    return item.kind in {"command", "press"} or _is_archive(item) or bool(_question(context, item))


def is_slow(context: BotContext, item: Incoming) -> bool:
    if command := handlers.COMMANDS.get(item.command[0]):
        return command.slow
    action = handlers.ACTIONS.get(context.buttons.action(item.button)) if item.button else None
    return action.slow if action else _is_archive(item)


async def dispatch(context: BotContext, item: Incoming) -> None:
    try:
        if item.kind == "press":
            await _press(context, item, item.button)
        elif item.kind == "command":
            await context.sender.send(await _run(context, lambda: _command(context, item)))
        elif _is_archive(item):
            await _archive(context, item)
        else:
            token = await asyncio.to_thread(_question, context, item)
            await _press(context, item, token, item.text)
    except DormouseError as error:
        await context.sender.send(Card(str(error)))


def _command(context: BotContext, item: Incoming) -> Card:
    name, text = item.command
    request = Request(text, replied_to(context, item), bool(item.reply_to))
    return handlers.run_command(context.home, name, request)


async def _press(context: BotContext, item: Incoming, token: str, *typed: str) -> None:
    home, sender = context.home, context.sender
    press = await asyncio.to_thread(context.buttons.press, token, item.update_id)
    action = handlers.ACTIONS.get(press.button.action) if press else None
    if press is None or action is None:
        return
    try:
        card = await _run(context, lambda: action.handler(home, *press.button.arguments, *typed))
    except DormouseError:
        await asyncio.to_thread(context.buttons.release, press)
        raise
    replaces = card is not None and card.in_place and not typed
    if card:
        await (sender.rewrite(item.message_id, card) if replaces else sender.send(card))
    if press.button.once:
        left = await asyncio.to_thread(context.buttons.use_up, press)
        if not replaces and not typed:
            await sender.set_keyboard(item.message_id, left)


async def _archive(context: BotContext, item: Incoming) -> None:
    if item.speaker:
        raise DormouseError(
            _(
                "I do not import a forwarded archive, since it could put words in your mouth. "
                "If it is yours, save it and send it to me directly."
            )
        )
    data = await fetch(context, item)
    card = await _run(context, lambda: import_file(context.home, item.file_name, data, item.text))
    await context.sender.send(card)


async def _run(context: BotContext, handler: Callable[[], T]) -> T:
    # Delayed, because an edit (such as turning a page) does not clear the typing indicator.
    async with typing(context, after=0.4):
        return await in_daemon_thread(handler)


def _is_archive(item: Incoming) -> bool:
    return item.kind == "document" and PurePath(item.file_name).suffix.lower() in _ARCHIVES


def _question(context: BotContext, item: Incoming) -> str:
    """The token of the open question that this message answers, if it does."""
    if item.kind != "text" or item.speaker or item.medium or not item.reply_to:
        return ""
    token = context.sender.sent(item.reply_to).question
    return token if context.buttons.action(token) else ""
