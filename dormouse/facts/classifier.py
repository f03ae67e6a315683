"""What kind of thing a clause says: logistic regression over its embedding and its words.

It is fitted on models/data/clauses.txt by the first dream with each embedder.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from dormouse.lang.words import fold, terms
from dormouse.models.arrays import Floats
from dormouse.models.classifier import Classifier, examples, stored

Embed = Callable[[Sequence[str]], Floats]

_SINGLE_WORDS = ("name", "word")
_HASHED = 4096
_WORD_WEIGHT = 0.7
_FREEDOM = 20.0


@dataclass(frozen=True)
class Classification:
    """Each number is a probability."""

    kind: str
    """The likeliest of the lasting kinds, such as `health` or `taste`."""
    lasting: float
    changes: float
    """That it changes or ends something that held before."""
    joke: float


class ClauseClassifier:
    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        marked = [pair for pair in examples("clauses") if pair[1] not in _SINGLE_WORDS]
        words = [pair for pair in examples("clauses") if pair[1] in _SINGLE_WORDS]
        clauses = cache(lambda: self._features([text.removeprefix("!") for text, _ in marked]))
        # The probe tells embedders apart, even two that were put in the same folder.
        probe = np.sign(embed(["a probe"])[0][:32]).tolist()

        def head(name: str, features: Callable[[], Floats], labels: list[Any]) -> Classifier:
            inputs = examples("clauses"), probe, _HASHED, _WORD_WEIGHT, _FREEDOM
            return stored(name, inputs, lambda: Classifier.fit(features(), labels, _FREEDOM))

        self._kinds = sorted({label for _, label in marked})
        self._kind = head("clauses", clauses, [label for _, label in marked])
        self._changes = head("changes", clauses, [text.startswith("!") for text, _ in marked])
        is_name = [label == "name" for _, label in words]
        self._name = head("names", lambda: embed([word for word, _ in words]), is_name)

    def classify(self, clause: str, *, by_words: bool = True) -> Classification:
        """The examples are English, so another language's words must not be counted."""
        (features,) = self._features([clause])
        if not by_words:
            features[-_HASHED:] = 0
        shares = dict(zip(self._kinds, self._kind(features).tolist(), strict=True))
        joke = shares.pop("joke")
        del shares["none"]
        # A clause unlike any example is spread over many kinds, so only the likeliest few count.
        lasting = sum(sorted(shares.values())[-3:])
        changes = float(self._changes(features)[1])
        return Classification(max(shares, key=shares.__getitem__), lasting, changes, joke)

    def name_probability(self, word: str) -> float:
        return float(self._name(self._embed([word.lower()])[0])[1])

    def _features(self, clauses: Sequence[str]) -> Floats:
        plain = [re.sub("['’]", "", fold(clause)) for clause in clauses]
        return np.hstack([self._embed(plain), [*map(_hashed_words, plain)]], dtype=np.float32)


def rarity(term: str) -> float:
    """From 1 for a word that says what a clause is about, down to 0 for "like" or "really"."""
    return max(0.0, 1 - max(0, _term_counts()[term] - 3) / 8)


@cache
def _term_counts() -> Counter[str]:
    return Counter(term for text, _ in examples("clauses") for term in terms(text))


def _hashed_words(clause: str) -> Floats:
    """Words and pairs of words, which keep the tense and person that an embedding blurs."""
    words = ["^", *re.findall(r"[^\W\d]+|\d|[^\w\s.,!]", clause), "$"]
    grams = [*words[1:-1], *map(" ".join, pairwise(words))]
    vector = np.zeros(_HASHED, np.float32)
    vector[[zlib.crc32(gram.encode()) % _HASHED for gram in grams]] = (
        _WORD_WEIGHT / len(grams) ** 0.5
    )
    return vector
