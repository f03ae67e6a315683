"""Finding a time zone by its IANA name, its city or its country."""

from importlib.resources import files
from zoneinfo import available_timezones

from dormouse.dates.reminders.timing import TimingError
from dormouse.text.words import fold

_COUNTRY_NAMES = {
    "uk": "GB",
    "england": "GB",
    "scotland": "GB",
    "wales": "GB",
    "usa": "US",
    "us": "US",
}
# Their other zones are islands and exclaves.
_MAINLAND = {
    "ES": "Europe/Madrid",
    "PT": "Europe/Lisbon",
    "DE": "Europe/Berlin",
    "NZ": "Pacific/Auckland",
}


def zone_named(name: str) -> str:
    """The IANA name for "Europe/Madrid", "madrid" or "spain"."""
    wanted = _plain(name)
    table = [line.split("\t") for line in _rows("zone.tab")]
    countries = {_plain(row.partition("\t")[2]): row[:2] for row in _rows("iso3166.tab")}
    country = (countries | _COUNTRY_NAMES).get(wanted, "")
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
        raise TimingError(f"{name} has several time zones. Name one, such as {found[0]}.")
    raise TimingError(
        f"“{name[:40]}” is not a known time zone. Give the country, or its capital, such as Madrid."
    )


def _rows(name: str) -> list[str]:
    text = (files("tzdata.zoneinfo") / name).read_text("utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


def _plain(name: str) -> str:
    return fold(name.replace("_", " ")).strip(" .!")
