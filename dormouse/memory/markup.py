"""Keeping people's words from being read as markdown, or as our own marks."""

import re

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_RISKY = re.compile(r"\\(?=[!-/:-@\[-`{-~]|[^\0-\x7f]|$)|<|&(?=#\d)|\^|(?<=!)\[|%(?=%)")
_ESCAPED = re.compile(rf"\\({_PUNCTUATION})|&#(\d{{1,7}});")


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


def quoted(text: str) -> str:
    """As a block quote, in which no line can start an entry, a fact or a section."""
    return "".join(f"> {line}\n" if line else ">\n" for line in text.split("\n"))
