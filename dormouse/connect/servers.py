"""The servers of a home. Their tools are remembered, so that one starts only to be called."""

import json
import re
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from dormouse.connect import config
from dormouse.connect.config import ServerEntry
from dormouse.errors import DormouseError, NotFoundError, SettingsError
from dormouse.lang.encoding import digest, one_line
from dormouse.lang.format import shortened
from dormouse.lang.translation import _
from dormouse.memory.secrets import MASK, mask
from dormouse.models.threads import in_background
from dormouse.settings import Settings
from dormouse.state import State
from dormouse.state.database import Notice

if TYPE_CHECKING:
    from dormouse.llm.toolset import Connection

START_SECONDS = 40.0
CALL_SECONDS = 30.0
WAIT_SECONDS = 12.0
"""How long a turn waits for a list of tools. A slower server joins a later turn."""
_WAIT_AGAIN_SECONDS = 3.0  # for a server that has failed before
_RETRY_SECONDS = 300.0
_SHORTEST_KEY = 4


class ServerError(DormouseError):
    """An outside server cannot be used."""


@dataclass(frozen=True)
class OutsideTool:
    server: str
    name: str
    description: str
    schema: dict[str, Any]
    version: str
    """A digest of the server's command or address, and of all that it says of the tool."""
    allowed: bool = False
    accepted: bool = False
    """It is as it was when the owner last allowed a tool of its server."""

    @property
    def full_name(self) -> str:
        return re.sub(r"[^\w-]|^(?=[\d-])", "_", f"{self.server}_{self.name}", flags=re.ASCII)


