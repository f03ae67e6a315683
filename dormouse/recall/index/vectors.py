"""Every passage's vector, in a byte for each dimension and again in a bit."""

import numpy as np

from dormouse.recall.arrays import Floats, Integers

_PIECE = 256  # vectors converted at a time, so that they stay in the processor's cache


class Vectors:
    """A slot that has been given no vector holds zeros."""

    def __init__(self) -> None:
        self._bytes = np.zeros((0, 0), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._signs = np.zeros((0, 0), np.uint64)

    def __getitem__(self, slots: Integers) -> Floats:
        found: Floats = self._bytes[slots] * self._scales[slots, None]
        return found

    def put(self, slots: Integers, stored: list[bytes]) -> None:
        rounded = np.frombuffer(b"".join(stored), np.int8).reshape(len(stored), -1)
        self.make_room(0, rounded.shape[1])
        self._bytes[slots] = rounded
        self._scales[slots] = 1 / np.linalg.norm(rounded.astype(np.float32), axis=1).clip(1)
        self._signs[:, slots] = _signs(rounded).T

    def cosines(self, vector: Floats, slots: Integers) -> Floats:
        if not self._bytes.size or not len(slots):
            return np.zeros(len(slots), np.float32)
        vector = vector.astype(np.float32)
        pieces = (slots[at : at + _PIECE] for at in range(0, len(slots), _PIECE))
        dots = np.concatenate([self._bytes[piece].astype(np.float32) @ vector for piece in pieces])
        cosines: Floats = dots * self._scales[slots]
        return cosines

    def estimates(self, vector: Floats, count: int) -> Floats:
        """The first `count` cosines, guessed from the signs alone in a twentieth of the time."""
        width = self._bytes.shape[1]
        if not width:
            return np.zeros(count, np.float32)
        differing = np.bitwise_count(self._signs[:, :count] ^ _signs(vector[None]).T)
        by_distance = np.cos(np.linspace(0, np.pi, width + 1, dtype=np.float32))
        guessed: Floats = by_distance.take(differing.sum(axis=0, dtype=np.uint16))
        return guessed

    def make_room(self, count: int, width: int = 0) -> None:
        held, held_width = self._bytes.shape
        if count > held or width > held_width:
            size = count * 5 // 4 + 256 if count > held else held
            more, wider = size - held, max(0, width - held_width)
            self._bytes = np.pad(self._bytes, ((0, more), (0, wider)))
            self._scales = np.pad(self._scales, (0, more))
            self._signs = np.pad(self._signs, ((0, -(-wider // 64)), (0, more)))


def _signs(vectors: np.ndarray) -> np.ndarray:
    positive = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(positive, axis=1).view(np.uint64)
