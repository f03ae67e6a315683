"""What kind of thing a clause says: logistic regression over its embedding and its words.

It is fitted on examples.txt the first time that an embedder is used, and cached beside the models.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np

from dormouse.facts.deberta import Floats, softmax
from dormouse.text.encoding import digest
from dormouse.text.words import fold, is_latin, terms

Embed = Callable[[Sequence[str]], Floats]

_SINGLE_WORDS = ("name", "word")
_HASHED = 4096
_WORD_WEIGHT = 0.7
_REGULARISATION = 20.0


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    changes: bool


@dataclass(frozen=True)
class Classification:
    """Each number is a probability."""

    kind: str
    """The likeliest of the lasting kinds, such as `health` or `taste`."""
    lasting: float
    changes: float
    """That it changes or ends something that held before."""
    joke: float


class Classifier:
    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._kinds = sorted({one.label for one in examples()} - {*_SINGLE_WORDS})
        # The probe tells embedders apart, even two that were put in the same folder.
        probe = np.sign(embed(["a probe"])[0][:32]).tolist()
        key = digest(examples(), probe, _HASHED, _WORD_WEIGHT, _REGULARISATION)
        self._weights = _cached(key, self._fitted)

    def classify(self, clause: str) -> Classification:
        features = self._features([clause])[0]
        shares = dict(zip(self._kinds, self._predict("kind", features), strict=True))
        joke = shares.pop("joke")
        del shares["none"]
        # A clause unlike any example is spread over many kinds, so only the likeliest few count.
        lasting = sum(sorted(shares.values())[-3:])
        changes = self._predict("changes", features)[1]
        return Classification(max(shares, key=shares.__getitem__), lasting, changes, joke)

    def name_probability(self, word: str) -> float:
        return self._predict("name", self._embed([word.lower()])[0])[1]

    def _predict(self, head: str, features: Floats) -> list[float]:
        weights = self._weights[head]
        return [float(share) for share in softmax(weights[:, :-1] @ features + weights[:, -1])]

    def _features(self, clauses: Sequence[str]) -> Floats:
        plain = [re.sub("['’]", "", fold(clause)) for clause in clauses]
        return np.hstack([self._embed(plain), [*map(_hashed_words, plain)]], dtype=np.float32)

    def _fitted(self) -> dict[str, Floats]:
        clauses = [one for one in examples() if one.label not in _SINGLE_WORDS]
        single = [one for one in examples() if one.label in _SINGLE_WORDS]
        features = self._features([one.text for one in clauses])
        return {
            "kind": _fit(features, [self._kinds.index(one.label) for one in clauses]),
            "changes": _fit(features, [one.changes for one in clauses]),
            "name": _fit(
                self._embed([o.text for o in single]), [o.label == "name" for o in single]
            ),
        }


@cache
def examples() -> tuple[Example, ...]:
    found, label = [], ""
    for line in files(__package__).joinpath("examples.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and label:
            found.append(Example(line.removeprefix("!"), label, line.startswith("!")))
    return tuple(found)


def is_english(text: str) -> bool:
    """Whether enough of its words, names apart, are among those of the examples."""
    found = [word for word in re.findall(r"[^\W\d]{2,}", text) if not word.istitle()]
    known = sum(word.lower() in _vocabulary() for word in found)
    return is_latin(text) and (3 * known > len(found) or len(found) < 2)


def rarity(term: str) -> float:
    """From 1 for a word that says what a clause is about, down to 0 for "like" or "really"."""
    return max(0.0, 1 - max(0, _term_counts()[term] - 2) / 6)


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(re.findall(r"\w+", " ".join(one.text for one in examples()).lower()))


@cache
def _term_counts() -> Counter[str]:
    return Counter(term for one in examples() for term in terms(one.text))


def _hashed_words(clause: str) -> Floats:
    """Words and pairs of words, which keep the tense and person that an embedding blurs."""
    words = ["^", *re.findall(r"[^\W\d]+|\d|[^\w\s.,!]", clause), "$"]
    grams = [*words[1:-1], *map(" ".join, pairwise(words))]
    vector = np.zeros(_HASHED, np.float32)
    vector[[zlib.crc32(gram.encode()) % _HASHED for gram in grams]] = (
        _WORD_WEIGHT / len(grams) ** 0.5
    )
    return vector


def _fit(features: Floats, labels: Sequence[int]) -> Floats:
    """A row of weights for each label, with its bias last."""
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        model = LogisticRegression(C=_REGULARISATION, max_iter=300).fit(features, labels)
    weights = np.column_stack([model.coef_, model.intercept_]).astype(np.float32)
    return np.vstack([np.zeros_like(weights), weights]) if len(weights) == 1 else weights


def _cached(key: str, fit: Callable[[], dict[str, Floats]]) -> dict[str, Floats]:
    from huggingface_hub.constants import HF_ASSETS_CACHE
    from safetensors import SafetensorError
    from safetensors.numpy import load_file, save_file

    file = Path(HF_ASSETS_CACHE, "dormouse", f"classifier-{key}.safetensors")
    with suppress(OSError, SafetensorError):
        return load_file(file)
    weights = {head: np.ascontiguousarray(rows) for head, rows in fit().items()}
    with suppress(OSError, SafetensorError):  # A read-only cache costs only the fit, next time.
        file.parent.mkdir(parents=True, exist_ok=True)
        save_file(weights, file)
    return weights
