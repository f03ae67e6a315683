"""The facade through which the rest of the program searches memory."""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import numpy as np

from dormouse.errors import StorageError
from dormouse.lang.dates import Period
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _
from dormouse.lang.words import terms
from dormouse.memory import Fact, MemoryStore, Message, Stamp, mask
from dormouse.memory.secrets import PLACEHOLDER, Secrets, is_distinctive
from dormouse.models.arrays import Floats
from dormouse.models.classifier import Kind
from dormouse.models.embedder import Embedder
from dormouse.models.hub import ModelUnavailable
from dormouse.recall.always import Always, choose
from dormouse.recall.block.render import Hit, total_lines, with_total
from dormouse.recall.block.results import best_facts, results
from dormouse.recall.block.select import build_block
from dormouse.recall.index.background import BackgroundIndexing
from dormouse.recall.index.backlog import BacklogStatus, Stage
from dormouse.recall.index.database import DamagedIndexError, UnwritableIndexError
from dormouse.recall.index.indexer import Progress
from dormouse.recall.index.passages import Passage, clear_text_cache
from dormouse.recall.query.names import Names
from dormouse.recall.query.question import needs_no_recall, shortened
from dormouse.recall.searcher import LONG_WAIT, SHORT_WAIT, Scope, Searcher
from dormouse.settings import Settings
from dormouse.state import State
from dormouse.tallies.book import Counted, TallyBook
from dormouse.tallies.totals import Selection, described

if TYPE_CHECKING:
    from spacy.language import Language

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_RATING_DEADLINE = 30.0  # seconds
_NO_TIME = datetime(1900, 1, 1, tzinfo=UTC)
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
    always: str = ""
    """For the API: what the system prompt should carry."""
    chart: Selection | None = None
    """The records of which the message asks for a chart."""


@dataclass(frozen=True)
class Health:
    """How much of the index is built."""

    passages: int
    embedded: int
    problem: str | None = None
    """What is wrong with the index, and the remedy."""


def _retried(
    method: Callable[Concatenate["Recall", Arguments], Result],
) -> Callable[Concatenate["Recall", Arguments], Result]:
    @wraps(method)
    def retried(self: "Recall", /, *given: Arguments.args, **named: Arguments.kwargs) -> Result:
        return self._retry_after_rebuild(partial(method, self, *given, **named))

    return retried


