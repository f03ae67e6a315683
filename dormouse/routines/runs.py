"""The record of runs: the lock, the money set aside, how each ended, and reports not yet shown."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from dormouse.home import Home
from dormouse.lang.dates import Schedule, spoken
from dormouse.lang.format import spoken_list, spoken_money
from dormouse.lang.translation import N_, _
from dormouse.memory import Message, message_id
from dormouse.notes.messages import REPORTER, hear
from dormouse.routines import routine as notes
from dormouse.routines.routine import Routine

Result = Literal["reported", "nothing to report", "page unchanged", "failed", "stopped"]
# Translators: how a routine's run ended. Each is stored in English, and shown through `_`.
N_("reported"), N_("nothing to report"), N_("page unchanged"), N_("failed"), N_("stopped")

FAILURES_TO_PAUSE = 3
# A run may spend the price of this many tokens in and out: some rounds of tools, and a report.
_RUN_TOKENS = (70_000, 8_000)
_KEPT_RUNS = 10  # of each routine, beside those of this month
_MILLION = 1_000_000
_CAPPED = "routines.capped"


@dataclass(frozen=True)
class BegunRun:
    """A run that has begun. Its id is also its report's in the journal."""

    id: str
    cap_usd: float
    is_short: bool
    """Whether the month had less left than a run may spend."""


@contextmanager
def lock(home: Home, *, wait: bool) -> Iterator[bool]:
    """Yields whether this caller may run routines. The system frees it when a process dies."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.settings.data_dir / "routines.lock", blocking=wait))
            held = True
        except Timeout:
            held = False
        yield held


def due(home: Home) -> list[Routine]:
    """Those whose time has come, after any whose run was interrupted."""
    if is_capped(home):
        return []
    rows = home.state.rows("SELECT routine FROM routine_runs WHERE result = 'running'")
    interrupted = {row["routine"] for row in rows}
    active = [each for each in notes.routines(home) if not (each.paused or each.problem)]
    found = [each for each in active if each.id in interrupted or is_due(home, each)]
    return sorted(found, key=lambda each: each.id not in interrupted)


def is_due(home: Home, routine: Routine) -> bool:
    return routine.next is not None and routine.next.timestamp() <= home.now().timestamp()


def claim(home: Home, routine: Routine, cap_usd: float) -> BegunRun:
    """Set money aside for a run. An interrupted run's claim is taken over, not made again."""
    now = home.now()
    with home.state.transaction() as db:
        db.execute(
            "DELETE FROM routine_runs WHERE routine = ? AND result = 'running'", (routine.id,)
        )
        left = max(0.0, home.settings.routines_cap_usd - spent_usd(home))
        made = BegunRun(message_id(), min(cap_usd, left), left < cap_usd)
        db.execute(
            "INSERT INTO routine_runs (id, routine, time, month, micros) VALUES (?, ?, ?, ?, ?)",
            (made.id, routine.id, int(now.timestamp()), f"{now:%Y-%m}", _micros(made.cap_usd)),
        )
    return made


def finish(home: Home, routine: Routine, run: BegunRun, result: Result, usd: float) -> int:
    """Record the real cost, and move past every time missed. Returns the failures in a row."""
    now, following = home.now(), None
    if result != "stopped" and routine.schedule and is_due(home, routine):
        rest = routine.schedule.after(now)
        following = rest.start.isoformat() if rest else ""
    with home.state.transaction() as db:
        before = db.execute(
            "SELECT failures FROM routine_runs WHERE routine = ? AND id != ? ORDER BY rowid DESC",
            (routine.id, run.id),
        ).fetchone()
        earlier = int(before[0]) if before else 0
        failures = {"failed": earlier + 1, "stopped": earlier}.get(result, 0)
        # The owner may have given it a new time while it ran.
        is_current = notes.is_scheduled_as(home, routine)
        db.execute(
            "UPDATE routine_runs SET result = ?, micros = ?, following = ?, failures = ?"
            " WHERE id = ?",
            (result, _micros(usd), following if is_current else None, failures, run.id),
        )
        db.execute(
            "DELETE FROM routine_runs WHERE routine = :id AND (month != :month OR micros = 0)"
            " AND rowid NOT IN (SELECT max(rowid) FROM routine_runs GROUP BY routine, result)"
            " AND rowid NOT IN (SELECT rowid FROM routine_runs WHERE routine = :id"
            " AND following NOTNULL ORDER BY rowid DESC LIMIT :kept)",
            {"id": routine.id, "month": f"{now:%Y-%m}", "kept": _KEPT_RUNS},
        )
    return failures


def keep_report(home: Home, routine: Routine, run: BegunRun, text: str, medium: str) -> None:
    with home.state.transaction() as db:
        row = (run.id, routine.id, int(home.now().timestamp()), text, medium)
        db.execute("INSERT INTO routine_reports VALUES (?, ?, ?, ?, ?)", row)


