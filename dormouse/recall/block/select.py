"""Selects which ranked passages go into the block."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

import numpy as np

from dormouse.lang.dates import occasion
from dormouse.lang.words import terms
from dormouse.memory import Fact
from dormouse.models.arrays import Flags
from dormouse.recall.block.contents import Contents
from dormouse.recall.block.render import LASTING, OTHER_FACTS, Block, Hit
from dormouse.recall.index.passages import FIRST_PERSON, Passage, Trait
from dormouse.recall.index.splitting import excerpt
from dormouse.recall.rank.score import RankedQuery, Ranking
from dormouse.recall.rank.threshold import above_threshold, withheld

_CONSIDERED = 110
_LOADED_AT_ONCE = 16
_LEADERS = 3  # taken on their score alone, and shortened if they must be
_LENGTH_PENALTY = 1.0
_FOR_A_PERSON = 3
_NOTES_SHARE = 0.2  # of the block, while messages as good are waiting
_SHORTEST_EXCERPT = 40
_LEAST_FRAMING = 3
_MOST_DEFERRED = 16
_SHORT_ANSWER = 80
_LESSON_COSINE = 0.3
_WITHHELD = {"pending", "superseded", "quarantined"}
_NO_LONGER = {"outdated", "archived", "quarantined"}
_NEAR_COPY = 0.83
_MOST_COPIES = 2
_LASTING_SHARE = 0.5  # of the block
_LEAST_FOR_LASTING = 1200  # characters
_SHORT_MESSAGE = 200
_NEARLY_BEST = 2.5  # behind the best score
_NEARLY_AS_CLOSE = 0.8  # of the best match to the question's words
_BARE = 2  # terms: a message this short may mean nothing without the one before it


def build_block(
    ranked: RankedQuery, budget: int, always: Sequence[Fact] = ()
) -> tuple[str, list[Hit], list[Hit]]:
    """The block, the hits in it, and those together with the ones that `always` holds."""
    if ranked.ranking is None:
        return "", [], []
    fits = above_threshold(ranked, ranked.ranking)
    selection = _Selection(ranked, ranked.ranking, budget, always)
    selection.take_threads()
    selection.take_people()
    selection.take_lessons()
    selection.take_leaders(fits)
    selection.take_lasting(fits)
    selection.fill(fits)
    return str(selection.block), *selection.hits()


class _Selection:
    def __init__(
        self, ranked: RankedQuery, ranking: Ranking, budget: int, always: Sequence[Fact]
    ) -> None:
        self._ranked = ranked
        self._question = ranked.question
        self._ranking = ranking
        self._columns = ranked.columns
        self._index = ranked.index
        self._budget = budget
        self._slots = ranking.found.slots
        self._loaded: dict[int, Passage] = {}
        self._added: list[int] = []
        self._first: list[int] = []
        self.block = Block(budget, self._question.today)
        self._contents = Contents(self.block, always, ranked.names.sources)
        self._taken = self._contents.shown
        self._withheld = withheld(ranked, ranking)

    def take_threads(self) -> None:
        """All of them, if they were asked for. The count tells the model if some did not fit."""
        position = {row: at for at, row in enumerate(self._ranking.rows.tolist())}
        threads = [position[row] for row in self._ranking.threads if row in position]
        found = zip(threads, self.passages(threads), strict=True)
        for at, passage in sorted(found, key=lambda pair: pair[1].day or date.min):
            self._offer(at, passage, f"Open threads, {len(threads)} in all:\n", repeat=True)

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
        self._first = [*self._taken, *self._contents.in_always]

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
        """With lasting statements waiting, the best matches may not take the whole block."""
        best, scores = self._ordinary(fits), self._ranking.scores
        waiting = len(self._ranking.lasting) >= _LEADERS
        share = max(self._budget // 4, _SHORT_MESSAGE) if waiting else self._budget
        for at in best[:_LEADERS]:
            self._take(at, at_most=min(share, self.block.room))
            self._take_its_question(at)
        for at in best[_LEADERS : 2 * _LEADERS] if waiting else ():
            spare = self.block.room - self._columns["length"][self._slots[at]]
            if scores[at] > scores.max() - _NEARLY_BEST and spare > _LASTING_SHARE * self._budget:
                self._take(at)

    def take_lasting(self, fits: Flags) -> None:
        """A long message is cut to its lasting sentence, unless it ranks well as a whole."""
        position = {slot: at for at, slot in enumerate(self._slots.tolist())}
        found = [statement for statement in self._ranking.lasting if statement.slot in position]
        positions = [position[statement.slot] for statement in found]
        leaders = self._ordinary(fits)[: 2 * _LEADERS]
        floor = self.block.room - max(_LASTING_SHARE * self._budget, _LEAST_FOR_LASTING)
        for at, statement, passage in zip(positions, found, self.passages(positions), strict=True):
            if (fits.any() and self.block.room < floor) or _NO_LONGER & set(passage.marks):
                continue
            if passage.path in self._question.people or (at in leaders and passage.kind != "fact"):
                self._take(at)
                continue
            if len(passage.text) > _SHORT_MESSAGE:
                passage = replace(passage, text=passage.text[statement.start : statement.end])
            is_taste = statement.is_sure and not _is_event_or_request(passage)
            self._offer(at, passage, LASTING if is_taste else OTHER_FACTS)

    def fill(self, fits: Flags) -> None:
        """By score, penalised for length. Notes get a share, and any room left at the end."""
        lengths = self._columns["length"][self._slots]
        worth = self._ranking.scores - _LENGTH_PENALTY * np.log(lengths + 12)
        waiting = np.array(self._ordinary(fits), int)
        waiting = waiting[np.argsort(-worth[waiting], kind="stable")[:_CONSIDERED]]
        vectors = self._ranking.found.vectors
        alike = vectors[waiting] @ vectors.T > _NEAR_COPY
        notes, deferred, queue = self._is(Trait.NOTE), [], waiting.tolist()
        for n, (at, length) in enumerate(zip(queue, lengths[waiting].tolist(), strict=True)):
            if length + _LEAST_FRAMING > self.block.room or self._is_bare_answer(at):
                continue
            if at not in self._loaded:
                self.passages(queue[n : n + _LOADED_AT_ONCE])
            copies = np.count_nonzero(alike[n].take(self._added)) if self._added else 0
            if copies >= _MOST_COPIES or (notes[at] and self._is_repeat(at)):
                deferred.append(at)
            else:
                self._take(at)
        for at in deferred[:_MOST_DEFERRED]:
            if lengths[at] + _LEAST_FRAMING <= self.block.room:
                self._take(at)

    def hits(self) -> tuple[list[Hit], list[Hit]]:
        """Without and with those in `always`: the named people's first, then by score."""
        scores, today = self._ranking.scores, self._question.today
        taken = self._taken | self._contents.in_always
        order = sorted(taken, key=lambda at: (at not in self._first, -scores[at]))
        hits = {at: Hit.of(taken[at], today, *self._ranking.explain(at)) for at in order}
        return [hits[at] for at in order if at in self._taken], list(hits.values())

    def passages(self, positions: list[int]) -> list[Passage]:
        if missing := [at for at in positions if at not in self._loaded]:
            rows = self._ranking.rows[missing].tolist()
            self._loaded.update(zip(missing, self._ranked.passages(rows), strict=True))
        return [self._loaded[at] for at in positions]

    def _is(self, trait: Trait) -> Flags:
        return self._columns.has(trait, self._slots)

    def _ordinary(self, fits: Flags) -> list[int]:
        order = self._ranking.order
        ticked = self._is(Trait.DONE) & (self._ranking.measured.exact < 0.5)
        found: list[int] = order[(fits & ~self._is(Trait.LESSON) & ~ticked)[order]].tolist()
        return found

    def _without_bare_cards(self, positions: list[int]) -> list[int]:
        """Without a card that has only the name, unless that is all there is."""
        pairs = zip(positions, self.passages(positions), strict=True)
        return [at for at, passage in pairs if not is_bare_card(passage)] or positions

    def _is_repeat(self, at: int) -> bool:
        """A saved fact past the notes' share, which may only say again what a message does."""
        saved = sum(len(p.text) for p in self._taken.values() if p.kind == "fact")
        return self.passages([at])[0].kind == "fact" and saved > _NOTES_SHARE * self._budget

    def _is_bare_answer(self, at: int) -> bool:
        """A few words, unlike any in the question, whose own or previous turn is not shown."""
        slot, measured = self._slots[at], self._ranking.measured
        if self._columns["size"][slot] > _BARE or measured.exact[at]:
            return False
        if measured.coverage[at] > _NEARLY_AS_CLOSE * measured.coverage.max():
            return False
        turn = self._columns["turn"][slot]
        return not any(taken.turn in (turn, turn - 1) for taken in self._taken.values())

    def _take(self, at: int, at_most: int | None = None) -> None:
        (passage,) = self.passages([at])
        if is_bare_card(passage) and self._take_opening(passage):
            return
        for form in self._forms(passage, at_most):
            if self._offer(at, form):
                return

    def _offer(self, at: int, passage: Passage, title: str = "", *, repeat: bool = False) -> bool:
        if self._withheld[at]:
            return False
        if added := self._contents.offer(at, passage, title, repeat=repeat):
            self._added.append(at)
        return added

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

    def _take_its_question(self, at: int) -> None:
        """ "The 14th" means nothing without "When do you fly?"."""
        turns, asks = self._columns["turn"][self._slots], self._is(Trait.ASKS)
        if at in self._taken and len(self._taken[at].text) < _SHORT_ANSWER:
            for asking in np.flatnonzero(asks & (turns == turns[at] - 1))[-1:].tolist():
                self._take(asking, at_most=3 * _SHORT_ANSWER)
        if at in self._taken and self._is(Trait.ENDS_ASKING)[at]:
            for answer in np.flatnonzero(turns == turns[at] + 1)[:1].tolist():
                # The assistant's replies rank low, so even a good one would not get in by itself.
                longest = _SHORT_ANSWER * (3 if self._is(Trait.ASSISTANT)[answer] else 1)
                if len(self.passages([answer])[0].text) < longest:
                    self._take(answer)


def _is_event_or_request(passage: Passage) -> bool:
    """In a request the owner is no subject: "find me a quiet hotel"."""
    has_subject = set(FIRST_PERSON.findall(passage.text.lower())) - {"me"}
    is_request = passage.kind == "message" and (not has_subject or passage.text.endswith("?"))
    return is_request or bool(occasion(passage.text, passage.day))


def is_bare_card(passage: Passage) -> bool:
    """A card that has nothing to show but its note's name."""
    if passage.kind != "card" or passage.is_document:
        return passage.kind == "card"
    name = f"{passage.heading} {PurePosixPath(passage.path).stem.replace('_', ' ')}"
    return set(terms(passage.text)) <= set(terms(name))
