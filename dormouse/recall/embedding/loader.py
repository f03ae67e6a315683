"""The embedder and spaCy, loaded behind the chat. Recall goes on without either."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from dormouse.errors import StorageError
from dormouse.recall.embedding.embedder import (
    Embedder,
    EmbedderError,
    QueryEmbedding,
    load_embedder,
)
from dormouse.recall.query.entities import load_pipeline
from dormouse.settings import Settings
from dormouse.state import Notices

if TYPE_CHECKING:
    from spacy.language import Language

Result = TypeVar("Result")

_STALLED = "The embedder has stalled, so recall goes by keywords alone. If it lasts, restart me."
_RETRY = 600.0  # seconds before a failed download is tried again


class Models:
    def __init__(self, settings: Settings, notices: Notices) -> None:
        self._settings = settings
        self._notices = notices
        self._lock = threading.Lock()
        self._embedder: Future[Embedder | None] | None = None
        self._pipeline: Future[Language] | None = None
        self._overdue: Future[QueryEmbedding | None] | None = None
        self._failed_at = 0.0
        self._telling = threading.Lock()
        self._closed = False
        self.problem: str | None = None
        """Why there is no embedder."""

    def embedder(self, patience: float | None = None) -> Embedder | None:
        """None if it cannot be had, or not within `patience` seconds."""
        with self._lock:
            if self._embedder is None or (
                self.problem
                and self._embedder.done()
                and time.monotonic() > self._failed_at + _RETRY
            ):
                self._embedder = _in_background(self._load_embedder)
            loading = self._embedder
        return _within(loading, 0 if self.problem and patience is not None else patience)

    def pipeline(self) -> "Future[Language]":
        with self._lock:
            self._pipeline = self._pipeline or _in_background(self._load_pipeline)
            return self._pipeline

    def loaded_pipeline(self) -> "Language | None":
        return _within(self._pipeline, 0) if self._pipeline else None

    def understand(self, text: str, until: float | None) -> Callable[[], QueryEmbedding | None]:
        """Starts to embed a question. What is returned gives the result, or None at `until`."""

        def left() -> float | None:
            return None if until is None else max(0.0, until - time.monotonic())

        def work() -> QueryEmbedding | None:
            embedder = self.embedder(left())
            return embedder.question(text) if embedder and embedder.understands(text) else None

        def result() -> QueryEmbedding | None:
            self._overdue = None if wait([working], left()).done else working
            if self._overdue:
                return None
            if error := working.exception():
                cause = f"The embedder failed ({type(error).__name__}), so recall went by keywords."
                self.tell("embedder", f"{cause} If it goes on, set another with DORMOUSE_EMBEDDER.")
                return None
            return working.result()

        if until is not None and self._overdue and not self._overdue.done():
            self.tell("embedder slow", _STALLED)
            return lambda: None
        if self._overdue:
            self.tell("embedder slow", None)
        working = _in_background(work)
        return result

    def tell(self, key: str, text: str | None) -> None:
        """Post a notice, or clear it. Recall must not fail for want of a place to say so."""
        with self._telling, suppress(StorageError):
            if self._closed:
                return
            if text:
                self._notices.post(key, text)
            else:
                self._notices.clear(key)

    def withdraw_once_told(self, key: str) -> None:
        """For trouble that has mended itself."""
        with self._telling:
            if not self._closed and all(notice.key != key for notice in self._notices.untold()):
                self._notices.clear(key)

    def close(self) -> None:
        """A model may finish loading after the home has closed, and must then tell nothing."""
        with self._telling:
            self._closed = True

    def _load_embedder(self) -> Embedder | None:
        try:
            embedder = load_embedder(self._settings.embedder)
        except EmbedderError as error:
            self._failed_at, self.problem = time.monotonic(), str(error)
            self.tell("embedder", f"{error} Until then, recall goes by keywords alone.")
            return None
        self.problem = None
        self.tell("embedder", None)
        return embedder

    def _load_pipeline(self) -> "Language":
        name = self._settings.spacy_model
        pipeline, as_asked = load_pipeline(name)
        missing = (
            f"spaCy's {name} cannot be had, so names are recognised from your notes alone. "
            f"Install it with `python -m spacy download {name}`, or set spacy_model to blank."
        )
        self.tell("spacy", None if as_asked else missing)
        return pipeline


def _in_background(work: Callable[[], Result]) -> Future[Result]:
    """On a daemon thread, unlike an executor's, so that what hangs cannot block the exit."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 (whoever asks for the result gets it)
            future.set_exception(error)

    threading.Thread(target=run, name="recall models", daemon=True).start()
    return future


def _within(future: Future[Result], patience: float | None) -> Result | None:
    try:
        return future.result(patience)
    except TimeoutError:
        return None
