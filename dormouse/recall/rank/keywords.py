"""Score every passage by keyword, name and date. This needs no embedder."""

import re
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from dormouse.lang.dates import Period
from dormouse.lang.words import is_fragment, other_stems, terms, words
from dormouse.models.arrays import Flags, Floats, Integers, flags
from dormouse.recall.index import variants
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.queries import IndexReader
from dormouse.recall.query.question import Cue, Question

_MOST_TERMS = 16
_MOST_LOOKUPS = 64
# A word in more passages than this says little, and reading them all would be slow.
_MOST_POSTINGS = 5000
_MOST_CORRECTIONS = 2
_MAY_BE_MISSPELT = re.compile(r"[a-z]{6,16}")
_NUMBER = re.compile(r"(?!19|20|\d+00$)\d{4}|(?!\d+00$)\d{5,}")  # not a year, or a round amount


@dataclass(frozen=True)
class Keyword:
    term: str
    weight: float
    slots: Integers


@dataclass(frozen=True)
class KeywordMatches:
    """Arrays have a value for each slot of the columns. `Candidates` explains the fields."""

    shown: Flags
    """Whether it may be shown."""
    keywords: list[Keyword]
    specific: list[Integers]
    """The slots that have each of the question's most specific entities."""
    rough: Floats
    bm25: Floats
    timely: Floats
    spoke: Flags
    mentions: Flags
    literal: Flags
    about: Flags
    """In the note of a person who is meant, or mentioning them."""


def match_keywords(
    question: Question, columns: PassageColumns, index: IndexReader, shown: Flags
) -> KeywordMatches:
    postings, count = _Postings(question, columns, index, shown), len(shown)
    keywords = postings.keywords(question)
    bm25 = _bm25(keywords, columns)
    timely = _timely(question, columns, shown)
    numbers = [columns.speakers.get(name, -1) for name in question.speakers]
    spoke = reduce(np.logical_or, (columns["speaker"] == n for n in numbers), flags(count, []))
    mentions = flags(count, [postings.with_all(name) for name in question.names])
    specific = postings.most_specific([e for e in question.entities if e not in question.names])
    exact = [w.term for w in words(question.text) if w.exact or _NUMBER.fullmatch(w.term)]
    literal = flags(count, [postings.of(term) for term in exact[:8]])
    their_notes = columns.slots(index.rows_in(question.people))
    about = flags(count, [their_notes, *map(postings.with_all, question.called)])

    # In half points and one byte each, since there may be a million.
    points = 2 * ((spoke | mentions).view(np.int8) + spoke + 3 * literal.view(np.int8))
    for slots in specific:
        points[slots] += 1
    if Cue.ASSISTANT not in question.cues:
        points -= 7 * columns.replies.view(np.int8)
    rough = points * np.float32(0.5)
    rough += 3 * bm25
    if question.periods:
        rough += 2 * timely
    if Cue.VAGUE in question.cues and not question.periods:
        rough += 8 * recency(columns["day"], shown)
    return KeywordMatches(
        shown, keywords, specific, rough, bm25, timely, spoke, mentions, literal, about
    )


def recency(days: Integers, shown: Flags) -> Floats:
    """One on the last day that has anything, and half of that three days before."""
    fading: Floats = 3 / (3 + (days.max(where=shown, initial=0) - days).clip(0).astype(np.float32))
    return fading


class _Postings:
    def __init__(
        self, question: Question, columns: PassageColumns, index: IndexReader, shown: Flags
    ) -> None:
        self._stems = other_stems(question.text, index.languages())
        self._columns, self._index, self._shown = columns, index, shown
        self._known: dict[str, Integers] = {}
        self._corrections = 0

    def of(self, term: str) -> Integers:
        if term not in self._known:
            slots = self._columns.slots(self._rows(term))
            self._known[term] = slots[self._shown[slots]]
        return self._known[term]

    def _rows(self, term: str) -> Integers:
        """The rows with this term, or failing that with another way of writing it."""
        having = partial(self._index.having, most=_MOST_POSTINGS)
        rows, parts = having(term), variants.parts(term)
        rows = reduce(np.union1d, map(having, self._stems.get(term, ())), rows)
        if not term.isascii():
            return reduce(np.union1d, map(having, parts), rows)
        if len(rows):
            return rows
        if variants.is_code(term) and len(runs := variants.runs(term)) > 1:
            return reduce(np.intersect1d, map(having, runs))
        if term.isdigit():
            return next(filter(len, map(having, parts[:2])), rows)
        if _MAY_BE_MISSPELT.fullmatch(term) and self._corrections < _MOST_CORRECTIONS:
            self._corrections += 1
            if meant := self._index.commonest(variants.misspellings(term)):
                return having(meant)
        return rows

    def with_all(self, name: str) -> Integers:
        first, *others = [self.of(term) for term in terms(name)[:6]] or [np.zeros(0, np.int64)]
        for slots in others:
            first = first[np.isin(first, slots)]
        return first

    def most_specific(self, entities: list[str]) -> list[Integers]:
        return sorted(filter(len, map(self.with_all, entities[:8])), key=len)[:2]

    def keywords(self, question: Question) -> list[Keyword]:
        # A small memory is treated as part of a larger one, or no word in it would seem rare.
        total = np.count_nonzero(self._shown) + 50
        shares, found = question.terms, []
        for term in sorted(shares, key=len, reverse=True)[:_MOST_LOOKUPS]:
            count = len(slots := self.of(term))
            rarity = float(np.log1p((total - count) / (max(count, total / 400) + 0.5)))
            if is_fragment(term) and (len(term) == 1 or not count):
                # One character is often part of another word, and a missing pair may be no word.
                rarity *= 0.25 if count else 0.02
            found.append(Keyword(term, shares[term] * rarity, slots))
        found.sort(key=lambda keyword: (not len(keyword.slots), -keyword.weight))
        return found[:_MOST_TERMS]


def _bm25(keywords: list[Keyword], columns: PassageColumns) -> Floats:
    """Passages are short, so a term counts once however often it comes."""
    scores = np.zeros(len(columns), np.float32)
    for keyword in keywords:
        damping = 1.6 + 0.6 * columns["size"][keyword.slots] / columns.mean_size
        scores[keyword.slots] += keyword.weight / damping
    scores /= max(scores.max(), 1e-9)
    return scores


def _timely(question: Question, columns: PassageColumns, shown: Flags) -> Floats:
    if not question.periods:
        return np.zeros(len(columns), np.float32)
    # Worked out for each day and not each passage. The first stands for those with no day.
    days = np.append(0, np.arange(columns.days.start, columns.days.stop))
    by_day = [
        _nearness(period, days) * _weight(period, columns["day"], shown)
        for period in question.periods
    ]
    timely: Floats = np.max(by_day, axis=0).take(
        columns["day"] - (columns.days.start - 1), mode="clip"
    )
    return timely


def _nearness(period: Period, days: Integers) -> Floats:
    """Decays more slowly after the period than before: events are mostly mentioned afterwards."""
    late = (days - period.end.toordinal()).astype(np.float32)
    early = (period.start.toordinal() - days).astype(np.float32)
    near: Floats = np.exp(-late.clip(0, 300) / 10 - early.clip(0, 150) / 5)
    near[early > 0] /= 2
    return near


def _weight(period: Period, days: Integers, shown: Flags) -> np.float32:
    """A period that covers most of the memory does not discriminate."""
    within = (period.start.toordinal() <= days) & (days <= period.end.toordinal()) & shown
    share = np.count_nonzero(within) / (np.count_nonzero(shown) + 50)
    return np.float32(min(1.0, -np.log(share + 0.001) / 3))
