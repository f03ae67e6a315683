"""What a tool call will do, as data, so that a card can store it and do exactly what it showed.

Running an action returns the action that takes it back.
"""

from dataclasses import dataclass
from typing import Any, Literal

from dormouse.agenda import brief, phone, reminders
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.dates import Schedule
from dormouse.lang.translation import _
from dormouse.memory import Change
from dormouse.notes import facts
from dormouse.routines import routine


@dataclass(frozen=True)
class EditNotes:
    change: Change
    kind: Literal["edit notes"] = "edit notes"

    def run(self, home: Home, author: str) -> "UndoEdit":
        facts.apply(home, [self.change], author)
        return UndoEdit(self.change.id)


@dataclass(frozen=True)
class EditRoutine:
    change: Change
    kind: Literal["edit routine"] = "edit routine"

    def run(self, home: Home, author: str) -> "UndoEdit":
        routine.apply(home, self.change, author)
        return UndoEdit(self.change.id)


@dataclass(frozen=True)
class UndoEdit:
    id: str
    kind: Literal["undo edit"] = "undo edit"


@dataclass(frozen=True)
class ChangeReminder:
    operation: Literal["add", "move", "reword", "insist", "done", "cancel"]
    number: int = 0
    text: str = ""
    schedule: Schedule | None = None
    insist: bool = False
    kind: Literal["change reminder"] = "change reminder"

    def run(self, home: Home, _author: str) -> "RestoreReminder":
        number, schedule = self.number, self.schedule
        if schedule and not schedule.rule and schedule.moment(home.settings.zone) < home.now():
            raise RefusedError(_("That time has passed by now. Ask for it again with a new one."))
        with home.state.transaction():
            before = reminders.snapshot(home, number)
            if schedule and self.operation == "add":
                number = reminders.add_scheduled(home, schedule, self.text, insist=self.insist).id
            elif schedule:
                reminders.reschedule(home, number, schedule)
            elif self.operation == "reword":
                reminders.reword(home, number, self.text)
            elif self.operation == "insist":
                reminders.insist(home, number, on=self.insist)
            elif self.operation == "done":
                reminders.done(home, number)
            else:
                reminders.cancel(home, number)
        return RestoreReminder(number, before)


@dataclass(frozen=True)
class RestoreReminder:
    number: int
    snapshot: str
    kind: Literal["restore reminder"] = "restore reminder"

    def run(self, home: Home, _author: str) -> None:
        reminders.restore(home, self.number, self.snapshot)


@dataclass(frozen=True)
class SwitchBrief:
    when: str
    kind: Literal["switch brief"] = "switch brief"

    def run(self, home: Home, _author: str) -> "SwitchBrief":
        settings = home.settings
        brief.switch(home, self.when)
        return SwitchBrief(f"{settings.brief_time:%H:%M}" if settings.brief else "off")


@dataclass(frozen=True)
class Configure:
    setting: Literal["timezone", "language"]
    value: str | None
    kind: Literal["configure"] = "configure"

    def run(self, home: Home, _author: str) -> "Configure":
        before = getattr(home.settings, self.setting)
        home.configure(**{self.setting: self.value})
        return Configure(self.setting, before)


@dataclass(frozen=True)
class EditCalendar:
    """An event that Dormouse did not make, as iCalendar text. Empty text stands for no event."""

    before: str
    after: str
    kind: Literal["edit calendar"] = "edit calendar"

    def run(self, home: Home, _author: str) -> "EditCalendar":
        phone.queue(home, self.before, self.after)
        return EditCalendar(self.after, self.before)


@dataclass(frozen=True)
class Erase:
    phrase: str
    shown: tuple[str, ...]
    kind: Literal["erase"] = "erase"


@dataclass(frozen=True)
class SearchWeb:
    query: str
    kind: Literal["search web"] = "search web"


@dataclass(frozen=True)
class ReadLink:
    url: str
    kind: Literal["read link"] = "read link"


@dataclass(frozen=True)
class CallTool:
    """A call to an outside server. Secrets in its arguments are placeholders."""

    server: str
    tool: str
    version: str
    arguments: dict[str, Any]
    shown: str
    """A digest of the arguments as the card shows them, with the secrets' values."""
    request: str
    """The id of the message that began the task."""
    allowed: bool
    kind: Literal["call tool"] = "call tool"


Write = EditNotes | EditCalendar | EditRoutine | ChangeReminder | SwitchBrief | Configure
Reversal = UndoEdit | EditCalendar | RestoreReminder | SwitchBrief | Configure
WebRequest = SearchWeb | ReadLink
Sending = WebRequest | CallTool
"""After the owner's yes, the turn goes on with what these bring back."""
Action = Write | Reversal | Sending | Erase
