"""What a message reports or asks, as three classifiers read it.

The first gives each amount its role, the second does so for each clause, and the third picks the
words that say what it was. Each sees the embedder's vectors and the words nearby, in English.
"""

import random
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache, cached_property, lru_cache, partial
from itertools import pairwise

import numpy as np

from dormouse.lang.dates.words import WEEKDAYS
from dormouse.lang.folders import ROOT
from dormouse.lang.glossary import ENGLISH, glossary_for, is_understood
from dormouse.lang.language import whole_words
from dormouse.lang.sentences import sentence_slices
from dormouse.lang.words import Word, stem, terms, words
from dormouse.models.arrays import Floats, unit
from dormouse.models.classifier import Classifier, stored
from dormouse.models.embedder import Embedder
from dormouse.tallies.amounts import DATA, WORDS, WrittenAmount, amounts_in, is_money

_LONGEST_MESSAGE = 2000  # characters. A longer one is pasted text.
_READ_WHOLE = 100  # a longer message is read sentence by sentence
_LONGEST_BARE = 160  # a longer message counts only for its amounts
_BUCKETS = 4096
# Of each hashed feature, beside vectors of length one. The multilingual vectors say less.
_WORD_WEIGHT, _MULTILINGUAL_WORD_WEIGHT = 0.3, 0.6
_FREEDOM = 30.0
_FILLINGS = 9
_SURE = {"amounts": 0.5, "clauses": 0.6, "names": 0.5}
_SURE_OF_QUESTION = 0.4  # lower, since a total that nobody asked for changes nothing
_BOUNDARY = re.compile(
    rf"[.,;!?]+(?:\s|$)|\n|\s[-–—+&]\s|\b(?:{'|'.join(WORDS['joiners'])})\b", re.IGNORECASE
)
_TOKEN = re.compile(r"[\w'’]+|[^\w\s]")
_NO_NAMES = frozenset(terms(" ".join([*WORDS["filler"], *WORDS["dated"], *WEEKDAYS])))
_ASKING = frozenset(map(stem, WORDS["asking"]))
_MARKUP = re.compile(r"\{(\w)\}|\[|\]|\|")

Range = tuple[int, int]


class Sense(Enum):
    """The values are the tags of data/messages.txt."""

    NOTHING = ""
    SPENT = "s"
    DONE = "d"
    WEIGHT = "w"
    READING = "r"
    REFUND = "b"
    CORRECTED = "c"
    WRONG = "x"
    LIMIT = "l"
    GOAL = "g"
    OCCURRED = "o"
    ASKED = "q"
    CHART = "p"
    ALL_REFUNDED = "u"


_CLASSES = {
    "amounts": list(Sense)[:10],
    "clauses": [Sense.NOTHING, *list(Sense)[10:]],
}


@dataclass(frozen=True)
class Spot:
    """An amount, or a clause that has none. Positions are in the whole message."""

    start: int
    end: int
    clause: Range
    amount: WrittenAmount | None
    sense: Sense = Sense.NOTHING
    what: str = ""
    is_count: bool = False
    """What it was follows the number at once, as in "2 coffees"."""

    @property
    def model(self) -> str:
        return "amounts" if self.amount else "clauses"


