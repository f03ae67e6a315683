"""Moving, skipping and cancelling an event by a command that is not in English."""

import re

from dormouse.agenda import events
from dormouse.agenda.events import Event, EventChange
from dormouse.home import Home
from dormouse.lang.dates import (
    TimingError,
    periods_in,
    read_move,
    read_occasion,
)
from dormouse.lang.dates.glossary import in_any_language
from dormouse.lang.dates.reminders.foreign import language_for
from dormouse.lang.language import whole_words
from dormouse.lang.negation import has_negation
from dormouse.memory import Evidence, Message


def read(home: Home, message: Message) -> EventChange | None:
    """Raises TimingError if it names an event, with a time that cannot be read."""
    return _move(home, message) or _skip(home, message)


def _move(home: Home, message: Message) -> EventChange | None:
    rest, verbs = in_any_language("moved").subn(" ", message.text)
    unread = None
    for link in in_any_language("moved_to").finditer(rest) if verbs else ():
        if not (event := _named(home, rest[: link.start()])):
            continue
        for start in link.span():  # The link may open an hour: "a las 6".
            try:
                old = events.coming(event, message.day)[0]
                when = read_move(rest[start:], message.time, old, event.title)
                return events.move(event, when, Evidence.of(message))
            except TimingError as error:
                unread = error
    if unread:
        raise unread
    return None


def _skip(home: Home, message: Message) -> EventChange | None:
    rest, ends = in_any_language("ended").subn(" ", message.text)
    rest, skips = in_any_language("skipped").subn(" ", rest)
    if not (ends or skips):
        return None
    known, evidence, today = language_for(message.text), Evidence.of(message), message.day
    runs = [run for run in known.runs(rest) if run.english] if known else []
    name = f"{rest[: runs[0].start]} {rest[runs[0].end :]}" if runs else rest
    if not (event := _named(home, name, whole=bool(ends))) or (
        runs and (ends or "until" in runs[0].english)
    ):
        return None
    if not runs and (ends or not event.when.rule):
        return events.cancel(event, evidence, events.upcoming(home))
    if not runs:
        first = last = events.coming(event, today)[0].first
    elif re.fullmatch("(?:this|next) (?:week|month)", runs[0].english):
        [period] = periods_in(runs[0].english, today)
        first, last = max(today, period.start), period.end
    else:
        off = read_occasion(runs[0].english, message.time)
        if off.rule:
            return None
        first, last = off.first, off.last
    return events.skip(event, first, last, evidence)


def _named(home: Home, words: str, *, whole: bool = False) -> Event | None:
    """Every word must be the event's own, since any other may say when, or deny the change."""
    wanted = set() if has_negation(words) else {word.term for word in whole_words(words)}
    found = [event for event in events.upcoming(home) if wanted and wanted <= event.subject]
    return events.find(home, " ".join(words.split()), whole=whole) if found else None
