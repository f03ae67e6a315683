"""The page's totals and tools. Nothing here loads a model or asks a server."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from dormouse.connect import config
from dormouse.connect.servers import OutsideTool
from dormouse.errors import SettingsError
from dormouse.home import Home
from dormouse.lang.translation import _
from dormouse.memory.secrets import MASK
from dormouse.tallies.amounts import is_money
from dormouse.tallies.totals import ALL_TIME, Selection

_CHARTS = 8
_FARTHEST_DAYS = 30 * 365  # a mistyped year would need thousands of bars
_SHORTEST_KEY = 8
_NOT_IN_XML = re.compile("[\0-\x1f\ufffe\uffff]")


def totals(home: Home, mask: Callable[[str], str]) -> Iterator[tuple[Selection, str]]:
    """All spending, and then each thing, most records first. The first few have an SVG chart."""
    table = home.recall.tallies.table()
    things = [
        thing._replace(what=_NOT_IN_XML.sub(" ", mask(thing.what)), unit=mask(thing.unit))
        for thing in table.things
    ]
    table = replace(table, things=things)
    codes: dict[str, list[int]] = {}
    for code in np.argsort(-np.bincount(table.codes), kind="stable").tolist():
        codes.setdefault(things[code].what, []).append(code)
    paid = [code for code, thing in enumerate(things) if is_money(thing.unit)]
    groups = [*([(_("All spending"), paid)] if len(paid) > 1 else []), *codes.items()]
    for number, (title, members) in enumerate(groups):
        selection = Selection(title, ALL_TIME, table, np.flatnonzero(np.isin(table.codes, members)))
        farthest = np.abs(table.days[selection.places] - home.now().toordinal()).max()
        is_drawn = number < _CHARTS and selection.count > 1 and farthest < _FARTHEST_DAYS
        yield selection, _svg(selection) if is_drawn else ""


def _svg(selection: Selection) -> str:
    """In base64. Its labels stay text, so that the browser's fonts draw any alphabet."""
    from matplotlib import rc_context

    from dormouse.tallies.chart import chart

    with rc_context({"svg.fonttype": "none"}):
        return b64encode(chart(selection, format="svg")).decode()


def tools(home: Home) -> dict[str, list[OutsideTool] | str]:
    """By server, its tools as it last listed them, or what is wrong."""
    try:
        return {n: _tools_of(home, n, entry) for n, entry in config.read(home.servers.file).items()}
    except SettingsError as error:
        return {home.servers.file.name: str(error)}


def _tools_of(home: Home, server: str, written: object) -> list[OutsideTool] | str:
    """Without the entry's keys, which a description may repeat."""
    try:
        entry = config.checked(written)
    except SettingsError as error:
        return str(error)
    words = " ".join([entry.url, *entry.env.values(), *entry.headers.values()]).split()
    found = home.servers.known(server)
    for key in (word for word in words if len(word) >= _SHORTEST_KEY):
        found = [replace(tool, description=tool.description.replace(key, MASK)) for tool in found]
    return found
