"""Chat lines: one JSON object a line, with time, speaker, role, text and conversation."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from dormouse.errors import UnreadableError
from dormouse.lang.translation import N_, _
from dormouse.transfer.importers.json_stream import MOST_RECORD_CHARS, key_of, text_of, walk
from dormouse.transfer.importers.records import BadRecord, Reading, Records, Role, Said
from dormouse.transfer.importers.times import day_comes_first, is_ambiguous, read_time

_DEFAULT_CONVERSATION = "imported"
_ROLES: dict[str, Role] = {role: role for role in get_args(Role)}


def read(reading: Reading) -> Records:
    @cache
    def day_first() -> bool | None:
        if reading.day_first is not None:
            return reading.day_first
        again = _objects(Reading(reading.entry))
        return day_comes_first(found.get("time") for _, found in again if found)

    for place, fields in _objects(reading):
        try:
            if fields is None:
                raise BadRecord(N_("not a JSON object"))
            time = fields.get("time")
            yield _said(fields, day_first() if is_ambiguous(time) else None)
        except BadRecord as bad:
            yield bad.at(place)


def _objects(reading: Reading) -> Iterator[tuple[str, dict[str, Any] | None]]:
    if reading.entry.opening(4096).startswith("["):
        for (number,), value in walk(reading.entry, lambda path: not path, reading.tell):
            yield (
                _("message {number}").format(number=number),
                value if isinstance(value, dict) else None,
            )
        return
    with reading.entry.text() as text:
        for number, line in enumerate(iter(lambda: text.readline(MOST_RECORD_CHARS), ""), 1):
            if len(line) == MOST_RECORD_CHARS:
                problem = _("Line {number} of {name} is over 64 MB. Remove it.")
                raise UnreadableError(problem.format(number=number, name=reading.entry.path.name))
            line = line.strip(" \t\r\n,\ufeff\x1a\u00a0")
            if line and not line.startswith(("#", "//", "```")):
                reading.tell(text.buffer.tell())
                yield _("line {number}").format(number=number), _fields(line)


def _fields(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return {key_of(key): item for key, item in value.items()} if isinstance(value, dict) else None


def _said(fields: dict[str, Any], day_first: bool | None) -> Said:
    written = text_of(fields.get("role")).strip()
    role = _ROLES.get(written.lower())
    if written and not role and written.lower() != "user":
        raise BadRecord(N_("a role that is not owner, assistant, other or forwarded"), written)
    time, text = read_time(fields.get("time"), day_first), text_of(fields.get("text"))
    if not text.strip():
        raise BadRecord(N_("no text"))
    conversation = text_of(fields.get("conversation")).strip() or _DEFAULT_CONVERSATION
    speaker = text_of(fields.get("speaker")).strip() or written.title() or "Someone"
    return Said(conversation, time, speaker, role, text)
