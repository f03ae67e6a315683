"""The index's numeric columns and vectors as arrays in memory, refreshed incrementally."""

import numpy as np

from dormouse.models.arrays import Flags, Floats, Integers, flags
from dormouse.models.classifier import Kind
from dormouse.recall.index.passages import Trait
from dormouse.recall.index.quantised import Vectors
from dormouse.recall.index.queries import FOLLOWED, IndexReader
from dormouse.recall.index.statements import record_type

_WIDE = ("row", "place", "turn")
_NARROW = ("day", "until", "traits", "length", "size", "fresh", "refers_from", "refers_to")
_MOST_REMOVED = 2000
_SAMPLE = 600
_ON_HEALTH = 0.6  # probability


class PassageColumns:
    """A passage's slot is its position in every array here. Removed ones keep their slots."""

    def __init__(self) -> None:
        self._start(None)

    def _start(self, edition: int | None) -> None:
        self._edition = edition
        self._marks = dict.fromkeys(FOLLOWED, 0)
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
        self.position: Integers = np.zeros(0, np.int32)
        """For each slot that is not removed, where it is in `order`."""
        self.notes: Integers = np.zeros(0, np.int64)
        """The part of `order` that is from notes."""
        self.replies: Flags = np.zeros(0, bool)
        """Said by the assistant."""
        self.days = range(1)
        """From the first day that any passage has, to the last."""
        self.mean_size = 1.0
        self._people: list[str] = []

    def __len__(self) -> int:
        return len(self.alive)

    def __getitem__(self, column: str) -> Integers:
        return self._columns[column]

    def has(self, trait: Trait, slots: Integers | slice = slice(None)) -> Flags:
        held: Flags = self["traits"][slots] & trait.value != 0
        return held

    def on_health(self) -> Flags:
        """The owner's passages that probably state something about a person's health."""
        stating = self.statements.kinds[:, Kind.HEALTH] > 255 * _ON_HEALTH
        return flags(len(self), [self.statements.slots[stating]])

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
        self._edition, self._mean, seen = None, None, self._marks
        if any(marks[table] != seen[table] for table in ("passages", "removed")):
            self._update_rows(index)
        for batch in index.vectors(seen["passages"], seen["vectors"]):
            rows, numbers, vectors = map(list, zip(*batch, strict=True))
            slots = self.slots(rows)
            self.vectors.put(
                slots, np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1)
            )
            self["vector"][slots] = numbers
            self.embedded[slots] = True
        for batch in index.statements(seen["passages"], seen["statements"]):
            rows, records = map(list, zip(*batch, strict=True))
            slots = self.slots(rows)
            self.statements.add(slots, self["traits"][slots], records, self.vectors.width)
        self._edition, self._marks = edition, marks

    def _update_rows(self, index: IndexReader) -> None:
        """This takes time in proportion to all the rows, so new vectors alone do not cause it."""
        known = len(self)
        if known and (gone := index.removed(self._marks["removed"])):
            self.alive[np.isin(self["row"], gone)] = False
        self._add(index)
        order = np.concatenate([self.order[self.alive[self.order]], np.arange(known, len(self))])
        self.order = order[np.argsort(self["place"][order], kind="stable")]
        self.position = np.zeros(len(self), np.int32)
        self.position[self.order] = np.arange(len(order))
        self.notes = self.order[self.has(Trait.NOTE)[self.order]]
        self.replies = self.has(Trait.ASSISTANT)
        last = int(self["day"].max(initial=0))
        self.days = range(self["day"].min(where=self["day"] > 0, initial=last), last + 1)
        self.mean_size = max(1.0, self["size"].sum(where=self.alive) / max(1, len(order)))
        spoken = self["speaker"][self.alive & self.has(Trait.PERSON)]
        counts = np.bincount(spoken, minlength=len(self.speakers))
        self._people = sorted(name for name, number in self.speakers.items() if counts[number])

    def _add(self, index: IndexReader) -> None:
        names = (*_WIDE, *_NARROW)
        parts = {name: [self[name]] for name in ("speaker", *names)}
        for batch in index.added(names, self._marks["passages"]):
            table = np.array([(self._speaker(row[0]), *row[1:]) for row in batch], np.int64)
            for held, values in zip(parts.values(), table.T, strict=True):
                held.append(values.astype(held[0].dtype))
        for name in list(parts):
            self._columns[name] = np.concatenate(parts.pop(name))
        added = len(self["row"]) - len(self)
        self.alive = np.concatenate([self.alive, np.ones(added, bool)])
        self.embedded = np.pad(self.embedded, (0, added))
        self._columns["vector"] = np.pad(self["vector"], (0, added))
        self.vectors.make_room(len(self))

    def _speaker(self, name: str) -> int:
        return self.speakers.setdefault(name, len(self.speakers))


class StatementColumns:
    """The lasting statements, each with the slot of its passage."""

    def __init__(self) -> None:
        self.slots: Integers = np.zeros(0, np.int64)
        self.traits: Integers = np.zeros(0, np.int32)
        """Those of its passage."""
        self.spans = np.zeros((0, 2), np.uint16)
        self.kinds = np.zeros((0, len(Kind)), np.uint8)
        """Probabilities, in 255ths."""
        self.lasting: Floats = np.zeros(0, np.float32)
        self.topics = Vectors()

    def has(self, trait: Trait) -> Flags:
        held: Flags = self.traits & trait.value != 0
        return held

    def add(self, slots: Integers, traits: Integers, stored: list[bytes], width: int) -> None:
        records = np.frombuffer(b"".join(stored), record_type(width))
        counts = [len(packed) // records.itemsize for packed in stored]
        self.traits = np.concatenate([self.traits, np.repeat(traits, counts)])
        new = np.arange(len(records)) + len(self.slots)
        self.slots = np.concatenate([self.slots, np.repeat(slots, counts)])
        self.spans = np.concatenate([self.spans, records["span"]])
        self.kinds = np.concatenate([self.kinds, records["kinds"]])
        lasting = records["kinds"][:, : Kind.DETAIL].sum(axis=1, dtype=np.float32) / 255
        self.lasting = np.concatenate([self.lasting, lasting])
        self.topics.make_room(len(self.slots))
        self.topics.put(new, records["topic"])
