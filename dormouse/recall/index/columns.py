"""The index's numbers as arrays in memory, kept up to date by reading only what is new."""

import numpy as np

from dormouse.recall.arrays import Flags, Floats, Integers
from dormouse.recall.index.passages import Trait
from dormouse.recall.index.queries import Snapshot
from dormouse.recall.index.vectors import Vectors

_WIDE = ("row", "place", "turn")
_NARROW = ("day", "until", "traits", "length", "size", "fresh", "refers_from", "refers_to")
_MOST_DEAD = 2000
_SAMPLE = 600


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
        self._usual: Floats | None = None
        self.speakers: dict[str, int] = {}
        self.alive: Flags = np.zeros(0, bool)
        self.embedded: Flags = np.zeros(0, bool)
        self.order: Integers = np.zeros(0, np.int64)
        """The living slots, thread by thread, each thread in the order it was said."""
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
        """The speakers of the messages that are there, other than the assistant and documents."""
        return self._people

    def usual(self) -> Floats:
        """The average passage, which is small talk. A small memory has no such thing."""
        if self._usual is None:
            sample = self.vectors[self.order[:: len(self.order) // _SAMPLE + 1]]
            self._usual = sample.sum(axis=0) / (len(sample) + 20)
        return self._usual

    def follow(self, index: Snapshot) -> None:
        edition, marks = index.edition(), index.high_marks()
        wasteful = len(self) - len(self.order) > max(_MOST_DEAD, len(self) // 5)
        rewound = any(marks[table] < seen for table, seen in self._marks.items())
        if edition != self._edition or wasteful or rewound:
            self._start(edition)
        if marks == self._marks:
            return
        # Should a read fail half way, the next call starts afresh.
        self._edition, self._usual, known = None, None, len(self)
        if known:
            gone = [
                r for r in index.removed(self._marks["removed"]) if r <= self._marks["passages"]
            ]
            self.alive[np.isin(self["row"], gone)] = False
        self._add(index)
        for batch in index.vectors(self._marks["passages"], self._marks["vectors"]):
            rows, numbers, vectors = map(list, zip(*batch, strict=True))
            slots = self.slots(rows)
            self.vectors.put(slots, vectors)
            self["vector"][slots] = numbers
            self.embedded[slots] = True
        order = np.concatenate([self.order[self.alive[self.order]], np.arange(known, len(self))])
        self.order = order[np.argsort(self["place"][order], kind="stable")]
        self.mean_size = max(1.0, self["size"][self.alive].sum() / max(1, len(order)))
        spoken = self["speaker"][self.alive & self.has(Trait.PERSON)]
        counts = np.bincount(spoken, minlength=len(self.speakers))
        self._people = sorted(name for name, number in self.speakers.items() if counts[number])
        self._edition, self._marks = edition, marks

    def _add(self, index: Snapshot) -> None:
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
