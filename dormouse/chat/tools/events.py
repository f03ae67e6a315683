"""Tools for events and the agenda."""

from collections.abc import Iterator
from datetime import date

from dormouse.agenda import brief_rules, events, listing, phone, plans
from dormouse.chat.actions import EditCalendar
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step, worded
from dormouse.chat.tools.settings import brief_step
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.dates import Occasion, occasion, read_move, read_occasion, without_dates
from dormouse.lang.sentences import sentences
from dormouse.lang.translation import _

_ROOM = 6000


def _has_events(home: Home) -> bool:
    return bool(home.settings.caldav_url or events.upcoming(home))


@tool(Effect.CHANGES)
def save_event(turn: Exchange, what: str, when: str, quote: str = "") -> Plan:
    """Save an appointment, trip or plan as soon as its day is mentioned, unasked.

    Args:
        what: A few words in the owner's language, without the day or hour.
        when: As for set_reminder, with an hour only if one was given: "Thursday next week",
            "tomorrow 15:00-16:00 EST", "3 May until 7 May", "every Tuesday at 16:30".
        quote: The exact words that say it.
    """
    new, what = read_occasion(when, turn.home.now()), without_dates(what)
    for known in events.upcoming(turn.home):
        if known.when == new and events.subject_of(what) <= known.subject:
            raise RefusedError(f"“{known.title}” is in the agenda already, at that time.")
    if phone.has(turn.home, what, new):
        raise RefusedError(f"“{what}” is in the phone's calendar already, at that time.")
    text = events.worded(what, new)
    change = events.add(what, new, *turn.evidence(text, quote))
    # An hour in another zone is compared as it was given.
    values = f"{what} on {new.first} {new.given}" if new.given else text
    return Plan(_step(change), values, remark="\n".join(listing.clashes_on(turn.home, new.first)))


@tool(Effect.OVERRIDES, only_if=_has_events)
def move_event(turn: Exchange, event: str, when: str, old_day: str = "") -> Plan | list[Plan] | str:
    """Give one of the owner's events a new day or hour. Its reminders follow.

    Args:
        event: Its words, as the agenda has them.
        when: As for save_event. A repeat changes the whole series.
        old_day: To move one time of a series, the day that it was on.
    """
    new = read_move(when, turn.home.now())
    day = read_occasion(old_day, turn.home.now()).first if old_day else None
    if plan := _in_calendar(turn, event, day, new, is_series=bool(new.rule)):
        return plan
    found = events.find(turn.home, f"{event} {day or ''}", repeating=bool(new.rule))
    if new == found.when:
        return "It has that time already."
    if day and not new.rule:
        change = events.move_once(found, day, new, turn.request)
    else:
        change = events.move(found, new, turn.request)
    return Plan(_step(change), new.iso, f"{found.title} {found.when.iso}")


@tool(Effect.OVERRIDES, only_if=_has_events)
def cancel_event(turn: Exchange, event: str, day: str = "") -> Plan | list[Plan]:
    """Cancel one of the owner's events, and its reminders.

    Args:
        event: Its words, as the agenda has them.
        day: For one that repeats, what to skip: "Tuesday", "today until 1 May".
            Without it the whole series ends.
    """
    off = read_occasion(day, turn.home.now()) if day else None
    first, several = off.first if off else None, bool(off and off.last > off.first)
    if off and off.rule:
        raise RefusedError("Give one day to skip, or a first and a last.")
    if plan := _in_calendar(turn, event, first, None, is_series=several):
        return plan
    found = events.find(turn.home, f"{event} {first or ''}", repeating=several, whole=not off)
    if off:
        change = events.skip(found, off.first, off.last, turn.request)
    else:
        change = events.cancel(found, turn.request, events.upcoming(turn.home))
    return Plan(_step(change), target=found.title)


@tool(Effect.READS)
def read_agenda(turn: Exchange, first_day: date, last_day: date) -> str:
    """List events, birthdays, due tasks and reminders between two days.

    For past days it shows which reminders were sent, and which were marked done.

    Args:
        first_day: As YYYY-MM-DD.
        last_day: As YYYY-MM-DD, included.
    """
    return "\n".join(agenda_lines(turn, first_day, last_day, _ROOM)) or "Nothing is on."


def agenda_lines(turn: Exchange, first: date, last: date, room: int) -> list[str]:
    """A calendar's text is outside text, since anybody can send an invitation."""
    items = listing.between(turn.home, first, last)
    turn.outside += (item.title for item in items if item.calendar)
    return listing.for_model(items, turn.home.now(), room)


def mentioned(turn: Exchange, counted: str) -> Iterator[Step]:
    """What the owner's messages plainly announce, move or cancel, for a model that used no tool.

    `counted` is what the turn has recorded as having happened: "coffee today 3.20" is no plan.
    """
    previous = next((m.text for m in reversed(turn.earlier) if m.by_owner), "")
    for message in turn.messages:
        for change in list(plans.noticed(message, events.upcoming(turn.home), previous)):
            fact = change.facts[0]
            is_new = len(change.edits) == len(change.new_facts)
            if is_new and events.subject_of(fact.text) & events.subject_of(counted):
                continue
            if not (is_new and phone.has(turn.home, fact.text, occasion(fact.text, fact.said))):
                yield _step(change)
        previous = message.text if message.by_owner else ""
    for sentence in sentences(turn.own_words):
        if brief_rules.is_about_the_brief(sentence) and not sentence.endswith("?"):
            yield brief_step(turn, sentence).step


def _in_calendar(
    turn: Exchange, words: str, day: date | None, new: Occasion | None, *, is_series: bool
) -> list[Plan] | None:
    """Move or cancel an event that Dormouse did not make. It always waits for a tap."""
    if not turn.home.settings.caldav_url:
        return None
    from dormouse.agenda.phone import edits  # icalendar is slow to import.

    if not (found := edits.find(turn.home, words, day)):
        return None
    turn.outside.append(found.title)
    if is_series or (found.repeats and not day):
        raise RefusedError("A series in the calendar is changed there. I can change one day of it.")
    wish = _("Cancel the event “{event}” in your calendar, {when}")
    deed = _("Cancelled the event “{event}” in your calendar, {when}")
    if new:
        new = edits.completed(new, found.when)
        wish = _("Move the event “{event}” in your calendar, {when}, to {new}")
        deed = _("Moved the event “{event}” in your calendar, {when}, to {new}")
    guests = f" {_('(its guests may be told)')}" if found.has_guests else ""
    fields = {"event": found.title, "when": found.when.spoken, "new": new.spoken if new else ""}
    action = EditCalendar(found.text, edits.changed(turn.home, found, new))
    # A note of the same event would otherwise be written to the calendar in its place.
    noted = filter(found.is_also, events.upcoming(turn.home))
    steps = [worded(action, wish + guests, deed + guests, is_planned=True, **fields)]
    steps += (_step(events.cancel(each, turn.request)) for each in noted)
    return [Plan(step, effect=Effect.SENDS) for step in steps]


def _step(change: events.EventChange) -> Step:
    return worded(
        change, "{asked}", "{done}", is_planned=True, asked=change.wish, done=change.summary
    )
