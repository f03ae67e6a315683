"""The owner's lasting statements, such as a taste, a constraint or a goal, found at index time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from dormouse.recall.embedding.classifier import Kind
from dormouse.recall.embedding.embedder import Embedder, Packed, quantised
from dormouse.recall.index.passages import FIRST_PERSON, Passage
from dormouse.text.sentences import sentence_slices

_LEAST_LASTING = 0.4
_SHORT = 240  # characters. In a longer text, only sentences in the first person are classified.
_MOST_SENTENCES = 8
_TWO_WORDS = re.compile(r"\w\W+\w|[^\x00-\u2fff]{2}")


def record_type(width: int) -> np.dtype[Any]:
    """A stored statement: its place in the passage, its kinds' probabilities, and its topic."""
    return np.dtype([("span", "<u2", 2), ("kinds", "u1", len(Kind)), ("topic", "i1", width)])


def embed(embedder: Embedder, passage: Passage) -> Packed:
    """The passage's vectors, with its statements if it is in the owner's own words."""
    packed = embedder.passage(passage.wording)
    records = []
    for start, end in _sentences(passage) if passage.is_own else ():
        sentence = passage.text[start:end]
        if not embedder.understands(sentence):
            continue
        # A message of one sentence has just been encoded, after its speaker's name.
        whole = passage.kind == "message" and sentence == passage.text
        kinds, topic = embedder.statement(sentence, f"{passage.speaker}: " if whole else "")
        if passage.kind == "fact" or kinds[: Kind.DETAIL].sum() >= _LEAST_LASTING:
            topics = [topic, *(embedder.statement(s)[1] for s in passage.situations.splitlines())]
            records += [((start, end), np.round(255 * kinds), quantised(t)) for t in topics]
    return replace(packed, statements=np.array(records, record_type(embedder.width)).tobytes())


def _sentences(passage: Passage) -> list[tuple[int, int]]:
    if passage.kind == "fact":
        return [(0, len(passage.text))]
    return list(_sentence_spans(passage.text))[:_MOST_SENTENCES]


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for piece in sentence_slices(text):
        if _TWO_WORDS.search(piece) and (len(text) <= _SHORT or FIRST_PERSON.search(piece.lower())):
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start += len(piece)
