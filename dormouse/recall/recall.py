"""The facade through which the rest of the program searches memory."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from dormouse.errors import StorageError
from dormouse.memory import Fact, Memory, Message, mask
from dormouse.recall.always import Always, choose
from dormouse.recall.arrays import Floats
from dormouse.recall.block.render import Hit
from dormouse.recall.block.results import best_facts, results
from dormouse.recall.block.select import build_block
from dormouse.recall.embedding.embedder import EmbedderError
from dormouse.recall.index.database import BusyIndexError, DamagedIndexError, UnwritableIndexError
from dormouse.recall.index.indexer import Progress
from dormouse.recall.index.passages import clear_text_cache
from dormouse.recall.query.question import needs_no_recall, shortened
from dormouse.recall.searcher import Searcher
from dormouse.settings import Settings
from dormouse.state import State

if TYPE_CHECKING:
    from spacy.language import Language

Result = TypeVar("Result")

_IDLE = 30.0  # seconds between checks for changed files while idle
_SETTLE = 0.2  # seconds for which indexing pauses, to leave the CPU to a reply
_LONGEST_REST = 2.0
_LONGEST_BACKOFF = 300.0
_NO_PARTICULAR_TIME = datetime(1900, 1, 1, tzinfo=UTC)
_NO_KINDS: dict[str, list[float]] = {}


@dataclass(frozen=True)
class Recollection:
    """The result of one recall: the `<memory>` block, and the hits in it."""

    block: str = ""
    entities: tuple[str, ...] = ()
    hits: tuple[Hit, ...] = ()
    ms: float = 0.0
    relevant: tuple[Hit, ...] = ()
    """The hits together with the facts of `always` that bear on the message, best first."""


@dataclass(frozen=True)
class Health:
    """How much of the index is built."""

    passages: int
    embedded: int
    problem: str | None = None
    """What is wrong with the index, and the remedy."""


class Recall:
    def __init__(self, memory: Memory, settings: Settings, state: State) -> None:
        self._memory = memory
        self._settings = settings
        self._searcher = Searcher(memory, settings, state)
        self._models = self._searcher.models
        self._stopping = self._searcher.indexer.stopping
        self._wake = threading.Event()
        self._worker = threading.Thread(
            target=self._index_in_background, name="indexer", daemon=True
        )
        self._starting = threading.Lock()
        self._always: dict[int, tuple[tuple[object, ...], Always]] = {}

    def start(self) -> None:
        """Load the models and keep the index up to date, in the background."""
        with self._starting:
            if self._worker.ident is None and not self._stopping.is_set():
                self._models.embedder(0)
                self._worker.start()

    def close(self) -> None:
        self._stopping.set()
        self._wake.set()
        if self._worker.is_alive():
            self._worker.join(3)
        self._models.close()
        self._searcher.index.close()

    def sync(self, progress: Progress | None = None, keywords: Progress | None = None) -> None:
        """Return once everything is indexed and, if the embedder is available, embedded.

        `keywords` reports the progress of indexing, in days; `progress` of embedding, in passages.
        """

        def catch_up() -> None:
            self._searcher.index_keywords(keywords)
            self._searcher.embed(progress, parallel=True)

        self._retry_after_rebuild(catch_up)

    def recall(
        self,
        text: str,
        now: datetime,
        *,
        budget: int | None = None,
        recent: Sequence[Message] = (),
        always: Always | None = None,
        page: str = "",
        wait: bool = False,
    ) -> Recollection:
        """Recall for `text`, leaving out `recent` and `always`, which by default is the profile.

        `page` is the opening of a linked page, on which the message is taken to ask for advice.

        With `wait`, wait for the models and the index. Without it, return by the deadline with
        whatever is ready, and never raise.
        """
        if not page and needs_no_recall(text, self._settings.skip_words):
            return Recollection()
        room = self._settings.recall_budget if budget is None else budget
        deadline = None if wait else self._settings.recall_deadline

        def ask() -> Recollection:
            if wait:
                self._get_ready()
            started = time.perf_counter()
            carried = always or self.always(0, now)
            with self._searcher.rank(
                text,
                now,
                deadline=deadline,
                recent=recent,
                introduction=carried.introduction,
                page=page,
            ) as ranked:
                block, hits, relevant = build_block(ranked, room, carried.facts)
            ms = round(1000 * (time.perf_counter() - started), 2)
            return Recollection(block, ranked.question.entities, tuple(hits), ms, tuple(relevant))

        if wait:
            return self._retry_after_rebuild(ask)
        try:
            return self._retry_after_rebuild(ask)
        except StorageError as error:
            self._models.notify("index", f"{error} Until then I answer without recall.")
            return Recollection()
        finally:
            self.start()
            self._wake.set()

    def always(self, budget: int, now: datetime, *, wait: bool = False) -> Always:
        """The facts for the system prompt, in at most `budget` characters. 0 means the profile."""
        if wait and budget:
            self._retry_after_rebuild(self._searcher.embed_notes)
        names, kinds = self._searcher.names(), _NO_KINDS
        with suppress(StorageError):  # `recall` reports it
            kinds = self._retry_after_rebuild(self._searcher.fact_kinds) if budget else kinds
        inputs, chosen = self._always.get(budget, ((None,) * 3, Always()))
        if inputs[0] is not names or inputs[1] is not kinds or inputs[2] != now.date():
            chosen = choose(names, kinds, budget, now)
            self._always[budget] = (names, kinds, now.date()), chosen
        return chosen

    def note_situations(self, fact: Fact, situations: Sequence[str]) -> None:
        """Index a fact under the situations in which it will matter. Call it before filing."""
        self._searcher.situations.save(fact, situations)

    def search(self, text: str, now: datetime, limit: int = 10, *, wait: bool = False) -> list[Hit]:
        """The best passages, whole. Includes those that are in the prompt already."""
        deadline = None if wait else 2 * self._settings.recall_deadline

        def ask() -> list[Hit]:
            if wait:
                self.sync()
            with self._searcher.rank(text, now, deadline=deadline) as ranked:
                return results(ranked, limit)

        return self._retry_after_rebuild(ask) if text.strip() else []

    def passage(self, id: str) -> Hit | None:
        found = self._retry_after_rebuild(lambda: self._searcher.passage(id))
        return Hit.of(found, None) if found else None

    def related_facts(self, text: str, limit: int = 10) -> list[Fact]:
        """The facts most like `text`, whatever their status. Waits for the embedder."""

        def ask() -> list[tuple[str, str]]:
            self._searcher.embed_notes()
            with self._searcher.rank(text, _NO_PARTICULAR_TIME, notes_only=True) as ranked:
                return best_facts(ranked, limit)

        notes = self._memory.notes
        found = ((notes.get(path), id) for path, id in self._retry_after_rebuild(ask))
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

    def rate(
        self, question: str, hit_id: str, useful: bool, recalled_with: Sequence[str] = ()
    ) -> None:
        """Rank a hit higher or lower for questions like this one."""
        asked = shortened(mask(question)).strip()
        embedding = self._models.start_embedding(asked, time.monotonic() + _IDLE)()
        self._searcher.feedback.rate(asked, embedding, hit_id, useful, recalled_with)

    def purge(self) -> None:
        """After a forget: remove every trace of deleted text from the index and the ratings."""

        def existing(ids: Collection[str]) -> set[str]:
            with self._searcher.index.read_in_background() as index:
                return {id for id in ids if index.passage(id)}

        def erase() -> None:
            self._searcher.index.use_disk()
            self._searcher.index_keywords()
            self._searcher.situations.keep_only({fact.id for fact in self._memory.notes.facts()})
            with self._searcher.index.read_in_background() as index:
                paths = index.paths_with_situations()
            self._searcher.indexer.reindex_notes(paths)
            self._searcher.index.scrub()
            self._searcher.feedback.keep_only(existing)

        self._retry_after_rebuild(erase, in_memory=False)
        self._always.clear()
        clear_text_cache()

    def health(self) -> Health:
        """Loads no model."""

        def count() -> Health:
            self._searcher.index_keywords()
            with self._searcher.index.read_in_background() as index:
                return Health(*index.counts())

        try:
            return self._retry_after_rebuild(count, in_memory=False)
        except StorageError as error:
            return Health(0, 0, str(error))

    def _get_ready(self) -> None:
        pipeline = self._models.pipeline()
        self._searcher.index_keywords()
        self._searcher.embed(parallel=True)
        self._searcher.warm()
        self._models.embedder()
        pipeline.result()

    def _retry_after_rebuild(self, work: Callable[[], Result], in_memory: bool = True) -> Result:
        """A damaged index is deleted before the error is raised, so one retry rebuilds it.

        One that cannot be written is rebuilt in memory, if `in_memory` allows.
        """
        try:
            return work()
        except DamagedIndexError as error:
            self._models.notify("index damaged", str(error))
        except UnwritableIndexError as error:
            if not in_memory:
                raise
            self._models.notify(
                "index in memory", f"{error} Until a restart, it is kept in memory."
            )
            self._searcher.index.use_memory()
        return work()

    def _index_in_background(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            self._wake.clear()
            started = time.monotonic()
            try:
                self._retry_after_rebuild(self._searcher.index_keywords)
                self._retry_after_rebuild(self._searcher.warm)
                self._models.pipeline()
                self._retry_after_rebuild(self._searcher.embed)
                self._models.notify("index", None)
                failures = 0
                self._models.clear_once_seen("index damaged")
            except BusyIndexError:
                pass
            except StorageError as error:
                self._models.notify(
                    "index", f"{error} Until then, new messages and notes are not recalled."
                )
            except Exception as error:  # noqa: BLE001 (a model may raise anything)
                failures += 1
                self._models.notify(
                    "index",
                    f"Indexing failed ({type(error).__name__}). I keep trying, and until it works "
                    "new messages are found by keyword only. If it lasts, restart me.",
                )
                self._stopping.wait(min(_LONGEST_BACKOFF, 2 ** min(failures, 12) / 4))
                continue
            # Pause in proportion to the time that the check took, which grows with the tree.
            rest = min(_LONGEST_REST, _SETTLE + 20 * (time.monotonic() - started))
            self._stopping.wait(rest)
            self._wake.wait(_IDLE)
            self._stopping.wait(_SETTLE)
