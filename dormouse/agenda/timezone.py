"""Showing and changing the owner's time zone."""

from dormouse.home import Home
from dormouse.lang import folders
from dormouse.lang.dates import TimingError, zone_named
from dormouse.lang.translation import _
from dormouse.lang.words import fold


def describe(home: Home) -> str:
    message = _("The time zone is {zone}, where it is {hour}.")
    return message.format(zone=home.settings.zone, hour=f"{home.now():%H:%M}")


def change(home: Home, place: str) -> str:
    """`place` is an IANA name, its city or a country. Returns what to tell the owner."""
    try:
        home.configure(timezone=zone_named(place))
    except TimingError:
        home.configure(timezone=zone_named(_translated_names(home).get(fold(place), place)))
    return describe(home)


def _translated_names(home: Home) -> dict[str, str]:
    """Cities with their zones and countries with their codes, as the other languages name them."""
    from babel import Locale, localedata

    names: dict[str, str] = {}
    for code in filter(localedata.exists, sorted({*folders.codes(), *home.languages} - {"en"})):
        names |= {name: country for country, name in Locale(code).territories.items()}
        names |= {about.get("city", zone): zone for zone, about in Locale(code).time_zones.items()}
        names |= folders.table(code, "dates").get("zones", {})
    return {fold(name): meant for name, meant in names.items()}
