"""The first pass: from every passage down to the few hundred worth a close look."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from dormouse.dates import Period
from dormouse.recall.arrays import Flags, Floats, Integers
from dormouse.recall.catalogue import Catalogue
from dormouse.recall.embedder import Meaning
from dormouse.recall.passage import Trait
from dormouse.recall.question import Cue, Question
from dormouse.recall.snapshot import Snapshot
from dormouse.recall.turns import Turns
from dormouse.recall.words import is_fragment, terms, words

_POOL = 360
_POOL_TERMS = 5000  # a close look costs by the word, so long passages make the pool smaller
_LEAST_POOL = 180
_SEEDS = 160
_MEASURED = 3000
_MEANING = 10  # what a cosine counts for in the rough score
_NOTE_SEEDS = 24
_REACH = np.arange(-6, 10)  # passages around a seed that may hold its answer
_MOST_TERMS = 16
_MOST_LOOKUPS = 64
# A word in more passages than this says little, and reading them all would be slow.
_MOST_POSTINGS = 5000


@dataclass(frozen=True)
class Keyword:
    term: str
    weight: float
    slots: Integers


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
    meaning: Meaning | None,
    catalogue: Catalogue,
    index: Snapshot,
    hidden: Collection[str],
    wanted_rows: Sequence[int],
    notes_only: bool = False,
) -> Candidates | None:
    """`hidden` holds message and fact ids to leave out; `wanted_rows` always get a close look."""
    shown = catalogue.alive & catalogue.has(Trait.NOTE) if notes_only else catalogue.alive.copy()
    shown[catalogue.slots(index.rows_of(hidden))] = False
    order = catalogue.order[shown[catalogue.order]]
    if not len(order):
        return None
    postings = _Postings(catalogue, index, shown)
    keywords = postings.keywords(question.terms)
    bm25 = _bm25(keywords, catalogue)
    timely = _timely(question, catalogue["day"], shown)
    numbers = [catalogue.speakers.get(name, -1) for name in question.speakers]
    spoke = postings.flags([np.flatnonzero(catalogue["speaker"] == n) for n in numbers])
    mentions = postings.flags([postings.with_all(name) for name in question.names])
    specific = postings.most_specific([e for e in question.entities if e not in question.names])
    literal = postings.flags([postings.of(w.term) for w in words(question.text) if w.exact][:8])

    rough = 3 * bm25 + 2 * timely
    rough[spoke | mentions] += 1
    rough[spoke] += 1
    rough[literal] += 3
    for slots in specific:
        rough[slots] += 0.5
    if Cue.ASSISTANT not in question.cues:
        rough[catalogue.has(Trait.ASSISTANT)] -= 3.5
    if Cue.VAGUE in question.cues and not question.periods:
        rough += 8 * recency(catalogue["day"], shown)

    # Until it is embedded, a passage's keywords stand in for its meaning.
    cosine = 0.4 * bm25
    if meaning:
        _measure(meaning.vector, cosine, rough, order, catalogue)
    rough += _MEANING * cosine

    owed = [catalogue.slots(list(wanted_rows)), *(_top(rough, slots, 3) for slots in specific)]
    for path in (*question.people, *question.projects):
        owed.append(_top(rough, catalogue.slots(index.rows_in([path])), 12))
    notes = order[catalogue.has(Trait.NOTE)[order]]
    owed.append(_top(rough, notes, _NOTE_SEEDS))
    owed.append(_top(rough, notes[catalogue.has(Trait.LESSON, notes)], 5))
    if Cue.TASKS in question.cues:
        owed.append(_top(rough, notes[catalogue.has(Trait.OPEN_TASK, notes)], _NOTE_SEEDS))
    slots = _pool(catalogue, order, rough, postings.flags(owed))
    if meaning:
        known = slots[catalogue.embedded[slots]]
        cosine[known] = catalogue.vectors.cosines(meaning.vector, known)
    return Candidates(
        *(slots, keywords, rough[slots], cosine[slots], bm25[slots], timely[slots]),
        *(spoke[slots], mentions[slots]),
        np.sum([np.zeros(len(slots)), *(np.isin(slots, having) for having in specific)], axis=0),
        literal[slots],
    )


def _measure(
    vector: Floats, cosine: Floats, rough: Floats, order: Integers, catalogue: Catalogue
) -> None:
    """Fill in `cosine`: an estimate for all, and the true value for those that might matter."""
    if len(order) > _MEASURED:
        np.copyto(
            cosine, catalogue.vectors.estimates(vector, len(cosine)), where=catalogue.embedded
        )
    likely = _top(rough + _MEANING * cosine, order, _MEASURED)
    likely = likely[catalogue.embedded[likely]]
    cosine[likely] = catalogue.vectors.cosines(vector, likely)


def recency(days: Integers, shown: Flags) -> Floats:
    """One on the last day that has anything, and half of that three days before."""
    fading: Floats = 3 / (3 + (days[shown].max() - days).clip(0).astype(np.float32))
    return fading


class _Postings:
    def __init__(self, catalogue: Catalogue, index: Snapshot, shown: Flags) -> None:
        self._catalogue, self._index, self._shown = catalogue, index, shown
        self._known: dict[str, Integers] = {}

    def of(self, term: str) -> Integers:
        if term not in self._known:
            slots = self._catalogue.slots(self._index.having(term, _MOST_POSTINGS))
            self._known[term] = slots[self._shown[slots]]
        return self._known[term]

    def with_all(self, name: str) -> Integers:
        first, *others = [self.of(term) for term in terms(name)[:6]] or [np.zeros(0, np.int64)]
        for slots in others:
            first = first[np.isin(first, slots)]
        return first

    def most_specific(self, entities: list[str]) -> list[Integers]:
        return sorted(filter(len, map(self.with_all, entities[:8])), key=len)[:2]

    def flags(self, groups: list[Integers]) -> Flags:
        held = np.zeros(len(self._shown), bool)
        for slots in groups:
            held[slots] = True
        return held

    def keywords(self, shares: dict[str, float]) -> list[Keyword]:
        # A small memory is treated as part of a larger one, or no word in it would seem rare.
        total = int(self._shown.sum()) + 50
        found = []
        for term in sorted(shares, key=len, reverse=True)[:_MOST_LOOKUPS]:
            count = len(slots := self.of(term))
            rarity = float(np.log1p((total - count) / (max(count, total / 400) + 0.5)))
            if is_fragment(term) and (len(term) == 1 or not count):
                # Most pairs of characters straddle two words, and one alone is seldom a word.
                rarity *= 0.25 if count else 0.02
            found.append(Keyword(term, shares[term] * rarity, slots))
        found.sort(key=lambda keyword: (not len(keyword.slots), -keyword.weight))
        return found[:_MOST_TERMS]


def _bm25(keywords: list[Keyword], catalogue: Catalogue) -> Floats:
    """Passages are short, so a term counts once however often it comes."""
    scores = np.zeros(len(catalogue), np.float32)
    for keyword in keywords:
        damping = 1.6 + 0.6 * catalogue["size"][keyword.slots] / catalogue.mean_size
        scores[keyword.slots] += keyword.weight / damping
    scores /= max(scores.max(), 1e-9)
    return scores


def _timely(question: Question, days: Integers, shown: Flags) -> Floats:
    timely = np.zeros(len(days), np.float32)
    for period in question.periods:
        timely = np.maximum(timely, _nearness(period, days, shown))
    return timely


def _nearness(period: Period, days: Integers, shown: Flags) -> Floats:
    """People tell of a thing in the days after it, and less often in the days before."""
    late = (days - period.end.toordinal()).astype(np.float32)
    early = (period.start.toordinal() - days).astype(np.float32)
    near = np.exp(-late.clip(0, 300) / 10 - early.clip(0, 150) / 5)
    near[early > 0] /= 2
    share = ((late <= 0) & (early <= 0) & shown).sum() / (shown.sum() + 50)
    # A period that holds most of the memory tells little.
    weighted: Floats = near * np.float32(min(1.0, -np.log(share + 0.001) / 3))
    return weighted


def _top(scores: Floats, slots: Integers, count: int) -> Integers:
    if len(slots) <= count:
        return slots
    return slots[np.argpartition(-scores[slots], count)[:count]]


def _pool(catalogue: Catalogue, order: Integers, rough: Floats, owed: Flags) -> Integers:
    """The best passages and those around them, since an answer follows its question."""
    seeds = _top(rough[order], np.arange(len(order)), _SEEDS)
    around = (seeds[:, None] + _REACH).clip(0, len(order) - 1).ravel()
    slots = order[np.union1d(around, np.flatnonzero(owed[order]))]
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
