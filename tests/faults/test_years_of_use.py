"""Talk, dreams, hand edits, a sync, forgets and backups in a seeded random order.

For a long run: `python -m tests.faults.test_years_of_use SEEDS STEPS`.
"""

import io
import itertools
import os
import random
import re
import shutil
import sys
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from dormouse import settings
from dormouse.agenda import reminders
from dormouse.errors import RefusedError
from dormouse.forget import forget
from dormouse.home import Home
from dormouse.notes import dreams, facts
from dormouse.notes.messages import hear
from dormouse.transfer import imports
from tests.conftest import Clock
from tests.marks import in_soak

pytestmark = pytest.mark.slow

FORMS = [
    "My friend {who} lives in {town}",
    "I live in {town}",
    "{who} loves chess",
    "saw {lower} in {town} today",
    "{who}'s boat is in {town}",
]
WEIGHTS = {
    "say": 8,
    "remember": 3,
    "remind": 1,
    "dream": 2,
    "type_a_line": 4,
    "delete_a_line": 1,
    "rename": 1,
    "sync_out": 3,
    "sync_back": 3,
    "lose_recent_data": 1,
    "forget": 2,
    "export_and_compare": 1,
    "restore": 1,
    "lose_memory": 1,
    "restart": 1,
}


class Household:
    """Each action updates `alive`: the tags of the messages and typed lines that must exist."""

    def __init__(self, folder, seed, variables):
        self.folder, self.chance, self.clock = folder, random.Random(seed), Clock()
        self.variables = {"DORMOUSE_DREAM_MODEL": "none", "DORMOUSE_TIMEZONE": "UTC", **variables}
        self.home = self.open("home")
        self.root = self.home.settings.memory_dir
        self.numbers = itertools.count()
        self.people, self.towns = ([self.new_word() for _ in range(3)] for _ in range(2))
        self.alive, self.forgotten = {}, []
        self.old_files, self.old_data, self.backups = [], None, []

    def open(self, name):
        return Home(settings.load(self.folder / name, self.variables), self.clock)

    def new_word(self):
        letters = "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{next(self.numbers):04}")
        return f"Zu{letters}x"

    def sentence(self):
        who, town = self.chance.choice(self.people), self.chance.choice(self.towns)
        return self.chance.choice(FORMS).format(who=who, lower=who.lower(), town=town)

    def files(self, root=None):
        root = root or self.root
        found = (file for file in sorted(root.rglob("*")) if file.is_file())
        return {file.relative_to(root).as_posix(): file.read_bytes() for file in found}

    def typed_notes(self):
        return sorted(self.root.glob("typed-*.md"))

    def say(self):
        message = hear(self.home, self.sentence())
        self.alive[f"^{message.id}"] = message.text

    def remember(self):
        facts.remember(self.home, self.sentence())

    def remind(self):
        reminders.add(self.home, f"every Friday at 9 to ring {self.chance.choice(self.people)}")

    def dream(self):
        self.clock.advance(days=1)
        dreams.dream(self.home, force=True)
        self.home.backups.make_if_due()

    def type_a_line(self):
        note = self.chance.choice([*self.typed_notes(), self.root / f"typed-{self.tag()}.md"])
        tag, text = self.tag(), self.sentence()
        with note.open("a") as stream:
            stream.write(f"{self.chance.choice(['- ', '1. ', '• ', ''])}{text} {tag}\n")
        self.alive[tag] = text

    def delete_a_line(self):
        for note in self.typed_notes()[:1]:
            before = note.read_bytes()
            note.write_bytes(before.partition(b"\n")[2])
            self.lose(before)

    def rename(self):
        for note in self.typed_notes()[-1:]:
            # A line that no forget ever saw is not recognised in a note at an unknown path.
            self.old_files = [
                (path, data)
                for path, data in self.old_files
                if path != note.name or set(data.splitlines()) <= {*note.read_bytes().splitlines()}
            ]
            note.rename(note.with_stem(f"typed-{self.tag()}"))

    def sync_out(self):
        files = [item for item in self.files().items() if item[0].endswith((".md", "forgotten"))]
        self.old_files += self.chance.sample(files, min(len(files), 3))

    def sync_back(self):
        if not self.old_files:
            return
        path, data = self.chance.choice(self.old_files)
        file = self.root / path
        if file.exists() and path.endswith(".md") and self.chance.random() < 0.3:
            file = file.with_stem(f"{file.stem}.sync-conflict-20260101-{self.tag()}")
        before = file.read_bytes() if file.exists() else b""
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        # As a sync does, keep the time of the copy: before any forget that it does not know of.
        if self.mentions_forgotten(data):
            os.utime(file, (0, time.time() - 3600))
        self.lose(before)
        self.home.erase_returned()

    def lose_recent_data(self):
        data, older = self.home.settings.data_dir, self.folder / "older-data"
        self.home.close()
        if older.exists():
            shutil.rmtree(data)
            older.rename(data)
        else:
            shutil.copytree(data, older)
        self.home = self.open("home")

    def forget(self):
        words = self.chance.choice([self.people, self.towns])
        word = words.pop(self.chance.randrange(len(words)))
        words.append(self.new_word())
        memory = self.home.memory
        innocent = {
            fact.id
            for fact in memory.notes.facts()
            if not self.mentions(word, f"{fact.path} {fact.text}")
            if not any(
                self.mentions(word, getattr(memory.journal.get(s.id, s.day), "text", word))
                for s in fact.sources
            )
            if fact.has_stored_id
        }
        forget.forget(self.home, word.lower(), shown=forget.preview(self.home, word.lower()).shown)
        assert innocent <= {fact.id for fact in memory.notes.facts()}
        self.forgotten.append(word)
        self.alive = {tag: t for tag, t in self.alive.items() if not self.mentions(word, t)}

    def export_and_compare(self):
        path = self.folder / f"{self.tag()}.{self.chance.choice(['zip', 'json'])}"
        assert all("sync conflict" in line for line in self.home.export(path).warnings)
        self.backups.append((path, dict(self.alive)))
        with closing(self.open("restored")) as restored:
            imports.import_path(restored, path)
            assert self.files(restored.settings.memory_dir) == self.files()
            assert restored.memory.history.latest() == self.home.memory.history.latest()
            assert reminders.upcoming(restored) == reminders.upcoming(self.home)
        shutil.rmtree(self.folder / "restored")

    def restore(self):
        if self.backups:
            path, held = self.chance.choice(self.backups)
            imports.import_path(self.home, path, wanted=["all"])
            self.alive |= {
                tag: text
                for tag, text in held.items()
                if not self.mentions_forgotten(text.encode())
            }

    def lose_memory(self):
        if self.backups:
            shutil.rmtree(self.root)
            self.alive, self.old_files = {}, []
            self.restore()

    def restart(self):
        self.home.close()
        self.home = self.open("home")

    def tag(self):
        return f"tag{next(self.numbers):05}"

    def lose(self, before):
        """The owner, or the sync, has overwritten these bytes."""
        for tag in {tag for tag in self.alive if tag.encode() in before} - self.tags_held():
            del self.alive[tag]

    def tags_held(self):
        own = ("typed-", "episodic/", "semantic/note/")
        held = b"".join(data for path, data in self.files().items() if path.startswith(own))
        return set(re.findall(r"(?<= )(?:\^m[0-9a-f]{12}|tag\d+)", held.decode()))

    def mentions(self, word, text):
        return word.lower() in text.lower()

    def mentions_forgotten(self, data):
        return any(word.lower().encode() in data.lower() for word in self.forgotten)

    def check(self):
        for path, data in self.files(self.home.settings.home).items():
            if path.endswith(".zip"):
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    data = b" ".join(n.encode() + archive.read(n) for n in archive.namelist())
            assert not self.mentions_forgotten(path.encode() + b" " + data), f"found in {path}"
        lost = self.alive.keys() - self.tags_held()
        assert not lost, f"lost {lost}"


def live(folder, seed, steps, **variables):
    household, done = Household(folder, seed, variables), Counter()
    try:
        for action in household.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=steps):
            household.clock.advance(minutes=7)
            try:
                getattr(household, action)()
                household.check()
            except RefusedError:
                assert action == "remember"
            except AssertionError as error:
                error.add_note(f"seed {seed}, step {done.total()}: {action}")
                raise
            done[action] += 1
    finally:
        household.home.close()
    return done


@pytest.mark.parametrize("seed", [0, *in_soak(1)])
def test_nothing_is_lost_nothing_forgotten_is_found_and_restores_are_equal(tmp_path, seed):
    assert live(tmp_path, seed, 60).total() == 60


if __name__ == "__main__":
    *first, seeds, steps = map(int, sys.argv[1:])
    total = Counter()
    for seed in range(*first, seeds):
        with tempfile.TemporaryDirectory() as folder:
            total += live(Path(folder), seed, steps, DORMOUSE_SPACY_MODEL="blank")
        print(f"{seed + 1} seeds, {total.total()} steps: {dict(total)}", flush=True)
