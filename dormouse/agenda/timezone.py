"""Showing and changing the owner's time zone."""

from dormouse.home import Home
from dormouse.lang.dates import zone_named
from dormouse.lang.translation import _


def describe(home: Home) -> str:
    message = _("The time zone is {zone}, where it is {hour}.")
    return message.format(zone=home.settings.zone, hour=f"{home.now():%H:%M}")


def change(home: Home, place: str) -> str:
    """`place` is an IANA name, its city or a country. Returns what to tell the owner."""
    home.configure(timezone=zone_named(place))
    return describe(home)
