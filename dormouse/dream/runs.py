"""The record of dreams in state.sqlite, the plan that waits for approval, and the dream lock."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from dormouse.errors import DormouseError
from dormouse.facts.proposal import Refusal
from dormouse.lang.translation import _
from dormouse.memory import Change, Message, dump_changes, load_changes
from dormouse.state import State

Kind = Literal["scheduled", "asked", "preview"]
Status = Literal["running", "done", "stopped", "failed", "crashed"]

_RUNS = "SELECT *, (SELECT count(*) FROM dream_changes WHERE dream = id) AS changes FROM dreams"


class Busy(DormouseError):
    """Another thread or process is dreaming."""


@dataclass(frozen=True)
class DreamRun:
    id: int
    started: datetime
    counts_from: datetime
    kind: Kind
    status: Status
    cost_usd: float
    changes: int
    reason: str
    """Why it stopped early, if it did."""


@dataclass(frozen=True)
class HeldPlan:
    run: DreamRun
    proposer: str
    changes: tuple[Change, ...]
    messages: frozenset[str]
    """The revisions that it read."""
    refusals: tuple[Refusal, ...]


class RunLog:
    def __init__(self, state: State) -> None:
        self._state = state

    def begin(
        self, kind: Kind, now: datetime, counts_from: datetime, month_spend: float
    ) -> DreamRun:
        """Call it holding the dream lock: a dream that is still marked as running has crashed."""
        with self._state.transaction() as db:
            db.execute(
                "UPDATE dreams SET status = 'crashed', cost_usd = max(0, ? - month_before),"
                " reason = 'It was interrupted.' WHERE status = 'running'",
                (month_spend,),
            )
            added = db.execute(
                "INSERT INTO dreams (started, counts_from, kind, month_before) VALUES (?, ?, ?, ?)",
                (now.isoformat(), counts_from.isoformat(), kind, month_spend),
            )
        return self.get(added.lastrowid or 0)

    def finish(self, run: DreamRun, status: Status, cost_usd: float, reason: str) -> DreamRun:
        with self._state.transaction() as db:
            db.execute(
                "UPDATE dreams SET status = ?, cost_usd = ?, reason = ? WHERE id = ?",
                (status, cost_usd, reason, run.id),
            )
        return self.get(run.id)

    def get(self, id: int) -> DreamRun:
        return self._runs("WHERE id = ?", id)[0]

    def recent(self) -> list[DreamRun]:
        """The latest dreams, newest first. Previews are not among them."""
        return self._runs("WHERE kind != 'preview' ORDER BY id DESC LIMIT 100")

    def untold(self) -> list[DreamRun]:
        """The scheduled dreams that no digest has covered, oldest first."""
        return self._runs("WHERE kind = 'scheduled' AND status != 'running' AND NOT told")

    def mark_told(self, up_to: int) -> None:
        with self._state.transaction() as db:
            db.execute("UPDATE dreams SET told = 1 WHERE id <= ? AND NOT told", (up_to,))

    def credit(self, run: DreamRun, changes: Iterable[Change]) -> None:
        with self._state.transaction() as db:
            rows = [(run.id, change.id) for change in changes]
            db.executemany("INSERT INTO dream_changes VALUES (?, ?)", rows)

    def change_ids(self, run: int) -> list[str]:
        rows = self._state.rows("SELECT change FROM dream_changes WHERE dream = ?", (run,))
        return [row["change"] for row in rows]

    def plan(self) -> HeldPlan | None:
        for row in self._state.rows("SELECT * FROM dream_plans"):
            changes, messages = load_changes(row["changes"]), row["messages"].split()
            refusals = tuple(Refusal(*fields) for fields in json.loads(row["refusals"]))
            return HeldPlan(
                self.get(row["dream"]),
                row["proposer"],
                tuple(changes),
                frozenset(messages),
                refusals,
            )
        return None

    def hold(
        self,
        run: DreamRun,
        proposer: str,
        changes: Sequence[Change],
        messages: Sequence[Message],
        refusals: Sequence[Refusal],
    ) -> None:
        """Keep a plan, in place of any earlier one."""
        refused = json.dumps([astuple(refusal) for refusal in refusals], ensure_ascii=False)
        versions = " ".join(message.version for message in messages)
        with self._state.transaction() as db:
            discard_plans(self._state)
            db.execute(
                "INSERT INTO dream_plans VALUES (?, ?, ?, ?, ?)",
                (run.id, proposer, dump_changes(changes), versions, refused),
            )

    def _runs(self, clause: str, *parameters: object) -> list[DreamRun]:
        return list(map(_run, self._state.rows(f"{_RUNS} {clause}", parameters)))


@contextmanager
def dream_lock(data_dir: Path) -> Iterator[None]:
    # The system frees this lock when its process dies, so a crash blocks nothing.
    try:
        lock = FileLock(data_dir / "dream.lock").acquire(timeout=0)
    except Timeout:
        raise Busy(_("Another dream is under way. Try again when it is over.")) from None
    with lock:
        yield


def discard_plans(state: State) -> None:
    """Drop the plan that waits for approval, and the words that it quotes."""
    with state.transaction() as db:
        db.execute("DELETE FROM dream_plans")


def _run(row: sqlite3.Row) -> DreamRun:
    return DreamRun(
        id=row["id"],
        started=datetime.fromisoformat(row["started"]),
        counts_from=datetime.fromisoformat(row["counts_from"]),
        kind=row["kind"],
        status=row["status"],
        cost_usd=row["cost_usd"],
        changes=row["changes"],
        reason=row["reason"],
    )
