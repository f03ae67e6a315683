"""Logistic regression, fitted by scikit-learn on the labelled examples in data/.

Fitted weights are shipped for the default embedders and cached for another, so that a reply
neither imports scikit-learn nor waits for a fit.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from platformdirs import user_cache_path

from dormouse.lang.encoding import digest
from dormouse.lang.folders import ROOT
from dormouse.models.arrays import Floats

DATA = Path(__file__).with_name("data")
_FREEDOM = 2500  # to be divided by the number of examples


class Kind(IntEnum):
    """What a sentence states. Those before DETAIL can change what advice is right."""

    HEALTH = 0
    LIMIT = 1
    DISLIKE = 2
    LIKE = 3
    GOAL = 4
    DETAIL = 5
    PASSING = 6


class Intent(IntEnum):
    """What a message is for."""

    ADVICE = 0
    """It asks for advice or makes a plan."""
    PAST = 1
    WORLD = 2
    REMARK = 3
    FOLLOW_UP = 4
    OVERVIEW = 5
    """It asks what is known about the owner."""
    THREADS = 6
    """It asks what is outstanding: awaited, owed or undecided."""


class Domain(IntEnum):
    """What a query or a passage is about."""

    SOFTWARE = 0
    HEALTH = 1
    """Food too."""
    LIFE = 2


class Instruction(IntEnum):
    """What a clause asks to be done with its message."""

    OTHER = 0
    OFF_THE_RECORD = 1


@dataclass(frozen=True)
class Classifier:
    weights: Floats
    """A row for each class, with its bias last."""

    def __call__(self, features: Floats) -> Floats:
        """The probability of each class, along the last axis."""
        scores = features @ self.weights[:, :-1].T + self.weights[:, -1]
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return probabilities

    @classmethod
    def fit(cls, features: ArrayLike, labels: ArrayLike, freedom: float) -> "Classifier":
        """`freedom` is the inverse of the regularisation, which scikit-learn calls C."""
        from sklearn.linear_model import LogisticRegression
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            model = LogisticRegression(C=freedom, max_iter=500).fit(features, labels)
        rows = np.column_stack([model.coef_, model.intercept_]).astype(np.float32)
        return cls(np.vstack([np.zeros_like(rows), rows]) if len(rows) == 1 else rows)


@cache
def examples(name: str, folder: Path = DATA) -> tuple[tuple[str, str], ...]:
    """Each text of a file, with the heading that it stands under."""
    found, label = [], ""
    for line in (folder / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("# "):
            label = line[2:]
        elif line and not line.startswith("//"):
            found.append((line, label))
    return tuple(found)


def stored(name: str, inputs: object, fit: Callable[[], Classifier]) -> Classifier:
    """The file's name changes with `inputs`, so that stale weights are never used."""
    file, folder = f"{name}-{digest(inputs)[:12]}.npy", user_cache_path("dormouse")
    for place in (DATA, folder):
        with suppress(OSError, ValueError, EOFError):
            return Classifier(np.load(place / file))
    fitted = fit()
    with suppress(OSError):  # A read-only cache costs only the fit, next time.
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / file, fitted.weights)
    return fitted


def labelled(classes: type[IntEnum], multilingual: bool = False) -> tuple[list[str], list[int]]:
    """A `multilingual` model learns from the examples in the languages' folders too."""
    name = f"{classes.__name__.lower()}s"
    others = sorted(ROOT.glob(f"*/{name}.txt")) if multilingual else []
    found = [*examples(name), *(pair for file in others for pair in examples(name, file.parent))]
    if classes is Instruction:  # without ordinary messages, one in seventy is a false alarm
        found += [(text, "other") for text, _ in (*examples("intents"), *examples("kinds"))]
    labels = [classes[label.upper().replace("-", "_")].value for _, label in found]
    return [text for text, _ in found], labels


def freedom(classes: type[IntEnum], multilingual: bool) -> float:
    """The factors gave the best results on examples that were held out."""
    factor = {Intent: 4, Instruction: 13}.get(classes, 1) if multilingual else 1
    return factor * _FREEDOM / len(labelled(classes, multilingual)[0])


def load(
    classes: type[IntEnum], model: str, features: Callable[[str], Floats], multilingual: bool
) -> Classifier:
    texts, labels = labelled(classes, multilingual)

    def fit() -> Classifier:
        return Classifier.fit([*map(features, texts)], labels, freedom(classes, multilingual))

    return stored(f"{classes.__name__.lower()}s", (model, texts, labels), fit)
