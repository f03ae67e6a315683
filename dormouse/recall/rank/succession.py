"""What is true now in place of something that was, which may share no word with the question."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dormouse.memory import Fact
from dormouse.recall.arrays import Floats, Integers
from dormouse.recall.index.queries import Snapshot

Successors = Mapping[str, str]
"""By the id of a superseded fact or of its source, the id of the current fact that took over."""

_WATCHED = 12
_LEAD = 0.1


def successors(facts: Sequence[Fact]) -> Successors:
    by_id = {fact.id: fact for fact in facts}
    found: dict[str, str] = {}
    for old in (fact for fact in facts if fact.status == "superseded"):
        new, passed = old, set()
        # A hand edit can make the links go round in a circle.
        while new.successor and new.successor.id in by_id and new.id not in passed:
            passed.add(new.id)
            new = by_id[new.successor.id]
        if new.status == "current":
            outdated = set(old.sources) - set(new.sources)
            found |= dict.fromkeys([old.id, *(source.id for source in outdated)], new.id)
    return found


def rows_replacing(
    rows: Integers, scores: Floats, known: Successors, index: Snapshot
) -> Iterator[tuple[int, int]]:
    """For those of the best rows that are out of date: the position, and the successor's row."""
    best = np.argsort(-scores, kind="stable")[: _WATCHED if known else 0].tolist()
    for at, id in zip(best, index.ids(rows[best].tolist()), strict=True):
        if id in known:
            yield from ((at, row) for row in index.rows_of([known[id]]))


def lifts(rows: Integers, scores: Floats, known: Successors, index: Snapshot) -> Floats:
    """What each current fact lacks to come just before everything that it replaces."""
    wanted = scores.copy()
    for at, row in rows_replacing(rows, scores, known, index):
        wanted[rows == row] = wanted[rows == row].clip(scores[at] + _LEAD)
    return wanted - scores
