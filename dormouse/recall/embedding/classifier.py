"""Two softmax classifiers over embeddings: what a sentence states, and what a message is for.

Each is fitted on the labelled examples in data/, so it works with any embedder. The default
embedder's weights are shipped. Another's are fitted when it is first loaded, and then cached.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from dormouse.recall.arrays import Floats, Integers

DATA = Path(__file__).with_name("data")

_RIDGE = 4e-4
_STEPS, _RATE, _MOMENTUM = 300, 4.0, 0.9
_BIAS = 0.3  # the constant feature: small, like the others, so that one rate suits all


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


class Classifier:
    def __init__(self, weights: Floats) -> None:
        self.weights = weights

    def __call__(self, features: Floats) -> Floats:
        """The probability of each class, along the last axis."""
        scores = features @ self.weights[:-1] + _BIAS * self.weights[-1]
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        probabilities: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return probabilities

    @classmethod
    def fit(cls, features: Floats, labels: Integers) -> "Classifier":
        wanted = np.eye(labels.max() + 1)[labels]
        inputs = np.column_stack([features, np.full(len(features), _BIAS)])
        fitted, step = cls(np.zeros((inputs.shape[1], wanted.shape[1]))), 0.0
        for _ in range(_STEPS):
            slope = inputs.T @ (fitted(features) - wanted) / len(inputs) + _RIDGE * fitted.weights
            step = _MOMENTUM * step - _RATE * slope
            fitted.weights += step
        return cls(fitted.weights.astype(np.float32))


def examples(classes: type[IntEnum]) -> tuple[list[str], Integers]:
    texts, labels, label = [], [], 0
    for line in _examples_file(classes).read_text("utf-8").splitlines():
        if line.startswith("# "):
            label = classes[line[2:].upper().replace("-", "_")]
        elif line and not line.startswith("//"):
            texts.append(line)
            labels.append(label)
    return texts, np.array(labels)


def weights_name(classes: type[IntEnum], model: str) -> str:
    """It changes with the examples, so that stale weights are never used."""
    fingerprint = hashlib.sha256(repr((model, examples(classes)[0])).encode()).hexdigest()[:12]
    return f"{_examples_file(classes).stem}-{fingerprint}.npy"


def load(classes: type[IntEnum], model: str, features: Callable[[str], Floats]) -> Classifier:
    name, cache = weights_name(classes, model), user_cache_path("dormouse")
    for folder in (DATA, cache):
        with suppress(OSError, ValueError, EOFError):
            return Classifier(np.load(folder / name))
    texts, labels = examples(classes)
    fitted = Classifier.fit(np.array([features(text) for text in texts]), labels)
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        np.save(cache / name, fitted.weights)
    return fitted


def _examples_file(classes: type[IntEnum]) -> Path:
    return DATA / f"{classes.__name__.lower()}s.txt"