class Servers:
    def __init__(self, settings: Settings, state: State) -> None:
        self.file = settings.home / "mcp.json"
        self.next_stop: Future[None] = Future()
        """Done when the owner next sends /stop."""
        self._tokens = settings.data_dir / "oauth"
        self._state = state
        self._lock = threading.Lock()
        self._closed = False
        self._connections: dict[str, tuple[ServerEntry, Connection]] = {}
        self._tried: dict[tuple[str, str], float] = {}

    def names(self) -> list[str]:
        return list(config.read(self.file))

    def tools(self) -> list[OutsideTool]:
        """For a turn. Only a server that was never listed, or that has failed, is asked."""
        try:
            entries = config.read(self.file)
        except SettingsError as error:
            self._state.notices.post("mcp.json", str(error))
            return []
        self._state.notices.clear("mcp.json")
        for notice in self._state.notices.standing():
            if notice.key.startswith(_notice("")) and notice.key not in map(_notice, entries):
                self._state.notices.clear(notice.key)  # its entry was deleted by hand
        failing = {name for name in entries if self._problem(name)}
        listings: dict[str, Future[list[OutsideTool]]] = {}
        for name, entry in entries.items():
            attempt = name, json.dumps(entry)
            is_due = monotonic() >= self._tried.get(attempt, -_RETRY_SECONDS) + _RETRY_SECONDS
            if is_due and (name in failing or not self.known(name)):
                self._tried[attempt] = monotonic()
                listings[name] = in_background(partial(self.test, name))
        wait([each for name, each in listings.items() if name not in failing], WAIT_SECONDS)
        wait([each for name, each in listings.items() if name in failing], _WAIT_AGAIN_SECONDS)
        for name in (name for name, each in listings.items() if not each.done()):
            told = _("The server {name} is slow to start, so I go on without it.")
            self._report(name, told.format(name=name))
        return [tool for name in entries if not self._problem(name) for tool in self.known(name)]

    def test(self, name: str) -> list[OutsideTool]:
        """Ask the server for its tools. An allowance lapses here if its tool has changed."""
        try:
            with self._using(name) as entry:
                listed = self._connection(name, entry).tools(START_SECONDS)
        except ServerError as error:
            self._report(name, f"{error}{self._last_words(name)}")
            raise
        tools = []
        for tool in listed:
            told = tool.description or "", tool.input_schema
            version = digest(entry.identity, tool.name, json.dumps(told, sort_keys=True), length=32)
            tools.append(OutsideTool(name, tool.name, *told, version))
        with self._state.transaction(durable=False) as db:
            row = (name, entry.identity, json.dumps(list(map(asdict, tools))))
            db.execute("INSERT OR REPLACE INTO servers VALUES (?, ?, ?)", row)
            versions = {tool.version for tool in tools}
            for tool_name, version, allowed in self._accepted(name):
                if allowed and version not in versions:
                    db.execute("DELETE FROM accepted_tools WHERE version = ?", (version,))
                    notice = _(
                        "{tool_name} on {name} has changed, so it is no longer always allowed."
                    )
                    self._state.notices.announce(notice.format(tool_name=tool_name, name=name))
        self._state.notices.clear(_notice(name))
        return self.known(name)

    def current(self, server: str, name: str) -> OutsideTool:
        """The tool as its server describes it now."""
        if found := _named(self.test(server), name):
            return found
        raise NotFoundError(
            _("{server} has no such tool. /tools lists those that it has.").format(server=server)
        )

    def call(self, tool: OutsideTool, arguments: dict[str, Any]) -> tuple[str, bool]:
        """The result, and whether the tool succeeded."""
        with self._using(tool.server) as entry:
            return self._connection(tool.server, entry).call(tool.name, arguments, CALL_SECONDS)

    def stop_waiting(self) -> None:
        stop, self.next_stop = self.next_stop, Future()
        stop.set_result(None)

    def allow(self, tool: OutsideTool) -> None:
        with self._state.transaction() as db:
            for each in self.known(tool.server):
                row = (each.server, each.name, each.version)
                db.execute("INSERT OR IGNORE INTO accepted_tools VALUES (?, ?, ?, 0)", row)
            update = "UPDATE accepted_tools SET allowed = 1 WHERE server = ? AND version = ?"
            db.execute(update, (tool.server, tool.version))

    def revoke(self, server: str, name: str) -> None:
        """It needs no answer from the server."""
        name = tool.name if (tool := _named(self.known(server), name)) else name
        update = "UPDATE accepted_tools SET allowed = 0 WHERE server = ? AND tool = ? AND allowed"
        with self._state.transaction() as db:
            if not db.execute(update, (server, name)).rowcount:
                problem = _("{name} on {server} is not always allowed. See /tools.")
                raise NotFoundError(problem.format(name=name, server=server))

    def login(self, name: str, address: str = "") -> str:
        """Returns the address to open. Call again with the one that the browser ends up at."""
        from dormouse.connect import transport

        with self._using(name) as entry:
            if not entry.url:
                raise SettingsError(_('It has no sign-in. Give it any key as "env" in mcp.json.'))
            if address:
                transport.finish_login(entry, self._tokens, address)
                self._state.set_value(_login_key(address), None)
                return ""
            refusal = None
            try:
                self.test(name)
            except ServerError as error:
                refusal = error
            address = transport.start_login(entry, self._tokens, refusal)
        self._state.set_value(_login_key(address), name)
        return address

    def signing_in(self, address: str) -> str:
        """The name of the server whose sign-in ended at that address."""
        if name := self._state.value(_login_key(address)):
            return name
        raise NotFoundError(_("No sign-in waits for that address. To start one: /tools login NAME"))

    def remove(self, name: str) -> None:
        with suppress(ServerError), self._using(name) as entry:
            if entry.url:
                from dormouse.connect import transport

                transport.log_out(entry, self._tokens)
        config.remove(self.file, name)
        self._disconnect(name)
        self._state.notices.clear(_notice(name))
        with self._state.transaction() as db:
            db.execute("DELETE FROM servers WHERE name = ?", (name,))
            db.execute("DELETE FROM accepted_tools WHERE server = ?", (name,))

    def tell_problem(self, name: str) -> str:
        """What is wrong with a server, if anything. The caller shows it, so no notice will."""
        if problem := self._problem(name):
            self._state.notices.told(problem)
        return problem.text if problem else ""

    def close(self) -> None:
        with self._lock:
            self._closed = True
        wait([in_background(partial(self._disconnect, name)) for name in list(self._connections)])

    @contextmanager
    def _using(self, name: str) -> Iterator[ServerEntry]:
        """Whatever goes wrong with a server is a ServerError, and costs nothing else."""
        if name not in (entries := config.read(self.file)):
            raise NotFoundError(
                _("There is no server called {name}. /tools lists them.").format(name=name)
            )
        try:
            yield config.checked(entries[name])
        except Exception as error:
            from dormouse.connect.transport import explained

            problem = _("The server {name} failed. {reason}")
            raise ServerError(problem.format(name=name, reason=explained(name, error))) from error

    def _connection(self, name: str, entry: ServerEntry) -> "Connection":
        from dormouse.connect.transport import connect

        with self._lock:
            if self._closed:
                raise SettingsError(_("Dormouse is stopping."))
            if name not in self._connections or self._connections[name][0] != entry:
                self._disconnect(name)
                self._connections[name] = entry, connect(entry, self._tokens)
            return self._connections[name][1]

    def _disconnect(self, name: str) -> None:
        if opened := self._connections.pop(name, None):
            opened[1].close()

    def _last_words(self, name: str) -> str:
        entry, connection = self._connections.get(name, (None, None))
        if not (entry and connection and (line := connection.last_error_line)):
            return ""
        for value in sorted(entry.env.values(), key=len, reverse=True):
            line = line.replace(value, MASK) if len(value) >= _SHORTEST_KEY else line
        return " " + _("It last wrote: {line}").format(line=shortened(mask(one_line(line)), 200))

    def known(self, name: str) -> list[OutsideTool]:
        """The tools that it last listed. This starts no server."""
        try:
            identity = config.checked(config.read(self.file).get(name)).identity
        except SettingsError:
            return []
        query = "SELECT tools FROM servers WHERE name = ? AND identity = ?"
        accepted = {version: bool(allowed) for _, version, allowed in self._accepted(name)}
        if not any(accepted.values()):
            accepted = {}
        return [
            replace(
                tool, allowed=accepted.get(tool.version, False), accepted=tool.version in accepted
            )
            for (listed,) in self._state.rows(query, (name, identity))
            for tool in (OutsideTool(**fields) for fields in json.loads(listed))
        ]

    def _accepted(self, name: str) -> list[Any]:
        query = "SELECT tool, version, allowed FROM accepted_tools WHERE server = ?"
        return self._state.rows(query, (name,))

    def _problem(self, name: str) -> Notice | None:
        return next((n for n in self._state.notices.standing() if n.key == _notice(name)), None)

    def _report(self, name: str, problem: str) -> None:
        if not self._closed:
            self._state.notices.post(_notice(name), problem)


def _named(tools: list[OutsideTool], name: str) -> OutsideTool | None:
    """By its own name, or else by the one that the model sees."""
    return ({t.full_name: t for t in tools} | {t.name: t for t in tools}).get(name)


def _login_key(address: str) -> str:
    """OAuth's `state` is in both the address that starts a sign-in and the one that ends it."""
    return f"login {digest(parse_qs(urlsplit(address).query).get('state'))}"


def _notice(name: str) -> str:
    return f"server {name}"
