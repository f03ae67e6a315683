"""Text as people save it, and text made safe to keep."""

import codecs
import hashlib
import re
from dataclasses import dataclass

from dormouse.errors import UnreadableError
from dormouse.lang.translation import _

# With an accent or two to go by, many encodings fit about as well, so the commonest is the guess.
_LEAST_LEAD = 0.03
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Encoding:
    """How a file was saved, so that it is written back the same way."""

    name: str = "utf_8"
    bom: bytes = b""
    damaged: tuple[bytes, ...] = ()
    """Lines of UTF-8 with a bad byte. Those that an edit leaves alone keep it."""

    def encode(self, text: str) -> bytes:
        # Markdown shows a character reference as the character, so any encoding holds any fact.
        kept = {self.decode(line): line.removeprefix(self.bom) for line in self.damaged}
        lines = split_lines(text) if kept else [text]
        return self.bom + b"".join(
            kept.get(n) or n.encode(self.name, "xmlcharrefreplace") for n in lines
        )

    def decode(self, data: bytes) -> str:
        return data.removeprefix(self.bom).decode(self.name, "replace")


def decode(data: bytes, name: str = "The file") -> str:
    """The text of a file, without its BOM."""
    return encoding_of(data, name).decode(data)


def encoding_of(data: bytes, name: str = "The file") -> Encoding:
    text = data.decode(errors="replace")
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    # Every detector takes one bad byte for proof of another encoding, and garbles the rest.
    found = "utf_8" if bad <= good and b"\0" not in data else _detected(data)
    if found:
        bom = "\ufeff".encode(found) if found.startswith("utf") else b""
        lines = data.splitlines(keepends=True) if bad and found == "utf_8" else ()
        damaged = tuple(line for line in lines if "\ufffd" in line.decode(errors="replace"))
        encoding = Encoding(found, bom if data.startswith(bom) else b"", damaged)
        if b"\0" not in data or "\0" not in encoding.decode(data):
            return encoding
    raise UnreadableError(
        _("{name} is not text. Save it as UTF-8, or take it out.").format(name=name)
    )


def _detected(data: bytes) -> str | None:
    from chardet import EncodingEra, detect_all

    if b"\0" not in data and not data.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        # Lines of plain ASCII say nothing, and would outweigh one line in another alphabet.
        data = b"".join(line for line in data.splitlines(keepends=True) if not line.isascii())
    eras = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    guess, *others = detect_all(
        data, ignore_threshold=True, encoding_era=eras, prefer_superset=True
    )
    if not guess["encoding"]:
        return None
    western = next((g["confidence"] for g in others if g["encoding"] == "Windows-1252"), 0)
    if guess["confidence"] - western < _LEAST_LEAD:
        return "cp1252"
    name = codecs.lookup(guess["encoding"]).name.removesuffix("-sig").replace("-", "_")
    if name in ("utf_16", "utf_32"):  # these write this machine's byte order, not the file's
        return f"{name}_le" if data.startswith(codecs.BOM_LE) else f"{name}_be"
    return name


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
