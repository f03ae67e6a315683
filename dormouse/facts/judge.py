"""The local models that judge meaning in a dream. Each answers None where it cannot say."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from dormouse.errors import DormouseError
from dormouse.facts.classifier import Classification, ClauseClassifier, Embed
from dormouse.lang.cues import cues_for
from dormouse.lang.translation import _
from dormouse.models.entailment import ENGLISH, MULTILINGUAL, Inference, load_entailment
from dormouse.state import Notices

WEIGHTS = Path(__file__).with_name("weights.json")
"""Written by benchmarks/dream_judges.py."""

_NO_MODEL = "entailment"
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
        self,
        embed: Embed | None = None,
        entailment: str | None = "none",
        notices: Notices | None = None,
        *,
        is_multilingual: bool = False,
    ) -> None:
        """With `entailment` unset, the language chooses it. `is_multilingual` is of `embed`."""
        self.is_multilingual = is_multilingual
        self._embed = embed
        self._name = entailment
        self._notices = notices
        self._failed = {"none"}
        self._inferred: dict[tuple[str, str], Inference] = {}
        self._classified: dict[str, Classification] = {}

    def infer(self, *pairs: tuple[str, str], in_english: bool = True) -> list[Inference] | None:
        """What each premise says of its hypothesis. A model that fails waits for the next dream."""
        name = self._name or (ENGLISH if in_english else MULTILINGUAL)
        if name.lower() in self._failed:
            return None
        try:
            model = load_entailment(name)
            if not (in_english or model.is_multilingual):
                text = _(
                    "The entailment model knows only English, so facts in other languages wait in "
                    "/pending. To have them checked, unset DORMOUSE_ENTAILMENT_MODEL."
                )
                self._tell("entailment language", text)
                return None
            if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._inferred]:
                self._inferred.update(zip(new, model.infer(new), strict=True))
        except DormouseError as error:
            self._failed.add(name.lower())
            text = _(
                "{error} Until then, I check English facts by their words alone, and others wait "
                "in /pending."
            )
            self._tell(_NO_MODEL, text.format(error=error))
            return None
        if new and self._notices and len(self._failed) == 1:
            self._notices.clear(_NO_MODEL)
        return [self._inferred[pair] for pair in pairs]

    def classify(self, clause: str) -> Classification | None:
        in_english = cues_for(clause) is None
        is_readable = in_english or self.is_multilingual
        if clause not in self._classified and is_readable and self._classifier:
            self._classified[clause] = self._classifier.classify(clause, by_words=in_english)
        return self._classified.get(clause)

    def is_name(self, word: str, least: float = _SURELY_A_NAME) -> bool:
        classifier = self._classifier
        return classifier is not None and classifier.name_probability(word) >= least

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
