"""Array types and helpers shared within recall."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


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


def flags(count: int, groups: list[Integers]) -> Flags:
    """True at every position that is in one of the groups."""
    held = np.zeros(count, bool)
    for positions in groups:
        held[positions] = True
    return held
