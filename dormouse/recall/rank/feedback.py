"""The owner's Useful and Wrong ratings. They are kept in memory/, so they survive a reindex.

No text is kept. A question is a salted digest of its terms and the signs of its vector.
"""

import json
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

import numpy as np

from dormouse.lang.words import terms
from dormouse.memory import Stamp, Tree
from dormouse.models.embedder import QueryEmbedding
from dormouse.recall.index.passages import digest

_PATH = ".dormouse/feedback.jsonl"
_MOST_RATINGS = 4000
_MOST_TIES = 5
# The range of similarity between two questions over which a rating goes from no to full effect.
# A hit that is wrong for one question often answers a similar one, so Wrong needs a closer match.
_REACH = {True: (0.45, 0.85), False: (0.7, 0.9)}


@dataclass(frozen=True)
class Rating:
    hit: str
    useful: bool
    salt: str
    asked: str
    signs: str
    model: str
    ties: tuple[str, ...]

    def is_for(self, question: str) -> bool:
        return self.asked == _asked(self.salt, question)


class Feedback:
    def __init__(self, tree: Tree, model: str) -> None:
        self._tree = tree
        self._model = digest(model).hex()[:8]
        self._stamp: Stamp | None = None
        self._ratings: list[Rating] = []

    def rate(
        self,
        question: str,
        embedding: QueryEmbedding | None,
        hit: str,
        useful: bool,
        others: Sequence[str],
    ) -> None:
        """A second rating on the same hit for the same question replaces the first."""
        with self._tree.lock():
            ratings = self._all()
            salt, key = ratings[-1].salt if ratings else secrets.token_hex(8), _key(question)
            ties = tuple(other for other in others if useful and other != hit)[:_MOST_TIES]
            new = Rating(hit, useful, salt, _asked(salt, key), _signs(embedding), self._model, ties)
            self._write([*(r for r in ratings if not (r.hit == hit and r.is_for(key))), new])

    def ratings_for(self, question: str, embedding: QueryEmbedding | None) -> dict[str, float]:
        """For each hit rated under a question like this one, from -1 (wrong) to 1 (useful)."""
        ratings, key, signs = self._all(), _key(question), _signs(embedding)
        same = {_asked(salt, key) for salt in {rating.salt for rating in ratings}}
        bits = int(signs or "0", 16)
        found: dict[str, float] = {}
        for rating in ratings:
            likeness = 0.0
            if rating.asked in same:
                likeness = 1.0
            elif signs and rating.model == self._model and len(rating.signs) == len(signs):
                agreement = 1 - (int(rating.signs, 16) ^ bits).bit_count() / (2 * len(signs))
                unrelated, alike = _REACH[bool(rating.useful)]
                likeness = min(1.0, (agreement - unrelated) / (alike - unrelated))
            # Only the rating for the most similar question counts, so ratings never add up.
            if likeness > 0 and likeness >= abs(found.get(rating.hit, 0.0)):
                found[rating.hit] = likeness if rating.useful else -likeness
        return found

    def co_recalled(self) -> dict[str, set[str]]:
        """For each hit, the useful ones that it was recalled with."""
        tied: dict[str, set[str]] = defaultdict(set)
        for rating in self._all():
            for other in rating.ties:
                tied[other].add(rating.hit)
        return tied

    def keep_only(self, existing: Callable[[Collection[str]], set[str]]) -> None:
        with self._tree.lock():
            if ratings := self._all():
                left = existing({id for rating in ratings for id in (rating.hit, *rating.ties)})
                kept = [rating for rating in ratings if rating.hit in left]
                self._write([replace(r, ties=tuple(t for t in r.ties if t in left)) for r in kept])

    def _all(self) -> list[Rating]:
        if (stamp := self._tree.stamp(_PATH)) != self._stamp:
            ratings = []
            for line in (self._tree.read_bytes(_PATH) or b"").splitlines():
                with suppress(ValueError, TypeError):  # skip a damaged line
                    rating = Rating(**json.loads(line))
                    bytes.fromhex(rating.signs)
                    ratings.append(rating)
            self._ratings, self._stamp = ratings, stamp
        return self._ratings

    def _write(self, ratings: list[Rating]) -> None:
        lines = (json.dumps(asdict(rating)) + "\n" for rating in ratings[-_MOST_RATINGS:])
        self._tree.write(_PATH, "".join(lines).encode() or None)


def _key(question: str) -> str:
    return " ".join(sorted(terms(question))) or question


def _asked(salt: str, key: str) -> str:
    return digest(salt + key).hex()[:12]


def _signs(embedding: QueryEmbedding | None) -> str:
    return np.packbits(embedding.vector > 0).tobytes().hex() if embedding else ""