class Stretch:
    """A short message, or one sentence of a long one: what the embedder reads at once."""

    def __init__(self, message: str, start: int, end: int) -> None:
        self.message, self.start, self.end = message, start, end
        self.known, text = glossary_for(message), message[start:end]
        self.amounts = [
            replace(found, start=start + found.start, end=start + found.end)
            for found in amounts_in(text, self.known)
        ]
        cuts = [start + at for _, *span in self.known.matches(_BOUNDARY, text) for at in span]
        self.clauses = list(pairwise([start, *cuts, end]))[::2]

    @cached_property
    def nouns(self) -> list[Range]:
        """The words that could say what something was."""
        glosses = (
            gloss for gloss in self.known.read(self._text) if {*terms(gloss.word)} - _NO_NAMES
        )
        meaningful = words(self._text) if self.known is ENGLISH else glosses
        spans = ((self.start + word.start, self.start + word.end) for word in meaningful)
        amounts = [found for found in self.amounts if found.unit not in WORDS["bought"]]
        return [
            (start, end)
            for start, end in dict.fromkeys(spans)
            if self.message[start:end].replace(" ", "").isalpha()
            if not any(found.start <= start < found.end for found in amounts)
            if not any(found.start == start for found in self.amounts)
        ]

    @cached_property
    def spots(self) -> list[Spot]:
        found = []
        for start, end in self.clauses:
            inside = [amount for amount in self.amounts if start <= amount.start < end]
            found += [Spot(amount.start, amount.end, (start, end), amount) for amount in inside]
            if not inside and any(start <= at < end for at, _ in self.nouns):
                found.append(Spot(start, end, (start, end), None))
        return found

    def features(self, embedder: Embedder, spot: Spot) -> Floats:
        before, after = self._tokens(self.start, spot.start), self._tokens(spot.end, self.end)
        near = self._tokens(*spot.clause)
        shape = _shape(spot.amount) if spot.amount else " ".join(near[:1])
        left, right = ["^", "^", *before], [*after, "$", "$"]
        named = [
            *(shape, f"{left[-1]} <{shape}", f"{shape}> {right[0]}", f"first {(before + near)[0]}"),
            *(f"-1 {left[-1]}", f"-2 {left[-2:]}", f"+1 {right[0]}", f"+2 {right[:2]}"),
            *(f"before {token}" for token in before[-10:]),
            *(f"close {token}" for token in before[-3:]),
            *(f"after {token}" for token in after[:6]),
            *(f"near {token}" for token in near),
            *(f"pair {pair}" for pair in pairwise(["^", *near, "$"])),
            *(f"unit {_kind(a)}{a.start < spot.start}{shape}" for a in self._others(spot)),
            f"unit {spot.amount and _kind(spot.amount)}",
        ]
        # Who did it is mostly said first.
        opening = self.nouns[0] if self.nouns else (self.start, self.start)
        spans = (opening, (self.start, spot.start), spot.clause, (spot.start, spot.end))
        whole = embedder.question(self._text).vector
        return np.concatenate(
            [whole, *(self._vector(embedder, *s) for s in spans), _hashed(named, embedder)]
        )

    def noun_features(self, embedder: Embedder, spot: Spot, noun: Range) -> Floats:
        start, end = noun
        side = "in" if not spot.amount else "left" if start < spot.start else "right"
        gap = (end, spot.start) if side == "left" else (spot.end, start)
        between = self._tokens(*gap) if spot.amount else []
        place = f"{side} {spot.clause[0] <= start < spot.clause[1]}"
        word = stem(self.known.translated(self.message[start:end]).lower())
        before, after = ["^", *self._tokens(self.start, start)], [*self._tokens(end, self.end), "$"]
        beyond = any((a.start < start) == (side == "left") for a in self._others(spot))
        named = [
            *(word, f"{word} {spot.sense}", f"ends {word[-2:]}", f"{place} {min(len(between), 6)}"),
            *(f"{place} {spot.sense}", f"-1 {before[-1]}", f"+1 {after[0]}", f"-2 {before[-2:]}"),
            *(f"{side} gap {between[:4]}", f"nouns {min(len(self.nouns), 5)}"),
            f"{place} beyond {beyond} {self._tokens(self.start, self.end)[0][0] == '#'}",
            *(f"{side} over {token}" for token in between),
        ]
        return np.concatenate([self._vector(embedder, *noun), _hashed(named, embedder)])

    def is_question(self, spot: Spot) -> bool:
        start, end = spot.clause
        return self._tokens(start, end)[0] in _ASKING or "?" in self._tokens(end, end + 1)

    def nouns_for(self, spot: Spot) -> list[Range]:
        return [noun for noun in self.nouns if spot.amount or spot.start <= noun[0] < spot.end]

    @cached_property
    def _text(self) -> str:
        """Each amount's digits become one digit of its own, so that their size plays no part."""
        text = list(self.message[self.start : self.end])
        for number, found in enumerate(self.amounts):
            span = slice(found.start - self.start, found.end - self.start)
            text[span] = re.sub(r"\d", str((number + 3) % 9 + 1), "".join(text[span]))
        return "".join(text)

    def _others(self, spot: Spot) -> list[WrittenAmount]:
        return [found for found in self.amounts if found != spot.amount]

    def _tokens(self, start: int, end: int) -> list[str]:
        return [token for at, token in self._all_tokens if start <= at < end]

    @cached_property
    def _all_tokens(self) -> list[tuple[int, str]]:
        plain = [
            (self.start + start, stem(re.sub("['’]", "", found[0].lower())))
            for found, start, _ in self.known.matches(_TOKEN, self._text)
        ]
        kept = [t for t in plain if not any(a.start <= t[0] < a.end for a in self.amounts)]
        amounts = [(found.start, f"#{_kind(found)}") for found in self.amounts]
        return sorted(kept + amounts, key=lambda token: token[0])

    def _vector(self, embedder: Embedder, start: int, end: int) -> Floats:
        known = embedder.question(self._text).words
        found = _words(self._text, is_whole=embedder.is_multilingual)
        inside = (word for word in found if start - word.end < self.start < end - word.start)
        vectors = [known[word.term] for word in inside if word.term in known]
        return unit(np.sum([np.zeros(embedder.width), *vectors], axis=0))


