"""The last phase: tidy hand-written bullets, summarise old months and rebuild the indexes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from dormouse.dream.inputs import DreamContext
from dormouse.dream.output import memory_md, summaries
from dormouse.dream.writer import BatchWriter
from dormouse.errors import RefusedError
from dormouse.facts.staging import StagedChanges
from dormouse.lang import dates
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.llm import Allowance
from dormouse.memory import Fact, MemoryStore, Message, Note, changes, layout
from dormouse.memory.overview import has_overview
from dormouse.recall import Stage

# In other notes a repeated bullet may be meant: an item in two shopping lists.
_MERGED_NOTE_TYPES = ("profile", "user", "project", layout.PERSON)


def prune(
    context: DreamContext, writer: BatchWriter, waiting: Sequence[Message], allowance: Allowance
) -> None:
    """`waiting` is what the dream set out to read."""
    with writer.batch() as staged:
        if move := memory_md.move_handwritten_text(staged.draft, context.now.date()):
            staged.add(move)
        _tidy(staged)
    if writer.dreamt:
        read = {message.id for message in writer.dreamt}
        summaries.summarise(context, writer, [m for m in waiting if m.id not in read], allowance)
    if not writer.plan_only:
        reindex(context, writer)


def reindex(context: DreamContext, writer: BatchWriter) -> None:
    memory = context.memory
    summaries.record_summarised(memory, writer.changes)
    with memory.tree.lock():
        _refresh_overviews(memory)
        text, old = memory_md.render(memory.notes.all()), memory.notes.get(layout.INDEX)
        unreadable = old is None and memory.tree.stamp(layout.INDEX) is not None
        unsaved = memory_md.move_handwritten_text(memory.notes, context.now.date()) is not None
        if not unreadable and not unsaved and (old is None or old.text != text):
            memory.tree.write(layout.INDEX, text.encode())
    context.recall.sync(through=Stage.NOTES)  # an import's messages could take hours


def _refresh_overviews(memory: MemoryStore) -> None:
    """A change renews its note's overview. This is for hand edits, and notes from before."""
    draft = memory.draft()
    for note in memory.notes.all():
        if (note.is_person or note.is_project) and not note.pinned:
            with suppress(RefusedError):
                if any(fact.sources for fact in note.facts) or has_overview(note):
                    draft.refresh(note.path)
    if writes := draft.writes():
        with memory.tree.commit(writes):
            pass


def _tidy(staged: StagedChanges) -> None:
    for note in list(staged.known.notes.values()):
        if not note.pinned and not staged.memory.tree.is_linked(note.path):
            _fix_dates(note, staged)
            if note.type in _MERGED_NOTE_TYPES:
                _merge_repeats(staged.known.notes[note.path], staged)


def _fix_dates(note: Note, staged: StagedChanges) -> None:
    """Resolve typed relative dates. An undated bullet is skipped: its "tomorrow" is unknown."""
    for fact in note.facts:
        typed = fact.said and fact.status == "current" and not fact.sources and fact.done is None
        if typed and (text := dates.absolute(fact.text, fact.said)) != fact.text:
            dated, reason = (
                replace(fact, text=text),
                _("It was written on {day}").format(day=fact.said),
            )
            staged.add(changes.annotate(fact, dated, reason=reason, verb="Dated"))


def _merge_repeats(note: Note, staged: StagedChanges) -> None:
    alike: dict[tuple[object, ...], list[Fact]] = {}
    for fact in note.facts:
        if fact.status == "current" and fact.done is None and not fact.written[0].isspace():
            # Hand-written bullets with different dates are separate events: "Went running".
            day = None if fact.sources else fact.said
            alike.setdefault(
                (fold(fact.text).rstrip("."), fact.section, fact.marks, day), []
            ).append(fact)
    for first, *repeats in alike.values():
        if repeats:
            staged.add(changes.merge(first, repeats, reason=_("They say the same thing")))
