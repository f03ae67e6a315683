"""What has been said about a reminder's time: a day, an hour, a wait, a repeat."""

from dataclasses import dataclass, fields, replace
from datetime import date, datetime

from dormouse.errors import DormouseError
from dormouse.lang.dates.clock import Clock
from dormouse.lang.dates.words import Amount


class TimingError(DormouseError):
    """A time was not given, cannot be read, or has passed."""


@dataclass(frozen=True)
class Timing:
    """The pieces that have been said so far. Each may have one value."""

    moment: datetime | None = None
    wait: Amount | None = None
    day: date | None = None
    week: date | None = None
    weekdays: tuple[int, ...] | None = None
    excepted: tuple[int, ...] | None = None
    """Weekdays that a repeat leaves out."""
    nth: int | None = None
    """Which of a month's such weekdays; -1 is the last."""
    of_the_month: bool | None = None
    """Unless it repeats, `nth` counts in the first month in which that day is still to come."""
    month_days: tuple[int, ...] | None = None
    clock: Clock | None = None
    more_clocks: tuple[Clock, ...] | None = None
    window: tuple[Clock, Clock] | None = None
    """The hours within which a repeat by the minute or hour stays."""
    part: str | None = None
    unit: str | None = None
    every: int | None = None
    days_repeat: bool | None = None
    """Set where "every hour" is joined by "on weekdays" or "daily"."""
    until: date | None = None
    lasting: Amount | None = None
    zone: str | None = None
    """As it was typed after the hour, such as "est"."""

    @property
    def is_only_an_hour(self) -> bool:
        return replace(self, clock=None, more_clocks=None, part=None, zone=None) == Timing()

    @property
    def is_a_limit(self) -> bool:
        """Nothing but "until Friday" or "for a week"."""
        return self != Timing() and self == Timing(until=self.until, lasting=self.lasting)

    def joined(self, other: "Timing") -> "Timing | None":
        """None if the two give one piece different values."""
        for hourly, daily in ((self, other), (other, self)):
            by_the_day = daily.unit in ("day", "week") and daily.every in (None, 1)
            if hourly.unit in ("minute", "hour") and by_the_day:
                return hourly.joined(replace(daily, unit=None, every=None, days_repeat=True))
        given = {f.name: getattr(other, f.name) for f in fields(other)}
        given = {name: value for name, value in given.items() if value is not None}
        if any(getattr(self, name) not in (None, value) for name, value in given.items()):
            return None
        return replace(self, **given)
