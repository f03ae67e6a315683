"""Any sentence-transformers model, as a vector for a text and one for each of its words."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from dormouse.lang.language import whole_words
from dormouse.lang.translation import _
from dormouse.lang.words import Word, is_latin, words
from dormouse.models import classifier, hub
from dormouse.models.arrays import Floats, Integers, TokenVectors, unit
from dormouse.models.classifier import Classifier, Domain, Instruction, Intent, Kind

_MOST_WORDS = 96
_LIKELY_INTENT = 0.4
_LONGEST_TEXT = 4000
_USUAL_SPREAD = 0.0824  # that of e5-small-v2
_ONE_LANGUAGE_VOCABULARY = 60_000  # multilingual models have 100,000 tokens and more


class Runtime(Protocol):
    vocabulary_size: int

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[str, TokenVectors]]:
        """Each text with its vectors, in whichever order is quickest."""


@dataclass(frozen=True)
class QueryEmbedding:
    """A question's vector, and one for each of its terms. All have length one."""

    vector: Floats
    words: dict[str, Floats]
    scale: float
    """Brings this model's cosines to the spread of the default model's."""
    intents: Floats
    """The probability of each `Intent`."""
    domains: Classifier
    """Gives the probability of each `Domain`, for this vector or a passage's."""
    is_multilingual: bool

    def is_for(self, intent: Intent) -> bool:
        return bool(self.intents[intent] > _LIKELY_INTENT)


@dataclass(frozen=True)
class Encoded:
    """A text as the model read it, after its prompt."""

    text: str
    tokens: TokenVectors


@dataclass(frozen=True)
class Packed:
    """A passage as it is stored: a byte for each dimension, and for each word a bit."""

    vector: bytes
    words: bytes


class Embedder:
    """Vectors are centred on a fixed set of ordinary sentences.

    That puts unrelated texts near zero whatever the model, so that one set of weights serves all.
    """

    def __init__(self, name: str, runtime: Runtime, prompts: tuple[str, str]) -> None:
        self._name, self._runtime = name, runtime
        self._query_prompt, self._passage_prompt = prompts
        self.is_multilingual = runtime.vocabulary_size > _ONE_LANGUAGE_VOCABULARY
        lines = (classifier.DATA / "background.txt").read_text("utf-8").splitlines()
        read = {p: [self._encode(p + line) for line in lines] for p in {*prompts}}
        self._centres = {prompt: _centre(encoded) for prompt, encoded in read.items()}
        # Rescale cosines to the default model's range. The exponent was fitted on three models.
        self._scale = (
            _USUAL_SPREAD / _spread(read[self._query_prompt], read[self._passage_prompt])
        ) ** 1.5
        self.width = len(self._centres[self._query_prompt][0])
        # Cached on the instance, so a change of model cannot leave stale entries.
        self.question = lru_cache(maxsize=64)(self._question)
        self._kinds = classifier.load(Kind, name, self.kind_features, self.is_multilingual)
        self._intents = classifier.load(Intent, name, self.intent_features, self.is_multilingual)
        self._domains = classifier.load(Domain, name, self.vector, self.is_multilingual)

    @cached_property
    def instructions(self) -> Classifier:
        """Gives the probability of each `Instruction`, for a clause's `vector`."""
        return classifier.load(Instruction, self._name, self.vector, self.is_multilingual)

    def understands(self, text: str) -> bool:
        """To an English model all Russian or Chinese texts look alike."""
        return self.is_multilingual or is_latin(text)

    def vector(self, text: str) -> Floats:
        """For comparing one statement with another."""
        whole = self._encode(self._query_prompt + text[:_LONGEST_TEXT]).whole
        return unit(whole - self._centres[self._query_prompt][0])

    def encode_passages(self, texts: Iterable[str]) -> Iterator[tuple[str, Encoded]]:
        """Each different text once, in no particular order. Many at a time are quicker."""
        given: dict[str, list[str]] = defaultdict(list)
        for text in dict.fromkeys(texts):
            given[self._passage_prompt + text[:_LONGEST_TEXT]].append(text)
        for read, tokens in self._runtime.encode(list(given)):
            yield from ((text, Encoded(text[:_LONGEST_TEXT], tokens)) for text in given[read])

    def packed(self, passage: Encoded) -> Packed:
        vector, by_term = self._read(self._passage_prompt, passage)
        signs = np.array(list(by_term.values())[:_MOST_WORDS] or [vector]) > 0
        return Packed(quantised(vector).tobytes(), np.packbits(signs, axis=1).tobytes())

    def statement(self, sentence: Encoded, start: int = 0) -> tuple[Floats, Floats]:
        """The probability of each `Kind`, and the mean vector of the sentence's content words.

        Words before `start`, such as the speaker's name, are no part of the sentence.
        """
        features = _features(*self._read(self._passage_prompt, sentence, start))
        return self._kinds(features), features[self.width :]

    def kind_features(self, sentence: str) -> Floats:
        return _features(*self._read_one(self._passage_prompt, sentence))

    def intent_features(self, text: str) -> Floats:
        return _features(*self._read_one(self._query_prompt, text))

    def _question(self, text: str) -> QueryEmbedding:
        vector, by_term = self._read_one(self._query_prompt, text)
        intents = self._intents(_features(vector, by_term))
        return QueryEmbedding(
            vector, by_term, self._scale, intents, self._domains, self.is_multilingual
        )

    def _encode(self, text: str) -> TokenVectors:
        return next(self._runtime.encode([text]))[1]

    def _read_one(self, prompt: str, text: str) -> tuple[Floats, dict[str, Floats]]:
        text = text[:_LONGEST_TEXT]
        return self._read(prompt, Encoded(text, self._encode(prompt + text)))

    def _read(
        self, prompt: str, encoded: Encoded, start: int = 0
    ) -> tuple[Floats, dict[str, Floats]]:
        """The text's vector, and one for each of its terms from `start` on."""
        tokens, text = encoded.tokens, encoded.text[start:]
        found = whole_words(text) if self.is_multilingual else words(text)
        whole, token = self._centres[prompt]
        known = [word for word in found if self.understands(word.term) or word.term.isdigit()]
        by_term = _word_vectors(known, tokens.vectors - token, tokens.spans, len(prompt) + start)
        return unit(tokens.whole - whole), by_term


