"""Ranks passages for a message, using the index, its columns in memory and the models."""

import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from dormouse.memory import MemoryStore, Message, Note, Stamp, day_path, layout, mask
from dormouse.models.arrays import Flags, flags
from dormouse.models.classifier import Intent
from dormouse.recall.index.background import IndexingLock
from dormouse.recall.index.backlog import Stage
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.database import BusyIndexError, Index
from dormouse.recall.index.indexer import Indexer, Progress, Situations
from dormouse.recall.index.passages import Passage, Trait
from dormouse.recall.index.queries import IndexReader
from dormouse.recall.index.vectors import VectorIndexer
from dormouse.recall.loader import Models
from dormouse.recall.query.names import Names, carried_over
from dormouse.recall.query.question import Cue, shortened
from dormouse.recall.rank.feedback import Feedback
from dormouse.recall.rank.keywords import match_keywords
from dormouse.recall.rank.score import RankedQuery, rank
from dormouse.settings import Settings
from dormouse.state import State

# Characters that are embedded before answering: about three seconds, and half a minute.
SHORT_WAIT, LONG_WAIT = 120_000, 1_200_000


@dataclass(frozen=True)
class Scope:
    """What an agent's query may find."""

    allows: Callable[[Passage], bool]
    for_work: bool = False
    """Only what agents saved, lessons, procedures and project notes, and nothing on health."""


