"""Selects which ranked passages go into the block."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from dormouse.recall.arrays import Flags
from dormouse.recall.block.render import Block, Hit
from dormouse.recall.index.passages import Passage, Trait
from dormouse.recall.index.splitting import excerpt
from dormouse.recall.rank.score import RankedQuery, Ranking
from dormouse.recall.rank.threshold import above_threshold
from dormouse.text.words import terms

_CONSIDERED = 110
_LEADERS = 3  # taken on their score alone, and shortened if they must be
_LENGTH_PENALTY = 0.9
_FOR_A_PERSON = 3
_NOTES_SHARE = 0.2  # of the block, while messages as good are waiting
_SHORTEST_EXCERPT = 40
_LEAST_FRAMING = 3
_MOST_DEFERRED = 16
_SHORT_ANSWER = 80
_LESSON_COSINE = 0.3
_WITHHELD = {"pending", "superseded", "quarantined"}
_NEAR_COPY = 0.83
_MOST_COPIES = 2


def build_block(ranked: RankedQuery, budget: int) -> tuple[str, list[Hit]]:
    """The block, and the hits that are in it."""
    if ranked.ranking is None:
        return "", []
    fits = above_threshold(ranked, ranked.ranking)
    selection = _Selection(ranked, ranked.ranking, budget)
    selection.take_people()
    selection.take_lessons()
    selection.take_leaders(fits)
    selection.fill(fits)
    return str(selection.block), selection.hits()


def results(ranked: RankedQuery, limit: int) -> list[Hit]:
    """For a search: by score alone."""
    if (ranking := ranked.ranking) is None:
        return []
    fits = above_threshold(ranked, ranking, searching=True)
    best = ranking.order[fits[ranking.order]][: 3 * limit + 60]
    hits: dict[tuple[str, str], Hit] = {}
    passages = ranked.passages(ranking.rows[best].tolist())
    opened = {passage.path for passage in passages if passage.kind != "card"}
    filed = {(passage.text, passage.day) for passage in passages if passage.kind == "fact"}
    for at, passage in zip(best, passages, strict=True):
        if passage.path in opened and _is_bare(passage):
            continue
        if passage.kind == "message" and (passage.text, passage.day) in filed:
            continue
        hit = Hit.of(passage, ranked.question.today, *ranking.explain(at))
        hits.setdefault((hit.text, hit.label), hit)
    return list(hits.values())[:limit]


def best_facts(ranked: RankedQuery, limit: int) -> list[tuple[str, str]]:
    """Each as its note's path and its id, by similarity alone."""
    if (ranking := ranked.ranking) is None:
        return []
    best = np.argsort(-ranking.found.rough, kind="stable")[: 3 * limit + 20]
    passages = ranked.passages(ranking.rows[best].tolist())
    return list(dict.fromkeys((p.path, p.source) for p in passages if p.kind == "fact"))[:limit]


