"""Text as people save it, and text made safe to keep."""

import hashlib
import math
import re
from dataclasses import dataclass

import charset_normalizer

from dormouse.errors import UnreadableError

# In order of preference. A short note fits many code pages, so only the common ones are tried.
_ENCODINGS = [
    *("utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp1253"),
    *("gb18030", "cp932", "big5"),
    *("utf_16_le", "utf_16_be", "latin_1"),
]
_BINARY_CHAOS = 2.0  # the library's score; the oddest real text tried had under 1
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Encoding:
    """How a file was saved, so that it is written back the same way."""

    name: str = "utf_8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        # Markdown shows a character reference as the character, so any encoding holds any fact.
        return self.bom + text.encode(self.name, "xmlcharrefreplace")


def decode(data: bytes, name: str = "The file") -> str:
    """The text of a file, without its BOM."""
    return str(_reading(data, name)).removeprefix("\ufeff")


def encoding_of(data: bytes) -> Encoding:
    reading = _reading(data, "The file")
    if not reading.bom:
        return Encoding(reading.encoding)
    # Python's utf_16 and utf_32 always write this machine's byte order, not the file's.
    names = (reading.encoding + order for order in ("", "_le", "_be"))
    plain = (name for name in names if name not in ("utf_16", "utf_32"))
    return next(e for name in plain if data.startswith((e := _with_bom(name)).bom))


def _with_bom(name: str) -> Encoding:
    return Encoding(name, "\ufeff".encode(name))


def _reading(data: bytes, name: str) -> charset_normalizer.CharsetMatch:
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = min(filter(_is_plausible, readings), key=_preference, default=None)
    if best is None or "\0" in str(best):
        raise UnreadableError(f"{name} is not text. Save it as UTF-8, or take it out.")
    return best


def _is_plausible(reading: charset_normalizer.CharsetMatch) -> bool:
    """UTF-8 with a stray NUL stays in, so that it is refused and not taken for UTF-16."""
    signs = (reading.chaos < _BINARY_CHAOS, "\0" not in str(reading))
    return any(signs) if reading.encoding == "utf_8" else all(signs)


def _preference(reading: charset_normalizer.CharsetMatch) -> tuple[bool, bool, float, int]:
    """UTF-8 however odd its text; UTF-16 without a BOM last, since almost any bytes fit it."""
    name = reading.encoding
    return name != "utf_8", name.startswith("utf_16_"), reading.chaos, _ENCODINGS.index(name)


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Unlike str.splitlines, only what markdown counts as a break."""
    return _LINE.findall(text)


def storable(text: str) -> str:
    """The same text with one kind of line break, and nothing that UTF-8 or SQLite would refuse."""
    return re.sub(r"[\0\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", text))


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\0-\x1f\x7f-\x9f\ufeff\ufffe\uffff]", " ", storable(text)).split())


def digest(*parts: object, length: int = 12) -> str:
    joined = "\0".join(map(str, parts))
    return hashlib.sha256(joined.encode("utf-8", "surrogatepass")).hexdigest()[:length]