def quantised(vector: Floats) -> Integers:
    rounded: Integers = np.round(vector * (127 / np.abs(vector).max().clip(1e-9))).astype(np.int8)
    return rounded


def _features(vector: Floats, by_term: dict[str, Floats]) -> Floats:
    return np.concatenate([vector, unit(np.sum(list(by_term.values()) or [vector], axis=0))])


def _centre(encoded: list[TokenVectors]) -> tuple[Floats, Floats]:
    wholes = np.array([tokens.whole for tokens in encoded])
    return wholes.mean(axis=0), np.concatenate([tokens.vectors for tokens in encoded]).mean(axis=0)


def _spread(asked: list[TokenVectors], told: list[TokenVectors]) -> float:
    """The standard deviation of the cosines between unrelated sentences."""
    one, other = (np.array([tokens.whole for tokens in side]) for side in (asked, told))
    cosines = unit(one - one.mean(axis=0)) @ unit(other - other.mean(axis=0)).T
    return max(0.01, float(cosines[~np.eye(len(one), dtype=bool)].std()))


def _word_vectors(
    found: list[Word], vectors: Floats, spans: Sequence[tuple[int, int]], offset: int
) -> dict[str, Floats]:
    """Each term's vector: the sum of the tokens that its occurrences overlap."""
    if not found:
        return {}
    starts, ends = (np.array(spans) - offset).T
    places = np.array([(word.start, word.end) for word in found])
    overlaps = (starts < places[:, 1:]) & (ends > places[:, :1])
    members: dict[str, list[int]] = defaultdict(list)
    for word, token in np.argwhere(overlaps).tolist():
        members[found[word].term].append(token)
    if not members:
        return {}
    firsts = np.cumsum([0, *map(len, members.values())])[:-1]
    sums = np.add.reduceat(vectors[list(chain.from_iterable(members.values()))], firsts)
    return dict(zip(members, unit(sums), strict=True))


class _SentenceTransformer:
    """Runs through sentence-transformers any model that the ONNX runtime does not cover."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "config.json").is_file() and not (folder / "modules.json").is_file():
            raise FileNotFoundError(folder)  # before an import that takes seconds
        hub.require_torch(_("This embedder"), _("Choose a BERT model with DORMOUSE_EMBEDDER."))
        hub.quiet_transformers()
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(str(folder), device="cpu", local_files_only=True)
        self.vocabulary_size = len(self._model.tokenizer.get_vocab())

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[str, TokenVectors]]:
        outputs: Any = self._model.encode(
            list(texts), output_value=None, prompt="", show_progress_bar=False
        )
        for text, output in zip(texts, outputs, strict=True):
            yield text, self._token_vectors(text, output)

    def _token_vectors(self, text: str, output: dict[str, Any]) -> TokenVectors:
        whole = output["sentence_embedding"].float().numpy()
        if "token_embeddings" not in output or output["token_embeddings"].shape[1] != len(whole):
            return TokenVectors(whole, whole[None], [(0, 0)])
        vectors = output["token_embeddings"][output["attention_mask"].bool()].float().numpy()
        spans = self._model.tokenizer(
            text, return_offsets_mapping=True, truncation=True, max_length=len(vectors)
        )["offset_mapping"]
        return TokenVectors(whole, vectors[: len(spans)], spans)


@lru_cache(maxsize=2)
def load_embedder(name: str) -> Embedder:
    """`name` is a folder or a name on the model hub, which is asked only for what is missing."""
    from dormouse.models import onnx_bert

    with hub.loading(name, "DORMOUSE_EMBEDDER") as folder:
        is_fast = onnx_bert.is_plain_bert(folder)
        runtime = onnx_bert.Bert(folder) if is_fast else _SentenceTransformer(folder)
        return Embedder(name, runtime, _prompts(name, folder))


def _prompts(name: str, folder: Path) -> tuple[str, str]:
    """What the model expects before a question, and before a passage."""
    config = folder / "config_sentence_transformers.json"
    declared = json.loads(config.read_bytes()).get("prompts", {}) if config.is_file() else {}
    if any(declared.values()):
        return declared.get("query", ""), declared.get("document") or declared.get("passage", "")
    # The E5 models were trained with these, but do not declare them.
    return ("query: ", "passage: ") if "e5" in Path(name).name.lower().split("-") else ("", "")
