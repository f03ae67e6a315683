"""Running a routine: a fresh turn with nobody there, which ends in a report or in nothing."""

import logging
import threading
from dataclasses import dataclass, replace
from datetime import timedelta

from dormouse.chat import approvals
from dormouse.chat.browsing import excerpt
from dormouse.chat.compose import Composed, Listener, compose
from dormouse.chat.exchange import AFTER_A_SEARCH
from dormouse.chat.prompt import template
from dormouse.chat.steps import Deeds
from dormouse.errors import DormouseError, RefusedError
from dormouse.home import Home
from dormouse.lang.dates import spoken
from dormouse.lang.format import spoken_money
from dormouse.lang.translation import _
from dormouse.llm import Allowance, OverBudget
from dormouse.memory import mask
from dormouse.notes.messages import new_message
from dormouse.routines import routine as notes
from dormouse.routines import runs, watch
from dormouse.routines.routine import Routine
from dormouse.web import WebError, host_of

log = logging.getLogger(__name__)

_LATE_AFTER = timedelta(minutes=10)
_PAGE_CHARS = 6000


@dataclass(frozen=True)
class Ran:
    """How a run ended. A report waits in `runs.unshown`."""

    result: runs.Result
    cost_usd: float
    cause: str = ""


def due(home: Home) -> list[Routine]:
    """The routines to run now. The owner is told once of each that cannot be run."""
    for routine in notes.routines(home):
        key = f"{notes.failure_key(routine.id)} unreadable"
        if routine.problem:
            text = _("The routine in {path} does not run. {problem}")
            text = text.format(path=routine.note.path, problem=routine.problem)
            home.state.notices.post(key, text)
        else:
            home.state.notices.clear(key)
    return runs.due(home)


def run(home: Home, routine: Routine, stop: threading.Event | None = None) -> Ran:
    """Call with `runs.lock` held. All that a run leaves behind is written in one transaction."""
    if routine.problem:
        remedy = _("Edit memory/{path}.").format(path=routine.note.path)
        raise RefusedError(f"{routine.problem} {remedy}")
    claim, allowance = runs.claim(home, routine, 0), None
    try:
        seen = watch.look(home, routine) if routine.watch else None
        composed = None
        if not seen or seen.page:
            claim = runs.claim(home, routine, runs.run_cap_usd(home))
            allowance = home.ledger.allowance("routine", claim.cap_usd)
            composed = _compose(home, routine, claim, seen, allowance, stop)
    except Exception as error:  # whatever the cause, or it would be paid for again and again
        if not isinstance(error, DormouseError):
            log.exception("The routine %s failed.", routine.id)
        return _failed(home, routine, claim, allowance.spent if allowance else 0.0, error)
    ran = Ran(_result(composed), allowance.spent if allowance else 0.0)
    with home.state.transaction():
        runs.finish(home, routine, claim, ran.result, ran.cost_usd)
        if ran.result == "stopped":
            return ran
        home.state.notices.clear(notes.failure_key(routine.id))
        if seen:
            watch.remember(home, routine, seen)
        if composed and ran.result == "reported":
            _keep(home, routine, claim, composed)
    return ran


def _compose(
    home: Home,
    routine: Routine,
    claim: runs.BegunRun,
    seen: watch.Look | None,
    allowance: Allowance,
    stop: threading.Event | None,
) -> Composed:
    # Neither is journalled, so no dream reads the routine's words as something just said.
    words = routine.text.replace(routine.watch, "the page") if seen else routine.text
    messages = [new_message(home, words, id=claim.id)]
    if seen:
        room = min(_PAGE_CHARS, home.model.reply_chars // 4)
        text = f"The watched page:\n{excerpt(seen.page, words, room)}"
        text += seen.changes and f"\n\nWhat has changed:\n{excerpt(seen.changes, words, room)}"
        source = host_of(routine.watch)
        messages.insert(0, new_message(home, mask(text), origin="document", speaker=source))
    last = runs.last_report(home, routine)
    composed = compose(
        home,
        messages,
        lambda _room: [last] if last else [],
        deeds=Deeds(),
        listener=Listener(lambda _text: None, stop) if stop else None,
        wait=home.index_nearly_ready(),
        instructions="" if home.model.embedded else template("routine"),
        unattended=allowance,
    )
    # Silence about a page that could not be read would pass for "no news".
    if composed.is_nothing and (problems := composed.answer.web.problems):
        raise WebError(problems[0])
    return composed


def _result(composed: Composed | None) -> runs.Result:
    if composed is None:
        return "page unchanged"
    if composed.answer.stopped:
        return "stopped"
    return "nothing to report" if composed.is_nothing and not composed.answer.card else "reported"


def _keep(home: Home, routine: Routine, claim: runs.BegunRun, composed: Composed) -> None:
    answer = composed.answer
    lines = [_("This needs your yes.") if composed.is_nothing else answer.message.text]
    lines += answer.web.problems
    if answer.cut_off:
        lines.append(_("Cut off at the length limit."))
    if routine.next and home.now().timestamp() > (routine.next + _LATE_AFTER).timestamp():
        lines.append(_("This is late: it was due on {time}.").format(time=spoken(routine.next)))
    if answer.card:
        approvals.offer(home, answer.card, claim.id)
    medium = AFTER_A_SEARCH if composed.turn.outside else ""
    runs.keep_report(home, routine, claim, "\n\n".join(lines), medium)


def _failed(
    home: Home, routine: Routine, claim: runs.BegunRun, usd: float, error: Exception
) -> Ran:
    ran, notices = Ran("failed", usd, str(error)), home.state.notices
    if not isinstance(error, DormouseError):
        unexpected = _("An unexpected {error} occurred. The log has the details.")
        ran = replace(ran, cause=unexpected.format(error=type(error).__name__))
    elif isinstance(error, OverBudget) and error.limit != "cap":
        ran = replace(ran, result="stopped")
    elif isinstance(error, OverBudget) and claim.is_short:
        # Translators: “their” is the routines'.
        cause = _(
            "A run could pass their monthly cap of {cap}. "
            "To go on, raise DORMOUSE_ROUTINES_CAP_USD."
        ).format(cap=spoken_money(home.settings.routines_cap_usd))
        ran = Ran("stopped", usd, cause)
    with home.state.transaction():
        failures = runs.finish(home, routine, claim, ran.result, usd)
        if ran.result == "stopped":
            runs.stop_at_cap(home, ran.cause)
            return ran
        fields = {"routine": f"{routine.title} ({routine.id})", "cause": ran.cause, "n": failures}
        failed = _(
            "The routine {routine} failed. {cause} "
            "To run it again now, use /routines or `dormouse routine run ID`."
        )
        notices.post(notes.failure_key(routine.id), failed.format(**fields))
    if failures >= runs.FAILURES_TO_PAUSE and not routine.paused:
        notes.apply(home, notes.pausing(routine, paused=True), "assistant")
        paused = _(
            "The routine {routine} is paused after {n} failures in a row. {cause} "
            "Resume it with /routines or `dormouse routine resume`."
        )
        notices.announce(paused.format(**fields))
    return ran
