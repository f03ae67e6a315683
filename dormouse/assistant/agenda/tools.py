"""The model's tools for events and the agenda. Their docstrings are the tool descriptions."""

import re
from collections.abc import Callable, Sequence
from datetime import date

from dormouse.assistant.agenda import events, listing, plans
from dormouse.assistant.home import Home
from dormouse.dates import Occasion, occasion, read_hour, unsupported, without_dates
from dormouse.errors import DormouseError, RefusedError
from dormouse.llm import read_only
from dormouse.memory import Change, Evidence, Message

_ROOM = 6000


class AgendaTools:
    def __init__(
        self,
        home: Home,
        messages: Sequence[Message],
        earlier: Sequence[Message],
        untrusted: list[str],
        *,
        save: Callable[[str, str], str],
        apply: Callable[[Change], str],
    ) -> None:
        """`save` puts a fact and its quote to the checker. `apply` applies a change.

        Calendars' text is added to `untrusted`, since anybody can send an invitation.
        """
        self._home = home
        self._messages = messages
        self._earlier = earlier
        self._untrusted = untrusted
        self._save = save
        self._apply = apply

    def tools(self) -> list[Callable[..., str]]:
        if events.upcoming(self._home):
            return [self.save_event, self.move_event, self.cancel_event, self.read_agenda]
        return [self.save_event, self.read_agenda]

    def save_event(
        self, what: str, day: date, quote: str, time: str = "", last_day: date | None = None
    ) -> str:
        """Save an appointment, trip or plan as soon as the owner mentions its day, unasked.

        Args:
            what: A few words in the owner's language, without the day or hour.
            day: As YYYY-MM-DD.
            quote: The owner's exact words that say it.
            time: As 24-hour HH:MM or HH:MM-HH:MM, if the owner gave one.
            last_day: If it lasts several days.
        """
        text = events.worded(without_dates(what), self._checked(day, last_day, time))
        return f"{self._save(text, quote)}{self._clashes(day)}"

    def move_event(
        self, event: str, day: date, time: str = "", last_day: date | None = None
    ) -> str:
        """Give one of the owner's events a new day or hour. Its reminders follow.

        Args:
            event: Its words, as the agenda has them.
            day: The new day, as YYYY-MM-DD.
            time: As 24-hour HH:MM. Empty if it is not known.
            last_day: If it lasts several days.
        """
        found = events.find(self._home, event)
        when = self._checked(day, last_day, time, found.when.iso)
        if when == found.when:
            return "It has that time already."
        return f"{self._apply(events.move(found, when, self._evidence()))}{self._clashes(day)}"

    def cancel_event(self, event: str) -> str:
        """Cancel one of the owner's events, and its reminders.

        Args:
            event: Its words, as the agenda has them.
        """
        return self._apply(events.cancel(events.find(self._home, event), self._evidence()))

    @read_only
    def read_agenda(self, first_day: date, last_day: date) -> str:
        """List events, birthdays, due tasks and reminders between two days.

        For past days it shows which reminders were sent, and which were marked done.

        Args:
            first_day: As YYYY-MM-DD.
            last_day: As YYYY-MM-DD, included.
        """
        items = listing.between(self._home, first_day, last_day)
        self._untrusted += (item.title for item in items if item.calendar)
        return "\n".join(listing.for_model(items, self._home.now(), _ROOM)) or "Nothing is on."

    def save_mentioned(self, changed: Sequence[Change]) -> None:
        """Save, move or cancel what the messages plainly say, unless a tool has dealt with them."""
        if any(occasion(f.text, f.said) or f.done is not None for c in changed for f in c.facts):
            return
        previous = next((m.text for m in reversed(self._earlier) if m.origin == "owner"), "")
        for message in self._messages:
            for found in list(plans.noticed(message, events.upcoming(self._home), previous)):
                try:
                    if isinstance(found, Change):
                        self._apply(found)
                    else:
                        self._save(found.quote, found.quote)
                except DormouseError:
                    continue  # The reply stands, and the dream reads the message again.
            previous = message.text if message.origin == "owner" else ""

    def _checked(self, day: date, last_day: date | None, time: str, known: str = "") -> Occasion:
        """The model's day and hour, provided that the owner's recent words bear them out."""
        if last_day and last_day < day:
            raise RefusedError("The last day is before the first.")
        start, end, *_ = [
            *map(read_hour, filter(None, re.split(" ?[-\u2013] ?", time))),
            None,
            None,
        ]
        when, now = Occasion(day, last_day or day, start, end), self._evidence_message().time
        said = [m.text for m in (*self._earlier[-4:], *self._messages) if m.origin == "owner"]
        if fault := unsupported(when.iso, "\n".join([*said, known]), now):
            raise RefusedError(f"The owner's words do not give “{fault}”. Ask them when it is.")
        if when.last < now.date():
            raise RefusedError("That day has passed. What happened is filed overnight.")
        return when

    def _evidence_message(self) -> Message:
        own = [message for message in self._messages if message.origin == "owner"]
        if not own:
            raise RefusedError("The owner has not asked for that in this turn.")
        return own[-1]

    def _evidence(self) -> Evidence:
        if any(message.origin != "owner" for message in self._messages):
            raise RefusedError("Ask the owner to confirm that in a message of their own.")
        return Evidence.of(self._evidence_message())

    def _clashes(self, day: date) -> str:
        return "".join(f"\n{line}" for line in listing.clashes_on(self._home, day))
