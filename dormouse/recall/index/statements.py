"""The owner's lasting statements, such as a taste, a constraint or a goal, found at index time."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from dormouse.lang.sentences import sentence_slices
from dormouse.models.classifier import Kind
from dormouse.models.embedder import Embedder, Encoded, quantised
from dormouse.recall.index.passages import FIRST_PERSON, Passage

_LEAST_LASTING = 0.4
_SHORT = 240  # characters. In a longer text, only sentences in the first person are classified.
_MOST_SENTENCES = 8
_TWO_WORDS = re.compile(r"\w\W+\w|[^\x00-\u2fff]{2}")


def record_type(width: int) -> np.dtype[Any]:
    """A stored statement: its place in the passage, its kinds' probabilities, and its topic."""
    return np.dtype([("span", "<u2", 2), ("kinds", "u1", len(Kind)), ("topic", "i1", width)])


def texts_needed(embedder: Embedder, passage: Passage) -> list[str]:
    """What must be encoded to find the passage's statements."""
    return [*_sentences(embedder, passage).values(), *passage.situations.splitlines()]


def records(embedder: Embedder, passage: Passage, encoded: Mapping[str, Encoded]) -> bytes:
    """The passage's statements as they are stored. `encoded` must hold `texts_needed`."""
    found = []
    for (start, end), text in _sentences(embedder, passage).items():
        kinds, topic = embedder.statement(encoded[text], len(text) - (end - start))
        if passage.kind == "fact" or kinds[: Kind.DETAIL].sum() >= _LEAST_LASTING:
            situations = (encoded[line] for line in passage.situations.splitlines())
            topics = [topic, *(embedder.statement(situation)[1] for situation in situations)]
            found += [((start, end), np.round(255 * kinds), quantised(t)) for t in topics]
    return np.array(found, record_type(embedder.width)).tobytes()


def _sentences(embedder: Embedder, passage: Passage) -> dict[tuple[int, int], str]:
    """By its place, the text to encode for each sentence."""
    whole = (0, len(passage.text))
    spans = [whole] if passage.kind == "fact" else list(_spans(passage.text))[:_MOST_SENTENCES]
    found = {(start, end): passage.text[start:end] for start, end in spans}
    found = {span: text for span, text in found.items() if embedder.understands(text)}
    # A message of one sentence is encoded anyway, after its speaker's name.
    return {whole: passage.wording} if passage.kind == "message" and whole in found else found


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for piece in sentence_slices(text):
        if _TWO_WORDS.search(piece) and (len(text) <= _SHORT or FIRST_PERSON.search(piece.lower())):
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start += len(piece)