def unshown(home: Home) -> list[tuple[str, Message, float]]:
    """Each report that waits, with its routine's id and its cost. It is journalled here, once."""
    rows = home.state.rows(
        "SELECT report.*, coalesce(micros, 0) AS micros FROM routine_reports AS report"
        " LEFT JOIN routine_runs USING (id) ORDER BY report.rowid"
    )
    found = []
    for row in rows:
        time = datetime.fromtimestamp(row["time"], home.now().tzinfo)
        source = {"origin": "assistant", "speaker": REPORTER, "medium": row["medium"]}
        report = hear(home, row["text"], id=row["id"], time=time, **source)
        found.append((row["routine"], report, row["micros"] / _MILLION))
    return found


def mark_shown(home: Home, report_id: str) -> None:
    with home.state.transaction() as db:
        db.execute("DELETE FROM routine_reports WHERE id = ?", (report_id,))


def last_report(home: Home, routine: Routine) -> Message | None:
    for id, time in home.state.rows(
        "SELECT id, time FROM routine_runs WHERE routine = ? AND result = 'reported'"
        " ORDER BY rowid DESC LIMIT 1",
        (routine.id,),
    ):
        return home.memory.journal.get(id, datetime.fromtimestamp(time, home.now().tzinfo).date())
    return None


def run_cap_usd(home: Home) -> float:
    price, (sent, received) = home.model.price, _RUN_TOKENS
    return (sent * price.dearest_input + received * price.output) / _MILLION


def spent_usd(home: Home) -> float:
    """This month, with unfinished runs at their cap."""
    query = "SELECT total(micros) FROM routine_runs WHERE month = ?"
    return float(home.state.rows(query, (f"{home.now():%Y-%m}",))[0][0]) / _MILLION


def is_capped(home: Home) -> bool:
    return home.state.value(_CAPPED) == _limits(home)


def stop_at_cap(home: Home, reason: str) -> None:
    """Until the month ends, or a limit or the model is changed."""
    if not is_capped(home):
        home.state.notices.announce(
            _("Routines are paused until next month. {why}").format(why=reason)
        )
        home.state.set_value(_CAPPED, _limits(home))


def terms(home: Home, schedule: Schedule, addresses: list[str]) -> str:
    """For a receipt: what a routine may use, and the most that it can cost."""
    now, cap, each = home.now(), home.settings.routines_cap_usd, run_cap_usd(home)
    end = schedule.moment(now.tzinfo) + timedelta(days=31)
    rest, most = schedule.after(now), 0.0
    while each and most < cap and rest and (moment := rest.moment(now.tzinfo)) < end:
        rest, most = rest.after(moment.astimezone(now.tzinfo)), most + each
    reads = _("It may read your memory, agenda and totals.")
    if addresses:
        reads = _("It may read your memory, agenda and totals, and visit {addresses}")
    costs = _("It costs at most {most} a month. All routines share {cap}.")
    lines = "\n".join([reads, _("Anything else waits for your yes."), costs])
    return lines.format(
        addresses=spoken_list(addresses), most=spoken_money(min(most, cap)), cap=spoken_money(cap)
    )


def describe(home: Home, routine: Routine) -> str:
    """Its words, when it runs, and how it last went."""
    now = home.now()
    if routine.problem:
        state = _("Not running. {why} Edit memory/{path}")
        state = state.format(why=routine.problem, path=routine.note.path)
    elif routine.paused or is_capped(home):
        state = _("{when}, paused") if routine.paused else _("{when}, paused at the monthly cap")
        state = state.format(when=routine.when)
    else:
        state = notes.timing(routine.schedule, now) if routine.schedule else _("Finished")
    title = _("{routine}, watching {address}") if routine.watch else "{routine}"
    lines = [title.format(routine=routine.title, address=routine.watch), state]
    for time, result, micros in home.state.rows(
        "SELECT time, result, micros FROM routine_runs WHERE routine = ? AND result != 'running'"
        " ORDER BY rowid DESC LIMIT 1",
        (routine.id,),
    ):
        when = spoken(datetime.fromtimestamp(time, now.tzinfo))
        last = _("Last run {when}: {result}, {cost}")
        lines.append(last.format(when=when, result=_(result), cost=f"${micros / _MILLION:.3f}"))
    return "\n".join(lines)


def _limits(home: Home) -> str:
    settings, month = home.settings, f"{home.now():%Y-%m}"
    model = (settings.chat_model, settings.price_in, settings.price_out)
    return str((month, settings.routines_cap_usd, home.ledger.ceiling(month), *model))


def _micros(usd: float) -> int:
    return round(usd * _MILLION)
