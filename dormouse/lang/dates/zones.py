"""Time zones: finding one by its name, city or country, and converting an hour given in one."""

import re
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

from dormouse.lang.dates.clock import (
    ZONE,
    clocks_in,
    is_range,
    lowered,
    settled,
    time_of,
    zone_after,
)
from dormouse.lang.dates.reminders.timing import TimingError
from dormouse.lang.dates.words import ISO_DAY
from dormouse.lang.translation import _
from dormouse.lang.words import fold

_COUNTRY_NAMES = {
    "uk": "GB",
    "england": "GB",
    "scotland": "GB",
    "wales": "GB",
    "usa": "US",
    "us": "US",
}
# Their other zones are islands, exclaves or unofficial.
_MAINLAND = {
    "CN": "Asia/Shanghai",
    "ES": "Europe/Madrid",
    "PT": "Europe/Lisbon",
    "DE": "Europe/Berlin",
    "NZ": "Pacific/Auckland",
}
# People say "EST" all year round, so each of these stands for a place and not for an offset.
_SHORT_NAMES = {
    name: zone
    for zone, names in {
        "America/New_York": "est edt et eastern ny nyc",
        "America/Chicago": "cst cdt ct central",
        "America/Denver": "mst mdt mt mountain",
        "America/Los_Angeles": "pst pdt pt pacific la",
        "Europe/London": "bst",
        "Europe/Paris": "cet cest",
        "Europe/Athens": "eet eest",
        "Asia/Kolkata": "ist",
        "Asia/Shanghai": "china",
        "Asia/Tokyo": "jst",
        "Australia/Sydney": "aest aedt",
    }.items()
    for name in names.split()
}


def zone_meant(words: str, now: datetime | None = None) -> tzinfo | None:
    """For "EST", "UTC+2" or "Tokyo time". The owner's own "IST" or "CST" is their own zone."""
    name = words.lower().removesuffix(" time")
    if now and name == str(now.tzname()).lower():
        return now.tzinfo
    try:
        if offset := re.fullmatch(r"(?:utc|gmt)([+-]\d\d?)?", name):
            return timezone(timedelta(hours=int(offset[1] or 0)))
        return ZoneInfo(_SHORT_NAMES.get(name) or zone_named(name))
    except (TimingError, ValueError):
        return None


def in_own_zone(text: str, now: datetime, *, across_days: bool = False) -> str:
    """ "On 2026-03-06 at 3pm EST" becomes "on 2026-03-06 at 20:00 (3pm EST)" in London.

    An hour that is on another day here is converted only `across_days`, and with one ISO day.
    """
    words = lowered(text)
    hours, days = clocks_in(text) if ZONE.search(words) else [], ISO_DAY.findall(text)
    for before, hour in zip([None, *hours], hours, strict=False):
        named = zone_after(text, hour)
        if not (hour.marked and named and (zone := zone_meant(named["zone"], now))):
            continue
        first = before if before and is_range(words, before, hour) else hour
        end = settled(hour.clock, words)
        clocks = [end] if first is hour else [end and first.clock.before(end), end]
        times = [at for clock in clocks if (at := time_of(clock))]
        try:
            day = date.fromisoformat(days[0]) if len(days) == 1 else now.date()
            own = [datetime.combine(day, at, zone).astimezone(now.tzinfo) for at in times]
        except (ValueError, OverflowError):
            break
        if not own or (own[0].date() != day and not (across_days and len(days) == 1)):
            break
        given = re.sub(r"^\D+(?=\d)", "", text[first.start : named.end()]).replace(" to ", "-")
        given = given if given[0].isdigit() else f"{times[0]:%H:%M} {named['zone']}"
        lead = re.sub(r"\b(?:from|between) $", "", text[: first.start])
        converted = "-".join(f"{at:%H:%M}" for at in own)
        text = f"{lead}at {converted} ({given}){text[named.end() :]}"
        return text.replace(str(day), str(own[0].date()))
    return text


@cache
def zone_named(name: str) -> str:
    """The IANA name for "Europe/Madrid", "madrid" or "spain"."""
    wanted = _plain(name)
    table = [line.split("\t") for line in _rows("zone.tab")]
    countries = {_plain(row.partition("\t")[2]): row[:2] for row in _rows("iso3166.tab")}
    country = (countries | _COUNTRY_NAMES).get(wanted, name if name in countries.values() else "")
    everything = sorted(available_timezones())
    by_city = [zone for zone in everything if _plain(zone).endswith(f"/{wanted}")]
    exact = [zone for zone in everything if _plain(zone) == wanted]
    found = (
        [zone for zone in exact if "/" in zone]
        or [row[2] for row in table if row[2] in by_city]
        or [
            row[2]
            for row in table
            if row[0] == country and _MAINLAND.get(country) in (None, row[2])
        ]
        or exact
        or by_city[:1]
    )
    if len(found) == 1:
        return found[0]
    if found:
        raise TimingError(
            _("{name} has several time zones. Name one, such as {zone}.").format(
                name=name, zone=found[0]
            )
        )
    raise TimingError(
        _(
            "“{place}” is not a known time zone. Give the country, or its capital, such as Madrid."
        ).format(place=name[:40])
    )


def _rows(name: str) -> list[str]:
    text = (files("tzdata.zoneinfo") / name).read_text("utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


def _plain(name: str) -> str:
    return fold(name.replace("_", " ")).strip(" .!")
