"""Whether a watched page has changed in a way that is worth asking a model about."""

import difflib
import re
from dataclasses import dataclass

from dormouse import web
from dormouse.home import Home
from dormouse.lang.dates.words import MONTH, WEEKDAY
from dormouse.lang.encoding import digest, one_line
from dormouse.lang.translation import _
from dormouse.routines.routine import NO_LINKS, Routine

_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\ ?[ap]m)?"
_DAY = rf"(?:[^\w\n]|\d|at|on|is|today|t|st|nd|rd|th|{MONTH}|{WEEKDAY}){{0,40}}?"
# A page's own clock or counter. Any other time may be the news itself, as in "on sale at 10:00".
_CLOCK = re.compile(
    rf"""\d\d?:\d\d:\d\d(?:\.\d+)?(?:\ ?[ap]m)?
    |\b\d+\ (?:second|sec|minute|min|hour)s?\ ago\b
    |\b\d[\d,.]*k?\ (?:views|visitors|likes)\b
    |\b(?:updated|refreshed|generated|checked|as\ of|(?:current|local|server)\ time|time\ now
        |time\ is|it\ is\ now)\b{_DAY}{_TIME}""",
    re.IGNORECASE | re.VERBOSE,
)
_ADVERT = re.compile(r"(?:advert(?:isement)?|sponsored) ?[:–—-]", re.IGNORECASE)
_ALIKE = 0.7  # the share of words in which two versions of one line agree


@dataclass(frozen=True)
class Look:
    """What a watched page holds now."""

    fingerprint: str
    steady: str
    """Its text without what changes by itself."""
    page: str = ""
    """Its whole text, if it has changed."""
    changes: str = ""


def look(home: Home, routine: Routine) -> Look:
    if not home.settings.read_links:
        raise web.WebError(_(NO_LINKS))
    query = "SELECT fingerprint, text FROM watched_pages WHERE routine = ? AND purpose = ?"
    rows = home.state.rows(query, (routine.id, _purpose(routine)))
    last = Look(*rows[0]) if rows else None
    page = _read(home, routine.watch, last.fingerprint if last else "")
    if page is None:
        assert last
        return last
    lines, before = _lines(page), last.steady.splitlines() if last else []
    # What differs between two visits in a row is an advert or a counter.
    if lines != before and (again := _read(home, routine.watch, page.fingerprint)):
        lines = _in_both(lines, _lines(again)) or lines
    if last and lines == before:
        return Look(page.fingerprint, "\n".join(lines))
    difference = list(difflib.unified_diff(before, lines, n=1, lineterm=""))[2:]
    changes = "\n".join(difference) if last else ""
    return Look(page.fingerprint, "\n".join(lines), "\n".join([page.title, *_shown(page)]), changes)


def remember(home: Home, routine: Routine, seen: Look) -> None:
    with home.state.transaction() as db:
        row = (routine.id, _purpose(routine), seen.fingerprint, seen.steady)
        db.execute("INSERT OR REPLACE INTO watched_pages VALUES (?, ?, ?, ?)", row)


def _purpose(routine: Routine) -> str:
    """With other words or another address, the page must be read afresh."""
    return digest(routine.watch, routine.text)


def _read(home: Home, url: str, known: str) -> web.WebPage | None:
    try:
        # The owner has approved this very address, though not where it may redirect.
        approved = web.looks_single_use(url)
        return web.read_page(url, home.settings.link_hosts, approved=approved, known=known)
    except web.Unchanged:
        return None


def _lines(page: web.WebPage) -> list[str]:
    return [_CLOCK.sub("(time)", line) for line in _shown(page) if not _ADVERT.match(line)]


def _shown(page: web.WebPage) -> list[str]:
    return list(page.lines or filter(None, map(one_line, page.text.splitlines())))


def _in_both(first: list[str], second: list[str]) -> list[str]:
    """Of a line that differs in only a few words, the other words are kept."""
    same = set(second)
    others = [set(line.split()) for line in same.difference(first)]
    kept = []
    for line in first:
        words = line.split()
        versions = ([word for word in words if word in other] for other in others)
        shared = words if line in same else max(versions, key=len, default=[])
        if len(shared) >= _ALIKE * len(words):
            kept.append(" ".join(shared))
    return kept
