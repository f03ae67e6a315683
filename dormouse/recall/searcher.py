"""The index, its copy in memory and the models, brought together to rank for a question."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from threadpoolctl import ThreadpoolController

from dormouse.memory import Memory, Message, Stamp, day_path, mask
from dormouse.recall.embedding.embedder import QueryEmbedding
from dormouse.recall.embedding.loader import Models
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.database import BusyIndexError, Index
from dormouse.recall.index.indexer import Indexer, Progress
from dormouse.recall.index.passages import Passage
from dormouse.recall.index.queries import Snapshot
from dormouse.recall.query.names import Names, carried_over
from dormouse.recall.query.question import Question, shortened
from dormouse.recall.rank.feedback import Feedback
from dormouse.recall.rank.keywords import sweep
from dormouse.recall.rank.score import Ranking, rank
from dormouse.settings import Settings
from dormouse.state import Notices


@dataclass(frozen=True)
class RankedQuery:
    """A question and its ranking, while the index that they come from is held still."""

    question: Question
    meaning: QueryEmbedding | None
    ranking: Ranking | None
    """None in an empty memory."""
    catalogue: PassageColumns
    index: Snapshot
    names: Names
    hidden: Collection[str]

    def passages(self, rows: Sequence[int]) -> list[Passage]:
        return [self.names.cautioned(passage) for passage in self.index.passages(rows)]


class Searcher:
    def __init__(self, memory: Memory, settings: Settings, notices: Notices) -> None:
        self._memory = memory
        self.models = Models(settings, notices)
        self.index = Index(settings.data_dir / "index.sqlite", settings.embedder)
        self.indexer = Indexer(memory, self.index)
        self.feedback = Feedback(memory.tree, settings.embedder)
        self._catalogue = PassageColumns()  # touched only inside a snapshot, which is one at a time
        self._named: tuple[dict[str, Stamp], Names] | None = None

    def names(self, files: dict[str, Stamp] | None = None) -> Names:
        files = self._memory.tree.note_files() if files is None else files
        named = self._named
        if named is None or named[0] != files:
            named = self._named = (files, Names(self._memory.notes))
        return named[1]

    def index_keywords(self, progress: Progress | None = None) -> None:
        self.indexer.follow_notes(self._memory.tree.note_files())
        self.indexer.follow_days(progress=progress)

    def embed(self, progress: Progress | None = None, *, hurry: bool = False) -> None:
        if self.indexer.has_unembedded() and (embedder := self.models.embedder()):
            self.indexer.embed(embedder, progress, hurry=hurry)

    def embed_notes(self) -> None:
        self.indexer.follow_notes(self._memory.tree.note_files())
        if embedder := self.models.embedder():
            self.indexer.embed(embedder, hurry=True, notes_only=True)

    def passage(self, id: str) -> Passage | None:
        with self.index.snapshot() as index:
            found = index.passage(id)
        if found and self.indexer.is_current(found.path):
            return found
        self.index_keywords()
        with self.index.snapshot() as index:
            return index.passage(id)

    def warm(self) -> None:
        self.names()
        _blas()
        with self.index.snapshot() as index:
            self._catalogue.follow(index)

    @contextmanager
    def inquiry(
        self,
        text: str,
        now: datetime,
        *,
        deadline: float | None = None,
        prompt: Sequence[Message] | None = None,
        notes_only: bool = False,
    ) -> Iterator[RankedQuery]:
        """`prompt` is the turns that the model has already; with it, what is standing is too."""
        until = None if deadline is None else time.monotonic() + deadline
        subject, context = carried_over(text, prompt or ())
        text = shortened(mask(text).encode(errors="replace").decode())
        # On another thread, and so on another core, while this one does all that it can without.
        understood = self.models.understand(f"{subject} {text}".strip(), until)
        files = self._memory.tree.note_files()
        in_prompt = {message.id for message in prompt or ()}
        with suppress(BusyIndexError):
            self.indexer.follow_notes(files, until)
            if not notes_only:
                days = {day_path(now.date() - timedelta(back)) for back in (0, 1)}
                days |= {message.path for message in prompt or ()}
                self.indexer.follow_latest_days(days, until, in_prompt)
        names = self.names(files)
        nlp = None if notes_only else self.models.loaded_pipeline()
        question = names.read(text, subject, context, now, self._speakers(), nlp)
        hidden = set() if prompt is None else names.standing | in_prompt
        with self.index.snapshot() as index, _one_thread():
            catalogue = self._catalogue
            catalogue.follow(index)
            swept = sweep(question, catalogue, index, hidden, notes_only)
            meaning, ranking = understood(), None
            if swept:
                ranking = rank(
                    question, meaning, swept, catalogue, index, self.feedback, names.successors
                )
            yield RankedQuery(question, meaning, ranking, catalogue, index, names, hidden)

    def _speakers(self) -> list[str]:
        with self.index.snapshot() as index:
            self._catalogue.follow(index)
            return self._catalogue.people()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _one_thread() -> AbstractContextManager[object]:
    """The matrices are small, and a second thread would wait for a core that may be busy."""
    limited: AbstractContextManager[object] = _blas().limit(limits=1)
    return limited
