"""Importing other tools' notes.

Each file, and each bullet or paragraph in it, leaves a digest behind. So a second import brings
only what is new in the source, and nothing returns that was since edited, deleted or forgotten.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import PurePosixPath

from dormouse.home import Home
from dormouse.lang.encoding import digest
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _
from dormouse.memory import MemoryStore, Register, Write, layout, read_note
from dormouse.progress import Progress
from dormouse.transfer.importers.folders import FoundNote, blocks_of
from dormouse.transfer.importers.records import Skipped
from dormouse.transfer.imports.summary import KNOWN, Tally

_BATCH_BYTES = 4 * 1024**2


def imported(memory: MemoryStore) -> Register:
    return Register(memory.tree, "imported")


def import_notes(
    home: Home,
    found: Iterable[FoundNote | Skipped],
    total: int,
    tally: Tally,
    progress: Progress,
    *,
    filed: frozenset[str] | None = None,
) -> None:
    """`filed`, for notes from another Dormouse home, is the ids of the facts this one has had."""
    tree, register = home.memory.tree, imported(home.memory)
    seen = register.ids()
    # In lower case, because many file systems take Ada.md and ada.md for one file.
    taken = {path.lower() for path in tree.note_files() | tree.tally_files()}
    batch: list[tuple[str, str]] = []
    digests: list[str] = []
    size = moved = 0

    def flush() -> None:
        if digests and not tally.dry_run:
            with tree.lock():
                writes = [Write(path, None, text.encode()) for path, text in batch]
                with tree.commit([*writes, register.adding(digests)]):
                    pass
        batch.clear()
        digests.clear()

    with progress(_("Copying notes")) as tell:
        for done, note in enumerate(found, 1):
            tell(done, total)
            if isinstance(note, Skipped):
                tally.skip(note)
                continue
            path, text, marks = _what_is_new(home.memory, note, seen, filed)
            digests += marks
            if not text:
                tally.skip(KNOWN)
                continue
            free = next(name for name in _names(path) if name.lower() not in taken)
            taken.add(free.lower())
            batch.append((free, text))
            tally.notes += 1
            moved += free != note.path
            if (size := size + len(text)) > _BATCH_BYTES:
                flush()
                size = 0
        flush()
    if moved:
        told = _("No note is overwritten: {moved} with a name already in use got a numbered one.")
        tally.remarks.append(told.format(moved=spoken_number(moved)))


def _what_is_new(
    memory: MemoryStore, note: FoundNote, seen: frozenset[str], filed: frozenset[str] | None
) -> tuple[str, str, list[str]]:
    """Where to write, what to write if anything, and the digests that record it."""
    whole = digest(PurePosixPath(note.path).name, *note.text.split())
    if whole in seen:
        return note.path, "", []
    blocks = blocks_of(read_note(note.path, note.text))
    marks = [digest(note.source, *block.split()) for block in blocks]
    existing = memory.notes.get(note.path)
    if existing and existing.text.split() == note.text.split():
        return note.path, "", [whole, *marks]
    old = [mark in seen and bool(block.strip()) for block, mark in zip(blocks, marks, strict=True)]
    if filed is not None:
        kept = existing.text if existing else ""
        old = [
            was or block.strip() in kept or not filed.isdisjoint(re.findall(r"\w+", block))
            for block, was in zip(blocks, old, strict=True)
        ]
    if not any(old):
        return note.path, note.text, [whole, *marks]
    path = note.path
    if layout.type_of(path) in (layout.PERSON, "profile"):
        # A second file there would be a second person.
        path = f"semantic/note/{PurePosixPath(path).name}"
    return path, _additions(blocks, old, existing.text if existing else ""), [whole, *marks]


def _additions(blocks: Sequence[str], old: Sequence[bool], existing: str) -> str:
    """The new blocks, under those of their headings that the owner has kept."""
    text = ""
    above: dict[int, str] = {}
    for block, is_old in zip(blocks, old, strict=True):
        if level := len(block) - len(block.lstrip("#")):
            above = {depth: heading for depth, heading in above.items() if depth < level}
            if is_old and block.strip() in existing:
                above[level] = f"{block.strip()}\n\n"
        if not is_old and block.strip():
            text += "".join(above.values()) + block.rstrip("\n") + "\n\n"
            above = {}
    return text[:-1] if any(not line.startswith("#") for line in text.split("\n") if line) else ""


def _names(path: str) -> Iterable[str]:
    yield path
    yield from (f"{path.removesuffix('.md')}-{number}.md" for number in count(2))
