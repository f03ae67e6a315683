"""An open home folder: its settings, clock, memory, recall and model, wired together once."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dormouse import settings as configuration
from dormouse.errors import StorageError
from dormouse.lang.translation import _
from dormouse.memory import MemoryStore, changes, languages, layout
from dormouse.memory.erasing.forgotten import UNSCRUBBED
from dormouse.progress import RunningImports
from dormouse.settings import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, Settings
from dormouse.state import State

if TYPE_CHECKING:
    from dormouse.archive.backups import Backups
    from dormouse.archive.exports import Exported
    from dormouse.connect import Servers
    from dormouse.llm import Ledger, Model
    from dormouse.recall import Recall

_ANNOUNCED = "languages.announced"
_SMALL_BACKLOG = 500  # passages: a few seconds of embedding


class Home:
    """Opening one is quick: each part is imported and loaded when it is first needed."""

    def __init__(
        self,
        settings: Settings,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        *,
        read_only: bool = False,
    ) -> None:
        """`read_only` is for dry runs: memory/ refuses writes, and a new home is not created."""
        self._closing = ExitStack()
        is_stand_in = read_only and not (settings.data_dir / "state.sqlite").exists()
        self.settings = self._stand_in(settings) if is_stand_in else settings
        self._clock = clock
        self._zone = settings.zone
        self._recall: Recall | None = None
        self._opening = threading.Lock()
        self.imports = RunningImports()
        self.state = State(self.settings.data_dir / "state.sqlite", self.now)
        self._closing.callback(self.state.close)
        if settings.unchosen_providers:
            from dormouse.llm import keep_provider

            self.settings = keep_provider(self.settings, self.state)
        self.memory = self._open_memory(read_only=is_stand_in)
        # On a disk that cannot be written, reading still works and shows nothing forgotten.
        with suppress(StorageError):
            self.erase_returned()
        self.memory.tree.read_only = read_only
        self._seen: tuple[str, ...] = ()
        self._suggested = ""
        with suppress(StorageError):
            self._suggested = self.state.value(languages.SUGGESTED) or ""
            self._seen = languages.seen(self.memory)
        if missing := self.memory.tree.why_missing():
            newest = [
                _("The newest backup is {path}").format(path=b.path) for b in self.backups.all()[:1]
            ]
            self.state.notices.announce(" ".join([missing, *newest]))

    @classmethod
    def at(cls, folder: Path | None, now: datetime | None, *, read_only: bool = False) -> "Home":
        """The home in `folder`, or the default one. `now` stands in for the clock."""
        loaded = configuration.load(folder, create=not read_only)
        stopped = now and now.replace(tzinfo=now.tzinfo or loaded.zone)
        return cls(loaded, lambda: stopped or datetime.now(UTC), read_only=read_only)

    def now(self) -> datetime:
        return self._clock().astimezone(self._zone)

    @property
    def owner(self) -> str:
        """The name under which the owner's messages are journalled."""
        return self.settings.owner_name or "Owner"

    @property
    def language(self) -> str:
        """The code of the language that the bot speaks. It reads no file and takes no lock."""
        return self.settings.language or next(iter(self._seen), self._suggested) or "en"

    @property
    def languages(self) -> frozenset[str]:
        """The codes of the languages that the owner writes in. Empty until any is known."""
        from dormouse.lang.language import code_of

        return frozenset([*self._seen, *map(code_of, self.settings.languages)]) - {""}

    @property
    def is_multilingual(self) -> bool:
        """Whether the owner writes another language than English, and so needs its models."""
        return bool(self.languages - {"en"})

    @property
    def embedder(self) -> str:
        """The name of the embedder that recall uses."""
        default = MULTILINGUAL_EMBEDDER if self.is_multilingual else ENGLISH_EMBEDDER
        return self.settings.embedder or default

    def suggest_language(self, tag: str | None) -> None:
        """Telegram's setting, such as "pt-br". It is spoken until the messages show a language."""
        from dormouse.lang.language import code_of

        if tag and (code := code_of(tag)) not in ("", self._suggested):
            self._suggested = code
            with suppress(StorageError):
                self.state.set_value(languages.SUGGESTED, code, durable=False)

    def notice_languages(self, text: str | None = None) -> None:
        """Call it after the owner's words are stored, with their `text` if it is one message."""
        from dormouse.lang.language import language_of

        with suppress(StorageError):
            self._seen = languages.seen(self.memory)
            if text is None or language_of(text) not in ("", *self._seen[:1]):
                self._seen = languages.survey(self.memory)

    @property
    def recall(self) -> "Recall":
        from dormouse.recall import Recall

        if self._recall is None:
            self.notice_languages()  # notes may have been added by hand
        wanted = self.embedder, self.languages - {"en"}
        if (opened := self._recall) and (opened.embedder, opened.languages) != wanted:
            self._close_recall()
        with self._opening:
            recall = self._recall or Recall(self.memory, self.settings, self.state, *wanted)
            is_new, self._recall = self._recall is None, recall
        if is_new and recall.languages and not self.settings.embedder:
            self._announce_multilingual()
        return recall

    @cached_property
    def ledger(self) -> "Ledger":
        from dormouse.llm import Ledger

        return Ledger(self.state, self.settings, self.now)

    @cached_property
    def model(self) -> "Model":
        from dormouse.llm import open_model

        return open_model(self.settings.chat_model, self.settings, self.state.notices)

    @cached_property
    def servers(self) -> "Servers":
        from dormouse.connect import Servers

        return self._closing.enter_context(closing(Servers(self.settings, self.state)))

    @property
    def backups(self) -> "Backups":
        from dormouse.archive.backups import Backups

        return Backups(self.memory, self.settings, self.now)

    def export(self, destination: Path, *, private: bool = False) -> "Exported":
        from dormouse.archive.exports import export

        return export(self.memory, self.settings, self.now(), destination, private=private)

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
        if changed & {"spacy_model", "linked_folders"}:
            self._close_recall()
            self.memory = self._open_memory()
        if "owner_name" in changed:
            self._name_profile()

    def erase_returned(self) -> None:
        """Erase again what an old copy brought back, and finish a forget that was interrupted."""
        if self.memory.forgotten.ids():
            from dormouse.memory.erasing.returned import erase_returned

            erase_returned(self.memory)
            if self.state.value(UNSCRUBBED):
                self.scrub()

    def scrub(self) -> list[str]:
        """A forget's last step, for both databases and the backups. Returns those out of reach."""
        self.recall.purge()
        self.state.scrub()
        unreached = self.backups.erase_forgotten()
        self.state.set_value(UNSCRUBBED, None)
        return unreached

    def close(self) -> None:
        """Makes the day's backup, for an owner who runs no bot. A reader never waits for one."""
        with self._closing:
            self._close_recall()
            if self.memory.tree.was_written:
                self.memory.tree.was_written = False
                self.backups.make_if_due()

    def _stand_in(self, settings: Settings) -> Settings:
        """A temporary home, which sees any notes that the real one has."""
        from tempfile import TemporaryDirectory

        folder = Path(self._closing.enter_context(TemporaryDirectory()))
        if settings.memory_dir.exists():
            (folder / "memory").symlink_to(settings.memory_dir)
        return replace(settings, home=folder)

    def _open_memory(self, *, read_only: bool = False) -> MemoryStore:
        settings = self.settings
        return MemoryStore(
            settings.memory_dir, self.state, settings.linked_folders, read_only=read_only
        )

    def _announce_multilingual(self) -> None:
        with suppress(StorageError):
            if not (self.state.value(_ANNOUNCED) or self.memory.tree.read_only):
                self.state.set_value(_ANNOUNCED, "1", durable=False)
                self.state.notices.announce(
                    _(
                        "You write in a language other than English, so I am switching to "
                        "multilingual models, which are downloaded once. Until they have read "
                        "your memory, I recall by keywords."
                    )
                )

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
