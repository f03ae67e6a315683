"""The facade through which the rest of the program searches memory."""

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
from dormouse.recall.index.background import BackgroundIndexing
from dormouse.recall.index.backlog import BacklogStatus, Stage
from dormouse.recall.index.database import DamagedIndexError, UnwritableIndexError
from dormouse.recall.index.indexer import Progress
from dormouse.recall.index.passages import clear_text_cache
from dormouse.recall.query.question import needs_no_recall, shortened
from dormouse.recall.searcher import Searcher
from dormouse.settings import Settings
from dormouse.state import State

if TYPE_CHECKING:
    from spacy.language import Language

Result = TypeVar("Result")

_RATING_DEADLINE = 30.0  # seconds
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
        self._background = BackgroundIndexing(
            self._catch_up, self._models, self._searcher.indexer.stopping
        )
        self._always: dict[int, tuple[tuple[object, ...], Always]] = {}

    def start(self) -> None:
        """Load the models and keep the index up to date, in the background."""
        self._background.start()

    def close(self) -> None:
        self._background.stop()
        self._models.close()
        self._searcher.index.close()

    def sync(self, progress: Progress | None = None, through: Stage = Stage.EVERYTHING) -> None:
        """Return once indexing is done up to that stage, or to keywords if there is no embedder.

        `progress` follows the embedding, or the keywords if they are all that is asked for.
        """

        def catch_up() -> None:
            self._searcher.index_keywords(progress if through == Stage.KEYWORDS else None)
            self._searcher.embed(through, progress)

        with self._searcher.claim.held():
            self._retry_after_rebuild(catch_up)
        self._background.wake()

    def get_ready(self, progress: Progress | None = None) -> bool:
        """Index what a query with `wait` would. False if a long backlog is left unembedded."""

        def catch_up() -> bool:
            self._searcher.index_keywords()
            return self._searcher.embed_unless_long(progress)

        return self._retry_after_rebuild(catch_up)

    def backlog(self) -> BacklogStatus:
        """How far embedding had got when this process last did any."""
        return self._searcher.vectors.backlog.status()

    def postpone_backlog(self) -> None:
        """Leave the messages that wait to be embedded until `resume_backlog`, or a restart."""
        self._searcher.vectors.postpone()

    def resume_backlog(self) -> None:
        self._searcher.vectors.resume()
        self._background.wake()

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
                self._load_everything()
            started = time.perf_counter()
            carried = always or self.always(0, now)
            with (
                self._searcher.vectors.paused(),
                self._searcher.rank(
                    text,
                    now,
                    deadline=deadline,
                    recent=recent,
                    introduction=carried.introduction,
                    page=page,
                ) as ranked,
            ):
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
            self._background.wake()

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
                self.get_ready()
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
        embedding = self._models.start_embedding(asked, time.monotonic() + _RATING_DEADLINE)()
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

    def _catch_up(self, interrupted: Callable[[], bool]) -> bool:
        return self._retry_after_rebuild(lambda: self._searcher.catch_up(interrupted))

    def _load_everything(self) -> None:
        pipeline = self._models.pipeline()
        self.get_ready()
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
