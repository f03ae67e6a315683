"""Reaching a server: starting it, signing in to it, and saying why that failed."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import httpx2
from mcp.client.oauth import (
    AuthorizationRequiredError,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    UserAuth,
)

from dormouse.connect.config import REDIRECT, ServerEntry
from dormouse.errors import SettingsError
from dormouse.lang.translation import _
from dormouse.llm.toolset import Connection, over_http, over_stdio

_OWNER = "owner"


def connect(entry: ServerEntry, tokens: Path) -> Connection:
    if entry.url:
        has_key = "authorization" in map(str.lower, entry.headers)
        auth = None if has_key else _auth(entry, tokens)
        sse = entry.type == "sse" or (not entry.type and entry.url.endswith("/sse"))
        return Connection(lambda _: over_http(entry.url, entry.headers, auth, sse=sse))
    command = os.path.expanduser(entry.command)  # noqa: PTH111 (Path would drop a leading ./)
    if not (entry.cwd or shutil.which(command, path=entry.env.get("PATH"))):
        problem = _("There is no program {command}. Give its full path in mcp.json.")
        raise SettingsError(problem.format(command=command))
    return Connection(partial(over_stdio, [command, *entry.args], entry.env, entry.cwd))


def start_login(entry: ServerEntry, tokens: Path, refusal: BaseException | None) -> str:
    """The address for the owner to open. `refusal` may say which permissions to ask for."""
    asked = (e.challenge for e in _causes(refusal) if isinstance(e, AuthorizationRequiredError))
    starting = _auth(entry, tokens).start_authorization(next(asked, None), session_id=_OWNER)
    return asyncio.run(starting).url


def finish_login(entry: ServerEntry, tokens: Path, address: str) -> None:
    asyncio.run(_auth(entry, tokens).finish_authorization(address, session_id=_OWNER))


def log_out(entry: ServerEntry, tokens: Path) -> None:
    asyncio.run(_auth(entry, tokens).delete_tokens())


def explained(name: str, error: BaseException) -> str:
    """In our own words, since a model reads this and a server's words are a stranger's."""
    for cause in _causes(error):
        match cause:
            case SettingsError():
                return str(cause)
            case AuthorizationRequiredError():
                return _("It needs you to sign in: /tools login {name}").format(name=name)
            case OAuthError():
                return _("Signing in failed ({reason}). Start again: /tools login {name}").format(
                    reason=cause.reason, name=name
                )
            case TimeoutError():
                return _("It did not answer in time. To try again: /tools test {name}").format(
                    name=name
                )
            case httpx2.HTTPError() | httpx2.InvalidURL():
                return _("It cannot be reached. Check the network, and its entry in mcp.json.")
    return _("It stopped, or refused. Check its entry in mcp.json, or run it by hand to see why.")


def _auth(entry: ServerEntry, tokens: Path) -> UserAuth:
    store = FileOAuthStore(tokens, encryption_key=None)
    return OAuthApp("Dormouse", store=store, redirect_uri=REDIRECT).auth(entry.url, user_id=_OWNER)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    if error:
        yield error
        for inner in getattr(error, "exceptions", [error.__cause__]):
            yield from _causes(inner)
