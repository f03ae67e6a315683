"""Bringing notes from an older format up to the current one. See docs/memory.md."""

import re
from contextlib import suppress
from dataclasses import replace

from dormouse.errors import StorageError, UnreadableError
from dormouse.lang.encoding import decode, encoding_of, split_lines
from dormouse.memory import layout
from dormouse.memory.files.tree import FORMAT, FORMAT_FILE, Tree, Write
from dormouse.memory.formats.fact import Fact, rewritten
from dormouse.memory.formats.note import STATUSES, Note, read_note
from dormouse.memory.formats.page import Page


def upgrade(tree: Tree) -> None:
    """One commit for the notes and the format's number, so a kill leaves all of it or none."""
    if tree.format() == FORMAT:
        return
    with tree.lock():
        if tree.format() == FORMAT:  # another process was quicker
            return
        writes = []
        for path in tree.note_files():
            with suppress(UnreadableError, StorageError):
                before = None if tree.is_linked(path) else tree.read_bytes(path)
                if before and (after := upgraded_file(path, before, tree.format())) != before:
                    writes.append(Write(path, before, after))
        writes.append(Write(FORMAT_FILE, tree.read_bytes(FORMAT_FILE), f"{FORMAT}\n".encode()))
        with tree.commit(writes):
            pass
        tree.was_written = True


def upgraded_file(path: str, data: bytes, format: int) -> bytes:
    text = decode(data, path)
    upgraded = upgraded_text(path, text, format)
    return data if upgraded == text else encoding_of(data).encode(upgraded)


def upgraded_text(path: str, text: str, format: int) -> str:
    if format < 2:
        text = _with_statuses_kept(path, text)
    if format < 3:
        text = _without_empty_headings(path, text)
    return text


def _without_empty_headings(path: str, text: str) -> str:
    """Format 1 began a person's note with every heading, and format 2 left them in place."""
    page = Page(path, text)
    note = page.note
    is_ours = (note.is_person or note.is_project) and any(fact.sources for fact in note.facts)
    is_editable = not (note.pinned or note.conflicted)
    if is_ours and is_editable and page.without_section(layout.EVIDENCE) is not page:
        for section in layout.SECTIONS:
            page = page.without_section(section)
    return page.text


def _with_statuses_kept(path: str, text: str) -> str:
    """Format 1 took every bullet under History for superseded; format 2 only one with an id.

    So each bullet that would change its status is written again with the id that it had.
    """
    note, lines = read_note(path, text), split_lines(text)
    for fact in note.facts:
        if fact.has("current") and not fact.has_stored_id and _had_status(note, lines, fact):
            ending = fact.written[len(fact.written.rstrip("\r\n")) :]
            bullet = rewritten(replace(fact, done=None), fact.marked(current=None)) + ending
            lines[fact.line - 1 : fact.end] = [bullet] + [""] * (fact.end - fact.line)
    return "".join(lines)


def _had_status(note: Note, lines: list[str], fact: Fact) -> bool:
    """Format 1 knew only dashed bullets with a space, and only the headings' exact names."""
    above = (h for h in reversed(note.headings) if h.line < fact.line)
    heading = next(h for h in above if h.text.casefold() in STATUSES)
    exact = lines[heading.line - 1].strip().strip("# \t\xa0").casefold() in STATUSES
    return exact and bool(re.match(r"\s*[-*+]\s", fact.written))
