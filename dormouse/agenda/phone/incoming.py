"""An edit made on the phone to one of Dormouse's events, as a change to the notes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from dormouse.agenda import events
from dormouse.agenda.export import ExportedEvent
from dormouse.agenda.ical import Entry, Feed, rule_parts
from dormouse.home import Home
from dormouse.lang.dates import Occasion, occasion, repeat_in, without_dates
from dormouse.lang.dates.wording import days_in_words
from dormouse.lang.dates.words import WEEKDAY_NAMES
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import N_, _
from dormouse.memory import Evidence, changes
from dormouse.notes import facts

_REASON = N_("It was changed in the phone's calendar.")
_COMPARED = timedelta(5 * 366)
_UNITS = {"DAILY": "days", "WEEKLY": "weeks", "MONTHLY": "months", "YEARLY": "years"}


def take(
    home: Home, line: Sequence[ExportedEvent], edited: Mapping[str, str]
) -> tuple[set[str], set[str]]:
    """`edited` has the server's text by UID, empty for a deleted event.

    Returns two sets of UIDs: those that a note cannot express, which only the calendar has from
    now on, and the series of which one time has become an event of its own.
    """
    first, today = line[0].event, home.now().date()
    said = first.fact.said or today
    before = {each.uid: [(_words(each, each.when), each.when)] for each in line}
    read = {each.uid: _read(each, edited[each.uid], said) for each in line if each.uid in edited}
    after = {uid: found or [] for uid, found in (before | read).items()}
    released = {uid for uid, found in read.items() if found is None}
    if after == before:
        return set(), set()
    events.refuse_pinned(first)
    # The line keeps its first event, and so its UID. Any other gets a line of its own.
    texts = [events.worded(*each) for found in after.values() for each in found]
    if after[line[0].uid]:
        plan = [changes.annotate(first.fact, replace(first.fact, text=texts.pop(0)))]
    else:
        retired = changes.retire(first.fact, today)
        summary = (
            _("Left to the calendar “{event}”, {when}")
            if released
            else _("Cancelled the event “{event}”, {when}")
        )
        plan = [
            replace(retired, summary=summary.format(event=first.title, when=line[0].when.spoken))
        ]
    sources = [Evidence(source, "") for source in first.fact.sources]
    plan += (changes.add(first.place, text, sources, said=said) for text in texts)
    edits = tuple(edit for change in plan for edit in change.edits)
    summary = _("From your phone: {changes}").format(changes="; ".join(c.summary for c in plan))
    facts.apply(home, [replace(plan[0], summary=summary, edits=edits, reason=_(_REASON))], "owner")
    return released, {uid for uid in edited if len(after[uid]) > 1}


def _words(own: ExportedEvent, when: Occasion) -> str:
    """An hour that could be am or pm stays in the words until the phone settles it."""
    is_timed = when.start or own.when.start
    return without_dates(own.event.what or own.event.fact.text, keep_hours=not is_timed)


def _read(own: ExportedEvent, text: str, said: date) -> list[tuple[str, Occasion]] | None:
    """None unless the words for each entry read back as exactly its times."""
    feed, found = Feed(text, own.zone), []
    for entry in feed.entries:
        first = entry.start.date() - timedelta(1)
        last = max(first, said) + _COMPARED
        times = [_as_noted(when, own.when) for when in feed.times(entry, first, last)]
        if not times:
            continue
        when = _series(entry, times, own.when, last) if entry.rules else times[0]
        what = _words(own, times[0]) if entry.title == own.title else one_line(entry.title)
        reread = when and occasion(events.worded(what, when), said)
        if not (when and reread) or _spans(reread.within(first, last)) != _spans(times):
            return None
        found.append((what, when))
    return None if feed.unread else found


def _as_noted(when: Occasion, old: Occasion) -> Occasion:
    """A note gives no end for a stay, nor for the hour that it is assumed to last."""
    if not when.start:
        return when
    if when.length >= timedelta(1) or (not when.end and when.last > when.first):
        return replace(when, end=None)
    is_assumed = not old.end and when.length == old.length
    return replace(when, last=when.first, end=None if is_assumed else when.end)


def _series(entry: Entry, times: list[Occasion], old: Occasion, last: date) -> Occasion | None:
    """The old repeat if it still fits, or else a plain one."""
    (rule, until), first = entry.rules[0], min(entry.start.date(), times[0].first)
    parts, days = rule_parts(rule), {when.first for when in times}
    plain = f"every {parts.get('INTERVAL', 1)} {_UNITS.get(parts['FREQ'])}"
    if parts["FREQ"] == "WEEKLY":
        plain += f" on {', '.join(WEEKDAY_NAMES[n] for n in sorted({d.weekday() for d in days}))}"
    elif parts["FREQ"] == "MONTHLY":
        plain += f" on the {first.day}th"
    ends = "COUNT" in parts or until.year < datetime.max.year  # noqa: DTZ901
    for words in filter(None, (old.rule and days_in_words(old.rule, stored=True), plain)):
        if repeat := repeat_in(f"{words}, starting {first}", first):
            when = replace(Occasion.series(repeat), start=times[0].start, end=times[0].end)
            when = replace(when, last=max(days) if ends else date.max)
            ruled = {each.first for each in when.within(first, last)}
            if days <= ruled and len(ruled - days) <= len(entry.skipped):
                return replace(when, skipped=tuple(sorted(ruled - days)))
    return None


def _spans(times: Sequence[Occasion]) -> list[tuple[object, ...]]:
    return [(when.first, when.last, when.start, when.end) for when in times]
