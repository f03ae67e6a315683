"""The index's numeric columns and vectors as arrays in memory, refreshed incrementally."""

import numpy as np

from dormouse.recall.arrays import Flags, Floats, Integers
from dormouse.recall.embedding.classifier import Kind
from dormouse.recall.index.passages import Trait
from dormouse.recall.index.queries import IndexReader
from dormouse.recall.index.statements import record_type

_WIDE = ("row", "place", "turn")
_NARROW = ("day", "until", "traits", "length", "size", "fresh", "refers_from", "refers_to")
_MOST_REMOVED = 2000
_SAMPLE = 600
_PIECE = 256  # vectors converted at a time, so that they stay in the processor's cache


class PassageColumns:
    """A passage's slot is its position in every array here. Removed ones keep their slots."""

    def __init__(self) -> None:
        self._start(None)

    def _start(self, edition: int | None) -> None:
        self._edition = edition
        self._marks = {"passages": 0, "removed": 0, "vectors": 0}
        self._columns: dict[str, Integers] = {
            name: np.zeros(0, np.int64) for name in (*_WIDE, "vector")
        }
        self._columns |= {name: np.zeros(0, np.int32) for name in (*_NARROW, "speaker")}
        self.vectors = Vectors()
        self.statements = StatementColumns()
        self._mean: Floats | None = None
        self.speakers: dict[str, int] = {}
        self.alive: Flags = np.zeros(0, bool)
        self.embedded: Flags = np.zeros(0, bool)
        self.order: Integers = np.zeros(0, np.int64)
        """The slots not removed, sorted by thread and then by time."""
        self.mean_size = 1.0
        self._people: list[str] = []

    def __len__(self) -> int:
        return len(self.alive)

    def __getitem__(self, column: str) -> Integers:
        return self._columns[column]

    def has(self, trait: Trait, slots: Integers | slice = slice(None)) -> Flags:
        held: Flags = self["traits"][slots] & trait.value != 0
        return held

    def slots(self, rows: Integers | list[int]) -> Integers:
        return np.searchsorted(self["row"], rows)

    def people(self) -> list[str]:
        """The human speakers of the indexed messages."""
        return self._people

    def mean_vector(self) -> Floats:
        """The mean vector, which resembles small talk. Shrunk towards zero in a small memory."""
        if self._mean is None:
            sample = self.vectors[self.order[:: len(self.order) // _SAMPLE + 1]]
            self._mean = sample.sum(axis=0) / (len(sample) + 20)
        return self._mean

    def refresh(self, index: IndexReader) -> None:
        edition, marks = index.edition(), index.last_numbers()
        wasteful = len(self) - len(self.order) > max(_MOST_REMOVED, len(self) // 5)
        rewound = any(marks[table] < seen for table, seen in self._marks.items())
        if edition != self._edition or wasteful or rewound:
            self._start(edition)
        if marks == self._marks:
            return
        # If a read fails part way, the next call reloads everything.
        self._edition, self._mean, known = None, None, len(self)
        if known:
            gone = [
                r for r in index.removed(self._marks["removed"]) if r <= self._marks["passages"]
            ]
            self.alive[np.isin(self["row"], gone)] = False
        self._add(index)
        for batch in index.vectors(self._marks["passages"], self._marks["vectors"]):
            rows, numbers, vectors, statements = map(list, zip(*batch, strict=True))
            slots = self.slots(rows)
            self.vectors.put(
                slots, np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
            )
            self.statements.add(slots, statements, len(vectors[0]))
            self["vector"][slots] = numbers
            self.embedded[slots] = True
        order = np.concatenate([self.order[self.alive[self.order]], np.arange(known, len(self))])
        self.order = order[np.argsort(self["place"][order], kind="stable")]
        self.mean_size = max(1.0, self["size"][self.alive].sum() / max(1, len(order)))
        spoken = self["speaker"][self.alive & self.has(Trait.PERSON)]
        counts = np.bincount(spoken, minlength=len(self.speakers))
        self._people = sorted(name for name, number in self.speakers.items() if counts[number])
        self._edition, self._marks = edition, marks

    def _add(self, index: IndexReader) -> None:
        names = (*_WIDE, *_NARROW)
        batches = [
            np.array([(self._speaker(row[0]), *row[1:]) for row in batch], np.int64)
            for batch in index.added(names, self._marks["passages"])
        ]
        if not batches:
            return
        table = np.concatenate(batches)
        for name, values in zip(("speaker", *names), table.T, strict=True):
            self._columns[name] = np.concatenate([self[name], values.astype(self[name].dtype)])
        self.alive = np.concatenate([self.alive, np.ones(len(table), bool)])
        self.embedded = np.concatenate([self.embedded, np.zeros(len(table), bool)])
        self._columns["vector"] = np.pad(self["vector"], (0, len(table)))
        self.vectors.make_room(len(self))

    def _speaker(self, name: str) -> int:
        return self.speakers.setdefault(name, len(self.speakers))


class StatementColumns:
    """The lasting statements, each with the slot of its passage."""

    def __init__(self) -> None:
        self.slots: Integers = np.zeros(0, np.int64)
        self.spans = np.zeros((0, 2), np.uint16)
        self.kinds = np.zeros((0, len(Kind)), np.uint8)
        """Probabilities, in 255ths."""
        self.lasting: Floats = np.zeros(0, np.float32)
        self.topics = Vectors()

    def add(self, slots: Integers, stored: list[bytes | None], width: int) -> None:
        records = np.frombuffer(b"".join(filter(None, stored)), record_type(width))
        if not len(records):
            return
        counts = [len(packed or b"") // records.itemsize for packed in stored]
        new = np.arange(len(records)) + len(self.slots)
        self.slots = np.concatenate([self.slots, np.repeat(slots, counts)])
        self.spans = np.concatenate([self.spans, records["span"]])
        self.kinds = np.concatenate([self.kinds, records["kinds"]])
        lasting = records["kinds"][:, : Kind.DETAIL].sum(axis=1, dtype=np.float32) / 255
        self.lasting = np.concatenate([self.lasting, lasting])
        self.topics.make_room(len(self.slots))
        self.topics.put(new, records["topic"])


class Vectors:
    """Vectors by slot, quantised to int8 and to sign bits. Zeros until one is put there."""

    def __init__(self) -> None:
        self._bytes = np.zeros((0, 0), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._signs = np.zeros((0, 0), np.uint64)

    def __getitem__(self, slots: Integers) -> Floats:
        found: Floats = self._bytes[slots] * self._scales[slots, None]
        return found

    def put(self, slots: Integers, rounded: Integers) -> None:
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
        """The first `count` cosines, estimated from the sign bits: twenty times as fast."""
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
