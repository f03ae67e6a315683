"""A note's frontmatter. It is parsed for reading only; edits go to the raw lines."""

import json
import re
from collections.abc import Sequence
from datetime import date

import yaml

from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _

LARGEST_HEADER = 64 * 1024
MOST_VALUES = 5000
DEEPEST_VALUE = 32

Value = str | int | bool | date | tuple[str, ...]

_KEY = re.compile(r"""["']?([^\s:#"'-][^:\n]*?)["']?[ \t]*:(?:\s+|$)(.*)""", re.DOTALL)


def header_length(lines: Sequence[str]) -> int:
    """The frontmatter's length with both `---` lines; 0 if they only enclose prose."""
    start = _first_field(lines)
    if not start or lines[start - 1].rstrip() != "---":
        return 0
    for end, line in enumerate(lines[start:], start):
        if line.rstrip() in ("---", "..."):
            first = next((x for x in lines[start:end] if x.strip() and not x.startswith("#")), None)
            return end + 1 if end == start or (first and _KEY.match(first.lstrip())) else 0
    return 0


def read_header(lines: Sequence[str]) -> tuple[dict[str, object], str | None]:
    """The frontmatter's values under lower-case keys, and the reason if it was ignored.

    Every value stays text: YAML's guesses would turn 12:30 into 750, and NO into False.
    """
    text = "".join(lines[_first_field(lines) : -1])
    if len(text) > LARGEST_HEADER:
        return {}, _("is over {n} KB").format(n=LARGEST_HEADER // 1024)
    try:
        values = _mapping(text)
        if values is None:
            # Most broken YAML is one unquoted colon or template, so each key is read by itself.
            values = {}
            for field in re.split(r"(?<=[\r\n])(?=[^\s-])", text):
                if found := _KEY.match(field):
                    values |= _mapping(field) or {found[1]: found[2].strip()}
    except RecursionError:
        return {}, _("nests over {depth} deep or expands to over {n} values").format(
            depth=DEEPEST_VALUE, n=MOST_VALUES
        )
    return {str(key).casefold().replace("-", "_"): value for key, value in values.items()}, None


def words_of(value: object) -> list[str]:
    """Every piece of text in a value, however it is nested."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [word for part in value for word in words_of(part)]
    text = one_line(str(value or ""))
    return [] if text in ("", "null", "~") else [text]


def write_field(key: str, value: Value) -> str:
    """One line, without its ending."""
    if isinstance(value, tuple):
        return f"{key}: [{', '.join(map(_scalar, value))}]"
    return f"{key}: {_scalar(value) if isinstance(value, str) else str(value).lower()}"


def field_span(lines: Sequence[str], key: str) -> slice:
    """The lines of one key in a note that has frontmatter; an empty span at its end if absent."""
    close = header_length(lines) - 1
    for start in range(1, close):
        found = _KEY.match(lines[start])
        if found and found[1].casefold().replace("-", "_") == key:
            end = start + 1
            while end < close and lines[end].startswith((" ", "\t", "- ")):
                end += 1
            return slice(start, end)
    return slice(close, close)


def _first_field(lines: Sequence[str]) -> int:
    """The index after the opening `---`, which may have blank lines above it."""
    return next((number for number, line in enumerate(lines, 1) if line.strip()), 0)


def _scalar(text: str) -> str:
    text = one_line(text)
    plain = re.fullmatch(r"[^\W\d_][\w .'’()/-]*", text) and yaml.safe_load(text) == text
    return text if plain else json.dumps(text, ensure_ascii=False)


def _mapping(text: str) -> dict[object, object] | None:
    try:
        _check_size(text)
        values = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError:
        return None
    return values if isinstance(values, dict) else None


def _check_size(text: str) -> None:
    """Counts values as aliases would expand them, without expanding any."""
    total = 0
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor or ""] = total - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor or ""] = 1
        # An alias to a value that is still open is endless.
        total += (
            sizes.get(event.anchor or "", MOST_VALUES) if isinstance(event, yaml.AliasEvent) else 1
        )
        if total > MOST_VALUES or len(opened) > DEEPEST_VALUE:
            raise RecursionError
