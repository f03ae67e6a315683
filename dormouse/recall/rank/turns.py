"""Pools a signal over the turns around each passage. Both ranking passes use it."""

from functools import reduce

import numpy as np

from dormouse.recall.arrays import Floats, Integers
from dormouse.recall.index.passages import THREAD_BITS


class Turns:
    """The turns and threads of some passages, which must be in `PassageColumns.order`.

    Values have a row for each passage and are never negative. A turn that is not among them
    counts as zero.
    """

    def __init__(self, turns: Integers) -> None:
        self._starts, self._of = _runs(turns)
        self._thread_starts, self._thread_of = _runs(turns >> THREAD_BITS)
        self._keys = turns[self._starts]
        self._neighbours: dict[int, Integers] = {}

    def best(self, values: Floats, *offsets: int) -> Floats:
        """For each passage, the highest value in the turns that far from its own."""
        by_turn = np.maximum.reduceat(values, self._starts)
        padded = np.concatenate([by_turn, np.zeros_like(by_turn[:1])])
        best: Floats = reduce(np.maximum, (padded.take(self._at(n), axis=0) for n in offsets))
        return best

    def total(self, values: Integers) -> Integers:
        """For each passage, the sum over its turn."""
        totals: Integers = np.add.reduceat(values, self._starts)[self._of]
        return totals

    def best_in_thread(self, values: Floats) -> Floats:
        best: Floats = np.maximum.reduceat(values, self._thread_starts)[self._thread_of]
        return best

    def _at(self, offset: int) -> Integers:
        """For each passage, which turn is that far from its own: one past the last if none is."""
        if offset not in self._neighbours:
            wanted = self._keys + offset
            found = np.searchsorted(self._keys, wanted)
            found[self._keys.take(found, mode="clip") != wanted] = len(self._keys)
            self._neighbours[offset] = found[self._of]
        return self._neighbours[offset]


def _runs(values: Integers) -> tuple[Integers, Integers]:
    """Where each run of equal values starts, and which run each value is in."""
    opens = np.ones(len(values), bool)
    opens[1:] = values[1:] != values[:-1]
    return np.flatnonzero(opens), np.cumsum(opens) - 1
