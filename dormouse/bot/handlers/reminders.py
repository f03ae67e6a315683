"""Reminders: setting, listing and delivering them."""

from functools import partial

from dormouse.agenda import reminders, timezone
from dormouse.bot.handlers.registry import Delivery, HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, page
from dormouse.bot.outbound.styled import bold
from dormouse.home import Home
from dormouse.memory.secrets import reveal

group = HandlerGroup("Tasks and reminders")

_SNOOZES = {"10 min": "10 minutes", "1 hour": "1 hour", "tomorrow": "tomorrow"}


@group.command("remind", "Set a reminder", asks="When, and of what? Say: Friday at 9 to call Ana")
def remind(home: Home, request: Request) -> Card:
    reminder = reminders.add(home, request.text)
    return Card(reminders.confirmation(reminder), [[cancel.button("Cancel", reminder.id)]])


@group.shows("reminders", "List, move or cancel reminders")
@group.action("reminders.page", once=False)
def listing(home: Home, start: str = "") -> Card:
    upcoming = reminders.upcoming(home)
    return page(
        bold("Reminders") if upcoming else "There are no reminders. Set one with /remind.",
        upcoming,
        start,
        show=reminders.Reminder.describe,
        buttons=lambda n, each: [
            ask_when.button(f"Move {n}", each.id),
            cancel.button(f"Cancel {n}", each.id),
        ],
        go_to=listing.button,
    )


@group.command("timezone", "Show or change the time zone")
def time_zone(home: Home, request: Request) -> Card:
    if request.text:
        return Card(timezone.change(home, request.text))
    return Card(f"{timezone.describe(home)} To change it, send for example /timezone Lisbon.")


@group.action("reminders.done")
def done(home: Home, id: str) -> Card:
    return Card(f"Done: {reminders.done(home, int(id)).text}", in_place=True)


@group.action("reminders.snooze")
def snooze(home: Home, id: str, when: str) -> Card:
    return Card(f"Snoozed. {reminders.snooze(home, int(id), when).describe()}", in_place=True)


@group.action("reminders.stop")
def stop_nagging(home: Home, id: str) -> Card:
    reminder = reminders.insist(home, int(id), on=False)
    return Card(f"I will stop nagging you: {reminder.text}", in_place=True)


@group.action("reminders.cancel")
def cancel(home: Home, id: str) -> Card:
    return Card(f"Cancelled: {reminders.cancel(home, int(id)).text}")


@group.action("reminders.ask", once=False)
def ask_when(_home: Home, id: str) -> Card:
    return Card("To when?", question=move.button("tomorrow at 10", id))


@group.action("reminders.move")
def move(home: Home, id: str, when: str) -> Card:
    return Card(reminders.confirmation(reminders.move(home, int(id), when)))


@group.job("reminder check")
def deliver(home: Home) -> list[Delivery]:
    return [
        Delivery(_card(home, due), partial(reminders.mark_sent, home, due))
        for due in reminders.due(home)
    ]


def _card(home: Home, due: reminders.Due) -> Card:
    id = due.reminder.id
    snoozes = [snooze.button(f"Snooze {label}", id, when) for label, when in _SNOOZES.items()]
    stop = [[stop_nagging.button("Stop nagging", id)]] if due.reminder.insists else []
    rows = [[done.button("Done", id), snoozes[0]], snoozes[1:], *stop]
    return Card(reveal(due.message, home.memory), rows)
