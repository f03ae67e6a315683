"""The text of a PDF, Word, markdown or plain-text file, page by page."""

import io
import logging
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from dormouse.errors import UnreadableError
from dormouse.lang.encoding import decode
from dormouse.lang.translation import N_, _

A_CALENDAR = N_(
    "a calendar. To see its events in the agenda, subscribe to it: put its full path or its web "
    'address in config.toml, as calendars = ["…"], or in DORMOUSE_CALENDARS'
)

_DAMAGED = N_("{name} is damaged or incomplete. Save it again and resend it.")
_PADDED = N_("{name} unpacks to far more than a document of its size. Save it as a PDF.")
_UNKNOWN = N_(
    "{name} is not a kind of file that I can read. Send a PDF, a .docx, markdown or plain text."
)
_OLD_OR_LOCKED = N_(
    "{name} is encrypted with a password, or in an old Office format. Save it as a .docx or a PDF "
    "without a password."
)
_SCANNED = N_(
    "{name} has no text, only pictures, as a scan has. Run it through OCR, or send its pages as "
    "photos."
)

_LARGEST_BYTES = 20 * 1024 * 1024
_MOST_CHARS = 3_000_000
_MOST_UNPACKED_BYTES = 200 * 1024 * 1024
_SMALL_XML_BYTES = 2 * 1024 * 1024
_MOST_XML_PACKING = 100

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


@dataclass(frozen=True)
class Document:
    """`pages` starts at page 1 and keeps those without text. Text files are one page."""

    pages: tuple[str, ...]
    paged: bool


def check_size(name: str, size: int | None) -> None:
    if (size or 0) > _LARGEST_BYTES:
        raise UnreadableError(
            _("{name} is over 20 MB. Split it, or send a smaller copy.").format(name=name)
        )


def read_document(data: bytes, name: str) -> Document:
    """The content decides what a file is, since names that people give are often wrong."""
    check_size(name, len(data))
    try:
        return _read(data, PurePosixPath(name).suffix.lower())
    except _Fault as fault:
        raise UnreadableError(str(fault).format(name=name, calendar=_(A_CALENDAR))) from fault


class _Fault(Exception):
    """A translated message that still lacks the file's name."""


def _read(data: bytes, suffix: str) -> Document:
    is_pdf = data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024])
    if is_pdf:
        found = _pdf_pages(data)
    elif data.startswith(_ZIP):
        found = _word_pages(data)
    elif data.startswith(_COMPOUND_FILE):
        raise _Fault(_(_OLD_OR_LOCKED))
    elif data and suffix in (".pdf", ".docx"):
        raise _Fault(_(_DAMAGED))
    else:
        found = iter([_plain_text(data)])

    pages, chars = [], 0
    for page in found:
        pages.append(_tidy(page))
        if (chars := chars + len(page)) > _MOST_CHARS:
            raise _Fault(_("{name} holds over 3,000,000 characters. Split it."))
    if any(pages):
        return Document(tuple(pages), paged=is_pdf or len(pages) > 1)
    if is_pdf:
        raise _Fault(_(_SCANNED))
    raise _Fault(_("{name} has no text in it. Check that it is the file you meant."))


def _pdf_pages(data: bytes) -> Iterator[str]:
    import pypdf

    # Its warnings about a file's flaws quote the file.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        # Many statements are "encrypted" only against editing, and open with no password.
        locked = reader.is_encrypted and not reader.decrypt("")
        for page in () if locked else reader.pages:
            yield page.extract_text()
    except Exception as error:  # on a malformed file pypdf raises nearly every built-in error
        raise _Fault(_(_DAMAGED)) from error
    if locked:
        raise _Fault(_("{name} is encrypted. Send a copy saved without its password."))


def _word_pages(data: bytes) -> Iterator[str]:
    import docx

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if not any(path.startswith("word/") for path in archive.namelist()):
                raise _Fault(_(_UNKNOWN))
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise _Fault(_("{name} unpacks to over 200 MB. Split it."))
            if _is_padded(archive):
                raise _Fault(_(_PADDED))
        body = docx.Document(io.BytesIO(data)).element.body
    except _Fault:
        raise
    except Exception as error:  # zipfile, zlib, lxml and python-docx each have their own
        raise _Fault(_(_DAMAGED)) from error
    # Word notes where pages ended when it last laid them out; other programs leave only the
    # breaks that were typed.
    laid_out = body.find(f".//{_WORD}lastRenderedPageBreak") is not None
    yield from _word_text(body, laid_out).split("\f")


def _is_padded(archive: zipfile.ZipFile) -> bool:
    """Checked before parsing, since parsed XML takes many times its size in memory."""
    parts = [entry for entry in archive.infolist() if "/media/" not in entry.filename]
    packed = sum(entry.compress_size for entry in parts)
    unpacked = sum(entry.file_size for entry in parts)
    return unpacked > max(_SMALL_XML_BYTES, _MOST_XML_PACKING * packed)


def _word_text(element: Any, laid_out: bool) -> str:
    """From the XML, since `paragraphs` skips tables, text boxes, forms and tracked additions."""
    tag = str(element.tag).removeprefix(_WORD)
    if tag == "t":
        return str(element.text or "")
    if tag == "lastRenderedPageBreak":
        return "\f"
    if tag == "br":
        return "\f" if element.get(f"{_WORD}type") == "page" and not laid_out else "\n"
    if tag in ("pPr", "del", "moveFrom", _FALLBACK):
        return ""
    inner = "".join(_word_text(child, laid_out) for child in element)
    if tag == "tc":
        return inner.strip("\n").replace("\n\n", " ") + " | "
    if tag == "tr":
        row = inner.replace("\f", "").removesuffix(" | ") + "\n"
        # A row that starts a page carries the break once in each of its cells.
        return f"\f{row}" if "\f" in inner else row
    return inner + {"p": "\n\n", "tbl": "\n", "tab": "\t", "noBreakHyphen": "-"}.get(tag, "")


def _plain_text(data: bytes) -> str:
    try:
        text = decode(data)
    except UnreadableError:
        raise _Fault(_(_UNKNOWN)) from None
    if text.startswith("{\\rtf"):
        raise _Fault(_(_UNKNOWN))
    if text.lstrip()[:15].upper() == "BEGIN:VCALENDAR":
        # Translators: {calendar} is the message that begins “a calendar.”
        raise _Fault(_("{name} is {calendar}."))
    return text


def _tidy(text: str) -> str:
    """Ligatures and decomposed accents would hide words from a search."""
    lines = unicodedata.normalize("NFC", text.translate(_LIGATURES)).splitlines()
    return "\n".join(
        "".join(
            c for c in line if c == "\t" or unicodedata.category(c) not in ("Cc", "Cs")
        ).rstrip()
        for line in lines
    ).strip("\n")
