"""Array types and helpers shared within recall."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

_SAMPLED_ABOVE = 50  # scores in the sample that should be above the cut-off


@dataclass(frozen=True)
class TokenVectors:
    """An encoder's output: one vector for the whole text, and one for each token."""

    whole: Floats
    vectors: Floats
    spans: Sequence[tuple[int, int]]


def unit(vectors: Floats) -> Floats:
    """Scaled to length one along the last axis. A zero vector stays zero."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled


def highest(scores: Floats, count: int) -> Integers:
    """The positions of about the `count` highest scores, in no order, and none of minus infinity.

    Among very many, a sample gives the cut-off, which is far quicker than partitioning them all.
    """
    step = min(len(scores) // (10 * count), count // _SAMPLED_ABOVE)
    if step > 1:
        sample, rank = scores[::step], 3 * count // (2 * step)
        least = np.partition(sample, -rank)[-rank]
        found = np.flatnonzero(scores > least)
        if len(found) < count and least > -np.inf:
            found = np.append(found, np.flatnonzero(scores == least)[: count - len(found)])
    else:
        found = np.flatnonzero(scores > -np.inf)
    return top(scores, found, count)


def top(scores: Floats, among: Integers, count: int) -> Integers:
    """Of these positions, the `count` with the highest scores, in no order."""
    if len(among) <= count:
        return among
    return among[np.argpartition(-scores[among], count)[:count]]


def flags(count: int, groups: list[Integers]) -> Flags:
    """True at every position that is in one of the groups."""
    held = np.zeros(count, bool)
    for positions in groups:
        held[positions] = True
    return held
