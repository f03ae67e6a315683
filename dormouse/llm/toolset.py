"""One MCP server's session, on an event loop of its own so that it can block no other."""

import json
import logging
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path
from typing import Any, TextIO, TypeVar

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from fastmcp.client.transports import (
    ClientTransport,
    SSETransport,
    StdioTransport,
    StreamableHttpTransport,
)
from fastmcp.exceptions import ToolError
from mcp.types import Tool
from pydantic_ai import BinaryContent, ToolReturn
from pydantic_ai.mcp import MCPToolset

T = TypeVar("T")

_LONGEST_LINE = 10_000

# These log every line that a noisy server prints, and its lines may quote the owner.
for _name in ("fastmcp", "mcp.client", "mcp.shared", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


def over_stdio(
    command: Sequence[str], env: dict[str, str], cwd: str | None, errors: TextIO
) -> ClientTransport:
    if os.name == "posix":  # on Windows the SDK's job object does the watchdog's work
        watchdog = str(Path(__file__).with_name("watchdog.py"))
        command = [sys.executable, "-IS", watchdog, str(os.getpid()), *command]
    program, *arguments = command
    return StdioTransport(program, arguments, env, cwd, keep_alive=False, log_file=errors)


def over_http(
    url: str, headers: dict[str, str], auth: httpx2.Auth | None, *, sse: bool
) -> ClientTransport:
    return (SSETransport if sse else StreamableHttpTransport)(url, headers=headers, auth=auth)


class Connection:
    """It opens at the first request, and again after one has failed."""

    def __init__(self, transport: Callable[[TextIO], ClientTransport]) -> None:
        """`transport` is given the file for a program's stderr."""
        self.last_error_line = ""
        self._closing = ExitStack()
        reading, writing = os.pipe()
        threading.Thread(target=self._read_errors, args=[reading], daemon=True).start()
        errors = self._closing.enter_context(os.fdopen(writing, "w"))
        self._toolset: MCPToolset[None] = MCPToolset(
            transport(errors), tool_error_behavior="error", cache_tools=False, init_timeout=None
        )
        self._session: AsyncExitStack | None = None
        self._portal = self._closing.enter_context(start_blocking_portal())
        self._lock = self._portal.call(anyio.Lock)

    def tools(self, seconds: float) -> list[Tool]:
        if self._session:
            # The server may have died, or ended the session, while it was idle.
            with suppress(Exception):
                return self._portal.call(self._request, self._toolset.list_tools, seconds / 4)
        return self._portal.call(self._request, self._toolset.list_tools, seconds)

    def call(self, name: str, arguments: dict[str, Any], seconds: float) -> tuple[str, bool]:
        """The result, and whether the tool succeeded. A call is never sent twice."""

        async def called() -> tuple[str, bool]:
            try:
                return _text(await self._toolset.direct_call_tool(name, arguments)), True
            except ToolError as error:
                return str(error), False

        return self._portal.call(self._request, called, seconds)

    def close(self) -> None:
        async def end() -> None:
            await self._disconnect()
            await self._portal.stop(cancel_remaining=True)

        with self._closing:
            self._portal.call(end)

    def _read_errors(self, pipe: int) -> None:
        with os.fdopen(pipe, errors="replace") as file:
            while line := file.readline(_LONGEST_LINE):
                self.last_error_line = line.strip() or self.last_error_line

    async def _request(self, send: Callable[[], Awaitable[T]], seconds: float) -> T:
        async with self._lock:
            try:
                with anyio.fail_after(seconds):
                    if not self._session:
                        session, self.last_error_line = AsyncExitStack(), ""
                        await session.enter_async_context(self._toolset)
                        self._session = session
                    return await send()
            except Exception:
                await self._disconnect()
                raise

    async def _disconnect(self) -> None:
        session, self._session = self._session, None
        with suppress(Exception):  # a broken session raises its error again as it closes
            if session:
                await session.aclose()


def _text(result: object) -> str:
    match result:
        case ToolReturn():
            return _text(result.return_value)
        case str():
            return result
        case BinaryContent():
            return f"[A file of type {result.media_type}, which is not shown.]"
        case list():
            return "\n".join(map(_text, result))
    return json.dumps(result, ensure_ascii=False, default=str)
