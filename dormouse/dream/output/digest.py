"""The morning digest: what the last dream changed, and which stale notes to confirm."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dormouse.dream import approval
from dormouse.dream.inputs import DreamContext
from dormouse.dream.output import report
from dormouse.dream.output.report import ReportedChange
from dormouse.dream.runs import RunLog
from dormouse.facts.check import awaiting_review
from dormouse.lang.encoding import digest as fingerprint
from dormouse.lang.translation import _
from dormouse.memory import MemoryStore, Note, mask
from dormouse.state import State

_SHOWN = 3
_QUESTIONS = 3
_ASK_AGAIN = timedelta(days=30)


@dataclass(frozen=True)
class StaleNote:
    """A note that is past its `ttl_days`."""

    path: str
    text: str


@dataclass(frozen=True)
class Digest:
    run: int
    sentences: tuple[str, ...]
    cost_usd: float
    changes: tuple[ReportedChange, ...]
    questions: tuple[StaleNote, ...]
    plan: int | None
    pending: int
    """How many facts wait for review."""


def due(context: DreamContext) -> Digest | None:
    """The digest to send now, if there is one. It stays due until it is marked as sent."""
    log, now, settings = RunLog(context.state), context.now, context.settings
    if not (runs := log.untold()):
        return None
    started = runs[0].started.astimezone(now.tzinfo)
    hour = settings.brief_time if settings.brief else settings.digest_time
    morning = datetime.combine(started.date(), hour, now.tzinfo)
    # A dream that starts before midnight belongs to the next morning.
    if settings.dream_until <= settings.dream_from <= started.time():
        morning += timedelta(days=1)
    if now < morning:
        return None
    held = approval.held(context)
    held = held if held and held.plan in [run.id for run in runs] else None
    changes = held.changes if held else changes_of(context.memory, context.state, runs[-1].id)
    if not changes or not settings.digest:
        log.mark_told(runs[-1].id)
        return None
    cost_usd = sum(run.cost_usd for run in runs)
    sentences = [
        report.headline(changes, planned=held is not None),
        *map(_sentence, report.by_importance(changes)[:_SHOWN]),
        *filter(None, [runs[-1].reason]),
        report.cost(cost_usd),
    ]
    pending = len(awaiting_review(context.memory.notes))
    asked = questions(context.memory, context.state, now.date())
    return Digest(
        runs[-1].id,
        tuple(sentences),
        cost_usd,
        changes,
        asked,
        held.plan if held else None,
        pending,
    )


def mark_sent(state: State, digest: Digest, today: date) -> None:
    with state.transaction() as db:
        RunLog(state).mark_told(digest.run)
        rows = [(fingerprint(question.path), today.isoformat()) for question in digest.questions]
        db.executemany("INSERT OR REPLACE INTO dream_questions VALUES (?, ?)", rows)


def changes_of(memory: MemoryStore, state: State, run: int) -> tuple[ReportedChange, ...]:
    """A dream's changes that still stand, with those of attempts that crashed just before it."""
    log = RunLog(state)
    ids = log.change_ids(run)
    for earlier in (one for one in log.recent() if one.id < run):
        if earlier.status != "crashed":
            break
        ids += log.change_ids(earlier.id)
    records = reversed(memory.history.among(ids))
    return tuple(ReportedChange.of(record.change) for record in records if not record.undone)


def questions(memory: MemoryStore, state: State, today: date) -> tuple[StaleNote, ...]:
    """A few of the notes that are past their time, those never asked about first."""
    asked = {
        row["note"]: date.fromisoformat(row["asked"])
        for row in state.rows("SELECT * FROM dream_questions")
    }
    stale = [
        (asked.get(fingerprint(note.path), date.min), note.path, note)
        for note in memory.notes.all()
        if note.by_owner and not memory.tree.is_linked(note.path)
        if note.unverified(today) and _gist(note)
    ]
    chosen = [note for last, _path, note in sorted(stale) if today - last >= _ASK_AGAIN]
    question = _("Is this still true? {name}: {facts}")
    return tuple(
        StaleNote(note.path, mask(question.format(name=note.name, facts=_gist(note))))
        for note in chosen[:_QUESTIONS]
    )


def _gist(note: Note) -> str:
    said = [fact.text for fact in note.facts if fact.status == "current"] or note.prose
    gist = "; ".join(text[:200] for text in said[-3:])
    return _("{facts} (and more)").format(facts=gist) if len(said) > 3 else gist


def _sentence(change: ReportedChange) -> str:
    # Translators: ends a sentence.
    return change.summary if change.asks else _("{sentence}.").format(sentence=change.summary)