class MessageReader:
    def __init__(self, embedder: Embedder, models: dict[str, Classifier]) -> None:
        self._embedder = embedder
        self._models = models
        self.read = lru_cache(maxsize=32)(self._read)

    @classmethod
    def load(cls, embedder: Embedder, name: str) -> "MessageReader":
        lines = example_lines(is_multilingual=embedder.is_multilingual)
        fit = partial(fitted, embedder, lines)
        models = {m: stored(f"tally-{m}", (name, lines), partial(fit, m)) for m in _SURE}
        return cls(embedder, models)

    def _read(self, text: str) -> tuple[Spot, ...]:
        """The amounts and clauses that mean something, in order."""
        if len(text) > _LONGEST_MESSAGE or "```" in text or not is_understood(text):
            return ()
        if glossary_for(text) is not ENGLISH and not self._embedder.is_multilingual:
            return ()
        found: list[Spot] = []
        for stretch in stretches(text):
            spots = (s for s in stretch.spots if s.amount or len(text) <= _LONGEST_BARE)
            judged = (replace(spot, sense=self._sense(stretch, spot)) for spot in spots)
            found += self._named(stretch, [s for s in judged if s.sense is not Sense.NOTHING])
        return tuple(found)

    def _sense(self, stretch: Stretch, spot: Spot) -> Sense:
        chances = self._models[spot.model](stretch.features(self._embedder, spot))
        sense: Sense = _CLASSES[spot.model][1 + chances[1:].argmax()]
        needed = _SURE_OF_QUESTION if sense is Sense.ASKED else _SURE[spot.model]
        is_one = spot.amount and (spot.amount.number, spot.amount.unit) == (1, "")
        if sense is Sense.SPENT and is_one and stretch.message[spot.start].isalpha():
            return Sense.NOTHING  # "the miso one"
        if sense is Sense.ALL_REFUNDED and stretch.is_question(spot):
            return Sense.NOTHING
        return sense if 1 - chances[0] > needed else Sense.NOTHING

    def _named(self, stretch: Stretch, spots: Sequence[Spot]) -> Iterator[Spot]:
        """Each word goes to the one spot that it most likely names."""
        chances = {
            (spot, noun): self._models["names"](stretch.noun_features(self._embedder, spot, noun))[
                1
            ]
            for spot in spots
            for noun in stretch.nouns_for(spot)
            if spot.sense is not Sense.WRONG
        }
        owners = {noun: spot for spot, noun in sorted(chances, key=chances.__getitem__)}
        for spot in spots:
            own = {noun: chances[spot, noun] for noun in stretch.nouns if owners.get(noun) is spot}
            best = max(own, key=own.__getitem__, default=None)
            # A price is nearly always for something, so its likeliest word needs less.
            if best and own[best] > _SURE["names"] / (10 if spot.sense is Sense.SPENT else 3):
                start, end = _grown(best, [n for n in own if own[n] > _SURE["names"]], stretch)
                is_count = not stretch.message[spot.end : start].strip() and start >= spot.end
                what = " ".join(re.findall(r"\w+", stretch.message[start:end].lower()))
                yield replace(spot, what=what, is_count=is_count)
            else:
                yield spot


