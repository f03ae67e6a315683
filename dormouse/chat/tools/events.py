"""Tools for events and the agenda."""

from collections.abc import Iterator
from datetime import date

from dormouse.agenda import brief_rules, events, listing, phone, plans
from dormouse.chat.actions import EditCalendar
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step
from dormouse.chat.tools.settings import brief_step
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.dates import Occasion, occasion, without_dates
from dormouse.lang.sentences import sentences
from dormouse.memory import Change

_ROOM = 6000
_VERBS = {"Added": "Add", "Moved": "Move", "Cancelled": "Cancel"}


def _has_events(home: Home) -> bool:
    return bool(home.settings.caldav_url or events.upcoming(home))


@tool(Effect.CHANGES)
def save_event(
    turn: Exchange,
    what: str,
    day: date,
    quote: str = "",
    time: str = "",
    last_day: date | None = None,
    repeats: str = "",
) -> Plan:
    """Save an appointment, trip or plan as soon as its day is mentioned, unasked.

    Args:
        what: A few words in the owner's language, without the day or hour.
        day: As YYYY-MM-DD.
        quote: The exact words that say it.
        time: As 24-hour HH:MM or HH:MM-HH:MM, if one was given. Add any other zone: "15:00 EST".
        last_day: If it lasts several days, or repeats until then.
        repeats: In English: "every Tuesday", "every other Friday", "every month on the 3rd".
    """
    when, what = events.when_of(turn.home, day, last_day, time, repeats), without_dates(what)
    for known in events.upcoming(turn.home):
        if known.when == when and events.subject_of(what) <= known.subject:
            raise RefusedError(f"“{known.title}” is in the agenda already, at that time.")
    if phone.has(turn.home, what, when):
        raise RefusedError(f"“{what}” is in the phone's calendar already, at that time.")
    text = events.worded(what, when)
    change = events.add(what, when, *turn.evidence(text, quote))
    # An hour in another zone is compared as it was given.
    values = f"{what} on {day} {time}" if time and not time[-1].isdigit() else text
    return Plan(_step(change), values, remark="\n".join(listing.clashes_on(turn.home, when.first)))


@tool(Effect.OVERRIDES, only_if=_has_events)
def move_event(
    turn: Exchange,
    event: str,
    day: date,
    time: str = "",
    last_day: date | None = None,
    repeats: str = "",
    old_day: date | None = None,
) -> Plan | list[Plan] | str:
    """Give one of the owner's events a new day or hour. Its reminders follow.

    Args:
        event: Its words, as the agenda has them.
        day: The new day, as YYYY-MM-DD.
        time: As 24-hour HH:MM. Empty if it is not known.
        last_day: If it lasts several days, or repeats until then.
        repeats: To change a whole series, as for save_event.
        old_day: To move one time of a series, the day that it was on.
    """
    when = events.when_of(turn.home, day, last_day, time, repeats)
    if plan := _in_calendar(turn, event, old_day, when, is_series=bool(repeats)):
        return plan
    found = events.find(turn.home, f"{event} {old_day or ''}", repeating=bool(repeats))
    if when == found.when:
        return "It has that time already."
    if old_day and not repeats:
        change = events.move_once(found, old_day, when, turn.request)
    else:
        change = events.move(found, when, turn.request)
    return Plan(_step(change), when.iso, f"{found.title} {found.when.iso}")


@tool(Effect.OVERRIDES, only_if=_has_events)
def cancel_event(
    turn: Exchange, event: str, day: date | None = None, last_day: date | None = None
) -> Plan | list[Plan]:
    """Cancel one of the owner's events, and its reminders.

    Args:
        event: Its words, as the agenda has them.
        day: For one that repeats, the day to skip. Without it the whole series ends.
        last_day: To skip every time up to this day.
    """
    if plan := _in_calendar(turn, event, day, None, is_series=bool(last_day)):
        return plan
    found = events.find(turn.home, f"{event} {day or ''}", repeating=bool(last_day), whole=not day)
    if first := day or (last_day and turn.home.now().date()):
        change = events.skip(found, first, last_day or first, turn.request)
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
    thing = f"“{found.title}” in your calendar, {found.when.spoken}"
    if new:
        new = edits.completed(new, found.when)
        thing += f", to {new.spoken}"
    if found.has_guests:
        thing += " (its guests may be told)"
    action = EditCalendar(found.text, edits.changed(turn.home, found, new))
    # A note of the same event would otherwise be written to the calendar in its place.
    noted = filter(found.is_also, events.upcoming(turn.home))
    steps = [Step(action, "Move" if new else "Cancel", thing, "event")]
    steps += (_step(events.cancel(each, turn.request)) for each in noted)
    return [Plan(step, effect=Effect.SENDS) for step in steps]


def _step(change: Change) -> Step:
    done, _, thing = change.summary.partition(" ")
    return Step.of(change, _VERBS[done], thing, "event")
