"""The spend ledger: a request's worst case is written down before it is sent.

Amounts are whole millionths of a dollar ("micros"), so that sums are exact. A reservation that
is never settled, because the process died or the server reported nothing, stays counted in full.
"""

import json
import math
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from dormouse.errors import DormouseError, storage_error
from dormouse.lang.format import spoken_money
from dormouse.lang.translation import N_, _
from dormouse.llm.errors import OverBudget
from dormouse.llm.prices import Price, Tokens
from dormouse.settings import DEFAULT_MODELS, Settings
from dormouse.state import State

Purpose = Literal["chat", "dream", "routine"]

# At this share of the month's ceiling the owner is warned, and the rest is kept for chat.
PAUSE_SHARE = 0.8
_MILLION = 1_000_000
_RAISE_IT = N_("Raise it with /usage or `dormouse usage --raise DOLLARS`.")


@dataclass(frozen=True)
class Spend:
    """One model's requests for one purpose."""

    purpose: str
    model: str
    requests: int
    input_tokens: int
    output_tokens: int
    usd: float


@dataclass(frozen=True)
class MonthlySpend:
    """The month so far. `unconfirmed_usd` is the part of it that is counted at its worst case."""

    month: str
    spent_usd: float
    today_usd: float
    unconfirmed_usd: float
    ceiling_usd: float
    dream_cap_usd: float
    dreams_paused: bool
    lines: tuple[Spend, ...]


@dataclass(frozen=True)
class Reservation:
    """Money set aside for one request, which may ask for at most `output_tokens`."""

    row: int
    month: str
    micros: int
    price: Price
    output_tokens: int


