"""Tools for totals, and the records that a turn makes without one."""

from collections.abc import Iterator, Sequence
from datetime import date

from dormouse.chat.actions import EditNotes
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.errors import NotFoundError
from dormouse.home import Home
from dormouse.lang.dates import Period
from dormouse.memory import Change, Fact, Message, layout
from dormouse.tallies.recording import ProposedRecord, Recorder, removal, wording
from dormouse.tallies.targets import targets
from dormouse.tallies.totals import described

_LISTED = 30
_EMBEDDER_WAIT = 2.0  # seconds. What is missed meanwhile, the dream counts.


def _has_records(home: Home) -> bool:
    return bool(home.memory.tree.tally_files())


@tool(Effect.READS, only_if=_has_records)
def tally(
    turn: Exchange,
    what: str = "",
    first_day: date = date.min,
    last_day: date = date.max,
    chart: bool = False,
) -> str:
    """Exact count, sum, mean, extremes and last of what the owner spent, did or measured.

    Args:
        what: A word or two, such as food, run, weight or spending.
        first_day: As YYYY-MM-DD.
        last_day: Included.
        chart: Also send the owner a chart.
    """
    book = turn.home.recall.tallies
    selection = book.select(what, Period(first_day, last_day))
    lines = selection.summary() + book.standings(what, turn.home.now().date())
    if not selection.count:
        known = dict.fromkeys(row.thing.what for row in selection.table.latest(500))
        lines.append(f"There are records of: {', '.join(list(known)[:_LISTED])}.")
    elif chart:
        turn.chart = selection
        lines.append("A chart is sent with your reply.")
    lines += (f"{row.id} {row.day} {described(row)}" for row in selection.rows(_LISTED)[::-1])
    lines += (f"{f.id} target: {t.description}" for f, t in targets(book.memory.notes).items())
    return "\n".join(lines)


@tool(Effect.CHANGES)
def record(
    turn: Exchange,
    what: str,
    quote: str,
    amount: float | None = None,
    unit: str = "",
    day: date | None = None,
    reading: bool = False,
    replaces: str = "",
    quantity: int = 1,
) -> Plan:
    """Count something the owner did. Plain reports are counted without you: use it when asked.

    Args:
        what: Such as coffee.
        quote: The owner's exact words, with the number.
        amount: Negative for a refund.
        unit: Such as EUR or km.
        day: If not the day of the message.
        reading: True for a measurement, such as a weight.
        replaces: The id of a wrong record, from tally.
        quantity: How many, if amount is for one.
    """
    home, old = turn.home, _record(turn.home, replaces) if replaces else None
    shown = turn.source_of(quote, quote)
    message = home.memory.journal.get(shown.id, shown.day) or shown
    proposed = ProposedRecord(what, quote, amount, unit, reading, day, quantity)
    change = Recorder(home.recall.tallies, home.memory.notes).checked(message, proposed, old)
    if old:
        return Plan(_step(change), what, old.text, effect=Effect.OVERRIDES)
    return Plan(_step(change), what)


@tool(Effect.OVERRIDES, only_if=_has_records)
def remove_record(turn: Exchange, id: str) -> Plan:
    """Remove a record or a target.

    Args:
        id: From tally.
    """
    fact = _record(turn.home, id)
    return Plan(_step(removal(turn.messages[-1], fact)), target=fact.text.partition("|")[0])


def reported(
    home: Home, messages: Sequence[Message], done: Sequence[Step], *, wait: bool = False
) -> Iterator[Step]:
    """Do each step before taking the next, which may correct it."""
    recorder = Recorder(home.recall.tallies, home.memory.notes)
    planned = " ".join(step.thing for step in done if step.is_planned)
    timeout = None if wait else _EMBEDDER_WAIT
    for message in messages:
        if planned:
            recorder.pass_over(message, planned, timeout)
        if change := recorder.read(message, timeout):
            yield _step(change)


def _record(home: Home, id: str) -> Fact:
    fact = home.memory.notes.fact(id)
    if fact is None or not layout.is_tally(fact.path):
        raise NotFoundError("No record has that id. Use one from tally.")
    return fact


def _step(change: Change) -> Step:
    wish, deed = wording(change)
    return Step(EditNotes(change), wish=wish, deed=deed)
