"""When a reminder is due: one moment, or a rule that repeats."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil.rrule import rrulestr

from dormouse.lang.dates.wording import A_FEW, minutes_of, parts_of, rule_in_words
from dormouse.lang.translation import _


def on_the_clock(wall: datetime, zone: tzinfo | None) -> datetime:
    """The moment, in UTC, at which the zone's clocks show `wall`.

    A time that comes twice in autumn is the first; one that spring skips is an hour later.
    """
    return wall.replace(tzinfo=zone, fold=0).astimezone(UTC)


@dataclass(frozen=True)
class Schedule:
    """A `start` with a zone is a fixed moment. One without is local wall-clock time.

    So "every day at 08:30" stays at 08:30 through clock changes and in a new zone, while
    "every 6 hours" stays six hours apart.
    """

    start: datetime
    rule: str = ""
    """An iCalendar RRULE; empty for a single moment."""
    given: str = ""
    """The hour as it was typed, if that was in another zone."""
    event: str = ""
    """The id of the event that it was counted back from."""

    @property
    def is_frequent(self) -> bool:
        """Whether it repeats by the hour or minute, or is due more than a few times a day."""
        by_the_hour = parts_of(self.rule).get("FREQ") in (["HOURLY"], ["MINUTELY"])
        return by_the_hour or len(minutes_of(self.rule)) > A_FEW

    @property
    def is_daily(self) -> bool:
        """Whether it is due on most days of the week."""
        parts = parts_of(self.rule)
        days = 7 if parts.get("FREQ") == ["DAILY"] else len(parts.get("BYDAY", ()))
        return self.is_frequent or (days >= 5 and parts.get("INTERVAL", ["1"]) == ["1"])

    def wording(self, zone: tzinfo | None) -> str:
        """The rule in words, for the owner. Empty for a single moment."""
        words = self.rule and rule_in_words(self.rule, self.start)
        if not (until := parts_of(self.rule).get("UNTIL")):
            return words
        end = datetime.fromisoformat(until[0]).replace(tzinfo=self.start.tzinfo or zone)
        return _("{repeat} until {day}").format(repeat=words, day=end.astimezone(zone).date())

    def after(self, time: datetime) -> "Schedule | None":
        """What is left of the schedule once `time`, in the owner's zone, has passed."""
        if not self.rule:
            return self if self.moment(time.tzinfo) > time else None
        zone = self.start.tzinfo or time.tzinfo
        wall = self.start.replace(tzinfo=None)
        near = time.astimezone(zone).replace(tzinfo=None) - timedelta(hours=3)
        for start in rrulestr(self.rule, dtstart=wall).xafter(near):
            if on_the_clock(start, zone).timestamp() > time.timestamp():
                return Schedule(start.replace(tzinfo=self.start.tzinfo), self.rule)
        return None

    def moment(self, zone: tzinfo | None) -> datetime:
        """When it is first due, in UTC."""
        return self.start.astimezone(UTC) if self.start.tzinfo else on_the_clock(self.start, zone)