class Ledger:
    """Every request's cost, shared by all the processes that use one home."""

    def __init__(self, state: State, settings: Settings, clock: Callable[[], datetime]) -> None:
        self._state = state
        self._settings = settings
        self._clock = clock
        # Each month's total is kept a second time, so that losing the database frees no money.
        self._totals_path = settings.data_dir / "spend.json"

    def allowance(self, purpose: Purpose, cap_usd: float | None = None) -> "Allowance":
        """What one turn or one dream may spend. A dream's cap defaults to the configured one."""
        if cap_usd is None and purpose == "dream":
            cap_usd = self._settings.dream_cap_usd
        return Allowance(self, purpose, None if cap_usd is None else _micros(cap_usd))

    def statement(self) -> MonthlySpend:
        month, day = self._today()
        ceiling = self.ceiling(month)
        with self._locked(month) as (db, spent):
            today, unconfirmed = db.execute(
                "SELECT total(micros) FILTER (WHERE day = ?),"
                " total(micros) FILTER (WHERE NOT settled) FROM spend WHERE month = ?",
                (day, month),
            ).fetchone()
            rows = db.execute(
                "SELECT purpose, model, count(*), sum(input_tokens), sum(output_tokens),"
                " sum(micros) / 1e6 AS usd FROM spend WHERE month = ?"
                " GROUP BY purpose, model ORDER BY usd DESC, purpose, model",
                (month,),
            ).fetchall()
        return MonthlySpend(
            month=month,
            spent_usd=spent / _MILLION,
            today_usd=today / _MILLION,
            unconfirmed_usd=unconfirmed / _MILLION,
            ceiling_usd=ceiling / _MILLION,
            dream_cap_usd=self._settings.dream_cap_usd,
            dreams_paused=spent >= ceiling * PAUSE_SHARE,
            lines=tuple(Spend(*row) for row in rows),
        )

    def ceiling(self, month: str) -> int:
        """In micros, with what the owner has raised it by."""
        return _micros(self._settings.monthly_cap_usd) + self._raised(month)

    def raise_ceiling(self, usd: float) -> None:
        """Allow this much more until the month ends, so that one tap raises no later bill."""
        if not 0 < usd <= _MILLION:
            raise DormouseError(f"The ceiling cannot be raised by {usd:g}. Give dollars above 0.")
        month, _ = self._today()
        self._state.set_value(f"spend.raised.{month}", str(self._raised(month) + _micros(usd)))
        self._warn(month)

    def room(self, purpose: Purpose) -> int:
        """The micros that this month still has for a purpose."""
        month, _ = self._today()
        ceiling = self.ceiling(month)
        with self._locked(month) as (_, spent):
            return max(0, _share(ceiling, purpose) - spent)

    def reserve(
        self,
        purpose: Purpose,
        model: str,
        price: Price,
        input_tokens: int,
        output_tokens: range,
        *,
        at_most: int | None,
        at_least: int,
    ) -> Reservation:
        """Set aside the longest answer in `output_tokens` that fits, or raise OverBudget."""
        month, day = self._today()
        price = price.at(self._clock(), input_tokens)
        ceiling = self.ceiling(month)
        asking = math.ceil(input_tokens * price.dearest_input)
        # A reply is given even on a full disk. A dream can wait until its cost can be written.
        durable, row = purpose != "chat", None
        with self._locked(month, durable=durable) as (db, spent):
            room = _share(ceiling, purpose) - spent
            left = max(0, room if at_most is None else min(room, at_most))
            longest = output_tokens[-1]
            if price.output:
                longest = min(longest, math.floor((left - asking) / price.output))
            micros = max(asking + math.ceil(longest * price.output), at_least)
            if longest not in output_tokens or micros > left:
                raise self.refusal(purpose, capped=left < room)
            row = db.execute(
                "INSERT INTO spend (month, day, purpose, model, micros) VALUES (?, ?, ?, ?, ?)",
                (month, day, purpose, model, micros),
            ).lastrowid
            if micros:
                self._keep_total(month, spent + micros, durable=durable)
        return Reservation(row or 0, month, micros, price, longest)

    def settle(self, reservation: Reservation, used: Tokens | None) -> int:
        """Replace the worst case by the real cost, where that is known, and return the micros."""
        micros, month = reservation.micros, reservation.month
        if used is not None:
            micros = reservation.price.at(self._clock(), used.input).micros(used)
            with self._locked(month) as (db, spent):
                db.execute(
                    "UPDATE spend SET micros = ?, settled = 1, input_tokens = ?, output_tokens = ?"
                    " WHERE id = ?",
                    (micros, used.input, used.output, reservation.row),
                )
                if micros != reservation.micros:
                    self._keep_total(month, spent - reservation.micros + micros)
        if micros:
            self._warn(month)
        return micros

    def refusal(self, purpose: Purpose, *, capped: bool) -> OverBudget:
        """The error that names the limit in the way: the allowance's cap, or the month's."""
        if capped and purpose == "routine":
            return OverBudget(
                _("It reached the cap on one run. Ask for less in one routine."), "cap"
            )
        if capped:
            text = _("The cap on one dream was reached. The rest waits for the next dream.")
            return OverBudget(text, "dream")
        text = _(
            "A reply could pass this month's ceiling of {ceiling}; the journal, search "
            "and reminders go on."
        )
        if purpose != "chat":
            text = _(
                "Dreams and routines pause at {share} of this month's ceiling of {ceiling}, to "
                "leave the rest for chat."
            )
        ceiling = spoken_money(self.ceiling(self._today()[0]) / _MILLION)
        text = text.format(share=f"{PAUSE_SHARE:.0%}", ceiling=ceiling)
        return OverBudget(f"{text} {_(_RAISE_IT)}", "month" if purpose == "chat" else "pause")

    def _today(self) -> tuple[str, str]:
        day = self._clock().astimezone(self._settings.zone).date().isoformat()
        return day[:7], day

    def _raised(self, month: str) -> int:
        return int(self._state.value(f"spend.raised.{month}") or 0)

    @contextmanager
    def _locked(
        self, month: str, *, durable: bool = False
    ) -> Iterator[tuple[sqlite3.Connection, int]]:
        """The database, locked against every other writer, and the month's true total."""
        was_reset = (self._state.value("reset") or "").startswith(month)
        with self._state.transaction(durable=durable) as db:
            count, spent = db.execute(
                "SELECT count(*), coalesce(sum(micros), 0) FROM spend WHERE month = ?", (month,)
            ).fetchone()
            totals = self._totals()
            # With both records destroyed the spend is unknown, so assume all of it.
            unknown = self.ceiling(month) if was_reset and not count else 0
            kept = unknown if totals is None else totals.get(month, 0)
            if kept > spent:
                with suppress(sqlite3.OperationalError):  # a full disk; `kept` counts all the same
                    db.execute(
                        "INSERT INTO spend (month, day, purpose, model, micros)"
                        " VALUES (?, '', 'carried', '', ?)",
                        (month, kept - spent),
                    )
            yield db, max(spent, kept)

    def _totals(self) -> dict[str, int] | None:
        """None where the file is there but damaged."""
        try:
            totals = json.loads(self._totals_path.read_bytes())
            return {month: int(micros) for month, micros in totals.items()}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError, AttributeError, OverflowError):
            return None

    def _keep_total(self, month: str, micros: int, *, durable: bool = False) -> None:
        """Called with the database locked, which orders the writers of this file too."""
        totals = (self._totals() or {}) | {month: micros}
        draft = self._totals_path.with_suffix(".tmp")
        try:
            with draft.open("w", encoding="utf-8") as file:
                json.dump(totals, file, sort_keys=True)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._totals_path)
        except OSError as error:
            if durable:
                raise storage_error(self._totals_path, error) from error

    def _warn(self, month: str) -> None:
        """Tell the owner once for each month and ceiling, and withdraw a warning that is past."""
        ceiling = self.ceiling(month)
        ((spent,),) = self._state.rows("SELECT total(micros) FROM spend WHERE month = ?", (month,))
        due = f"{month} {ceiling}" if spent >= ceiling * PAUSE_SHARE else ""
        if due == (self._state.value("spend.warned") or ""):
            return
        self._state.notices.clear("spend")
        if due:
            self._state.notices.post(
                "spend",
                _(
                    "{spent} of the {ceiling} ceiling for {month} is spent. Past {share}, paid "
                    "dreams pause and chat goes on. {remedy}"
                ).format(
                    spent=spoken_money(spent / _MILLION),
                    ceiling=spoken_money(ceiling / _MILLION),
                    month=month,
                    share=f"{PAUSE_SHARE:.0%}",
                    remedy=_(_RAISE_IT),
                ),
            )
        with self._state.transaction(durable=False):
            self._state.set_value("spend.warned", due)


