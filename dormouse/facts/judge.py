"""The local models that judge meaning in a dream. Each answers None where it cannot say."""

from collections.abc import Sequence
from functools import cached_property

from dormouse.errors import DormouseError
from dormouse.facts.classifier import Classification, Classifier, Embed, is_english
from dormouse.facts.entailment import EntailmentModel, Inference
from dormouse.state import Notices

_NO_MODEL = "entailment"
_ENGLISH_ONLY = (
    "Some of what you said is not in English, the only language that the entailment model knows. "
    "I check those facts by their words, names and numbers alone. To check their meaning too, "
    "set DORMOUSE_ENTAILMENT_MODEL to a multilingual model."
)
_SURELY_A_NAME = 0.8


class Judge:
    """A model is loaded when it is first needed. With no arguments there is none, as in chat."""

    def __init__(
        self, embed: Embed | None = None, entailment: str = "none", notices: Notices | None = None
    ) -> None:
        self._embed = embed
        self._name = entailment
        self._notices = notices
        self._inferred: dict[tuple[str, str], Inference] = {}
        self._classified: dict[str, Classification] = {}

    def infer(self, premise: str, hypothesis: str) -> Inference | None:
        if (model := self._entailment) is None:
            return None
        if not model.is_multilingual and not is_english(f"{premise} {hypothesis}"):
            self._tell("entailment language", _ENGLISH_ONLY)
            return None
        if (pair := (premise, hypothesis)) not in self._inferred:
            self._inferred[pair] = model.infer(*pair)
        return self._inferred[pair]

    def classify(self, clause: str) -> Classification | None:
        if clause not in self._classified and is_english(clause) and self._classifier:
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

    def release(self) -> None:
        """Give the entailment model's memory back."""
        vars(self).pop("_entailment", None)
        self._inferred.clear()
        self._classified.clear()

    @cached_property
    def _classifier(self) -> Classifier | None:
        try:
            return Classifier(self._embed) if self._embed else None
        except DormouseError:  # Recall has told the owner that there is no embedder.
            return None

    @cached_property
    def _entailment(self) -> EntailmentModel | None:
        if self._name.lower() == "none":
            return None
        try:
            model = EntailmentModel(self._name)
        except DormouseError as error:
            self._tell(_NO_MODEL, f"{error} Until then, I check facts by their words alone.")
            return None
        if self._notices:
            self._notices.clear(_NO_MODEL)
        return model

    def _tell(self, key: str, text: str) -> None:
        if self._notices:
            self._notices.post(key, text)
