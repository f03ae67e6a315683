"""All the operations in a seeded random order, on one home that stays open."""

import random
import shutil
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from dormouse.agenda import tasks
from dormouse.chat import turn
from dormouse.errors import NotFoundError, RefusedError
from dormouse.forget import forget
from dormouse.home import Home
from dormouse.notes import dreams, facts, review
from dormouse.notes.messages import hear
from dormouse.transfer import imports
from tests.marks import in_soak

pytestmark = pytest.mark.slow

PEOPLE = ["Anouk", "Bram", "Chidi"]
TOWNS = ["Ghent", "Porto", "Tartu", "Oban"]
HOBBIES = ["chess", "rowing", "pottery"]
QUESTIONS = ["where does Anouk live?", "who likes chess or rowing?", "Porto", "what about Bram"]


class Owner:
    """Each public method is one thing that can happen."""

    def __init__(self, seed, open_home, clock, write, chat):
        self._chance = random.Random(seed)
        self._open, self._clock, self._write, self._chat = open_home, clock, write, chat
        self.home = open_home()

    def say(self):
        hear(self.home, self._sentence())

    def forward(self):
        hear(self.home, self._sentence(), origin="forwarded", speaker=self._one(PEOPLE))

    def edit_a_message(self):
        turn.revise(self.home, self._one(self.home.memory.journal.messages()), self._sentence())

    def remember(self):
        facts.remember(self.home, self._sentence())

    def correct(self):
        facts.correct(self.home, self._one(facts.listed(self.home)).id, self._sentence())

    def add_a_task(self):
        tasks.add(self.home, f"visit {self._one(TOWNS)} tomorrow")

    def flag(self):
        review.flag(self.home, self._one(facts.listed(self.home)).id)

    def settle(self):
        self._one([review.approve, review.reject])(
            self.home, [self._one(review.pending(self.home)).id]
        )

    def dream(self):
        dreams.dream(self.home, force=True)

    def undo(self):
        self.home.memory.undo([self._one(review.history(self.home)).id])

    def forget(self):
        forget.forget(self.home, self._one(PEOPLE + TOWNS))

    def import_history(self):
        imports.import_path(self.home, self._chat)

    def type_a_note(self):
        self._write(f"{self._one(HOBBIES)}.md", f"{self._sentence()}.\n\n- {self._sentence()}\n")

    def delete_a_line(self):
        fact = self._one(self.home.memory.notes.facts())
        self._write(fact.path, self.home.memory.tree.read(fact.path).replace(fact.written, ""))

    def delete_a_note(self):
        (self.home.memory.tree.root / self._one(self.home.memory.notes.all()).path).unlink()

    def let_the_clock_jump(self):
        self._clock.advance(hours=self._one([1, 30, 900, -50]))

    def ask(self):
        self.home.recall.recall(self._one(QUESTIONS), self.home.now(), wait=True)

    def restart(self):
        self.home.close()
        self.home = self._open()

    def _one(self, choices):
        if choices := list(choices):
            return self._chance.choice(choices)
        raise NotFoundError("nothing to choose from yet")

    def _sentence(self):
        who, town, hobby = map(self._one, (PEOPLE, TOWNS, HOBBIES))
        forms = [f"I live in {town}", f"My friend {who} lives in {town}", f"{who} loves {hobby}"]
        return self._one(forms)


def recalled(home):
    home.recall.sync()
    blocks = [home.recall.recall(text, home.now(), wait=True).block for text in QUESTIONS]
    return home.recall.health(), blocks


@pytest.mark.parametrize("seed", [1, *in_soak(0, 2, 3, 4, 5)])
def test_the_index_equals_a_fresh_one_and_every_source_resolves(
    seed, open_home, clock, write, chat, settings, tmp_path
):
    owner = Owner(seed, open_home, clock, write, chat)
    actions = [name for name in vars(Owner) if not name.startswith("_")] + ["say"] * 4 + ["ask"] * 2
    chance = random.Random(seed)
    for _ in range(70):
        clock.advance(minutes=1)
        with suppress(NotFoundError, RefusedError):
            getattr(owner, chance.choice(actions))()
        memory = owner.home.memory
        for fact in memory.notes.facts():
            assert all(memory.journal.get(source.id, source.day) for source in fact.sources)

    shutil.copytree(settings.memory_dir, tmp_path / "fresh" / "memory")
    with closing(Home(replace(settings, home=tmp_path / "fresh"), clock)) as fresh:
        assert recalled(owner.home) == recalled(fresh)
