"""The page's totals, dreams and tools. Nothing here loads a model or asks a server."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from dormouse.connect import config
from dormouse.connect.servers import OutsideTool
from dormouse.dream import DreamRun, RunLog
from dormouse.errors import SettingsError
from dormouse.home import Home
from dormouse.lang.translation import _
from dormouse.memory.history import Record
from dormouse.memory.secrets import MASK
from dormouse.tallies.amounts import is_money
from dormouse.tallies.totals import ALL_TIME, Selection

_CHARTS = 8
_FARTHEST_DAYS = 30 * 365  # a mistyped year would need thousands of bars
_CHANGES_OF_A_DREAM = 100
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


def dreams(home: Home) -> Iterator[tuple[DreamRun, list[Record]]]:
    """The latest dreams, newest first, each with its first changes."""
    log = RunLog(home.state)
    for run in log.recent():
        yield run, home.memory.history.among(log.change_ids(run.id)[:_CHANGES_OF_A_DREAM])[::-1]


def tools(home: Home) -> dict[str, list[OutsideTool]]:
    """Each server's tools as it last listed them."""
    with suppress(SettingsError):  # `tools` and the next turn report a faulty mcp.json
        entries = config.read(home.servers.file).items()
        return {n: [_without_keys(t, e) for t in home.servers.known(n)] for n, e in entries}
    return {}


def _without_keys(tool: OutsideTool, written: object) -> OutsideTool:
    entry, text = config.checked(written), tool.description
    for word in " ".join([entry.url, *entry.env.values(), *entry.headers.values()]).split():
        text = text.replace(word, MASK) if len(word) >= _SHORTEST_KEY else text
    return replace(tool, description=text)
