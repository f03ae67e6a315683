"""Long polling that admits only the owner, and stores each update before confirming it.

The library's own updater confirms first, so a crash would lose whatever was queued.
"""

import asyncio
import hmac
import logging
import secrets
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta

from telegram import Chat, Update
from telegram.error import Conflict, InvalidToken, TelegramError

from dormouse.bot.errors import STORAGE_ERRORS
from dormouse.bot.inbound import incoming
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.outbound.client import (
    DRAFT_STOPPED,
    Json,
    TokenRejected,
    attempt,
    cause,
    raw_updates,
    retry,
)
from dormouse.bot.outbound.streaming import STOP
from dormouse.bot.parts import BotContext
from dormouse.home import Home
from dormouse.lang.translation import _
from dormouse.state import Notice

log = logging.getLogger(__name__)

# After a quiet week Telegram picks the next id at random, and an old offset above it would
# confirm that update unseen.
_OFFSET_LIFETIME = timedelta(days=1)
_NOTICE = "telegram"


class Access:
    """Pairing and access control: only the owner, in their private chat, is answered."""

    def __init__(self, home: Home, say: Callable[[str], None]) -> None:
        self._home = home
        self._say = say
        self._code = secrets.token_urlsafe(16)

    def announce(self, username: str) -> None:
        if self._home.settings.owner_id:
            self._say(f"Listening as @{username}.")
        else:
            self._say(
                "This bot has no owner yet. Open this link in Telegram and press Start; "
                f"it works once:\nhttps://t.me/{username}?start={self._code}"
            )

    def admits(self, update: Update) -> bool:
        """Whoever first sends the pairing code becomes the owner."""
        sender, chat = update.effective_user, update.effective_chat
        if sender is None or chat is None or chat.type != Chat.PRIVATE:
            return False
        if not self._home.settings.owner_id and self._has_code(update):
            self._home.configure(owner_id=sender.id)
            self._say(f"Paired with Telegram user {sender.id}.")
        if sender.id != self._home.settings.owner_id:
            log.info("Ignored Telegram user %d, who is not the owner.", sender.id)
            return False
        self._home.suggest_language(sender.language_code)
        return True

    def _has_code(self, update: Update) -> bool:
        text = (update.message and update.message.text) or ""
        return hmac.compare_digest(ascii(text.strip()), ascii(f"/start {self._code}"))


class Poller:
    def __init__(
        self,
        context: BotContext,
        access: Access,
        arrived: Callable[[Sequence[Incoming]], Awaitable[None]],
    ) -> None:
        self._context = context
        self._access = access
        self._arrived = arrived
        self._offset: int | None = None
        self._last_update = context.home.now()
        self._reported = ""

    async def run(self) -> None:
        failures = 0
        notices = self._context.home.state.notices
        has_notice = True  # an earlier run may have left a notice
        while True:
            try:
                await self._poll()
                if has_notice:
                    await asyncio.to_thread(notices.clear, _NOTICE)
                failures, has_notice = 0, False
                continue
            except InvalidToken:
                raise TokenRejected from None
            except TelegramError as error:
                # One conflict is ordinary: the last run's poll may still be open.
                if failures == 1:
                    has_notice = True
                    await asyncio.to_thread(self._report, self._explain(error))
            except STORAGE_ERRORS as error:
                await self._context.sender.report_storage_error(error)
            failures += 1
            await asyncio.sleep(self._context.intervals.backoff(failures))

    async def _poll(self) -> None:
        batch = await retry(self._fetch, self._context.intervals.backoff)
        if not batch:
            await asyncio.sleep(0.02)  # a server that does not hold the poll must not make us spin
            return
        fresh, groups = await asyncio.to_thread(self._store, batch)
        self._offset = max(raw["update_id"] for raw in batch) + 1
        self._last_update = self._context.home.now()
        await self._arrived(fresh)
        for group in groups:
            await attempt(self._context.bot.leave_chat(group))

    async def _fetch(self) -> list[Json]:
        if self._context.home.now() - self._last_update > _OFFSET_LIFETIME:
            self._offset = None
        return await raw_updates(self._context.bot, self._offset, self._context.intervals.long_poll)

    def _store(self, batch: list[Json]) -> tuple[list[Incoming], set[int]]:
        """Returns what is new from the owner, and the groups that the bot has been added to."""
        context, groups = self._context, set()
        items: list[Incoming | None] = []
        for raw in batch:
            try:
                if DRAFT_STOPPED in raw and self._is_current(raw[DRAFT_STOPPED]):
                    items.append(Incoming(raw["update_id"], "command", 0, 0, f"/{STOP}"))
                    continue
                update = Update.de_json(raw, context.bot)
                if (chat := update.effective_chat) and chat.type != Chat.PRIVATE:
                    groups.add(chat.id)
                items.append(incoming.read(update) if self._access.admits(update) else None)
            except (AttributeError, KeyError, TypeError, ValueError):
                log.exception("Update %s could not be read.", raw["update_id"])
                if raw.get("message", {}).get("chat", {}).get("id") == self._context.sender.chat_id:
                    items.append(Incoming(raw["update_id"], "unreadable", 0, 0, medium="message"))
        return context.inbox.store(list(filter(None, items)), context.home.now()), groups

    def _is_current(self, draft: Json) -> bool:
        """A late Stop must not end the next answer. The id can come as a string."""
        sender = self._context.sender
        return (draft["chat"]["id"], int(draft["draft_id"])) == (sender.chat_id, sender.draft_id)

    def _report(self, problem: str) -> None:
        """With two pollers the conflict is intermittent, so a repeat is not sent again."""
        log.error(problem)
        state = self._context.home.state
        with state.transaction():
            state.notices.post(_NOTICE, problem)
            if problem == self._reported:
                state.notices.told(Notice(_NOTICE, problem))
        self._reported = problem

    def _explain(self, error: TelegramError) -> str:
        reason = cause(error, self._context.bot)
        if not isinstance(error, Conflict):
            return _(
                "Telegram refuses to hand over messages ({reason}). Check DORMOUSE_TELEGRAM_URL."
            ).format(reason=reason)
        if "webhook" in reason.lower():
            return _(
                "Telegram sends this bot's messages to a webhook (409 Conflict). Remove it with "
                "the Bot API's deleteWebhook, or give Dormouse a bot of its own."
            )
        return _(
            "Another program is polling Telegram with this bot's token (409 Conflict). Stop it, "
            "or give Dormouse a bot of its own."
        )
