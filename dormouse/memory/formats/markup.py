"""Keeping people's words from being read as markdown, or as our own marks."""

import re

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_RISKY = re.compile(r"\\(?=[!-/:-@\[-`{-~]|[^\0-\x7f]|$)|<|&(?=#\d)|\^|(?<=!)\[|%(?=%)")
_ESCAPED = re.compile(rf"\\({_PUNCTUATION})|&#(\d{{1,7}});")
_COMMENT = re.compile(r"(?P<code>\\.|`[^`]*`)| ?(?:<!--(?:(?!<!--).)*?-->|%%.*?%%)")


def escape(text: str) -> str:
    """Escape HTML, images, comments, block ids and the dot between a fact and its marks."""
    return _RISKY.sub(r"\\\g<0>", text).replace("·", "&#183;")


def escape_all(text: str) -> str:
    """For a name inside our own markup, where emphasis and links must not start either."""
    return re.sub(r"[\\<>&^*_`\[\]#|~%]", r"\\\g<0>", text)


def unescape(text: str) -> str:
    def plain(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        code = int(match[2])
        return chr(code) if 0x20 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF else match[0]

    return _ESCAPED.sub(plain, text)


def without_comments(line: str) -> str:
    """Without HTML and Obsidian comments that open and close on this line."""
    return _COMMENT.sub(lambda found: found["code"] or "", line)


def comment_closer(line: str) -> str | None:
    """What would close a comment that this line leaves open."""
    rest = _COMMENT.sub("", line)
    opener = re.search(r"(?<!\\)(?:<!--|%%)", rest)
    return opener and {"<!--": "-->", "%%": "%%"}[opener[0]]


def quoted(text: str) -> str:
    """As a block quote, in which no line can start an entry, a fact or a section."""
    return "".join(f"> {line}\n" if line else ">\n" for line in text.split("\n"))
