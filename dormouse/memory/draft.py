"""Applying changes to in-memory copies of the notes, for a preview or before a commit."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from dormouse.errors import RefusedError, UnreadableError
from dormouse.lang.encoding import decode, encoding_of, split_lines
from dormouse.lang.translation import _
from dormouse.memory import layout
from dormouse.memory.changes import Change, Edit, FactEdit, FileEdit, HeaderEdit
from dormouse.memory.files.tree import Tree, Write
from dormouse.memory.files.walk import is_day, is_markdown
from dormouse.memory.formats.fact import Fact, rewritten, write_bullet
from dormouse.memory.formats.note import Note
from dormouse.memory.formats.page import Page
from dormouse.memory.notes import NoteLookup, Notes
from dormouse.memory.overview import has_overview, with_overview


@dataclass(frozen=True)
class UndoInfo:
    """The side effects of an edit, recorded so that it can be undone exactly."""

    order: tuple[str, ...] = ()
    """The lines around the bullet that was removed."""
    made_note: bool = False
    made_section: bool = False
    """For a frontmatter edit: the frontmatter block was created."""
    field: str = ""
    """The frontmatter lines that it replaced."""


class Draft(NoteLookup):
    def __init__(self, tree: Tree, notes: Notes, used: frozenset[str] = frozenset()) -> None:
        """`used` has the ids of facts already filed and the keys of changes not to be redone."""
        self._tree = tree
        self._notes = notes
        self._used = used
        self._originals: dict[str, bytes | None] = {}
        self._pages: dict[str, Page | None] = {}
        self._edited: set[str] = set()

    def all(self) -> list[Note]:
        kept = [note for note in self._notes.all() if note.path not in self._pages]
        edited = [p.note for p in self._pages.values() if p and not layout.is_tally(p.path)]
        return sorted(kept + edited, key=lambda note: note.path)

    def get(self, path: str) -> Note | None:
        if path not in self._pages:
            return self._notes.get(path)
        page = self._pages[path]
        return page.note if page else None

    def apply(self, change: Change) -> tuple[UndoInfo, ...]:
        """Apply the whole change, or raise RefusedError and apply none of it."""
        if change.key in self._used or any(fact.id in self._used for fact in change.new_facts):
            raise RefusedError(
                _("It was filed or taken back before. Tell me again to save it anew.")
            )
        with self.attempt():
            undo_info = tuple(self._edit(edit) for edit in change.edits)
        self._edited.update(fact.path for fact in change.facts + change.old_facts)
        return undo_info

    def refresh(self, path: str) -> None:
        """Renew a note's overview."""
        if page := self.page(path):
            self.put(path, Page(path, with_overview(page.note)))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        pages = dict(self._pages)
        try:
            yield
        except RefusedError:
            self._pages = pages
            raise

    def page(self, path: str) -> Page | None:
        if path not in self._pages:
            if path.startswith(".") or is_day(path) or not is_markdown(path):
                problem = _("{path} is not a note. Name a markdown file in memory/.")
                raise RefusedError(problem.format(path=repr(path)))
            if self._tree.is_linked(path):
                problem = _("{path} is in a linked folder, which I never write. Edit it there.")
                raise RefusedError(problem.format(path=path))
            try:
                data = self._originals[path] = self._tree.read_bytes(path)
                page = None if data is None else Page(path, decode(data, path))
            except UnreadableError as error:
                raise RefusedError(str(error)) from error
            if page and data and encoding_of(data).encode(page.text) != data:
                raise RefusedError(
                    _("An edit would garble {path}. Save it as UTF-8.").format(path=path)
                )
            if original := self._tree.original_of(path):
                problem = _("{path} is a conflict copy of {original}. Merge them by hand.")
                raise RefusedError(problem.format(path=path, original=original))
            if page and page.note.conflicted:
                raise RefusedError(str(page.note.problem))
            self._pages[path] = page
        return self._pages[path]

    def put(self, path: str, page: Page | None) -> None:
        self.page(path)
        self._pages[path] = page

    def writes(self) -> list[Write]:
        found = []
        for path, page in sorted(self._pages.items()):
            before = self._originals[path]
            if page and (path in self._edited or (before and has_overview(page.note))):
                page = Page(path, with_overview(page.note))
            if (page and page.text) != (None if before is None else decode(before)):
                after = encoding_of(before or b"").encode(page.text) if page else None
                found.append(Write(path, before, after))
        return found

    def diff(self) -> str:
        """A unified diff of all that was applied."""
        lines: list[str] = []
        for write in self.writes():
            old, new = (
                [line.rstrip("\r\n") for line in split_lines(decode(data or b""))]
                for data in (write.before, write.after)
            )
            lines += difflib.unified_diff(
                old,
                new,
                "/dev/null" if write.before is None else f"a/{write.path}",
                "/dev/null" if write.after is None else f"b/{write.path}",
                lineterm="",
            )
        return "".join(f"{line}\n" for line in lines)

    def _edit(self, edit: Edit) -> UndoInfo:
        if isinstance(edit, FactEdit):
            return self._edit_fact(edit)
        page = self.page(edit.path)
        match edit:
            case HeaderEdit() if page:
                self.put(edit.path, page.with_field(edit.key, edit.line))
                return UndoInfo(made_section=not page.note.header_lines, field=page.field(edit.key))
            case FileEdit() if (page and page.text) == edit.expected:
                self.put(edit.path, None if edit.text is None else Page(edit.path, edit.text))
                return UndoInfo()
        raise _edit_conflict(edit.path)

    def _edit_fact(self, edit: FactEdit) -> UndoInfo:
        before, after = edit.before, edit.after
        order: tuple[str, ...] = ()
        nested = ""
        if before:
            page = self.page(before.path)
            found = page.note.fact(before.id) if page else None
            if not page or not found or not _as_expected(found, before):
                raise _edit_conflict(before.path)
            if after and (after.path, after.section) == (found.path, found.section):
                self.put(found.path, page.replacing(found, rewritten(found, after)))
                return UndoInfo()
            order, nested = page.neighbours(found), page.nested(found)
            if nested and not after:
                problem = _("“{fact}” has lines under it. Edit {path} by hand.")
                raise RefusedError(problem.format(fact=found.text, path=found.path))
            self.put(found.path, _without_empty(page.without(found, nested), found.section))
        if not after:
            return UndoInfo(order)
        existing = self.page(after.path)
        page = existing or Page(after.path, edit.skeleton)
        if page.note.fact(after.id):
            raise RefusedError(_("{path} has it already.").format(path=after.path))
        new_section = not page.has_section(after.section)
        if new_section:
            page = page.with_section(after.section)
        page = page.appending(after.section, f"- {write_bullet(after)}", nested)
        landed = page.note.fact(after.id)
        if not landed or landed.status != after.status:
            problem = _(
                "{path} cannot hold a fact: it is generated, a document, or has an unclosed "
                "code fence. Fix it, or choose another note."
            )
            raise RefusedError(problem.format(path=after.path))
        self.put(after.path, page)
        return UndoInfo(order, made_note=existing is None, made_section=new_section)


def _without_empty(page: Page, section: str) -> Page:
    """Drop one of Dormouse's headings once it is empty, if an undo would put it back as it was."""
    shorter = page.without_section(section) if section in layout.SECTIONS else page
    return (
        shorter if shorter is not page and shorter.with_section(section).text == page.text else page
    )


def _as_expected(found: Fact, expected: Fact) -> bool:
    # A fact built in code has no `written` yet, so compare with the bullet it would get.
    written = expected.written or f"- {write_bullet(expected)}"
    return found.status == expected.status and found.written.strip() == written.strip()


def _edit_conflict(path: str) -> RefusedError:
    return RefusedError(
        _("{path} was edited in the meantime, so I left it as it is. Try again.").format(path=path)
    )
