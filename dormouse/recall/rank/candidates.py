"""The first pass: narrow all passages down to a few hundred to score fully."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from dormouse.models.arrays import Flags, Floats, Integers, highest, top
from dormouse.models.embedder import QueryEmbedding
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.passages import THREAD_BITS, Passage, Trait
from dormouse.recall.index.queries import IndexReader
from dormouse.recall.query.names import Successors
from dormouse.recall.query.question import Cue, Question
from dormouse.recall.rank.keywords import Keyword, KeywordMatches

_POOL = 360
_POOL_TERMS = 5000  # full scoring costs time per word, so long passages shrink the pool
_LEAST_POOL = 180
_SEEDS = 160
_MEASURED = 3000
_COSINE_WEIGHT = 10  # in the rough score
_KEYWORDS_AS_COSINE = 0.4  # until a passage is embedded, its keywords stand in for its cosine
_NOTE_SEEDS = 24
_CHECKED_FOR_SUCCESSORS = 12
_REACH = np.arange(-6, 10)  # passages around a seed that may hold its answer


@dataclass(frozen=True)
class Candidates:
    """Arrays have a value for each slot, and slots are in `PassageColumns.order`."""

    slots: Integers
    keywords: list[Keyword]
    vectors: Floats
    rough: Floats
    cosine: Floats
    bm25: Floats
    """As a share of the best passage's."""
    timely: Floats
    spoke: Flags
    """Said by a speaker whom the question names."""
    mentions: Flags
    """Has such a speaker's name in it."""
    entities: Floats
    """Has the question's most specific entities in it: 0, 1 or 2."""
    literal: Flags


def gather(
    question: Question,
    embedding: QueryEmbedding | None,
    matched: KeywordMatches,
    columns: PassageColumns,
    index: IndexReader,
    wanted_rows: Sequence[int],
    successors: Successors,
    allows: Callable[[Passage], bool] | None,
) -> Candidates | None:
    """`wanted_rows` are among the candidates, if they are allowed."""
    rough, likely = _rough_scores(embedding, matched, columns)
    specific = matched.specific
    required = [columns.slots(list(wanted_rows)), *(top(rough, slots, 3) for slots in specific)]
    for path in (*question.people, *question.projects):
        required.append(top(rough, columns.slots(index.rows_in([path])), 12))
    notes = columns.notes[matched.shown[columns.notes]]
    required.append(seeds := top(rough, notes, _NOTE_SEEDS))
    replacing = rows_replacing(columns["row"][seeds], rough[seeds], successors, index)
    required.append(columns.slots([row for _, row in replacing]))
    required.append(top(rough, notes[columns.has(Trait.LESSON, notes)], 5))
    if Cue.TASKS in question.cues:
        required.append(top(rough, notes[columns.has(Trait.OPEN_TASK, notes)], _NOTE_SEEDS))
    slots = _pool(columns, matched.shown, rough, top(rough, likely, _SEEDS), np.hstack(required))
    if allows:
        slots = slots[[*map(allows, index.passages(columns["row"][slots].tolist()))]]
    if not len(slots):
        return None
    vectors, cosine = columns.vectors[slots], _KEYWORDS_AS_COSINE * matched.bm25[slots]
    if embedding and vectors.size:
        np.copyto(cosine, vectors @ embedding.vector, where=columns.embedded[slots])
    return Candidates(
        slots=slots,
        keywords=matched.keywords,
        vectors=vectors,
        rough=rough[slots],
        cosine=cosine,
        bm25=matched.bm25[slots],
        timely=matched.timely[slots],
        spoke=matched.spoke[slots],
        mentions=matched.mentions[slots],
        entities=np.sum([np.zeros(len(slots)), *(np.isin(slots, each) for each in specific)], 0),
        literal=matched.literal[slots],
    )


def _rough_scores(
    embedding: QueryEmbedding | None, matched: KeywordMatches, columns: PassageColumns
) -> tuple[Floats, Integers]:
    """A score for every slot, and the likely slots, whose cosine in it is not an estimate."""
    if embedding is None:
        rough = _KEYWORDS_AS_COSINE * matched.bm25
    else:
        rough = columns.vectors.estimates(embedding.vector, len(columns))
        waiting = np.flatnonzero(~columns.embedded)
        rough[waiting] = _KEYWORDS_AS_COSINE * matched.bm25[waiting]
    rough *= _COSINE_WEIGHT
    rough += matched.rough
    np.copyto(rough, -np.inf, where=~matched.shown)
    likely = np.sort(highest(rough, _MEASURED))
    if embedding:
        known = likely[columns.embedded[likely]]
        cosines = columns.vectors.cosines(embedding.vector, known)
        rough[known] = matched.rough[known] + _COSINE_WEIGHT * cosines
    return rough, likely[np.argsort(columns.position[likely])]


def _pool(
    columns: PassageColumns, shown: Flags, rough: Floats, seeds: Integers, required: Integers
) -> Integers:
    """The seeds and the passages around them, since an answer follows its question."""
    around = (columns.position[seeds, None] + _REACH).clip(0, len(columns.order) - 1)
    positions = np.sort(np.append(around, columns.position[required[shown[required]]]))
    slots: Integers = columns.order[positions[np.diff(positions, prepend=-1) > 0]]
    slots = slots[shown[slots]]
    own, turns = rough[slots], Turns(columns["turn"][slots])
    above = (own - np.median(own)).clip(0)
    spread = (
        own
        + 0.3 * turns.best(above, 0)
        + 0.5 * turns.best(above, -1)
        + 0.3 * turns.best(above, -2, 1)
        + 0.3 * turns.best_in_thread(above)
        + 0.7 * np.log(columns["length"][slots].clip(10, 300))
    )
    spread[np.isin(slots, required)] = np.inf
    best = np.argsort(-spread, kind="stable")[:_POOL]
    affordable = np.searchsorted(np.cumsum(columns["size"][slots[best]]), _POOL_TERMS)
    return slots[np.sort(best[: max(int(affordable), _LEAST_POOL)])]


def rows_replacing(
    rows: Integers, scores: Floats, known: Successors, index: IndexReader
) -> Iterator[tuple[int, int]]:
    """For those of the best rows that are out of date: the position, and the successor's row."""
    best = np.argsort(-scores, kind="stable")[: _CHECKED_FOR_SUCCESSORS if known else 0].tolist()
    for at, id in zip(best, index.ids(rows[best].tolist()), strict=True):
        if id in known:
            yield from ((at, row) for row in index.rows_of([known[id]]))


class Turns:
    """Pools a signal over the turns around each passage. They must be in `PassageColumns.order`.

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
