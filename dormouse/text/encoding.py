"""Text as people save it, and text made safe to keep."""

import codecs
import hashlib
import re
from dataclasses import dataclass

from dormouse.errors import UnreadableError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Encoding:
    """How a file was saved, so that it is written back the same way."""

    name: str = "utf-8"
    bom: bytes = b""

    def encode(self, text: str) -> bytes:
        # Markdown shows a character reference as the character, so any encoding holds any fact.
        return self.bom + text.encode(self.name, "xmlcharrefreplace")


def encoding_of(data: bytes) -> Encoding:
    for bom, name in _BOMS:
        if data.startswith(bom):
            return Encoding(name, bom)
    start = data[:4096]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > 4 * min(even, odd):
        return Encoding("utf-16-le" if odd > even else "utf-16-be")
    lenient = data.decode("utf-8", "ignore")
    stray = len(data) - len(lenient.encode())
    if not stray or len(lenient.encode()) - len(lenient) > stray:
        return Encoding()
    return Encoding("latin-1" if re.search(rb"[\x81\x8d\x8f\x90\x9d]", data) else "cp1252")


def decode(data: bytes, name: str = "The file") -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, without its BOM."""
    encoding = encoding_of(data)
    text = data[len(encoding.bom) :].decode(encoding.name, "replace")
    start = text[:4096]
    if "\0" in start or len(_CONTROL.findall(start)) > 8 + len(start) / 4:
        raise UnreadableError(f"{name} is not text. Save it as UTF-8, or take it out.")
    return text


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
