"""The amounts and occurrences in a batch that chat has not counted."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date

from pydantic import BaseModel

from dormouse.dream.inputs import DreamContext
from dormouse.dream.writer import BatchWriter
from dormouse.errors import RefusedError
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Change, Message
from dormouse.settings import ENGLISH_EMBEDDER
from dormouse.tallies.amounts import amounts_in
from dormouse.tallies.reading import Sense
from dormouse.tallies.recording import ProposedRecord, Recorder
from dormouse.tallies.topics import listed_names

_CAUGHT_UP = "tallies.caught up"


class FoundRecord(BaseModel):
    what: str
    message: str
    quote: str
    amount: float | None = None
    unit: str | None = None
    reading: bool | None = None


def file(
    context: DreamContext,
    staged: StagedChanges,
    messages: Iterable[Message],
    proposed: Sequence[FoundRecord] = (),
    ids: Mapping[str, Message] = {},
) -> None:
    """A model's proposals stand only for a message in which the fitted models find nothing."""
    recorder = Recorder(context.recall.tallies, staged.draft)
    for message in messages:
        if change := recorder.read(message):
            _stage(change, staged)
        elif not recorder.is_counted(message):
            for found in (found for found in proposed if ids.get(found.message) == message):
                record = ProposedRecord(
                    found.what, found.quote, found.amount, found.unit or "", bool(found.reading)
                )
                try:
                    _stage(recorder.checked(message, record), staged)
                except RefusedError as error:
                    staged.refuse(found.what, Refusal("quote", str(error)), message=message)


def covers(context: DreamContext, proposal: Proposal) -> bool:
    """Whether it only reports an everyday amount, which is a record and no lasting fact."""
    text = proposal.message.text
    if not proposal.message.by_owner or not any(amounts_in(proposal.quote)):
        return False
    return any(
        text[spot.start : spot.end] in proposal.quote
        and listed_names(f"{spot.what} {spot.amount.unit}")
        for spot in context.recall.tallies.read(text)
        if spot.amount and spot.sense in (Sense.SPENT, Sense.DONE, Sense.REFUND, Sense.CORRECTED)
    )


def catch_up(context: DreamContext, writer: BatchWriter, waiting: Sequence[Message]) -> None:
    """Once for each embedder: count what earlier dreams read without it, or before any records."""
    state, journal = context.state, context.memory.journal
    embedder = context.recall.embedder
    # Older homes stored "1".
    done = (embedder, "1") if embedder == ENGLISH_EMBEDDER else (embedder,)
    if not context.recall.tallies.can_read():
        state.set_value(_CAUGHT_UP, None)
    elif state.value(_CAUGHT_UP) not in done and not writer.plan_only:
        later = {message.id for message in waiting}
        months: dict[tuple[int, int], list[date]] = {}
        for day in journal.days():
            months.setdefault((day.year, day.month), []).append(day)
        for days in months.values():
            if read := [m for m in journal.messages(min(days), max(days)) if m.id not in later]:
                with writer.batch() as staged:
                    file(context, staged, read)
        state.set_value(_CAUGHT_UP, embedder)


def _stage(change: Change, staged: StagedChanges) -> None:
    """Past the checker, which is for facts. The draft refuses what was counted or undone."""
    with suppress(RefusedError):
        staged.draft.apply(change)
        staged.changes.append(change)
