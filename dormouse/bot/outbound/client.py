"""The connection to the Bot API, its retries and its rate limit."""

import asyncio
import logging
import re
import warnings
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from time import monotonic
from typing import Any, TypeVar

from telegram import Bot, Update
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Conflict,
    Forbidden,
    InvalidToken,
    RetryAfter,
    TelegramError,
)
from telegram.request import HTTPXRequest
from telegram.warnings import PTBUserWarning

from dormouse.errors import DormouseError
from dormouse.lang.translation import _
from dormouse.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")
Json = dict[str, Any]
Backoff = Callable[[int], float]  # seconds to wait after so many failures

DRAFT_STOPPED = "stopped_message_generation"  # Bot API 10.3, which the library does not know yet
_WANTED = [
    Update.MESSAGE,
    Update.EDITED_MESSAGE,
    Update.CALLBACK_QUERY,
    Update.MY_CHAT_MEMBER,
    DRAFT_STOPPED,
]
PERMANENT = (BadRequest, ChatMigrated, Conflict, Forbidden, InvalidToken)

# Calls in so many seconds. Telegram allows 20 in 5 and 40 in 30; the margin is for network delay.
_LIMITS = ((18, 5.0), (37, 30.0))


class TokenRejected(DormouseError):
    def __init__(self) -> None:
        super().__init__(
            "Telegram rejected the bot token. Copy it again from @BotFather into "
            "TELEGRAM_BOT_TOKEN, or run `dormouse init`."
        )


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Bot]:
    """A client that has made no request yet, so that starting offline is no error."""
    if not settings.telegram_bot_token:
        raise DormouseError(
            "No bot token is set. Get one from @BotFather and set TELEGRAM_BOT_TOKEN, "
            "or run `dormouse init`."
        )
    if not re.fullmatch(r"[\w:-]+", settings.telegram_bot_token, re.ASCII):
        raise TokenRejected
    server = settings.telegram_url or "https://api.telegram.org"
    # The library announces that some durations will change type. Both types are handled.
    warnings.filterwarnings("ignore", ".*timedelta", PTBUserWarning)
    request = HTTPXRequest(read_timeout=20, write_timeout=20, media_write_timeout=300)
    async with request:
        yield Bot(
            settings.telegram_bot_token,
            base_url=f"{server}/bot",
            base_file_url=f"{server}/file/bot",
            request=request,
            get_updates_request=request,
        )


async def username(settings: Settings) -> str:
    async with connect(settings) as bot:
        try:
            return (await bot.get_me(read_timeout=10)).username or ""
        except InvalidToken:
            raise TokenRejected from None
        except TelegramError as error:
            raise unreachable(error, bot) from None


def unreachable(error: TelegramError, bot: Bot) -> DormouseError:
    return DormouseError(
        _(
            "Telegram could not be reached ({reason}). Check the network, and "
            "DORMOUSE_TELEGRAM_URL if it is set."
        ).format(reason=cause(error, bot))
    )


async def raw_updates(bot: Bot, offset: int | None, wait: int) -> list[Json]:
    """Unparsed, because `get_updates` fails a whole batch, for good, over one odd update."""
    query = {"offset": offset, "timeout": wait, "allowed_updates": _WANTED}
    # The public `do_api_request` is this call, plus a warning to use `get_updates` instead.
    batch: list[Json] = await bot._post("getUpdates", query, read_timeout=wait + 15)
    return batch


async def download(bot: Bot, file_id: str, backoff: Backoff) -> bytes:
    async def fetch() -> bytes:
        file = await bot.get_file(file_id)
        return bytes(await file.download_as_bytearray(read_timeout=120))

    try:
        return await retry(fetch, backoff, tries=6)
    except TelegramError as error:
        raise DormouseError(
            _("Telegram did not hand over that file ({reason}). Send it again.").format(
                reason=cause(error, bot)
            )
        ) from None


async def retry(call: Callable[[], Awaitable[T]], backoff: Backoff, tries: int | None = None) -> T:
    """Makes the call until it works: a 429 is waited out, a network error backed off from."""
    failures = 0
    while True:
        try:
            return await call()
        except PERMANENT:
            raise
        except RetryAfter as error:
            await asyncio.sleep(seconds_to_wait(error))
        except TelegramError as error:
            failures += 1
            if failures == tries:
                raise
            if failures == 3:
                log.warning("Telegram is not answering (%s). Still trying.", type(error).__name__)
            await asyncio.sleep(backoff(failures))


async def attempt(call: Awaitable[T]) -> T | None:
    """Makes an optional call once; None if it failed."""
    try:
        return await asyncio.wait_for(call, 5)
    # The library raises the last three when a server answers in a shape it does not expect.
    except (TelegramError, TimeoutError, AttributeError, KeyError, TypeError) as error:
        log.debug("An optional call failed: %s", type(error).__name__)
        return None


def seconds_to_wait(error: RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else float(wait)


def cause(error: TelegramError, bot: Bot) -> str:
    """An error on one line. A proxy's error page can echo the address, which holds the token."""
    return " ".join(error.message.replace(bot.token, "[token]").split())[:160]


class RateLimit:
    """Drafts and typing indicators share one budget in each chat."""

    def __init__(self) -> None:
        self._calls: deque[float] = deque(maxlen=max(calls for calls, _ in _LIMITS))
        self._paused_until = 0.0

    def take(self) -> bool:
        """Whether a call may be made now. If so, it is counted."""
        now = monotonic()
        recent = (
            self._calls[-calls] + span for calls, span in _LIMITS if len(self._calls) >= calls
        )
        if now < max([self._paused_until, *recent]):
            return False
        self._calls.append(now)
        return True

    def pause(self, seconds: float) -> None:
        self._paused_until = monotonic() + seconds
