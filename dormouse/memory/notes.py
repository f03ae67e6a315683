"""Looking notes up, with a cache that rereads only changed files."""

import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass

from dormouse.errors import StorageError, UnreadableError
from dormouse.lang.words import fold
from dormouse.memory import layout
from dormouse.memory.erasing.forgotten import Forgotten
from dormouse.memory.files.tree import FORMAT, Stamp, Tree
from dormouse.memory.formats.fact import Fact
from dormouse.memory.formats.note import Note, read_note
from dormouse.memory.upgrade import upgraded_text

PROFILE_CHARS = 2000
RULES_CHARS = 3000


@dataclass(frozen=True)
class Standing:
    """The profile and standing rules: in every system prompt, so never in `<memory>`."""

    profile: tuple[Fact, ...]
    rules: tuple[Fact, ...]
    introduction: str
    """What the profile says outside its bullets."""

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.profile + self.rules


class NoteLookup(ABC):
    """Look-ups that are the same for the notes on disk and for a draft of them."""

    @abstractmethod
    def all(self) -> list[Note]: ...

    @abstractmethod
    def get(self, path: str) -> Note | None: ...

    def facts(self) -> list[Fact]:
        return [fact for note in self.all() for fact in note.facts]

    def fact(self, id: str) -> Fact | None:
        return next((fact for fact in self.facts() if fact.id == id), None)

    def people(self) -> list[Note]:
        return [note for note in self.all() if note.is_person and note.by_owner]

    def named(self, name: str) -> list[Note]:
        """The notes that go by `name`; failing that, the people whose first name it is."""
        wanted = fold(name.replace("-", " "))
        known = [
            (note, [fold(name.replace("-", " ")) for name in note.names])
            for note in self.all()
            if note.by_owner and not note.generated
        ]
        return [note for note, names in known if wanted in names] or [
            note for note, names in known if note.is_person and names[0].split()[:1] == [wanted]
        ]

    def profile(self, owner_name: str | None = None) -> layout.Place:
        """The owner's profile: the one that exists, whatever it is called, or else a new one."""
        new = layout.owner(owner_name)
        found = self.get(new.path) or next(iter(_profiles(self.all())), None)
        return found.place if found else new

    def standing(self) -> Standing:
        """Each part is cut to a fixed size. Recall finds the rest."""
        notes = self.all()
        profiles = _profiles(notes)
        rules = [
            note
            for note in notes
            if note.path.startswith("procedural/") and note.by_owner
            if note.path == layout.RULES.path or note.type in ("rule", "rules")
        ]
        introduction = " ".join(line for note in profiles for line in note.prose)
        return Standing(
            _newest(profiles, PROFILE_CHARS),
            _newest(rules, RULES_CHARS),
            introduction[:PROFILE_CHARS],
        )


class Notes(NoteLookup):
    def __init__(self, tree: Tree, forgotten: Forgotten) -> None:
        self._forgotten = forgotten
        self._tree = tree
        self._outdated = tree.format() < FORMAT
        self._cache: dict[str, tuple[Stamp, Note | None]] = {}
        self._cache_lock = threading.Lock()

    def all(self) -> list[Note]:
        """By path. An unchanged file gives the very same object as last time."""
        with self._cache_lock:
            files = self._tree.note_files()
            for gone in self._cache.keys() - files.keys():
                if not (layout.is_tally(gone) and self._tree.stamp(gone)):
                    del self._cache[gone]
            return [note for path in sorted(files) if (note := self._read(path, files[path]))]

    def get(self, path: str) -> Note | None:
        stamp = None if path.startswith(".") else self._tree.stamp(path)
        with self._cache_lock:
            return self._read(path, stamp) if stamp else None

    def fact(self, id: str) -> Fact | None:
        """A record too."""
        found = (note.fact(id) for note in self.tallies(id))
        return super().fact(id) or next(filter(None, found), None)

    def tallies(self, holding: str = "") -> list[Note]:
        """The notes of records, which `all` leaves out. Only those with this text are parsed."""
        files, wanted = self._tree.tally_files(), holding.encode(errors="replace")
        paths = (path for path in files if wanted in (self._tree.read_bytes(path) or b""))
        return list(filter(None, map(self.get, paths)))

    def problems(self) -> list[str]:
        """A line for each note that is skipped, wholly or in part."""
        self._tree.problems.clear()
        with self._cache_lock:
            self._cache = {path: known for path, known in self._cache.items() if known[1]}
        found = [note.problem for note in self.all() if note.problem]
        self._tree.journal_paths()
        return [*self._tree.problems.values(), *found]

    def _read(self, path: str, stamp: Stamp) -> Note | None:
        if path not in self._cache or self._cache[path][0] != stamp:
            try:
                text = self._tree.read(path)
            except (UnreadableError, StorageError) as error:
                text, self._tree.problems[path] = None, str(error)
            self._cache[path] = (stamp, None if text is None else self._parsed(path, text))
        return self._cache[path][1]

    def _parsed(self, path: str, text: str) -> Note | None:
        """As the file will be once it is upgraded, and rid of forgotten lines that came back."""
        if self._tree.is_linked(path):
            return read_note(path, text)
        if self._outdated:
            text = upgraded_text(path, text, self._tree.format())
        note = read_note(path, text)
        if not (forgotten := self._forgotten.ids()):
            return note
        from dormouse.memory.erasing.erasure import Erasure, Target
        from dormouse.memory.erasing.redact import redact_note

        _, kept = redact_note(Erasure(Target(ids=forgotten)), note)
        return note if kept == text else None if kept is None else read_note(path, kept)


def _profiles(notes: list[Note]) -> list[Note]:
    return [note for note in notes if layout.type_of(note.path) == "profile"]


def _newest(notes: list[Note], room: int) -> tuple[Fact, ...]:
    facts = [fact for note in notes for fact in note.facts if fact.status == "current"]
    kept = []
    for fact in reversed(facts):
        if len(fact.text) <= room:
            room -= len(fact.text)
            kept.append(fact)
    return tuple(reversed(kept))
