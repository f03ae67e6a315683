"""The owner's week: events, calendars, the agenda that lists them, and the morning brief."""
