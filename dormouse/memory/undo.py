"""Taking one change back while later changes and hand edits stay."""

from contextlib import suppress
from dataclasses import replace

from dormouse.errors import RefusedError
from dormouse.lang.translation import _
from dormouse.memory.changes import Edit, FactEdit, FileEdit, HeaderEdit
from dormouse.memory.draft import Draft, UndoInfo
from dormouse.memory.formats.fact import Fact, write_bullet
from dormouse.memory.formats.note import read_note
from dormouse.memory.formats.page import Page
from dormouse.memory.history import History, Record
from dormouse.memory.overview import has_overview, with_overview


class Undoer:
    """Reverses changes on a draft, newest first."""

    def __init__(self, draft: Draft, history: History) -> None:
        self._draft = draft
        self._history = history
        self._undone: list[Record] = []
        self._records: dict[str, list[Record]] = {}
        self._renamed: dict[str, str] = {}

    def undo(self, record: Record) -> None:
        record = self._relocated(record)
        # If the added fact has since been superseded, the fact that it replaced stays retired.
        added = (self._draft.fact(f.id) for f in record.change.new_facts if f.status == "current")
        replaced = any(fact and fact.status == "superseded" and fact.successor for fact in added)
        with self._draft.attempt():
            for edit, trace in reversed(list(zip(record.change.edits, record.traces, strict=True))):
                if isinstance(edit, HeaderEdit):
                    self._undo_field(edit, trace, record)
                elif isinstance(edit, FileEdit):
                    self._undo_file(edit, record)
                elif not (replaced and edit.before and record.change.kind == "supersede"):
                    self._undo_fact(edit, record)
        self._undone.append(record)

    def tidy(self) -> None:
        """Remove the headings and notes that undone changes made, once they are empty again."""
        ids = {record.change.id for record in self._undone}
        for path in {path for record in self._undone for path in record.change.paths}:
            made = [
                (edit, trace)
                for record in reversed(self._touching(path))
                if record.undone or record.change.id in ids
                for edit, trace in zip(record.change.edits, record.traces, strict=True)
                if isinstance(edit, FactEdit) and edit.after and edit.after.path == path
            ]
            page = self._draft.page(path)
            if page and has_overview(page.note):
                page = Page(path, with_overview(page.note))
            for edit, trace in made:
                if page and edit.after and trace.made_section:
                    page = page.without_section(edit.after.section)
            skeletons = [edit.skeleton for edit, trace in made if trace.made_note]
            self._draft.put(path, None if page and page.text in skeletons else page)

    def _undo_fact(self, edit: FactEdit, record: Record) -> None:
        before, after, nested = edit.before, edit.after, ""
        if after:
            page = self._draft.page(after.path)
            found = (page and page.note.fact(after.id)) or self._draft.fact(after.id)
            if not found:
                # Deleted by hand, or by another undo, and it stays deleted.
                if before:
                    self._revive_predecessors(before)
                return
            if found.text != after.text or (before and not _same(found, after)):
                raise _conflict(record, f"“{after.text}”")
            page = self._draft.page(found.path)
            assert page
            if before and (before.path, before.section) == (after.path, after.section):
                self._draft.put(found.path, page.replacing(found, _bullet(before)))
                return
            nested = page.nested(found) if before else ""
            self._draft.put(found.path, page.without(found, nested))
            if before and before.path == after.path:
                before = replace(before, path=found.path)  # The note may have been renamed.
        if before:
            self._put_back(replace(before, written=_bullet(before)), nested, record)

    def _revive_predecessors(self, fact: Fact) -> None:
        """Finish the undo of the change that added `fact`, now that nothing replaces it."""
        for record in self._touching(fact.path):
            if record.undone and fact.id in {new.id for new in record.change.new_facts}:
                with suppress(RefusedError):
                    self.undo(record)

    def _put_back(self, fact: Fact, nested: str, record: Record) -> None:
        page = self._draft.page(fact.path)
        if page is None:
            problem = _(
                "Cannot undo {id}: {path} was deleted or renamed. Put it back first; `dormouse "
                "import --restore` gets it from a backup."
            )
            raise RefusedError(problem.format(id=record.change.id, path=fact.path))
        if not page.has_section(fact.section):
            page = page.with_section(fact.section)
        orders = [
            trace.order
            for other in self._touching(fact.path)
            for edit, trace in zip(other.change.edits, other.traces, strict=True)
            if isinstance(edit, FactEdit) and edit.before and edit.before.section == fact.section
        ]
        self._draft.put(fact.path, page.reinserting(fact, nested, orders))

    def _undo_field(self, edit: HeaderEdit, trace: UndoInfo, record: Record) -> None:
        page = self._draft.page(edit.path)
        if not page or page.field(edit.key).strip() != edit.line:
            raise _conflict(record, _("{key} in {path}").format(key=edit.key, path=edit.path))
        page = page.with_field(edit.key, trace.field)
        self._draft.put(edit.path, page.without_empty_header() if trace.made_section else page)

    def _undo_file(self, edit: FileEdit, record: Record) -> None:
        self.tidy()
        page = self._draft.page(edit.path)
        if page and page.text != edit.text:
            raise _conflict(record, edit.path)
        self._draft.put(
            edit.path, None if edit.expected is None else Page(edit.path, edit.expected)
        )

    def _touching(self, path: str) -> list[Record]:
        """The changes to a note, under this path and under those that it had before."""
        former = [old for old, new in self._renamed.items() if new == path != old]
        moved = (self._relocated(record) for old in former for record in self._stored(old))
        return [*moved, *self._stored(path)]

    def _stored(self, path: str) -> list[Record]:
        if path not in self._records:
            self._records[path] = self._history.touching(path)
        return self._records[path]

    def _relocated(self, record: Record) -> Record:
        """The record with the paths that its notes have now, after any renaming by hand."""

        def moved(fact: Fact | None) -> Fact | None:
            return fact and replace(fact, path=self._now_at(fact.path))

        def relocated(edit: Edit) -> Edit:
            if isinstance(edit, FactEdit):
                return replace(edit, before=moved(edit.before), after=moved(edit.after))
            if isinstance(edit, HeaderEdit):
                return replace(edit, path=self._now_at(edit.path))
            return edit

        edits = tuple(map(relocated, record.change.edits))
        return replace(record, change=replace(record.change, edits=edits))

    def _now_at(self, path: str) -> str:
        """A note that is gone is recognised by the facts that were filed in it, or by its title."""
        if self._draft.get(path):
            return path
        if path not in self._renamed:
            edits = [
                e for r in self._stored(path) for e in r.change.edits if isinstance(e, FactEdit)
            ]
            ids = {edit.after.id for edit in edits if edit.after and edit.after.path == path}
            names = {read_note(path, edit.skeleton).value("name") for edit in edits} - {""}
            scores = {
                note.path: len(ids & note.facts_by_id.keys()) + (note.value("name") in names)
                for note in self._draft.all()
            }
            self._renamed[path] = max(
                filter(scores.get, scores), key=scores.__getitem__, default=path
            )
        return self._renamed[path]


def _same(found: Fact, left: Fact) -> bool:
    """Where the successor's note is does not count, since a link is not updated on a rename."""

    def bullet(fact: Fact) -> str:
        link = fact.successor and replace(fact.successor, path=found.path)
        return write_bullet(replace(fact, path=found.path, successor=link))

    return found.status == left.status and bullet(found) == bullet(left)


def _bullet(fact: Fact) -> str:
    return fact.written or f"- {write_bullet(fact)}"


def _conflict(record: Record, what: str) -> RefusedError:
    problem = _(
        "Cannot undo {id}: {what} has changed since. Undo the later change first, or edit the "
        "note by hand."
    )
    return RefusedError(problem.format(id=record.change.id, what=what))
