"""Recall, as the rest of the program sees it."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from dormouse.errors import StorageError
from dormouse.memory import Fact, Memory, Message, Note, mask
from dormouse.recall.arrays import Floats
from dormouse.recall.block.render import Hit
from dormouse.recall.block.select import best_facts, recollect, results
from dormouse.recall.embedding.embedder import EmbedderError
from dormouse.recall.index import sources
from dormouse.recall.index.database import BusyIndexError, DamagedIndexError
from dormouse.recall.index.indexer import Progress
from dormouse.recall.query.question import needs_no_recall, shortened
from dormouse.recall.searcher import Searcher
from dormouse.settings import Settings
from dormouse.state import Notices

if TYPE_CHECKING:
    from spacy.language import Language

Result = TypeVar("Result")

_IDLE = 30.0  # seconds between looks at the tree when nobody asks anything
_SETTLE = 0.2  # seconds for which indexing leaves the cores to a reply
_LONGEST_REST = 2.0
_NO_PARTICULAR_TIME = datetime(1900, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Recollection:
    block: str = ""
    entities: tuple[str, ...] = ()
    hits: tuple[Hit, ...] = ()
    ms: float = 0.0


@dataclass(frozen=True)
class Health:
    passages: int
    embedded: int
    problem: str | None = None
    """What is wrong with the index, and the remedy."""


class Recall:
    def __init__(self, memory: Memory, settings: Settings, notices: Notices) -> None:
        self._memory = memory
        self._settings = settings
        self._library = Searcher(memory, settings, notices)
        self._models = self._library.models
        self._stopping = self._library.indexer.stopping
        self._nudge = threading.Event()
        self._worker = threading.Thread(target=self._keep_up, name="indexer", daemon=True)
        self._starting = threading.Lock()

    def start(self) -> None:
        """Load the models and follow the tree, in the background."""
        with self._starting:
            if self._worker.ident is None and not self._stopping.is_set():
                self._models.embedder(0)
                self._worker.start()

    def close(self) -> None:
        self._stopping.set()
        self._nudge.set()
        if self._worker.is_alive():
            self._worker.join(3)
        self._models.close()
        self._library.index.close()

    def sync(self, progress: Progress | None = None, keywords: Progress | None = None) -> None:
        """Return once all is indexed and, if there is an embedder to be had, embedded.

        `keywords` follows the first part, in days; `progress` the second, in passages.
        """

        def catch_up() -> None:
            self._library.index_keywords(keywords)
            self._library.embed(progress, hurry=True)

        self._mending(catch_up)

    def recall(
        self,
        text: str,
        now: datetime,
        *,
        budget: int | None = None,
        recent: Sequence[Message] = (),
        wait: bool = False,
    ) -> Recollection:
        """What bears on `text`. `recent` is in the prompt already, and is not injected again.

        With `wait`, the models and the index are waited for. Without, this keeps to the deadline
        and does not fail: the reply goes ahead with what there is.
        """
        if needs_no_recall(text, self._settings.skip_words):
            return Recollection()
        room = self._settings.recall_budget if budget is None else budget
        deadline = None if wait else self._settings.recall_deadline

        def ask() -> Recollection:
            if wait:
                self._get_ready()
            started = time.perf_counter()
            with self._library.inquiry(text, now, deadline=deadline, prompt=recent) as inquiry:
                block, hits = recollect(inquiry, room)
            ms = round(1000 * (time.perf_counter() - started), 2)
            return Recollection(block, inquiry.question.entities, tuple(hits), ms)

        if wait:
            return self._mending(ask)
        try:
            return self._mending(ask)
        except StorageError as error:
            self._models.tell("index", f"{error} Until then I answer without recall.")
            return Recollection()
        finally:
            self.start()
            self._nudge.set()

    def search(self, text: str, now: datetime, limit: int = 10, *, wait: bool = False) -> list[Hit]:
        """The best passages, whole. Nothing is held back for being in the prompt."""
        deadline = None if wait else 2 * self._settings.recall_deadline

        def ask() -> list[Hit]:
            if wait:
                self.sync()
            with self._library.inquiry(text, now, deadline=deadline) as inquiry:
                return results(inquiry, limit)

        return self._mending(ask) if text.strip() else []

    def passage(self, id: str) -> Hit | None:
        found = self._mending(lambda: self._library.passage(id))
        return Hit.of(found, None) if found else None

    def related_facts(self, text: str, limit: int = 10) -> list[Fact]:
        """The facts most like `text`, whatever their status. Waits for the embedder."""

        def ask() -> list[tuple[str, str]]:
            self._library.embed_notes()
            with self._library.inquiry(text, _NO_PARTICULAR_TIME, notes_only=True) as inquiry:
                return best_facts(inquiry, limit)

        notes = self._memory.notes
        found = ((notes.get(path), id) for path, id in self._mending(ask))
        return [fact for note, id in found if note and (fact := note.fact(id))]

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, centred so that unrelated texts score near zero."""
        embedder = self._models.embedder()
        if embedder is None:
            raise EmbedderError(self._models.problem)
        return np.array([embedder.vector(t) for t in texts]).reshape(len(texts), embedder.width)

    @property
    def nlp(self) -> "Language":
        """The spaCy pipeline, which may be blank."""
        return self._models.pipeline().result()

    def people_in(self, text: str) -> list[Note]:
        named = self._library.names().watched.named_in(text)
        return [note for n in named if n.is_person and (note := self._memory.notes.get(n.path))]

    def rate(
        self, question: str, hit_id: str, useful: bool, recalled_with: Sequence[str] = ()
    ) -> None:
        """Lift or lower a hit for questions like this one."""
        asked = shortened(mask(question)).strip()
        meaning = self._models.understand(asked, time.monotonic() + _IDLE)()
        self._library.feedback.rate(asked, meaning, hit_id, useful, recalled_with)

    def purge(self) -> None:
        """After a forget: nothing that has left the tree stays in the index or the feedback."""

        def existing(ids: Collection[str]) -> set[str]:
            with self._library.index.indexers_view() as index:
                return {id for id in ids if index.passage(id)}

        def erase() -> None:
            self._library.index_keywords()
            self._library.index.scrub()
            self._library.feedback.keep_only(existing)

        self._mending(erase)
        sources.forget_texts()

    def health(self) -> Health:
        """Loads no model."""

        def count() -> Health:
            self._library.index_keywords()
            with self._library.index.indexers_view() as index:
                return Health(*index.counts())

        try:
            return self._mending(count)
        except StorageError as error:
            return Health(0, 0, str(error))

    def _get_ready(self) -> None:
        pipeline = self._models.pipeline()
        self._library.index_keywords()
        self._library.embed(hurry=True)
        self._library.warm()
        self._models.embedder()
        pipeline.result()

    def _mending(self, work: Callable[[], Result]) -> Result:
        """A damaged index has emptied itself, so the same work can be tried once more."""
        try:
            return work()
        except DamagedIndexError as error:
            self._models.tell("index damaged", str(error))
            return work()

    def _keep_up(self) -> None:
        while not self._stopping.is_set():
            self._nudge.clear()
            started = time.monotonic()
            try:
                self._mending(self._library.index_keywords)
                self._mending(self._library.warm)
                self._models.pipeline()
                self._mending(self._library.embed)
                self._models.tell("index", None)
                self._models.withdraw_once_told("index damaged")
            except BusyIndexError:
                pass
            except StorageError as error:
                self._models.tell("index", f"{error} Until then, what is new is not recalled.")
            # In a large tree a look costs more, so a burst of turns gets fewer of them.
            rest = min(_LONGEST_REST, _SETTLE + 20 * (time.monotonic() - started))
            self._stopping.wait(rest)
            self._nudge.wait(_IDLE)
            self._stopping.wait(_SETTLE)
