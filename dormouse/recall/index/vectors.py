"""Gives the indexed passages their vectors, on whichever cores chat does not need."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from dormouse.models.embedder import Embedder, Encoded
from dormouse.models.threads import on_spare_cores
from dormouse.recall.index import statements
from dormouse.recall.index.backlog import Backlog, Stage
from dormouse.recall.index.database import Embedded, Index
from dormouse.recall.index.passages import Passage

_SHARE = 3000  # characters that a thread takes at a time
_LONGEST_PAUSE = 1.0  # seconds

Job = tuple[Passage, bool]
"""A passage, and whether it has its vector already."""


class VectorIndexer:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.backlog = Backlog()
        self._working = threading.Lock()
        self._no_query = threading.Event()
        self._no_query.set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a query, which would otherwise compete with embedding for the interpreter."""
        self._no_query.clear()
        try:
            yield
        finally:
            self._no_query.set()

    def waiting(self, through: Stage) -> int:
        """The cost of what is left to embed up to that stage."""
        with self._working:
            self._refresh()
            return self.backlog.cost(through)

    def embed_next(self, embedder: Embedder, through: Stage) -> bool:
        """Embed one portion of the backlog. False if there was none. Callers share the work."""
        with self._working:
            self._refresh()
            if (portion := self.backlog.next(through)) is None:
                return False
            with self._index.read_in_background() as index:
                jobs = index.to_embed(portion.rows)
            work = partial(self._embed, embedder, portion.stage)
            if jobs:
                shares = on_spare_cores(work, _shares(jobs))
                self._index.store([made for share in shares for made in share])
            self.backlog.finish(portion)
        time.sleep(0.001)  # locks are not fair: give another caller a chance
        return True

    def postpone(self) -> None:
        with self._working:
            self.backlog.postpone()

    def resume(self) -> None:
        with self._working, self._index.read_in_background() as index:
            self.backlog.resume(index)

    def _refresh(self) -> None:
        with self._index.read_in_background() as index:
            self.backlog.refresh(index)

    def _embed(self, embedder: Embedder, stage: Stage, jobs: list[Job]) -> list[Embedded]:
        sentences = {p: statements.texts_needed(embedder, p) for p, _ in jobs if p.is_own}
        if stage == Stage.OWN_WORDS:
            # Statements that need more than the message itself wait for their own stage.
            sentences = {p: texts for p, texts in sentences.items() if {*texts} <= {p.wording}}
        wanted = [passage.wording for passage, has_vector in jobs if not has_vector]
        wanted += [text for texts in sentences.values() for text in texts]
        encoded: dict[str, Encoded] = {}
        for text, read in embedder.encode_passages(wanted):
            encoded[text] = read
            self._no_query.wait(_LONGEST_PAUSE)
        made = []
        for passage, has_vector in jobs:
            packed = None if has_vector else embedder.packed(encoded[passage.wording])
            found = statements.records(embedder, passage, encoded) if passage in sentences else None
            made.append(Embedded(passage.digest, packed, found))
            self._no_query.wait(_LONGEST_PAUSE)
        return made


def _shares(jobs: list[Job]) -> list[list[Job]]:
    """Texts of like length together, and the longest first, so that the threads end together."""
    jobs = sorted(jobs, key=lambda job: len(job[0].wording), reverse=True)
    numbers = np.cumsum([len(passage.wording) for passage, _ in jobs]) // _SHARE
    shares: dict[int, list[Job]] = {}
    for number, job in zip(numbers.tolist(), jobs, strict=True):
        shares.setdefault(number, []).append(job)
    return list(shares.values())
