"""Dormouse's own events and birthdays as an iCalendar file. No calendar's events are in it."""

from datetime import UTC, datetime, timedelta

from dormouse.assistant.agenda import events
from dormouse.assistant.home import Home
from dormouse.dates import Occasion


def as_ical(home: Home) -> bytes:
    import icalendar

    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Dormouse//Agenda//EN")
    calendar.add("version", "2.0")
    calendar.add("x-wr-calname", "Dormouse")
    # A moved event keeps the id that it first had, so importing again updates it.
    earlier = {f.successor.id: f.id for f in home.memory.notes.facts() if f.successor}
    for event in events.known(home):
        id, seen = event.fact.id, {event.fact.id}
        while id in earlier and earlier[id] not in seen:
            seen.add(id := earlier[id])
        days = [Occasion(day, day) for day in event.when.only] or [event.when]
        for number, when in enumerate(days):
            part = icalendar.Event()
            part.add("uid", f"{id}-{number}@dormouse")
            part.add("sequence", len(seen) - 1)
            part.add("dtstamp", home.now().astimezone(UTC))
            part.add("summary", event.title)
            if when.start and when.first == when.last:
                start = datetime.combine(when.first, when.start, home.settings.zone)
                part.add("dtstart", start.astimezone(UTC))
                part.add("dtend", (start + when.length).astimezone(UTC))
            else:
                part.add("dtstart", when.first)
                part.add("dtend", when.last + timedelta(1))
            if when.yearly:
                part.add("rrule", {"freq": "yearly"})
            calendar.add_component(part)
    return bytes(calendar.to_ical())
