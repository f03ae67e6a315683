"""Showing and changing the owner's time zone."""

from dormouse.home import Home
from dormouse.lang.dates import zone_named


def describe(home: Home) -> str:
    return f"The time zone is {home.settings.zone}, where it is {home.now():%H:%M}."


def change(home: Home, place: str) -> str:
    """`place` is an IANA name, its city or a country. Returns what to tell the owner."""
    home.configure(timezone=zone_named(place))
    return describe(home)