def _grown(name: Range, likely: Sequence[Range], stretch: Stretch) -> Range:
    """With the likely words next to it, across short words: "big shop at the co-op"."""
    start, end = name
    for other in sorted(likely, key=lambda other: abs(other[0] - name[0])):
        gap = stretch.message[min(end, other[1]) : max(start, other[0])]
        if re.fullmatch(r"(?:['’]s)?[ -]*(?:[^\W\d]{1,3} ){0,2}", gap):
            start, end = min(start, other[0]), max(end, other[1])
    return start, end


def stretches(text: str) -> list[Stretch]:
    whole = len(text) <= _READ_WHOLE and "\n" not in text
    ends = np.cumsum([len(piece) for piece in ([text] if whole else sentence_slices(text))])
    return [Stretch(text, start, end) for start, end in pairwise([0, *ends.tolist()])]


@cache
def example_lines(*, is_multilingual: bool = False) -> tuple[str, ...]:
    """With each template filled in, the same way every time."""
    slots: dict[str, list[str]] = {}
    examples = []
    chance = random.Random(0)

    def choice(slot: re.Match[str]) -> str:
        return slots[slot[0]][int(chance.random() * len(slots[slot[0]]))].strip()

    files = [DATA / "messages.txt", *(sorted(ROOT.glob("*/totals.txt")) if is_multilingual else ())]
    for line in (line for file in files for line in file.read_text("utf-8").splitlines()):
        if defined := re.fullmatch(r"(@\w+) = (.*)", line):
            slots[defined[1]] = defined[2].split(";")
        elif not line.startswith("//"):
            filled = (re.sub("@[a-z_]+", choice, line) for _ in range(_FILLINGS))
            examples += [re.sub(r" +(?=[ ,.!]|$)", "", each) for each in filled]
    return tuple(dict.fromkeys(examples))


def labelled(line: str) -> Iterator[tuple[Stretch, Spot]]:
    """Every spot of an example, with the sense and the words that its markup gives it."""
    text, tags = "", {}
    for part in line.split("|"):
        what = " ".join(re.findall(r"\[(.*?)\]", part)).lower()
        for tag in re.finditer(r"\{(\w)\}", part):
            at = len(text) + len(_MARKUP.sub("", part[: tag.start()]))
            tags[at] = Sense(tag[1]), "" if tag[1] == Sense.WRONG.value else what
        text += _MARKUP.sub("", part)
    for stretch in stretches(text):
        for spot in stretch.spots:
            inside = (tags[at] for at in tags if spot.start <= at < spot.end)
            sense, what = next(inside, (Sense.NOTHING, ""))
            yield stretch, replace(spot, sense=sense, what=what)


def fitted(embedder: Embedder, lines: Iterable[str], model: str) -> Classifier:
    rows: list[tuple[Floats, int]] = []
    for stretch, spot in (pair for line in lines for pair in labelled(line)):
        if model == spot.model and spot.sense in _CLASSES[model]:
            rows.append((stretch.features(embedder, spot), _CLASSES[model].index(spot.sense)))
        elif model == "names" and spot.sense not in (Sense.NOTHING, Sense.WRONG):
            wanted = re.findall(r"\w+", spot.what)
            for noun in stretch.nouns_for(spot):
                written = stretch.message[slice(*noun)].lower()
                is_name = written in (wanted if stretch.known is ENGLISH else spot.what)
                rows.append((stretch.noun_features(embedder, spot, noun), int(is_name)))
    features, labels = zip(*rows, strict=True)
    return Classifier.fit(np.array(features, np.float32), labels, _FREEDOM)


@lru_cache(maxsize=8)
def _words(text: str, *, is_whole: bool) -> list[Word]:
    """As the embedder divides the text."""
    return whole_words(text) if is_whole else words(text)


def _kind(amount: WrittenAmount) -> str:
    return "money" if is_money(amount.unit) else "pair" if amount.second else amount.unit


def _shape(amount: WrittenAmount) -> str:
    decimals = len(f"{amount.number:g}".partition(".")[2])
    return _kind(amount) or f"{len(str(int(amount.number)))}.{min(decimals, 1)}"


def _hashed(names: Iterable[str], embedder: Embedder) -> Floats:
    vector = np.zeros(_BUCKETS, np.float32)
    vector[[zlib.crc32(name.encode(errors="replace")) % _BUCKETS for name in names]] = 1
    return vector * (_MULTILINGUAL_WORD_WEIGHT if embedder.is_multilingual else _WORD_WEIGHT)
