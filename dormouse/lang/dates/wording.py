"""Times and repeat rules in words."""

from datetime import date, datetime, time
from itertools import pairwise, product

from dormouse.lang import translation
from dormouse.lang.dates.words import WEEKDAY_NAMES
from dormouse.lang.format import spoken_date, spoken_day, spoken_list
from dormouse.lang.translation import N_, _, ngettext

_CODES = [name[:2].upper() for name in WEEKDAY_NAMES]
_A_MONDAY = date(2024, 1, 1)
# Translators: of a month. {days} is a weekday's name, whose gender is not known.
_NTH = {
    "": "{days}",
    "1": N_("the first {days}"),
    "2": N_("the second {days}"),
    "3": N_("the third {days}"),
    "4": N_("the fourth {days}"),
    "-1": N_("the last {days}"),
}
A_FEW = 4
"""The most times of day that are named one by one."""


def spoken(moment: datetime) -> str:
    """As in "Fri 6 Mar 2026, 09:00"."""
    return f"{spoken_day(moment, year=True)}, {moment:%H:%M}"


def parts_of(rule: str) -> dict[str, list[str]]:
    pairs = (part.partition("=") for part in rule.split(";"))
    return {name: values.split(",") for name, _equals, values in pairs}


def minutes_of(rule: str) -> list[int]:
    """The times of day that a rule chooses, in minutes from midnight."""
    parts = parts_of(rule)
    pairs = product(parts.get("BYHOUR", ()), parts.get("BYMINUTE", ()))
    every = [60 * int(hour) + int(minute) for hour, minute in pairs]
    chosen = [int(position) for position in parts.get("BYSETPOS", ())]
    return [at for position, at in enumerate(every, 1) if position in chosen or not chosen]


def rule_in_words(rule: str, start: datetime) -> str:
    """As in "every 2 weeks on Monday at 09:00"."""
    parts, minutes = parts_of(rule), minutes_of(rule)
    if (frequency := parts["FREQ"][0]) in ("MINUTELY", "HOURLY"):
        return _gap(int(parts["INTERVAL"][0]) * (60 if frequency == "HOURLY" else 1))
    days = days_in_words(rule)
    gaps = [(later - at) % 1440 for at, later in pairwise([*minutes, *minutes[:1]])]
    if len(minutes) <= A_FEW or gaps.count(min(gaps)) < len(gaps) - 1:
        hours = spoken_list(map(_hour, minutes)) or f"{start:%H:%M}"
        # Translators: {days} is such as "every Monday", and {hours} such as "08:00 and 20:00".
        return _("{days} at {hours}").format(days=days, hours=hours)
    last = max(range(len(gaps)), key=lambda at: (gaps[at], at))
    hours = _("{repeat} from {first} to {last}").format(
        repeat=_gap(min(gaps)),
        first=_hour(minutes[last + 1 - len(gaps)]),
        last=_hour(minutes[last]),
    )
    return f"{hours}, {days}" if "BYDAY" in parts else hours


def days_in_words(rule: str, *, stored: bool = False) -> str:
    """As in "every month on the 3rd". What is `stored` is in English, since it is read again."""
    language = "en" if stored else translation.spoken()
    _, ngettext = translation.catalogue(language).gettext, translation.catalogue(language).ngettext
    parts = parts_of(rule)
    frequency, n = parts["FREQ"][0], int(parts.get("INTERVAL", ["1"])[0])
    codes, numbers = parts.get("BYDAY", []), [int(day) for day in parts.get("BYMONTHDAY", ())]
    if codes:
        weekdays = [_CODES.index(code[-2:]) for code in codes]
        names = (spoken_date(_A_MONDAY.replace(day=1 + day), "cccc") for day in weekdays)
        days = ", ".join(WEEKDAY_NAMES[day] for day in weekdays) if stored else spoken_list(names)
        is_weekly = n == 1 and frequency in ("DAILY", "WEEKLY")
        if weekdays == [0, 1, 2, 3, 4]:
            if is_weekly:
                return _("every weekday")
            days = _("weekday")
        if is_weekly:
            # Translators: {days} is such as "Monday and Friday". The names are not inflected.
            return _("every {days}").format(days=days)
        days = _(_NTH[codes[0][:-2]]).format(days=days)
    elif "BYMONTH" in parts:
        days = spoken_date(date(2000, int(parts["BYMONTH"][0]), numbers[-1]), "MMMMd")
    elif numbers[-1:] == [31]:
        days = _("the last day")
    elif numbers:
        numbers = [day % 32 for day in (numbers[-1:] if "BYSETPOS" in parts else numbers)]
        is_english = language == "en"
        listed = (
            " and ".join(map(_ordinal, numbers)) if is_english else spoken_list(map(str, numbers))
        )
        # Translators: of a month. {numbers} is such as "5" or "5 and 20".
        days = _("the {numbers}").format(numbers=listed)
    once, several = {
        "DAILY": (N_("every day"), ngettext("every {n} day", "every {n} days", n)),
        "WEEKLY": (N_("every week"), ngettext("every {n} week", "every {n} weeks", n)),
        "MONTHLY": (N_("every month"), ngettext("every {n} month", "every {n} months", n)),
        "YEARLY": (N_("every year"), ngettext("every {n} year", "every {n} years", n)),
    }[frequency]
    repeat = _(once) if n == 1 else several.format(n=n)
    if not (codes or numbers):
        return repeat
    # Translators: such as "every 2 weeks" on "Monday", or "every month" on "the 3rd".
    return _("{repeat} on {days}").format(repeat=repeat, days=days)


def _gap(minutes: int) -> str:
    if minutes in (1, 60):
        return _("every minute") if minutes == 1 else _("every hour")
    if minutes % 60:
        return ngettext("every {n} minute", "every {n} minutes", minutes).format(n=minutes)
    return ngettext("every {n} hour", "every {n} hours", minutes // 60).format(n=minutes // 60)


def _hour(minutes: int) -> str:
    return f"{time(*divmod(minutes, 60)):%H:%M}"


def _ordinal(day: int) -> str:
    return f"{day}{'th' if 11 <= day <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
