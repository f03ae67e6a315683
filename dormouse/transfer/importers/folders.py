"""Folders of markdown: which tool kept one, and where each of its notes belongs in the tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from dormouse.lang.encoding import split_lines
from dormouse.lang.translation import N_
from dormouse.memory import Note, layout, read_note
from dormouse.memory.files import excluded
from dormouse.memory.files.tree import LARGEST_NOTE
from dormouse.transfer.importers.records import Skipped
from dormouse.transfer.importers.sources import SourceFile

NOTE_SUFFIXES = (".md", ".markdown", ".txt")

_XANTHAM, _CLAUDE_CODE, _OPENCLAW, _MARKDOWN = "Xantham", "Claude Code", "OpenClaw", "markdown"
_SHARED_FOLDERS = ("profile", "semantic", "procedural", "agent-memory")
_PEOPLE_FOLDERS = ("people", "persons", "contacts")
_INDEX_LINE = re.compile(r"\s*[-*+] +\[[^\]]*\]\([^)]*\.md\)", re.IGNORECASE)
_DAILY = re.compile(r"memory/\d{4}-\d\d-\d\d.*")
_UNFIT_FOR_A_NAME = re.compile(r'[<>:"\\|?*]|[ .]+$')
_STARTS_A_BLOCK = re.compile(r"#{1,6}\s|\s*(?:[-*+]|\d+[.)])\s")


@dataclass(frozen=True)
class FoundNote:
    source: str
    """Its path in the folder that it came from."""
    path: str
    """Where it belongs in the tree."""
    text: str


def notes_in(
    entries: Sequence[SourceFile], templates: set[PurePosixPath]
) -> tuple[str, Iterator[FoundNote | Skipped]]:
    """The kind of folder, and its notes in UTF-8 with plain line ends but otherwise as they are."""
    kind, root = _kind(entries)
    return kind, (
        Skipped(N_("a template"), str(entry.path))
        if excluded.is_template(entry.path, templates)
        else _found(entry, kind, root)
        for entry in entries
    )


def blocks_of(note: Note) -> list[str]:
    """The headings, bullets, paragraphs and code blocks below the frontmatter, with their ends."""
    blocks: list[str] = []
    fenced = closed = False
    for line in split_lines(note.text)[note.header_lines :]:
        if blocks and (fenced or not line.strip() or not (closed or _STARTS_A_BLOCK.match(line))):
            blocks[-1] += line
        else:
            blocks.append(line)
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        closed = not line.strip() or line.startswith("#")
    return blocks


def _kind(entries: Sequence[SourceFile]) -> tuple[str, PurePosixPath]:
    """The tool, and the folder within the source at which its memory starts."""
    paths = [entry.path for entry in entries]
    for path in sorted(paths, key=lambda path: len(path.parts)):
        parts = [part.lower() for part in path.parts]
        if "semantic" in parts[:3]:
            root = PurePosixPath(*path.parts[: parts.index("semantic")])
            inside = [p.relative_to(root).parts[0].lower() for p in paths if p.is_relative_to(root)]
            if len({*inside} & {*_SHARED_FOLDERS, "episodic", "memory.md"}) > 1:
                return _XANTHAM, root
    indexes = [entry for entry in entries if entry.path.name.lower() == "memory.md"]
    if index := min(indexes, key=lambda entry: len(entry.path.parts), default=None):
        root = index.path.parent
        if any(map(_INDEX_LINE.match, index.opening(8192).splitlines())):
            return _CLAUDE_CODE, root
        inside = [str(path.relative_to(root)) for path in paths if path.is_relative_to(root)]
        if any(map(_DAILY.fullmatch, inside)):
            return _OPENCLAW, root
    return _MARKDOWN, PurePosixPath()


def _found(entry: SourceFile, kind: str, root: PurePosixPath) -> FoundNote | Skipped:
    if entry.size > LARGEST_NOTE:
        return Skipped(N_("a note of over 20 MB; split it"), str(entry.path))
    try:
        with entry.text() as stream:
            text = stream.read()
    except OSError as error:
        return Skipped(N_("cannot be read"), f"{entry.path} ({error.strerror})")
    if not entry.encoding or "\0" in text:
        return Skipped(N_("not text, despite its name"), str(entry.path))
    in_root = entry.path.is_relative_to(root)
    source = entry.path.relative_to(root) if in_root else entry.path
    note = read_note(str(source), text)
    if not text.strip():
        return Skipped(N_("an empty note"))
    if excluded.is_drawing(source) or note.value("excalidraw_plugin"):
        return Skipped(N_("an Excalidraw drawing"))
    if source.name.lower() == "memory.md" and kind != _MARKDOWN and _is_only_an_index(note):
        return Skipped(N_("an index of the other notes; Dormouse writes its own"))
    return FoundNote(str(source), _destination(source, note, kind if in_root else _MARKDOWN), text)


def _is_only_an_index(note: Note) -> bool:
    lines = [line for line in split_lines(note.text)[note.header_lines :] if line.strip()]
    listed = [line for line in lines if not line.startswith(("#", "<!--"))]
    return note.flag("generated") or all(map(_INDEX_LINE.match, listed))


def _destination(source: PurePosixPath, note: Note, kind: str) -> str:
    *folders, stem = (_plain(part) for part in source.with_suffix("").parts)
    top = folders[0].lower() if folders else ""
    stated = note.value("type").lower()
    if kind == _XANTHAM and top in _SHARED_FOLDERS:
        folders[0] = top
    elif kind == _XANTHAM and not folders and stem.lower().startswith("profile_"):
        stem = stem.lower()
    elif stated in ("person", layout.PERSON) or (
        not stated and folders and folders[-1].lower() in _PEOPLE_FOLDERS
    ):
        folders = ["profile"]
    else:
        if kind == _OPENCLAW and top == "memory":
            folders = folders[1:]
        folders = ["semantic", stated if stated in layout.TOPICS else "note", *folders]
    return "/".join([*folders, f"{stem}.md"])


def _plain(name: str) -> str:
    """Names are kept, since wikilinks use them, as far as every platform can hold them."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    short = printable.encode()[:200].decode(errors="ignore")
    return _UNFIT_FOR_A_NAME.sub("-", short).lstrip(".") or "note"
