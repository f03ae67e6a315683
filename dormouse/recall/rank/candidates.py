"""The first pass: from every passage down to the few hundred worth a close look."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dormouse.recall.arrays import Flags, Floats, Integers, flags
from dormouse.recall.embedding.embedder import QueryEmbedding
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.passages import Trait
from dormouse.recall.index.queries import Snapshot
from dormouse.recall.query.question import Cue, Question
from dormouse.recall.rank.keywords import Keyword, Sweep
from dormouse.recall.rank.succession import Successors, rows_replacing
from dormouse.recall.rank.turns import Turns

_POOL = 360
_POOL_TERMS = 5000  # a close look costs by the word, so long passages make the pool smaller
_LEAST_POOL = 180
_SEEDS = 160
_MEASURED = 3000
_MEANING = 10  # what a cosine counts for in the rough score
_NOTE_SEEDS = 24
_REACH = np.arange(-6, 10)  # passages around a seed that may hold its answer


@dataclass(frozen=True)
class Candidates:
    """Arrays have a value for each slot, and slots are in the catalogue's order."""

    slots: Integers
    keywords: list[Keyword]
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
    meaning: QueryEmbedding | None,
    swept: Sweep,
    catalogue: PassageColumns,
    index: Snapshot,
    wanted_rows: Sequence[int],
    successors: Successors,
) -> Candidates:
    """`wanted_rows` always get a close look."""
    order, specific = swept.order, swept.specific
    # Until it is embedded, a passage's keywords stand in for its meaning.
    cosine = 0.4 * swept.bm25
    if meaning:
        _measure(meaning.vector, cosine, swept.rough, order, catalogue)
    rough = swept.rough + _MEANING * cosine

    owed = [catalogue.slots(list(wanted_rows)), *(_top(rough, slots, 3) for slots in specific)]
    for path in (*question.people, *question.projects):
        owed.append(_top(rough, catalogue.slots(index.rows_in([path])), 12))
    notes = order[catalogue.has(Trait.NOTE)[order]]
    owed.append(seeds := _top(rough, notes, _NOTE_SEEDS))
    replacing = rows_replacing(catalogue["row"][seeds], rough[seeds], successors, index)
    owed.append(catalogue.slots([row for _, row in replacing]))
    owed.append(_top(rough, notes[catalogue.has(Trait.LESSON, notes)], 5))
    if Cue.TASKS in question.cues:
        owed.append(_top(rough, notes[catalogue.has(Trait.OPEN_TASK, notes)], _NOTE_SEEDS))
    slots = _pool(catalogue, order, rough, flags(len(catalogue), owed))
    if meaning:
        known = slots[catalogue.embedded[slots]]
        cosine[known] = catalogue.vectors.cosines(meaning.vector, known)
    return Candidates(
        slots=slots,
        keywords=swept.keywords,
        rough=rough[slots],
        cosine=cosine[slots],
        bm25=swept.bm25[slots],
        timely=swept.timely[slots],
        spoke=swept.spoke[slots],
        mentions=swept.mentions[slots],
        entities=np.sum([np.zeros(len(slots)), *(np.isin(slots, each) for each in specific)], 0),
        literal=swept.literal[slots],
    )


def _measure(
    vector: Floats, cosine: Floats, rough: Floats, order: Integers, catalogue: PassageColumns
) -> None:
    """Fill in `cosine`: an estimate for all, and the true value for those that might matter."""
    if len(order) > _MEASURED:
        np.copyto(
            cosine, catalogue.vectors.estimates(vector, len(cosine)), where=catalogue.embedded
        )
    likely = _top(rough + _MEANING * cosine, order, _MEASURED)
    likely = likely[catalogue.embedded[likely]]
    cosine[likely] = catalogue.vectors.cosines(vector, likely)


def _top(scores: Floats, slots: Integers, count: int) -> Integers:
    if len(slots) <= count:
        return slots
    return slots[np.argpartition(-scores[slots], count)[:count]]


def _pool(catalogue: PassageColumns, order: Integers, rough: Floats, owed: Flags) -> Integers:
    """The best passages and those around them, since an answer follows its question."""
    seeds = _top(rough[order], np.arange(len(order)), _SEEDS)
    around = (seeds[:, None] + _REACH).clip(0, len(order) - 1).ravel()
    slots = order[flags(len(order), [around]) | owed[order]]
    own, turns = rough[slots], Turns(catalogue["turn"][slots])
    above = (own - np.median(own)).clip(0)
    spread = (
        own
        + 0.3 * turns.best(above, 0)
        + 0.5 * turns.best(above, -1)
        + 0.3 * turns.best(above, -2, 1)
        + 0.3 * turns.best_in_thread(above)
        + 0.7 * np.log(catalogue["length"][slots].clip(10, 300))
    )
    spread[owed[slots]] = np.inf
    best = np.argsort(-spread, kind="stable")[:_POOL]
    affordable = np.searchsorted(np.cumsum(catalogue["size"][slots[best]]), _POOL_TERMS)
    return slots[np.sort(best[: max(int(affordable), _LEAST_POOL)])]