class Searcher:
    def __init__(
        self,
        memory: MemoryStore,
        settings: Settings,
        state: State,
        embedder: str,
        languages: Collection[str] = (),
    ) -> None:
        self._memory = memory
        self._languages = languages
        self.models = Models(settings, state.notices, embedder)
        self.index = Index(settings.data_dir / "index.sqlite", embedder)
        self.situations = Situations(state)
        self.indexer = Indexer(memory, self.index, self.situations)
        self.vectors = VectorIndexer(self.index)
        self.lock = IndexingLock(settings.data_dir / "index.lock")
        self.feedback = Feedback(memory.tree, embedder)
        self._columns = PassageColumns()  # guarded by the reader's lock
        self._kinds: tuple[object, dict[str, list[float]]] = (None, {})
        self._named: tuple[dict[str, Stamp], Names] | None = None

    def names(self, files: dict[str, Stamp] | None = None) -> Names:
        files = self._memory.tree.note_files() if files is None else files
        named = self._named
        if named is None or named[0] != files:
            named = self._named = (files, Names(self._memory.notes))
        return named[1]

    def index_keywords(self, progress: Progress | None = None) -> None:
        self.index.add_stems(self._languages)
        self.indexer.index_notes(self._memory.tree.note_files())
        self.indexer.index_days(progress=progress)

    def embed(self, through: Stage, progress: Progress | None = None) -> None:
        backlog = self.vectors.backlog
        before = backlog.finished
        for _ in self._embedding(through):
            if progress:
                done = backlog.finished - before
                progress(done, done + backlog.cost(through))

    def embed_within(self, most: int, progress: Progress | None = None) -> None:
        """Embed all that waits, or else the notes alone, if that is at most `most` characters."""
        most = min(most, SHORT_WAIT) if self.lock.is_held() else most
        for stage in (Stage.EVERYTHING, Stage.NOTES):
            if self.vectors.waiting(stage) <= most:
                self.embed(stage, progress)
                return

    def embed_notes(self, most: int = sys.maxsize) -> None:
        self.indexer.index_notes(self._memory.tree.note_files())
        self.models.embedder()
        if self.vectors.waiting(Stage.NOTES) <= most:
            self.embed(Stage.NOTES)

    def catch_up(self, interrupted: Callable[[], bool]) -> bool:
        """Index in the background, unless a command is doing so. False if work is left."""
        if self.lock.is_held():
            self.warm()
            return False
        self.index_keywords()
        self.warm()
        self.models.pipeline()
        for done, _ in enumerate(self._embedding(Stage.EVERYTHING)):
            self.warm()  # so that no query has to load the new vectors
            if done and (interrupted() or self.lock.is_held()):
                return False
        return True

    def _embedding(self, through: Stage) -> Iterator[None]:
        """Yields before the first portion, if there is one, and after each."""
        if self.vectors.waiting(through) and (embedder := self.models.embedder()):
            yield
            while not self.indexer.stopping.is_set() and self.vectors.embed_next(embedder, through):
                yield

    def passage(self, id: str) -> Passage | None:
        with self.index.read() as index:
            found = index.passage(id)
        if found and self.indexer.is_current(found.path):
            return found
        self.index_keywords()
        with self.index.read() as index:
            return index.passage(id)

    def warm(self) -> None:
        self.names()
        _blas()
        with self.index.read() as index:
            self._columns.refresh(index)

    @contextmanager
    def rank(
        self,
        text: str,
        now: datetime,
        *,
        deadline: float | None = None,
        recent: Sequence[Message] = (),
        introduction: str | None = None,
        page: str = "",
        notes_only: bool = False,
        scope: Scope | None = None,
    ) -> Iterator[RankedQuery]:
        """Leaves out the `recent` turns and, given its `introduction`, a system prompt's prose."""
        until = None if deadline is None else time.monotonic() + deadline
        said, text = text, shortened(mask(text).encode(errors="replace").decode())

        def is_follow_up() -> bool:
            alone = self.models.start_embedding(text.strip(), until)()
            return bool(alone and alone.is_for(Intent.FOLLOW_UP))

        subject, context = (mask(page), "") if page else carried_over(said, recent, is_follow_up)
        # Embed on another thread while this one does the keyword work.
        embedded = self.models.start_embedding(f"{subject} {text}".strip(), until)
        files = self._memory.tree.note_files()
        in_prompt = {message.id for message in recent}
        with suppress(BusyIndexError):
            self.indexer.index_notes(files, until)
            if not notes_only:
                days = {day_path(now.date() - timedelta(back)) for back in (0, 1)}
                days |= {message.path for message in recent}
                self.indexer.index_latest_days(days, until, in_prompt)
        names = self.names(files)
        nlp = None if notes_only else self.models.loaded_pipeline()
        question = names.parse(text, subject, context, now, self._speakers(), nlp)
        if scope:
            question = replace(question, for_agent=True)
        if page:
            question = replace(question, cues=Cue.PERSONAL)
        hidden = set() if introduction is None else names.in_system_prompt(introduction)
        with self.index.read() as index, _one_thread():
            columns = self._columns
            columns.refresh(index)
            shown = columns.alive & columns.has(Trait.NOTE) if notes_only else columns.alive.copy()
            shown[columns.slots(index.rows_of(hidden | in_prompt))] = False
            work = _work_passages(names.notes, columns, index) if scope else None
            if scope and scope.for_work and work is not None:
                shown, work = shown & work, None
            matched = match_keywords(question, columns, index, shown) if shown.any() else None
            embedding, ranking = embedded(), None
            if page and embedding:
                embedding = replace(embedding, intents=np.eye(len(Intent))[Intent.ADVICE])
            if embedding and Cue.VAGUE in question.cues and question.periods:
                # It has no topic, and would only resemble old messages that say "yesterday".
                embedding = replace(embedding, vector=np.zeros_like(embedding.vector))
            if matched:
                allows = scope.allows if scope else None
                ranking = rank(
                    question, embedding, matched, columns, index, self.feedback, names, allows
                )
            yield RankedQuery(question, embedding, ranking, columns, index, names, work)

    def fact_kinds(self) -> dict[str, list[float]]:
        """By id, each embedded fact's probability of each `Kind`. Cached until one changes."""
        with self.index.read() as index:
            columns = self._columns
            columns.refresh(index)
            slots = columns.statements.slots
            facts = np.flatnonzero(columns.alive[slots] & columns.statements.has(Trait.FACT))
            rows = columns["row"][slots[facts]]
            if (key := (index.edition(), rows.tobytes())) != self._kinds[0]:
                kinds = (columns.statements.kinds[facts] / 255).tolist()
                self._kinds = key, dict(zip(index.ids(rows.tolist()), kinds, strict=True))
            return self._kinds[1]

    def _speakers(self) -> list[str]:
        with self.index.read() as index:
            self._columns.refresh(index)
            return self._columns.people()


def _work_passages(notes: list[Note], columns: PassageColumns, index: IndexReader) -> Flags:
    paths = [
        note.path
        for note in notes
        if note.by_agent
        or (note.is_project and not note.is_profile)
        or (layout.type_of(note.path) == "procedure" and note.path != layout.RULES.path)
    ]
    work: Flags = flags(len(columns), [columns.slots(index.rows_in(paths))]) & ~columns.on_health()
    return work


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _one_thread() -> AbstractContextManager[object]:
    """The matrices are small, and a second thread would wait for a core that may be busy."""
    limited: AbstractContextManager[object] = _blas().limit(limits=1)
    return limited
