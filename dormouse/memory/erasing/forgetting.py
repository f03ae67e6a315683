"""Planning a forget over the whole tree, and committing the plan."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from urllib.parse import unquote

from dormouse.errors import StorageError, UnreadableError
from dormouse.lang.encoding import digest, encoding_of
from dormouse.memory import layout
from dormouse.memory.erasing.erasure import Erasure, Match, Target
from dormouse.memory.erasing.forgotten import UNSCRUBBED, entries_for
from dormouse.memory.erasing.phrase import Phrases
from dormouse.memory.erasing.redact import fingerprint, redact_day, redact_note
from dormouse.memory.files.tree import Tree, Write
from dormouse.memory.files.walk import is_day, is_markdown
from dormouse.memory.formats.message import Day, read_day
from dormouse.memory.formats.note import Note, read_note
from dormouse.memory.journal import day_text
from dormouse.memory.store import MemoryStore

# An address without its scheme, and with only as much of its query as tells pages apart.
_ADDRESS = re.compile(r"https?://(?:www\.)?([^\s#&,]*[^\s#&,/])")


def plan_erasure(tree: Tree, target: Target, paths: Iterable[str] | None = None) -> Erasure:
    """Whatever matches, the replies to it, and the facts that have no other source.

    It covers `paths`, or else every file, with conflict copies and old copies. It writes nothing.
    """
    chosen = [*tree.journal_paths(), *tree.markdown_files()] if paths is None else paths
    originals = {p: tree.original_of(p) or p for p in chosen if not tree.is_linked(p)}
    days = [path for path, original in originals.items() if is_day(original)]
    notes = [note for path in sorted(originals.keys() - days) if (note := _read(tree, path))]
    named = subjects([note for note in notes if originals[note.path] == note.path], target.phrases)
    whole = {note.path for note in named}
    erasure = Erasure(_with_sources(target, notes, whole))

    for path in days:
        with suppress(StorageError):
            before = tree.read_bytes(path) or b""
            if (kept := redact_day(erasure, path, text := day_text(before))) != text:
                erasure.writes.append(Write(path, before, kept.encode() if kept else None))
    copies = tree.old_copies() if paths is None else []
    trashed = [note for path in copies if is_markdown(path) and (note := _read(tree, path))]
    # Generated notes come after the others, since they lose the lines that quote any erased fact.
    for note in (*sorted(notes, key=lambda note: note.generated), *trashed):
        erasure.examining = note.path
        if note.path in originals:
            path, kept = redact_note(erasure, note, whole=originals[note.path] in whole)
        else:
            path, kept = redact_copy(erasure, note.path, note.text)
        erasure.examining = ""
        renaming = Match("name", fingerprint("name", note.path), note.path)
        if path != note.path and not erasure.take(renaming, certain=True):
            path = note.path
            erasure.ids.discard(fingerprint("renamed", note.path, note.text))
        if (path, kept) != (note.path, note.text):
            erasure.writes += _writes(tree, note.path, path, kept, came_back=paths is not None)
    for path in (path for path in copies if not is_markdown(path)):
        before = tree.read_bytes(path) or b""
        found = erasure.shows_in(f"{path}! {day_text(before)}")
        if erasure.take(Match("note", fingerprint(path), path), found):
            erasure.writes.append(Write(path, before, None))
    return erasure


@contextmanager
def erasing(memory: MemoryStore, erasure: Erasure, *, again: bool = False) -> Iterator[None]:
    """Carry out a plan made under the same lock; `again` for what was forgotten before.

    The body runs in the same transaction, to erase rows.
    """
    days = memory.journal.invalidating(write.path for write in erasure.writes)
    # While a match is left, the phrase is not recorded, or a restore would drop that match.
    phrases = Phrases(()) if erasure.unshown else erasure.target.phrases
    ids = erasure.ids | (set() if again else entries_for(phrases))
    memory.tree.remove_scratch_files()
    with memory.tree.commit([*erasure.writes, days, memory.forgotten.adding(ids)]):
        yield
        memory.forgotten.mirror(ids)
        memory.state.set_value(UNSCRUBBED, "1")


def redact_copy(erasure: Erasure, path: str, text: str) -> tuple[str, str | None]:
    """The path and text afterwards of a day or a note that is in an export, or in the trash."""
    if is_day(path) or read_day(Day(path), text).entries:
        return path, redact_day(erasure, path, text)
    note, phrases = read_note(path, text), erasure.target.phrases
    is_subject = phrases.whole(note.name) and bool(subjects([note], phrases))
    return redact_note(erasure, note, whole=is_subject)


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
        if not layout.is_tally(note.path)
        if phrases.whole(note.name)
        or phrases.whole(note.stem)
        or people == [note]
        or _is_page_about(note, phrases)
    ]


def _with_sources(target: Target, notes: Sequence[Note], whole: set[str]) -> Target:
    """Add the messages that lead to what is forgotten without having its words.

    A fact's source goes with it. One that other facts rest on too is only offered, as is a message
    that has the address of a saved page or names a saved document.
    """
    subject, matching, other = set[str](), set[str](), set[str]()
    for fact in (fact for note in notes for fact in note.facts):
        ids = subject if fact.path in whole else matching if target.phrases(fact.text) else other
        ids.update(source.id for source in fact.sources)
    documents = [note for note in notes if note.is_document and target.phrases(note.text)]
    pointers = [note.path for note in documents]
    pointers += (url for note in documents for url in _ADDRESS.findall(unquote(note.keywords)))
    return replace(
        target,
        sources=frozenset(subject | (matching - other)),
        offered=target.offered | subject | matching,
        maybe=lambda text: target.maybe(text) or any(p in unquote(text) for p in pointers),
    )


def _is_page_about(note: Note, phrases: Phrases) -> bool:
    """A saved web page goes whole if its title or its address matches."""
    url = note.value("url")
    return note.is_document and bool(url) and (phrases(note.name) or phrases(url))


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
