"""mcp.json, which lists servers in the form that other MCP clients use."""

import json
import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from dormouse.errors import SettingsError
from dormouse.lang.encoding import decode, digest
from dormouse.lang.translation import _
from dormouse.settings import write_private

# Nothing listens there. The owner copies the address from the browser, on any device.
REDIRECT = "http://127.0.0.1:8976/{issuer_hash}/callback"
CALLBACK = re.compile(r"127\.0\.0\.1:8976/\w+/callback\?[^\s'\"<>]+")
_ASSIGNMENT = re.compile(r"[\w-]+=")


class ServerEntry(BaseModel, coerce_numbers_to_str=True):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl"))
    headers: dict[str, str] = {}
    type: str = ""

    @property
    def identity(self) -> str:
        """It changes with the program or the address, but not with a key."""
        return digest(self.command, self.args, self.cwd, self.url)


def read(file: Path) -> dict[str, Any]:
    """The entries, unchecked so that a faulty one costs only its own server."""
    entries = _document(file)["mcpServers"].items()
    return {name: e for name, e in entries if not (isinstance(e, dict) and e.get("disabled"))}


def checked(written: object) -> ServerEntry:
    try:
        entry = ServerEntry.model_validate(_expanded(written))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "entry"
        raise SettingsError(
            _("Correct its {where} in mcp.json: {first}.").format(where=where, first=first["msg"])
        ) from None
    if bool(entry.command) == bool(entry.url):
        raise SettingsError(_('Give it either a "command" or a "url" in mcp.json.'))
    return entry


def add(file: Path, name: str, words: Sequence[str]) -> None:
    """`words` are any NAME=VALUE pairs, then an address or a command line."""
    pairs = list(takewhile(_ASSIGNMENT.match, words))
    values, rest = dict(pair.split("=", 1) for pair in pairs), words[len(pairs) :]
    is_address = bool(rest) and rest[0].startswith(("http://", "https://"))
    if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not rest or (is_address and rest[1:]):
        raise SettingsError(
            _("Give a one-word name, and then the server's command or its address.")
        )
    document = _document(file)
    if name in document["mcpServers"]:
        problem = _("There is a server called {name}. Remove it, or choose another name.")
        raise SettingsError(problem.format(name=name))
    entry: dict[str, object] = {"command": rest[0], "args": rest[1:], "env": values}
    if is_address:
        entry = {"url": rest[0], "headers": values}
    document["mcpServers"][name] = {key: value for key, value in entry.items() if value}
    _write(file, document)


def remove(file: Path, name: str) -> None:
    document = _document(file)
    del document["mcpServers"][name]
    _write(file, document)


def _document(file: Path) -> dict[str, Any]:
    try:
        text = decode(file.read_bytes(), str(file)).strip() if file.exists() else ""
        document = json.loads(text) if text not in ("", "{}") else {"mcpServers": {}}
    except (OSError, ValueError) as error:
        raise SettingsError(
            _("Cannot read {file}: {error}. Correct the file.").format(file=file, error=error)
        ) from None
    if not isinstance(document, dict) or not isinstance(document.get("mcpServers"), dict):
        raise SettingsError(
            _('{file} lists no servers. Put them inside {{"mcpServers": {{…}}}}.').format(file=file)
        )
    return document


def _write(file: Path, document: dict[str, Any]) -> None:
    write_private(file, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _expanded(value: object) -> object:
    """With each ${NAME} or ${NAME:-default} replaced from the environment."""

    def variable(found: re.Match[str]) -> str:
        if (given := os.environ.get(found[1], found[2])) is None:
            raise SettingsError(
                _("Its entry in mcp.json needs {found}. Set that variable.").format(found=found[1])
            )
        return given

    match value:
        case str():
            return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", variable, value)
        case list():
            return list(map(_expanded, value))
        case dict():
            return {key: _expanded(inner) for key, inner in value.items() if inner is not None}
    return value
