"""A model's markdown as Telegram formatting.

A reply is prose that may hold markdown, not a markdown document, so this is narrower than
CommonMark on purpose: only marks that turn into formatting are removed. HTML, backslashes,
character references, list numbers, reference links, `2*3*4` and `__init__` stay as written.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

from dormouse.bot.outbound.styled import Style, Styled, bold, code, join, quote, wrap

_FENCE = re.compile(r"(?P<indent> *)(?P<mark>`{3,}|~{3,}) *(?P<language>[\w+#.-]{0,30}) *")
_HEADING = re.compile(r" {0,3}#{1,6} +(\S.*)")
_BULLET = re.compile(r"^( *)[-*] (?=\w|\*\*\S|[\[`\"])")
_QUOTE = re.compile(r"> (?=\S)")
_TABLE_RULE = re.compile(r" *\|(?: *:?-+:? *\|)+ *")
_NO_EMPHASIS_AFTER = re.compile(r"[A-Za-z0-9)\]/\\.]")
_EMPHASIS: dict[str, Style] = {"*": "italic", "_": "italic", "**": "bold", "~~": "strikethrough"}


class _InlineParser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Telegram refuses or drops any other link, so those stay as text."""
        try:
            address = urlsplit(url)
        except ValueError:
            return False
        return address.scheme in {"http", "https"} and "." in (address.hostname or "")

    def normalizeLink(self, url: str) -> str:
        return url


_INLINE = _InlineParser("zero").enable(["backticks", "emphasis", "strikethrough", "link"])


def from_markdown(source: str) -> Styled:
    result = join("\n", _blocks(re.split(r"\r\n?|\n", source)))
    return result if result.text.strip() else Styled(source)


def _blocks(source: list[str]) -> Iterator[Styled]:
    prose: list[str] = []
    remaining = iter(source)
    for line in remaining:
        if fence := _FENCE.fullmatch(line):
            yield from _prose(prose)
            prose = []
            yield _code_block(fence, remaining)
        else:
            prose.append(line)
    yield from _prose(prose)


def _code_block(fence: re.Match[str], remaining: Iterator[str]) -> Styled:
    body = []
    for line in remaining:
        if line.strip().startswith(fence["mark"]) and not line.strip().strip(fence["mark"][0]):
            break
        body.append(line.removeprefix(fence["indent"]))
    text = "\n".join(body)
    return wrap("pre", text, fence["language"]) if text.strip() else Styled(fence[0])


def _prose(source: list[str]) -> Iterator[Styled]:
    for opening, group in groupby(source, lambda line: "> " if _QUOTE.match(line) else line[:1]):
        run = list(group)
        if opening == "> ":
            yield quote(join("\n", (_line(line[2:]) for line in run)))
        elif opening == "|" and len(run) > 1 and _TABLE_RULE.fullmatch(run[1]):
            yield wrap("pre", "\n".join(run))
        else:
            yield from map(_line, run)


def _line(line: str) -> Styled:
    if heading := _HEADING.fullmatch(line):
        return bold(_inline(heading[1]))
    return _inline(_BULLET.sub(r"\1• ", line))


def _inline(line: str) -> Styled:
    if not re.search(r"[*_`~\[]", line):
        return Styled(line)
    levels: list[list[Styled]] = [[]]
    openings: list[Token] = []
    for token in _INLINE.parseInline(line)[0].children or []:
        if token.nesting == 1:
            levels.append([])
            openings.append(token)
        elif token.nesting == -1:
            inner = join("", levels.pop())
            before = levels[-1][-1].text[-1:] if levels[-1] else ""
            levels[-1].append(_enclosed(openings.pop(), inner, before))
        elif token.content:
            is_code = token.type == "code_inline"
            levels[-1].append(code(token.content) if is_code else Styled(token.content))
    return join("", levels[0])


def _enclosed(opening: Token, inner: Styled, before: str) -> Styled:
    if opening.type == "link_open":
        address, title = str(opening.attrs["href"]), opening.attrs.get("title")
        link = wrap("text_link", inner, address) if inner.text.strip() else Styled(address)
        return link + (f" ({title})" if title else "")
    if opening.markup not in _EMPHASIS or _NO_EMPHASIS_AFTER.match(before):
        return opening.markup + inner + opening.markup
    return wrap(_EMPHASIS[opening.markup], inner)
