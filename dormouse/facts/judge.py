"""The local models that judge meaning in a dream. Each answers None where it cannot say."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from dormouse.errors import DormouseError
from dormouse.facts.classifier import Classification, ClauseClassifier, Embed
from dormouse.lang.language import may_be_english
from dormouse.models.entailment import Inference, load_entailment
from dormouse.state import Notices

WEIGHTS = Path(__file__).with_name("weights.json")
"""Written by benchmarks/dream_judges.py."""

_NO_MODEL = "entailment"
_ENGLISH_ONLY = (
    "Some of what you said is not in English, the only language that the entailment model knows. "
    "I check those facts by their words, names and numbers alone. To check their meaning too, "
    "set DORMOUSE_ENTAILMENT_MODEL to a multilingual model."
)
_SURELY_A_NAME = 0.8


def chance(question: Literal["support", "ending"], signals: Mapping[str, float]) -> float:
    """A fitted judge's answer. It has weights for each set of signals that models may leave."""
    bias, weights = next(fit for fit in _fits()[question] if fit[1].keys() <= signals.keys())
    return 1 / (1 + math.exp(-bias - sum(signals[name] * w for name, w in weights.items())))


def log_odds(probability: float) -> float:
    """Scaled to about -1 to 1, like the other signals."""
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded)) / 5


@cache
def _fits() -> dict[str, list[tuple[float, dict[str, float]]]]:
    return dict(json.loads(WEIGHTS.read_bytes()))


class Judge:
    """A model is loaded when it is first needed. With no arguments there is none, as in chat."""

    def __init__(
        self, embed: Embed | None = None, entailment: str = "none", notices: Notices | None = None
    ) -> None:
        self._embed = embed
        self._name = entailment
        self._notices = notices
        self._failed = entailment.lower() == "none"
        self._inferred: dict[tuple[str, str], Inference] = {}
        self._classified: dict[str, Classification] = {}

    def infer(self, *pairs: tuple[str, str]) -> list[Inference] | None:
        """What each premise says of its hypothesis. A model that fails waits for the next dream."""
        if self._failed:
            return None
        try:
            model = load_entailment(self._name)
            if not model.is_multilingual and not may_be_english(" ".join(pairs[0])):
                self._tell("entailment language", _ENGLISH_ONLY)
                return None
            if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._inferred]:
                self._inferred.update(zip(new, model.infer(new), strict=True))
        except DormouseError as error:
            self._failed = True
            self._tell(_NO_MODEL, f"{error} Until then, I check facts by their words alone.")
            return None
        if new and self._notices:
            self._notices.clear(_NO_MODEL)
        return [self._inferred[pair] for pair in pairs]

    def classify(self, clause: str) -> Classification | None:
        if clause not in self._classified and may_be_english(clause) and self._classifier:
            self._classified[clause] = self._classifier.classify(clause)
        return self._classified.get(clause)

    def is_name(self, word: str) -> bool:
        classifier = self._classifier
        return classifier is not None and classifier.name_probability(word) >= _SURELY_A_NAME

    def similarities(self, texts: Sequence[str]) -> list[list[float]]:
        """The cosine similarity of every pair of texts, or zeros with no embedder."""
        if self._embed is None or self._classifier is None:
            return [[0.0] * len(texts) for _ in texts]
        vectors = self._embed(texts)
        return [[float(score) for score in row] for row in vectors @ vectors.T]

    @cached_property
    def _classifier(self) -> ClauseClassifier | None:
        try:
            return ClauseClassifier(self._embed) if self._embed else None
        except DormouseError:  # Recall has told the owner that there is no embedder.
            return None

    def _tell(self, key: str, text: str) -> None:
        if self._notices:
            self._notices.post(key, text)