class Allowance:
    """The money for one turn or one dream, which every request draws on."""

    def __init__(self, ledger: Ledger, purpose: Purpose, cap: int | None) -> None:
        self._ledger = ledger
        self._purpose: Purpose = purpose
        self._cap = cap
        self._spent = 0
        # A server that once billed more than a request's worst case may do so every time.
        self._overrun = 0
        self._lock = threading.Lock()

    @property
    def spent(self) -> float:
        """Dollars, with unsettled requests at their worst case."""
        return self._spent / _MILLION

    @property
    def left(self) -> float:
        """Dollars, under both the cap and the month's ceiling."""
        room = self._ledger.room(self._purpose)
        under_cap = room if self._cap is None else self._cap - self._spent
        return max(0, min(room, under_cap)) / _MILLION

    def reserve(
        self, model: str, price: Price, input_tokens: int, output_tokens: range
    ) -> Reservation:
        with self._lock:
            reservation = self._ledger.reserve(
                self._purpose,
                model,
                price,
                input_tokens,
                output_tokens,
                at_most=None if self._cap is None else self._cap - self._spent,
                at_least=0 if price.free else self._overrun,
            )
            self._spent += reservation.micros
            return reservation

    def settle(self, reservation: Reservation, used: Tokens | None) -> None:
        """`used` is None where the real cost is unknown."""
        with self._lock:
            micros = self._ledger.settle(reservation, used)
            self._spent += micros - reservation.micros
            if micros > reservation.micros:
                self._overrun = max(self._overrun, micros)

    def refusal(self) -> OverBudget:
        room = self._ledger.room(self._purpose)
        capped = self._cap is not None and self._cap - self._spent < room
        return self._ledger.refusal(self._purpose, capped=capped)


def keep_provider(settings: Settings, state: State) -> Settings:
    """With no model chosen, a home stays with the provider that last answered it."""
    if providers := settings.unchosen_providers:
        # Choosing a provider for dreams alone does not choose it for chat.
        for (name,) in state.rows(
            "SELECT model FROM spend WHERE micros + input_tokens > 0 AND (purpose = 'chat' OR ?)"
            " GROUP BY model ORDER BY max(id) DESC",
            (settings.dream_model is None,),
        ):
            if (provider := name.partition(":")[0]) in providers:
                return replace(settings, model=DEFAULT_MODELS[provider])
    return settings


def _micros(usd: float) -> int:
    return round(usd * _MILLION)


def _share(ceiling: int, purpose: Purpose) -> int:
    return ceiling if purpose == "chat" else math.floor(ceiling * PAUSE_SHARE)
