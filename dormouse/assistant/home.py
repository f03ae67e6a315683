"""An open home folder: its settings, clock, memory, recall and model, wired together once."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from dormouse import settings as configuration
from dormouse.assistant.notes.forget_again import erase_returned
from dormouse.assistant.progress import RunningImports
from dormouse.errors import StorageError
from dormouse.llm import Ledger, Model, open_model
from dormouse.memory import UNSCRUBBED, Memory, changes, layout
from dormouse.settings import Settings
from dormouse.state import State

if TYPE_CHECKING:
    from dormouse.recall import Recall

_SMALL_BACKLOG = 500  # passages: a few seconds of embedding


class Home:
    """Opening one is quick: models load when they are first needed."""

    def __init__(
        self, settings: Settings, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self.settings = settings
        self._clock = clock
        self._zone = settings.zone
        self._recall: Recall | None = None
        self._opening = threading.Lock()
        self.imports = RunningImports()
        self.state = State(settings.data_dir / "state.sqlite", self.now)
        self.memory = self._open_memory()
        # On a disk that cannot be written, reading still works and shows nothing forgotten.
        with suppress(StorageError):
            if self.state.value(UNSCRUBBED):
                self.scrub()
            erase_returned(self)
        if missing := self.memory.tree.why_missing():
            self.state.notices.announce(missing)

    def now(self) -> datetime:
        return self._clock().astimezone(self._zone)

    @property
    def owner(self) -> str:
        """The name under which the owner's messages are journalled."""
        return self.settings.owner_name or "Owner"

    @property
    def recall(self) -> "Recall":
        from dormouse.recall import Recall

        with self._opening:
            self._recall = self._recall or Recall(self.memory, self.settings, self.state)
            return self._recall

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.state, self.settings, self.now)

    @cached_property
    def model(self) -> Model:
        return open_model(self.settings.chat_model, self.settings, self.state.notices)

    def index_nearly_ready(self) -> bool:
        """Whether recall can afford to wait for embeddings. False just after a large import."""
        health = self.recall.health()
        return health.passages - health.embedded <= _SMALL_BACKLOG

    def configure(self, **values: object) -> None:
        """Save settings to config.toml, and use them from now on."""
        before, self.settings = self.settings, configuration.save(self.settings, **values)
        changed = {key for key in values if getattr(before, key) != getattr(self.settings, key)}
        self._zone = self.settings.zone
        for part in ("ledger", "model"):
            vars(self).pop(part, None)
        if changed & {"embedder", "spacy_model", "linked_folders"}:
            self._close_recall()
            self.memory = self._open_memory()
        if "owner_name" in changed:
            self._name_profile()

    def scrub(self) -> None:
        """The last step of a forget: no byte of what was erased stays in either database."""
        self.recall.purge()
        self.state.scrub()
        self.state.set_value(UNSCRUBBED, None)

    def close(self) -> None:
        self._close_recall()
        self.state.close()

    def _open_memory(self) -> Memory:
        return Memory(self.settings.memory_dir, self.state, self.settings.linked_folders)

    def _close_recall(self) -> None:
        with self._opening:
            recall, self._recall = self._recall, None
        if recall:
            recall.close()

    def _name_profile(self) -> None:
        unnamed = self.memory.notes.get(layout.owner().path)
        named = layout.owner(self.settings.owner_name)
        if unnamed and unnamed.path != named.path:
            naming = changes.set_field(unnamed, "name", named.name)
            self.memory.apply([naming], "owner", self.now())
            note = self.memory.notes.get(unnamed.path) or unnamed
            self.memory.apply([changes.rename(note, named.path)], "owner", self.now())
