"""Long text into passages, along its structure and never inside a code fence."""

import re
from collections.abc import Collection, Iterator

from dormouse.lang.sentences import sentence_slices
from dormouse.lang.words import longest_word, terms

_ENOUGH = 700  # characters after which a passage ends at the next break
_LONGEST = 1000
_LONGEST_CODE = 2400
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_TABLE = re.compile(r"^((?=.*\|).*\n(?=.*\|)(?=.*-)[- |:]+\n)((?:(?=.*\|).+\n?)+)", re.MULTILINE)
_TABLE_ROWS = 200  # characters of rows that share one copy of their header
_BASE64_LINE = 60
_BASE64 = re.compile(
    r"(?:data:[\w/+.-]{0,80};base64,(?:[\w+/]{60,}\r?\n)*[\w+/=%-]*|(?<![\w+/])(?=[a-z]{0,40}[\dA-Z])[A-Za-z\d+/]{200,}=*)"
    r"|(?:^[A-Za-z\d+/]{60,}=*\r?\n){3,}",
    re.MULTILINE | re.ASCII,
)


def split(text: str) -> list[str]:
    if len(text) <= _LONGEST:
        return [text.strip()] if text.strip() else []
    parts, start = [], 0
    for table in _TABLE.finditer(text):
        # An odd number of fences before it means that the table is inside code.
        if text.count("```", start, table.start()) % 2 == 0:
            parts += [*_split_prose(text[start : table.start()]), *_split_table(*table.groups())]
            start = table.end()
    return parts + _split_prose(text[start:])


def without_base64(text: str) -> str:
    """A pasted picture or file is not text."""
    possible = ";base64," in text or longest_word(text) >= _BASE64_LINE
    return _BASE64.sub("", text) if possible else text


def _split_table(header: str, body: str) -> list[str]:
    """A few rows at a time, each time under the header that says what the cells mean."""
    groups = [""]
    for row in body.splitlines(keepends=True):
        for piece in _wrapped(_unpadded(row), _LONGEST):
            if groups[-1] and len(groups[-1]) + len(piece) > _TABLE_ROWS:
                groups.append("")
            groups[-1] += piece
    names = _unpadded(header.partition("\n")[0])[:_ENOUGH]
    return [f"{names}\n{group.rstrip()}" for group in groups]


def _unpadded(row: str) -> str:
    return re.sub(" {2,}", " ", row)


def _split_prose(text: str) -> list[str]:
    parts = [""]
    for piece in _pieces(text):
        if len(parts[-1]) >= _ENOUGH and piece.strip():
            parts.append("")
        parts[-1] += piece
    if len(parts) > 1 and len(parts[-1]) < _LONGEST - _ENOUGH:
        parts[-2:] = ["".join(parts[-2:])]
    return [part.strip("\n").rstrip() for part in parts if part.strip()]


def excerpt(text: str, wanted: Collection[str], room: int) -> str:
    """The stretch of `text`, at most `room` long, around the sentence with most `wanted` terms."""
    if len(text) <= room:
        return text
    room -= 2
    pieces = [p for s in sentence_slices(text) for p in _wrapped(s, max(1, room // 2))]
    counts = [sum(term in wanted for term in terms(piece)) for piece in pieces]
    start = counts.index(max(counts))
    end, used = start, 0
    while end < len(pieces) and used + len(pieces[end]) <= room:
        used, end = used + len(pieces[end]), end + 1
    while start and used + len(pieces[start - 1]) <= room:
        used, start = used + len(pieces[start - 1]), start - 1
    before, after = "…" if start else "", "…" if end < len(pieces) else ""
    return before + "".join(pieces[start:end]).strip() + after


def _pieces(text: str) -> Iterator[str]:
    """Sentences, lines and whole code blocks, which together are the text."""
    fence, code = "", []
    for line in text.splitlines(keepends=True):
        if fence:
            code.append(line)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                yield from _fenced(code, fence)
                fence = ""
        elif opening := _FENCE.match(line):
            fence, code = opening[1], [line]
        else:
            for sentence in sentence_slices(line):
                yield from _wrapped(sentence, _LONGEST - _ENOUGH)
    if fence:
        yield from _fenced([*code, f"\n{fence}\n"], fence)


def _fenced(lines: list[str], fence: str) -> Iterator[str]:
    """Code too long for any block becomes several blocks, each with a fence of its own."""
    if sum(map(len, lines)) <= _LONGEST_CODE:
        yield "".join(lines)
        return
    bodies = [""]
    for line in lines[1:-1]:
        for piece in _wrapped(line, _LONGEST):
            if len(bodies[-1]) >= _ENOUGH:
                bodies.append("")
            bodies[-1] += piece
    opening = lines[0][:80].rstrip()
    yield from (f"{opening}\n{body.rstrip()}\n{fence}\n" for body in bodies)


def _wrapped(text: str, width: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + width
        if end < len(text):
            end = text.rfind(" ", start + width // 2, end) + 1 or end
        yield text[start:end]
        start = end
