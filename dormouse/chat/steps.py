"""An action with its wording, for a card or a receipt. Code words both, never the model."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from dormouse.agenda import listing, reminders
from dormouse.chat.actions import Action, EditNotes, Erase, Reversal, Write
from dormouse.errors import DormouseError
from dormouse.forget import forget
from dormouse.home import Home
from dormouse.lang.dates import occasion
from dormouse.lang.format import spoken_day
from dormouse.lang.translation import _
from dormouse.memory import Change, layout

_NEAR_DAYS = 180  # a day further off than this is shown with its year


@dataclass(frozen=True)
class Step:
    action: Action
    wish: str = ""
    """On a card: "Add the task “milk”". Any later lines are details."""
    deed: str = ""
    """On a receipt, and under its Undo: "Added the task “milk”"."""
    thing: str = ""
    """The words that name it, without the sentence around them."""
    is_planned: bool = False
    """It is an event or a reminder, so its numbers are not counted as spent or done."""

    @property
    def headline(self) -> str:
        return self.wish.partition("\n")[0]


def worded(
    what: Action | Change, wish: str, deed: str = "", *, is_planned: bool = False, **fields: object
) -> Step:
    """`wish` and `deed` are translated templates. The owner's text goes only in their `fields`."""
    action = EditNotes(what) if isinstance(what, Change) else what
    thing = " ".join(map(str, fields.values()))
    return Step(action, wish.format(**fields), deed.format(**fields), thing, is_planned)


@dataclass
class Deeds:
    """What one turn has done: the lines of its receipt, and how to take all of it back."""

    lines: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    reversals: list[Step] = field(default_factory=list)

    def do(self, home: Home, step: Step, author: str) -> None:
        action = step.action
        if isinstance(action, Erase):
            self.lines += forget.forget(home, action.phrase, shown=action.shown).lines()
            return
        assert isinstance(action, Write)
        reversal: Reversal = action.run(home, author)
        self.lines.append(step.deed)
        self.reversals.append(replace(step, action=reversal))
        if isinstance(action, EditNotes):
            self.changes.append(action.change)

    def do_approved(self, home: Home, steps: Iterable[Step]) -> None:
        """One that no longer fits is reported, and the others are done all the same."""
        for step in steps:
            try:
                self.do(home, step, "owner")
            except DormouseError as error:
                not_done = _("Not done: {wish}. {error}")
                self.lines.append(not_done.format(wish=step.headline, error=error))

    def consequences(self, home: Home) -> list[str]:
        """Reminders that followed their event, targets that were passed, and clashes."""
        lines: list[str] = []
        if moved := {f.id for c in self.changes if c.kind != "add" for f in c.facts}:
            reminders.follow_events(home)
            tied = (each.describe() for each in reminders.tied_to(home, moved))
            lines += (_("Its reminder: {reminder}").format(reminder=each) for each in tied)
        added = (f for change in self.changes for f in change.new_facts if f.done is None)
        added = (fact for fact in added if not layout.is_tally(fact.path))
        if any(change.kind == "record" for change in self.changes):
            lines += home.recall.tallies.crossings(self.changes)
        days = sorted({when.first for f in added if (when := occasion(f.text, f.said))})
        return lines + [line for day in days for line in listing.clashes_on(home, day)]


def for_owner(text: str, today: date) -> str:
    """With days as people say them ("Tue 20 Jan")."""

    def said(found: re.Match[str]) -> str:
        with suppress(ValueError):
            day = date.fromisoformat(found[0])
            return spoken_day(day, year=abs((day - today).days) > _NEAR_DAYS)
        return found[0]

    return re.sub(r"(?<![\w/=-])\d{4}-\d\d-\d\d(?![\w/-])", said, text, flags=re.ASCII)