class _Selection:
    def __init__(self, ranked: RankedQuery, ranking: Ranking, budget: int) -> None:
        self._ranked = ranked
        self._question = ranked.question
        self._ranking = ranking
        self._columns = ranked.columns
        self._index = ranked.index
        self._budget = budget
        self._slots = ranking.found.slots
        self._loaded: dict[int, Passage] = {}
        self._taken: dict[int, Passage] = {}
        self._said: set[tuple[str, str, object]] = set()
        self._copies = np.zeros(len(self._slots), int)
        self._vectors = self._columns.vectors[self._slots]
        self._first: list[int] = []
        self.block = Block(budget, self._question.today)

    def take_people(self) -> None:
        """Each named person's best lines, in turn, so that all of them get a place."""
        order, rows = self._ranking.order, self._ranking.rows
        notes = [
            self._without_bare_cards(
                order[np.isin(rows[order], self._index.rows_in([p]))][:5].tolist()
            )
            for p in self._question.people
        ]
        for depth in range(_FOR_A_PERSON):
            for lines in notes:
                within = depth == 0 or self._budget - self.block.room < _NOTES_SHARE * self._budget
                if depth < len(lines) and within:
                    share = max(self._budget // (2 * len(notes)), 2 * _SHORTEST_EXCERPT)
                    self._take(lines[depth], at_most=share)
        self._first = list(self._taken)

    def take_lessons(self) -> None:
        order = self._ranking.order
        scale = self._ranked.embedding.scale if self._ranked.embedding else 0.0
        lessons = order[self._is(Trait.LESSON)[order]][:8].tolist()
        for at, lesson in zip(lessons, self.passages(lessons), strict=True):
            trigger = terms(lesson.trigger)
            shared = sum(term in self._question.terms for term in trigger)
            alike = scale * self._ranking.found.cosine[at] > _LESSON_COSINE
            if (alike or 2 * shared > len(trigger)) and not _WITHHELD & set(lesson.marks):
                self._take(at)

    def take_leaders(self, fits: Flags) -> None:
        for at in self._ordinary(fits)[:_LEADERS]:
            self._take(at, at_most=self.block.room)
            self._take_its_question(at)

    def fill(self, fits: Flags) -> None:
        """By score, penalised for length. Notes get a share, and any room left at the end."""
        lengths = self._columns["length"][self._slots]
        worth = self._ranking.scores - _LENGTH_PENALTY * np.log(lengths + 12)
        waiting = np.array(self._ordinary(fits), int)
        waiting = waiting[np.argsort(-worth[waiting], kind="stable")[:_CONSIDERED]]
        # In one query, and twice what fits, since some will be passed over.
        self.passages(waiting[np.cumsum(lengths[waiting]) < 2 * self._budget].tolist())
        notes, deferred = self._is(Trait.NOTE), []
        for at, length in zip(waiting.tolist(), lengths[waiting].tolist(), strict=True):
            if length + _LEAST_FRAMING > self.block.room:
                continue
            if self._copies[at] >= _MOST_COPIES or (notes[at] and self._is_repeat(at)):
                deferred.append(at)
            else:
                self._take(at)
        for at in deferred[:_MOST_DEFERRED]:
            if lengths[at] + _LEAST_FRAMING <= self.block.room:
                self._take(at)

    def hits(self) -> list[Hit]:
        """The named people's notes first, then by score."""
        scores, today = self._ranking.scores, self._question.today
        order = sorted(self._taken, key=lambda at: (at not in self._first, -scores[at]))
        return [Hit.of(self._taken[at], today, *self._ranking.explain(at)) for at in order]

    def passages(self, positions: list[int]) -> list[Passage]:
        if missing := [at for at in positions if at not in self._loaded]:
            rows = self._ranking.rows[missing].tolist()
            self._loaded.update(zip(missing, self._ranked.passages(rows), strict=True))
        return [self._loaded[at] for at in positions]

    def _is(self, trait: Trait) -> Flags:
        return self._columns.has(trait, self._slots)

    def _ordinary(self, fits: Flags) -> list[int]:
        order = self._ranking.order
        found: list[int] = order[(fits & ~self._is(Trait.LESSON))[order]].tolist()
        return found

    def _without_bare_cards(self, positions: list[int]) -> list[int]:
        """Without a card that has only the name, unless that is all there is."""
        pairs = zip(positions, self.passages(positions), strict=True)
        return [at for at, passage in pairs if not _is_bare(passage)] or positions

    def _is_repeat(self, at: int) -> bool:
        """A saved fact past the notes' share, which may only say again what a message does."""
        saved = sum(len(p.text) for p in self._taken.values() if p.kind == "fact")
        return self.passages([at])[0].kind == "fact" and saved > _NOTES_SHARE * self._budget

    def _take(self, at: int, at_most: int | None = None) -> None:
        (passage,) = self.passages([at])
        said = _duplicate_key(passage)
        if at in self._taken or said in self._said:
            return
        if _is_bare(passage) and self._take_opening(passage):
            return
        if passage.kind == "message" and self._is_filed(passage):
            return
        for form in self._forms(passage, at_most):
            if self.block.add(form):
                self._taken[at] = form
                self._said.add(said)
                self._copies += self._vectors @ self._vectors[at] > _NEAR_COPY
                return

    def _forms(self, passage: Passage, at_most: int | None) -> Iterator[Passage]:
        if at_most is None or len(passage.text) <= at_most:
            yield passage
        if at_most is not None:
            room = min(at_most, self.block.room - self.block.framing(passage))
            room -= passage.text.count("\n")
            if room >= _SHORTEST_EXCERPT:
                yield replace(passage, text=excerpt(passage.text, self._question.terms, room))

    def _take_opening(self, card: Passage) -> bool:
        """A note that is found by its name alone is shown by its best line, if it has any."""
        order, rows = self._ranking.order, self._ranking.rows
        inside = np.isin(rows, self._index.rows_in([card.path]))
        for at in order[(inside & ~self._is(Trait.CARD | Trait.LESSON))[order]][:1].tolist():
            self._take(at)
        return inside.sum() > 1 or card.path not in self._question.people

    def _is_filed(self, message: Passage) -> bool:
        """Whether a fact in the block has all of its words already."""
        facts = (p for p in self._taken.values() if p.kind == "fact" and p.day == message.day)
        said = message.text.casefold().rstrip(".!")
        return any(2 * len(said) > len(p.text) and said in p.text.casefold() for p in facts)

    def _take_its_question(self, at: int) -> None:
        """ "The 14th" means nothing without "When do you fly?"."""
        turns, asks = self._columns["turn"][self._slots], self._is(Trait.ASKS)
        if at in self._taken and len(self._taken[at].text) < _SHORT_ANSWER:
            for asking in np.flatnonzero(asks & (turns == turns[at] - 1))[-1:].tolist():
                self._take(asking, at_most=3 * _SHORT_ANSWER)
        if at in self._taken and self._is(Trait.ENDS_ASKING)[at]:
            for answer in np.flatnonzero(turns == turns[at] + 1)[:1].tolist():
                if len(self.passages([answer])[0].text) < _SHORT_ANSWER:
                    self._take(answer)


def _duplicate_key(passage: Passage) -> tuple[str, str, object]:
    """A short text can answer different questions, so it is a duplicate only within its turn."""
    context = passage.turn if len(passage.text) < 20 else passage.marks
    return passage.text, passage.speaker or passage.path, context


def _is_bare(passage: Passage) -> bool:
    """A card that has nothing but its note's name."""
    if passage.kind != "card":
        return False
    name = f"{passage.heading} {PurePosixPath(passage.path).stem.replace('_', ' ')}"
    return set(terms(passage.text)) <= set(terms(name))
