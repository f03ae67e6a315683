"""Text with formatting held beside it, never in it, so that no text can become markup."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Style = Literal["bold", "italic", "strikethrough", "code", "pre", "blockquote", "text_link"]


@dataclass(frozen=True)
class Span:
    """A style over `text[start:end]`; `detail` is a link's address or a block's language."""

    style: Style
    start: int
    end: int
    detail: str = ""


@dataclass(frozen=True)
class Styled:
    text: str = ""
    spans: tuple[Span, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text)

    def __add__(self, other: Styled | str) -> Styled:
        return join("", [self, other])

    def __radd__(self, other: str) -> Styled:
        return join("", [other, self])

    def slice(self, start: int, end: int) -> Styled:
        spans = (
            replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in self.spans
            if span.start < end and span.end > start
        )
        return Styled(self.text[start:end], tuple(spans))

    def plain(self) -> Styled:
        """The same without formatting. Each link's address is written out after it."""
        text = self.text
        links = (span for span in self.spans if span.style == "text_link")
        for link in sorted(links, key=lambda span: -span.end):
            text = f"{text[: link.end]} ({link.detail}){text[link.end :]}"
        return Styled(text)


def styled(text: Styled | str) -> Styled:
    return text if isinstance(text, Styled) else Styled(text)


def wrap(style: Style, text: Styled | str, detail: str = "") -> Styled:
    inner = styled(text)
    if not inner:
        return inner
    return Styled(inner.text, (Span(style, 0, len(inner.text), detail), *inner.spans))


def bold(text: Styled | str) -> Styled:
    return wrap("bold", text)


def italic(text: Styled | str) -> Styled:
    return wrap("italic", text)


def code(text: str) -> Styled:
    return wrap("code", text)


def quote(text: Styled | str) -> Styled:
    return wrap("blockquote", text)


def join(separator: str, pieces: Iterable[Styled | str]) -> Styled:
    texts: list[str] = []
    spans: list[Span] = []
    offset = 0
    for piece in map(styled, pieces):
        spans += (replace(s, start=s.start + offset, end=s.end + offset) for s in piece.spans)
        texts.append(piece.text)
        offset += len(piece.text) + len(separator)
    return Styled(separator.join(texts), tuple(spans))


def lines(*pieces: Styled | str) -> Styled:
    """The pieces that are not empty, one a line."""
    return join("\n", filter(None, pieces))


def paragraphs(*pieces: Styled | str) -> Styled:
    """The pieces that are not empty, with a blank line between them."""
    return join("\n\n", filter(None, pieces))


def well_formed(text: str) -> str:
    """JSON can carry half of a surrogate pair, which neither UTF-8 nor SQLite can hold."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
