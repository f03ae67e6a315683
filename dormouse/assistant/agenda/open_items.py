"""What is open: every task, today's reminders, and the events that are still ahead."""

from dataclasses import dataclass
from datetime import date, timedelta

from dormouse.assistant import reminders
from dormouse.assistant.agenda import events, listing
from dormouse.assistant.home import Home
from dormouse.assistant.notes import tasks
from dormouse.assistant.notes.tasks import Task
from dormouse.memory import mask

_BIRTHDAYS_AHEAD = timedelta(days=30)


@dataclass(frozen=True)
class Upcoming:
    id: str
    day: date
    text: str


@dataclass(frozen=True)
class Today:
    day: date
    tasks: tuple[Task, ...]
    upcoming: tuple[Upcoming, ...]
    reminders: tuple[str, ...]
    schedule: tuple[str, ...]
    """Today's events with their hours, those from calendars included."""

    def lines(self) -> list[str]:
        sections = {
            "Today": self.schedule,
            "Reminders": self.reminders,
            "Tasks": [tasks.describe(task, self.day) for task in self.tasks],
            "Coming up": [
                f"{item.day:%a} {item.day}: {item.text}"
                for item in self.upcoming
                if item.day > self.day
            ],
        }
        lines = [
            line
            for title, items in sections.items()
            if items
            for line in (title, *(f"• {item}" for item in items))
        ]
        return lines or ["Nothing is open, and nothing is coming up."]


def today(home: Home) -> Today:
    day = home.now().date()
    upcoming = []
    for event in events.known(home):
        horizon = day + _BIRTHDAYS_AHEAD if event.when.yearly else event.when.last
        for when in event.when.within(day, max(day, horizon))[:1]:
            upcoming.append(Upcoming(event.fact.id, max(when.first, day), mask(event.fact.text)))
    return Today(
        day,
        tuple(tasks.open_tasks(home, held=True)),
        tuple(sorted(upcoming, key=lambda item: item.day)),
        tuple(reminder.describe() for reminder in reminders.today(home)),
        tuple(item.line() for item in listing.ahead(home, 1) if item.kind in ("event", "birthday")),
    )
