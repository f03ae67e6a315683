"""Vectors in memory, as a byte for each dimension and, for a first pass over them all, a bit."""

import numpy as np

from dormouse.models.arrays import Floats, Integers

# Worked on at a time, so that they stay in the processor's cache.
_BYTE_VECTORS, _BIT_VECTORS = 256, 65_536


class Vectors:
    """By slot. A vector is zero until one is put there."""

    def __init__(self) -> None:
        self._bytes = np.zeros((0, 0), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._signs = np.zeros((0, 0), np.uint64)

    def __getitem__(self, slots: Integers) -> Floats:
        found: Floats = self._bytes[slots] * self._scales[slots, None]
        return found

    @property
    def width(self) -> int:
        return int(self._bytes.shape[1])

    def put(self, slots: Integers, rounded: Integers) -> None:
        self.make_room(0, rounded.shape[1])
        self._bytes[slots] = rounded
        self._scales[slots] = 1 / np.linalg.norm(rounded.astype(np.float32), axis=1).clip(1)
        self._signs[:, slots] = _signs(rounded).T

    def cosines(self, vector: Floats, slots: Integers) -> Floats:
        if not self._bytes.size or not len(slots):
            return np.zeros(len(slots), np.float32)
        vector = vector.astype(np.float32)
        pieces = (slots[at : at + _BYTE_VECTORS] for at in range(0, len(slots), _BYTE_VECTORS))
        dots = [self._bytes.take(piece, axis=0).astype(np.float32) @ vector for piece in pieces]
        cosines: Floats = np.concatenate(dots) * self._scales[slots]
        return cosines

    def estimates(self, vector: Floats, count: int) -> Floats:
        """The first `count` cosines, estimated from the sign bits: twenty times as fast.

        The share of bits that differ gives the angle, and near a right angle its cosine is linear.
        """
        if not self.width:
            return np.zeros(count, np.float32)
        signs, wanted = self._signs[:, :count], _signs(vector[None]).T
        guessed = np.empty(count, np.float32)
        for at in range(0, count, _BIT_VECTORS):
            piece = slice(at, at + _BIT_VECTORS)
            differing = np.bitwise_count(signs[:, piece] ^ wanted).sum(axis=0, dtype=np.int16)
            guessed[piece] = (self.width // 2 - differing) * np.float32(np.pi / self.width)
        return guessed

    def make_room(self, count: int, width: int = 0) -> None:
        """Spare rows take no memory until they are written."""
        held = len(self._bytes)
        if count > held or width > self.width:
            size = count * 3 // 2 + 256 if count > held else held
            width = max(width, self.width)
            self._bytes = _enlarged(self._bytes, size, width)
            self._scales = _enlarged(self._scales, size)
            self._signs = _enlarged(self._signs, -(-width // 64), size)


def _enlarged(values: np.ndarray, *shape: int) -> np.ndarray:
    larger = np.zeros(shape, values.dtype)
    larger[tuple(map(slice, values.shape))] = values
    return larger


def _signs(vectors: np.ndarray) -> np.ndarray:
    positive = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(positive, axis=1).view(np.uint64)
