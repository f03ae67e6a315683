"""Dreams, as the front ends ask for them: now, as a preview, when due, and the digest."""

from dormouse.dream import (
    Digest,
    DreamContext,
    DreamResult,
    DreamRun,
    Progress,
    ReportedChange,
    RunLog,
    StaleNote,
    approval,
)
from dormouse.dream.output import digest as digests
from dormouse.dream.start import start
from dormouse.errors import NotFoundError
from dormouse.facts.judge import Judge
from dormouse.home import Home
from dormouse.lang.translation import _
from dormouse.llm import Model, open_model
from dormouse.memory import Change, changes
from dormouse.notes import facts
from dormouse.settings import MULTILINGUAL_EMBEDDER


def dream(
    home: Home,
    *,
    force: bool = False,
    if_due: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> DreamResult:
    """In review mode, and in a dry run, the changes wait for `approve`."""
    return start(context_of(home, progress), if_due=if_due, force=force, preview=dry_run)


def preview(home: Home) -> DreamResult:
    return dream(home, dry_run=True)


def dream_if_due(home: Home) -> DreamResult:
    """For the scheduler, which may call it every minute."""
    return dream(home, if_due=True)


def held(home: Home) -> DreamResult | None:
    return approval.held(context_of(home))


def approve(home: Home, plan: int) -> DreamResult:
    """Apply that very plan. No model is asked."""
    return approval.approve(context_of(home), plan)


def reject(home: Home, plan: int) -> bool:
    """False if that plan was not waiting."""
    return approval.reject(context_of(home), plan)


def digest(home: Home) -> Digest | None:
    return digests.due(context_of(home))


def digest_sent(home: Home, digest: Digest) -> None:
    digests.mark_sent(home.state, digest, home.now().date())


def changes_of(home: Home, run: int) -> tuple[ReportedChange, ...]:
    return digests.changes_of(home.memory, home.state, run)


def questions(home: Home) -> tuple[StaleNote, ...]:
    """A few of the notes that are past their `ttl_days`."""
    return digests.questions(home.memory, home.state, home.now().date())


def confirm(home: Home, path: str) -> tuple[Change, ...]:
    """The owner says that a note still holds."""
    now, note = home.now(), home.memory.notes.get(path)
    if note is None:
        raise NotFoundError(
            _("There is no note {path}. Give its path inside memory/.").format(path=path)
        )
    if note.last_verified == now.date():
        return ()
    renewal = changes.set_field(
        note, "last_verified", now.date(), reason=_("Confirmed by the owner")
    )
    return facts.apply(home, [renewal], "owner")


def last_dream(home: Home) -> DreamRun | None:
    return next(iter(RunLog(home.state).recent()), None)


def _model(home: Home) -> Model | None:
    name = home.settings.dreaming_model
    if name == home.settings.chat_model:
        return home.model
    return open_model(name, home.settings, home.state.notices) if name else None


def context_of(home: Home, progress: Progress | None = None) -> DreamContext:
    return DreamContext(
        home.memory,
        home.recall,
        home.state,
        home.settings,
        home.ledger,
        _model(home),
        Judge(
            home.recall.embed,
            home.settings.entailment_model,
            home.state.notices,
            is_multilingual=home.embedder == MULTILINGUAL_EMBEDDER,
        ),
        home.now(),
        progress or (lambda done, total: None),
    )
