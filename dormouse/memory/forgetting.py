"""Planning a forget over the whole tree. It writes nothing."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from dormouse.errors import StorageError, UnreadableError
from dormouse.memory import layout
from dormouse.memory.erasure import Erasure, Match, Target
from dormouse.memory.journal import day_text
from dormouse.memory.note import Note, read_note
from dormouse.memory.phrase import Phrases
from dormouse.memory.redact import fingerprint, redact_day, redact_note
from dormouse.memory.tree import Tree, Write
from dormouse.memory.walk import is_day
from dormouse.text.encoding import digest, encoding_of


def plan_erasure(tree: Tree, target: Target, paths: Iterable[str] | None = None) -> Erasure:
    """Whatever matches, the replies to it, and the facts that have no other source.

    It covers `paths`, or else every file, with conflict copies and files that were set aside.
    """
    chosen = [*tree.journal_paths(), *tree.markdown_files()] if paths is None else paths
    originals = {p: tree.original_of(p) or p for p in chosen if not tree.is_linked(p)}
    days = [path for path, original in originals.items() if is_day(original)]
    notes = [note for path in sorted(originals.keys() - days) if (note := _read(tree, path))]
    named = subjects([note for note in notes if originals[note.path] == note.path], target.phrases)
    whole = {note.path for note in named}
    sources = {source.id for note in named for fact in note.facts for source in fact.sources}
    erasure = Erasure(replace(target, ids=target.ids | sources) if sources else target)

    for path in days:
        with suppress(StorageError):
            before = tree.read_bytes(path) or b""
            if (kept := redact_day(erasure, path, text := day_text(before))) != text:
                erasure.writes.append(Write(path, before, kept.encode() if kept else None))
    # Generated notes come last, since they lose the lines that quote any erased fact.
    for note in sorted(notes, key=lambda note: note.generated):
        erasure.examining = note.path
        path, kept = redact_note(erasure, note, whole=originals[note.path] in whole)
        erasure.examining = ""
        renaming = Match("name", fingerprint("name", note.path), note.path)
        if path != note.path and not erasure.take(renaming, certain=True):
            path = note.path
            erasure.ids.discard(fingerprint("renamed", note.path, note.text))
        if (path, kept) != (note.path, note.text):
            erasure.writes += _writes(tree, note.path, path, kept, came_back=paths is not None)
    for path in tree.damaged_files() if paths is None else ():
        before = tree.read_bytes(path) or b""
        found = erasure.shows_in(f"{path}! {day_text(before)}")
        if erasure.take(Match("note", fingerprint(path), path), found):
            erasure.writes.append(Write(path, before, None))
    return erasure


def subjects(notes: Sequence[Note], phrases: Phrases) -> list[Note]:
    """The notes to delete entirely. Part of a name counts if only one person has it."""
    people = [
        note
        for note in notes
        if note.is_person and any(phrases.spans(f"{note.name}! {note.stem}", exact=True))
    ]
    return [
        note
        for note in notes
        if note.path != layout.INDEX and note.type not in ("profile", "rules", "lessons", "tasks")
        if phrases.whole(note.name)
        or phrases.whole(note.stem)
        or people == [note]
        or _is_page_about(note, phrases)
    ]


def _is_page_about(note: Note, phrases: Phrases) -> bool:
    """A saved web page goes whole if its title or its address matches."""
    url = note.value("url")
    return note.origin == "document" and bool(url) and (phrases(note.name) or phrases(url))


def _read(tree: Tree, path: str) -> Note | None:
    try:
        text = tree.read(path)
    except (UnreadableError, StorageError):  # named by status, and counted in the receipt
        return None
    return None if text is None else read_note(path, text)


def _writes(tree: Tree, path: str, new_path: str, text: str | None, came_back: bool) -> list[Write]:
    before = tree.read_bytes(path) or b""
    after = None if text is None else encoding_of(before).encode(text)
    if new_path == path:
        return [Write(path, before, after)]
    # When a note comes back under its old name, the renamed one may still be here.
    alike = (
        p
        for p, stamp in (tree.note_files() if came_back else {}).items()
        if stamp[1] == len(after or b"")
    )
    if any(other != path and tree.read_bytes(other) == after for other in alike):
        return [Write(path, before, None)]
    if tree.stamp(new_path):
        new_path = f"{new_path.removesuffix('.md')}-{digest(path, length=6)}.md"
    return [Write(new_path, tree.read_bytes(new_path), after), Write(path, before, None)]
