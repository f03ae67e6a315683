"""Loads the embedder and spaCy in the background. Recall works without either."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from dormouse.errors import StorageError
from dormouse.lang.translation import N_, _
from dormouse.models import hub
from dormouse.models.embedder import Embedder, QueryEmbedding, load_embedder
from dormouse.models.threads import in_background
from dormouse.settings import Settings
from dormouse.state import Notices

if TYPE_CHECKING:
    from spacy.language import Language

Result = TypeVar("Result")

_STALLED = N_(
    "The embedder has stalled, so recall goes by keywords alone. If it lasts, restart me."
)
_FIRST_RETRY, _LAST_RETRY = 60.0, 3600.0  # seconds before a model that failed is loaded again
_BLANK = "blank"
_loading = threading.Lock()


class Models:
    def __init__(self, settings: Settings, notices: Notices, embedder: str) -> None:
        self._name = embedder
        self._settings = settings
        self._notices = notices
        self._lock = threading.Lock()
        self._embedder: Future[Embedder | None] | None = None
        self._pipeline: Future[Language] | None = None
        self._overdue: Future[QueryEmbedding | None] | None = None
        self._missed_deadline: float | None = None
        self._failures: dict[str, tuple[float, float]] = {}
        """By model: when it last failed to load, and how long to wait before the next try."""
        self._notice_lock = threading.Lock()
        self._closed = False
        self.may_download = True
        self.problem: str | None = None
        """Why there is no embedder."""

    def embedder(self, timeout: float | None = None) -> Embedder | None:
        """None if it fails to load, or is not ready within `timeout` seconds."""
        with self._lock:
            if self._embedder is None or self._is_due_again("embedder", self._embedder):
                self._embedder = in_background(self._load_embedder)
            loading = self._embedder
        return _within(loading, 0 if self.problem and timeout is not None else timeout)

    def pipeline(self) -> "Future[Language]":
        with self._lock:
            if self._pipeline is None or self._is_due_again("spacy", self._pipeline):
                self._pipeline = in_background(self._load_pipeline)
            return self._pipeline

    def loaded_pipeline(self) -> "Language | None":
        return _within(self._pipeline, 0) if self._pipeline else None

    def start_embedding(
        self, text: str, until: float | None
    ) -> Callable[[], QueryEmbedding | None]:
        """Start embedding a query. Call the result to get it, or None if `until` passes."""

        def left() -> float | None:
            return None if until is None else max(0.0, until - time.monotonic())

        def work() -> QueryEmbedding | None:
            embedder = self.embedder(left())
            return embedder.question(text) if embedder and embedder.understands(text) else None

        def result() -> QueryEmbedding | None:
            self._overdue = None if wait([working], left()).done else working
            if self._overdue:
                self._missed_deadline = until
                return None
            if error := working.exception():
                failed = _(
                    "The embedder failed ({error}), so recall went by keywords. "
                    "If it goes on, set another with DORMOUSE_EMBEDDER."
                )
                self.notify("embedder", failed.format(error=type(error).__name__))
                return None
            return working.result()

        if until is not None and self._overdue and not self._overdue.done():
            # One recall embeds twice by the same deadline, and being late once is no stall.
            if until != self._missed_deadline:
                self.notify("embedder slow", _(_STALLED))
            return lambda: None
        if self._overdue:
            self.notify("embedder slow", None)
        working = in_background(work)
        return result

    def notify(self, key: str, text: str | None) -> None:
        """Post a notice, or clear it. A storage error here must not fail the recall."""
        with self._notice_lock, suppress(StorageError):
            if self._closed:
                return
            if text:
                self._notices.post(key, text)
            else:
                self._notices.clear(key)

    def clear_once_seen(self, key: str) -> None:
        """Clear a notice about a resolved problem, once the owner has seen it."""
        with self._notice_lock:
            if not self._closed and all(notice.key != key for notice in self._notices.untold()):
                self._notices.clear(key)

    def close(self) -> None:
        """A model may finish loading after the home has closed, and must then post no notice."""
        with self._notice_lock:
            self._closed = True

    def _is_due_again(self, model: str, loading: Future[Any]) -> bool:
        failed_at, pause = self._failures.get(model, (math.inf, 0))
        return loading.done() and time.monotonic() > failed_at + pause

    def _loaded(self, model: str, problem: str | None) -> None:
        """Record how loading went. Each failure in a row doubles the wait before the next try."""
        pause = self._failures.pop(model, (0, _FIRST_RETRY / 2))[1]
        if problem:
            self._failures[model] = time.monotonic(), min(2 * pause, _LAST_RETRY)
        self.notify(model, problem)

    def _load_embedder(self) -> Embedder | None:
        try:
            if not (self.may_download or hub.on_disk(self._name)):
                return None
            embedder = load_embedder(self._name)
        except hub.ModelUnavailable as error:
            self.problem = str(error)
            self._loaded(
                "embedder",
                _("{error} Until then, recall goes by keywords alone.").format(error=error),
            )
            return None
        self.problem = None
        self._loaded("embedder", None)
        return embedder

    def _load_pipeline(self) -> "Language":
        name = self._settings.spacy_model
        pipeline, as_asked = _spacy_pipeline(name)
        missing = _(
            "spaCy's {name} is not available, so names are recognised from your notes alone. "
            "Install it with `{command}`, or set spacy_model to blank."
        ).format(name=name, command=f"{hub.PYTHON} -m spacy download {name}")
        self._loaded("spacy", None if as_asked else missing)
        return pipeline


def _within(future: Future[Result], timeout: float | None) -> Result | None:
    try:
        return future.result(timeout)
    except TimeoutError:
        return None


def _spacy_pipeline(name: str) -> tuple["Language", bool]:
    """The pipeline, and False if a blank one had to stand in for it."""
    with _loading:
        try:
            return _load_spacy(name), True
        except (OSError, ValueError, hub.ModelUnavailable):
            return _load_spacy(_BLANK), False


@lru_cache(maxsize=2)
def _load_spacy(name: str) -> "Language":
    import spacy

    if name == _BLANK:
        blank = spacy.blank("en")
        blank.add_pipe("sentencizer")
        return blank
    with suppress(OSError):  # installed as a package, or a folder
        return spacy.load(name)
    return spacy.load(hub.spacy_pipeline(name))