class Recall:
    def __init__(
        self,
        memory: MemoryStore,
        settings: Settings,
        state: State,
        embedder: str,
        languages: frozenset[str],
    ) -> None:
        """`languages` are the owner's, other than English."""
        self.embedder, self.languages = embedder, languages
        self._memory = memory
        self._settings = settings
        self._searcher = Searcher(memory, settings, state, embedder, languages)
        self._models = self._searcher.models
        self._background = BackgroundIndexing(
            self._catch_up, self._models, self._searcher.indexer.stopping
        )
        self._always: dict[int, tuple[tuple[object, ...], Always]] = {}
        self._scope: Scope | None = None
        self._secrets: dict[tuple[str, Stamp | None], dict[str, str]] = {}
        self.tallies = TallyBook(memory, self._models.embedder, embedder)

    def within(self, scope: Scope) -> "Recall":
        """The same index and models, for an agent: its queries find only what `scope` allows."""
        scoped = copy(self)
        scoped._scope = scope
        return scoped

    def start(self) -> None:
        """Load the models and keep the index up to date, in the background."""
        self._background.start()

    def close(self) -> None:
        self._background.stop()
        self._models.close()
        self._searcher.index.close()

    @_retried
    def sync(self, progress: Progress | None = None, through: Stage = Stage.EVERYTHING) -> None:
        """Return once indexing is done up to that stage, or to keywords if there is no embedder.

        `progress` follows the embedding, or the keywords if they are all that is asked for.
        """
        with self._searcher.lock.held():
            self._searcher.index_keywords(progress if through == Stage.KEYWORDS else None)
            self._searcher.embed(through, progress)
        self._background.wake()

    @_retried
    def get_ready(self, progress: Progress | None = None, *, briefly: bool = False) -> None:
        """Index what a query with `wait` would. A long backlog is left unembedded."""
        self._searcher.index_keywords()
        self._searcher.embed_within(SHORT_WAIT if briefly else LONG_WAIT, progress)

    def still_reading(self) -> str:
        """What to tell whoever searches while a long backlog waits. Usually empty."""
        if self._models.problem or self._searcher.vectors.waiting(Stage.EVERYTHING) <= SHORT_WAIT:
            return ""
        health = self.health()
        return _(
            "I am still reading {waiting} of {total} "
            "passages, which until then are found by keyword only."
        ).format(
            waiting=spoken_number(health.passages - health.embedded),
            total=spoken_number(health.passages),
        )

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
            carried = always or (Always() if self._scope else self.always(0, now))
            with (
                self._searcher.vectors.paused(),
                self._searcher.rank(
                    text,
                    now,
                    deadline=deadline,
                    recent=recent,
                    introduction=carried.introduction,
                    page=page,
                    scope=self._scope,
                ) as ranked,
            ):
                # With no embedding, the embedder is missing or late, and must not be waited for.
                may_count = ranked.embedding and not (self._scope or page)
                counted = self.tallies.answer(text, now, deadline) if may_count else None
                total = total_lines(counted.lines, room) if counted else ""
                block, hits, relevant = build_block(ranked, room - len(total), carried.facts)
            ms = round(1000 * (time.perf_counter() - started), 2)
            found = Recollection(block, ranked.question.entities, tuple(hits), ms, tuple(relevant))
            return _with_counted(found, counted, total) if counted else found

        if wait:
            return self._retry_after_rebuild(ask)
        try:
            return self._retry_after_rebuild(ask)
        except StorageError as error:
            self._models.notify(
                "index", _("{error} Until then I answer without recall.").format(error=error)
            )
            return Recollection()
        finally:
            self.start()
            self._background.wake()

    @_retried
    def recall_notes(self, text: str, now: datetime, budget: int) -> str:
        """A block from the notes, for a process that answers once: no download, and no spaCy."""
        if needs_no_recall(text, self._settings.skip_words):
            return ""
        self._models.may_download = False
        self._searcher.embed_notes(SHORT_WAIT)
        with self._searcher.rank(text, now, notes_only=True, scope=self._scope) as ranked:
            return build_block(ranked, budget)[0]

    def always(self, budget: int, now: datetime, *, wait: bool = False) -> Always:
        """The facts for the system prompt, in at most `budget` characters. 0 means the profile."""
        if wait and budget:
            self._retry_after_rebuild(lambda: self._searcher.embed_notes(LONG_WAIT))
        names, kinds = self._searcher.names(), _NO_KINDS
        with suppress(StorageError):  # `recall` reports it
            kinds = self._retry_after_rebuild(self._searcher.fact_kinds) if budget else kinds
        inputs, chosen = self._always.get(budget, ((None,) * 3, Always()))
        if inputs[0] is not names or inputs[1] is not kinds or inputs[2] != now.date():
            chosen = choose(names, kinds, budget, now)
            self._always[budget] = (names, kinds, now.date()), chosen
        return chosen

    def names(self) -> Names:
        return self._searcher.names()

    def secrets(self) -> Secrets:
        """For text that leaves the machine: masks the home's distinctive secrets wherever they are.

        The index says where they stand, and their values are kept in this process alone.
        """

        def refresh() -> None:
            if not self._searcher.lock.is_held():
                self._searcher.index_keywords()
            with self._searcher.index.read() as index:
                passages = index.with_placeholders()
            keys = {(p.id, self._memory.tree.stamp(p.path)): p for p in passages}
            for stale in self._secrets.keys() - keys:
                self._secrets.pop(stale, None)
            for key in keys.keys() - self._secrets.keys():
                self._secrets[key] = self._distinctive(keys[key])

        with suppress(StorageError):  # `recall` reports it
            self._retry_after_rebuild(refresh)
        return Secrets({p: v for found in [*self._secrets.values()] for p, v in found.items()})

    def _distinctive(self, passage: Passage) -> dict[str, str]:
        """Of its own secrets, since one that it only repeats may be a stranger's."""
        found, marks = Secrets(), PLACEHOLDER.finditer(passage.text)
        own = (m[0] for m in marks if m[1] == passage.source or m[1].startswith("n"))
        found.look_up(" ".join(own), self._memory, passage.day)
        return {p: v for p, v in found.values.items() if is_distinctive(v, passage.by_owner)}

    def is_lasting(self, sentence: str) -> bool:
        """Whether it states something that will still matter. With no embedder, anything may."""
        embedder = self._models.embedder()
        if embedder is None or not embedder.understands(sentence):
            return True
        ((_text, encoded),) = embedder.encode_passages([sentence])
        return bool(embedder.statement(encoded)[0][Kind.PASSING] < 0.5)

    def embedder_within(self, seconds: float) -> Embedder | None:
        """None if it cannot be loaded, or not by then."""
        return self._models.embedder(seconds)

    def note_situations(self, fact: Fact, situations: Sequence[str]) -> None:
        """Index a fact under the situations in which it will matter. Call it before filing."""
        self._searcher.situations.save(fact, situations)

    @_retried
    def search(self, text: str, now: datetime, limit: int = 10, *, wait: bool = False) -> list[Hit]:
        """The best passages, whole. Includes those that are in the prompt already."""
        if not text.strip():
            return []
        if wait:
            self.get_ready(briefly=True)
        deadline = None if wait else 2 * self._settings.recall_deadline
        with self._searcher.rank(text, now, deadline=deadline, scope=self._scope) as ranked:
            return results(ranked, limit)

    @_retried
    def messages_with(self, text: str, period: Period, part: slice) -> tuple[int, list[Hit]]:
        """How many messages have every word of `text`, and that part of them, newest first."""
        if not terms(text):
            return 0, []
        with self._searcher.index.read() as index:
            rows = index.messages_with(terms(text), period.start, period.end)
            return len(rows), [Hit.of(passage, None) for passage in index.passages(rows[part])]

    def passage(self, id: str) -> Hit | None:
        found = self._searcher.passage(id)
        if found is None or (self._scope and not self._scope.allows(found)):
            return None
        return Hit.of(found, None)

    @_retried
    def related_facts(self, text: str, limit: int = 10) -> list[Fact]:
        """The facts most like `text`, whatever their status. Waits for the embedder."""
        self._searcher.embed_notes()
        with self._searcher.rank(text, _NO_TIME, notes_only=True, scope=self._scope) as ranked:
            found = [(self._memory.notes.get(path), id) for path, id in best_facts(ranked, limit)]
        return [fact for note, id in found if note and (fact := note.fact(id))]

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, centred so that unrelated texts score near zero."""
        embedder = self._models.embedder()
        if embedder is None:
            raise ModelUnavailable(self._models.problem)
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
        self._secrets.clear()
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

    @_retried
    def _catch_up(self, interrupted: Callable[[], bool]) -> bool:
        return self._searcher.catch_up(interrupted)

    def _load_everything(self) -> None:
        pipeline = self._models.pipeline()
        self.get_ready(briefly=self._scope is not None)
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
                "index in memory",
                _("{error} Until a restart, it is kept in memory.").format(error=error),
            )
            self._searcher.index.use_memory()
        return work()


def _with_counted(found: Recollection, counted: Counted, total: str) -> Recollection:
    """The total leads, under its latest record's id. The next few come last, for /why."""
    rows = counted.behind[::-1]
    latest, *earlier = (Hit(r.id, r.path, described(r), 1.0, r.day, "record") for r in rows)
    summary = replace(latest, text=" ".join(counted.lines))
    return replace(
        found,
        block=with_total(found.block, total),
        hits=(summary, *found.hits) if total else found.hits,
        relevant=(summary, *found.relevant, *earlier),
        chart=counted.chart,
    )
