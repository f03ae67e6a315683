"""Reminders: setting, listing and delivering them."""

from functools import partial

from dormouse.agenda import reminders, timezone
from dormouse.bot.handlers.registry import Delivery, HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, page
from dormouse.bot.outbound.styled import bold
from dormouse.home import Home
from dormouse.lang.translation import N_, _
from dormouse.memory.secrets import reveal

group = HandlerGroup(N_("Tasks and reminders"))

_SNOOZES = {
    "10 minutes": N_("Snooze 10 min"),
    "1 hour": N_("Snooze 1 hour"),
    "tomorrow": N_("Snooze tomorrow"),
}


@group.command(
    "remind", N_("Set a reminder"), asks=N_("When, and of what? Say: Friday at 9 to call Ana")
)
def remind(home: Home, request: Request) -> Card:
    reminder = reminders.add(home, request.text)
    return Card(reminders.confirmation(reminder), [[cancel.button(_("Cancel"), reminder.id)]])


@group.shows("reminders", N_("List, move or cancel reminders"))
@group.action("reminders.page", once=False)
def listing(home: Home, start: str = "") -> Card:
    upcoming = reminders.upcoming(home)
    return page(
        bold(_("Reminders")) if upcoming else _("There are no reminders. Set one with /remind."),
        upcoming,
        start,
        show=reminders.Reminder.describe,
        buttons=lambda each: [
            ask_when.button(_("Move {n}"), each.id),
            cancel.button(_("Cancel {n}"), each.id),
        ],
        go_to=listing.button,
    )


@group.command("timezone", N_("Show or change the time zone"))
def time_zone(home: Home, request: Request) -> Card:
    if request.text:
        return Card(timezone.change(home, request.text))
    how = _("To change it, send for example /timezone Lisbon.")
    return Card(f"{timezone.describe(home)} {how}")


@group.action("reminders.done")
def done(home: Home, id: str) -> Card:
    reminder = reminders.done(home, int(id))
    return Card(_("Done: {text}").format(text=reminder.text), in_place=True)


@group.action("reminders.snooze")
def snooze(home: Home, id: str, when: str) -> Card:
    reminder = reminders.snooze(home, int(id), when).describe()
    return Card(_("Snoozed. {reminder}").format(reminder=reminder), in_place=True)


@group.action("reminders.stop")
def stop_nagging(home: Home, id: str) -> Card:
    reminder = reminders.insist(home, int(id), on=False)
    return Card(_("I will stop nagging you: {text}").format(text=reminder.text), in_place=True)


@group.action("reminders.cancel")
def cancel(home: Home, id: str) -> Card:
    return Card(_("Cancelled: {text}").format(text=reminders.cancel(home, int(id)).text))


@group.action("reminders.ask", once=False)
def ask_when(_home: Home, id: str) -> Card:
    return Card(_("To when?"), question=move.button(_("tomorrow at 10"), id))


@group.action("reminders.move")
def move(home: Home, id: str, when: str) -> Card:
    return Card(reminders.confirmation(reminders.move(home, int(id), when)))


@group.job(N_("reminder check"))
def deliver(home: Home) -> list[Delivery]:
    return [
        Delivery(_card(home, due), partial(reminders.mark_sent, home, due))
        for due in reminders.due(home)
    ]


def _card(home: Home, due: reminders.Due) -> Card:
    id = due.reminder.id
    snoozes = [snooze.button(_(label), id, when) for when, label in _SNOOZES.items()]
    stop = [[stop_nagging.button(_("Stop nagging"), id)]] if due.reminder.insists else []
    rows = [[done.button(_("Done"), id), snoozes[0]], snoozes[1:], *stop]
    return Card(reveal(due.message, home.memory), rows)
