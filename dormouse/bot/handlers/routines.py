"""Routines: listing them, running those that are due, and sending their reports."""

import threading
from dataclasses import replace
from functools import partial

from dormouse.bot.handlers import changes
from dormouse.bot.handlers.answers import answer_card
from dormouse.bot.handlers.registry import Delivery, HandlerGroup
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import bold, italic, paragraphs
from dormouse.chat import turn, unattended
from dormouse.chat.steps import for_owner
from dormouse.home import Home
from dormouse.lang.format import spoken_money
from dormouse.lang.translation import N_, _
from dormouse.memory import Message
from dormouse.routines import routine as notes
from dormouse.routines import runs
from dormouse.routines.routine import Routine

group = HandlerGroup(N_("Tasks and reminders"))

_NONE = N_(
    "There are no routines. Ask for one: “every Friday at 5 tell me what I spent this week”."
)


@group.shows("routines", N_("List, run, pause or delete routines"))
@group.action("routines.page", once=False)
def listing(home: Home, start: str = "") -> Card:
    found = notes.routines(home)
    spent, cap = map(spoken_money, (runs.spent_usd(home), home.settings.routines_cap_usd))
    title = _("Routines: {spent} of {cap} this month").format(spent=spent, cap=cap)
    return page(
        bold(title) if found else _(_NONE),
        found,
        start,
        show=lambda each: for_owner(runs.describe(home, each), home.now().date()),
        buttons=_buttons,
        go_to=listing.button,
    )


@group.action("routines.run", once=False, slow=True)
def run_now(home: Home, id: str) -> Card | None:
    with runs.lock(home, wait=True):
        ran = unattended.run(home, notes.get(home, id))
    is_told = ran.result == "reported" or (ran.cause and home.state.notices.untold())
    return (
        None if is_told else Card(ran.cause or _("It ran: {result}.").format(result=_(ran.result)))
    )


@group.action("routines.pause")
def pause(home: Home, id: str, paused: str) -> Card:
    notes.apply(home, notes.pausing(notes.get(home, id), paused=bool(paused)))
    return replace(listing(home), in_place=True)


@group.action("routines.delete")
def delete(home: Home, id: str) -> Card:
    routine = notes.get(home, id)
    notes.apply(home, change := notes.removing(routine))
    text = for_owner(
        _("Deleted the routine {title}.").format(title=routine.title), home.now().date()
    )
    return Card(text, changes.undo_buttons([change]))


@group.job(N_("routine check"))
def run_due(home: Home) -> list[Delivery]:
    """One run at a time, and none while a report is unsent: nobody pays for what is not read."""
    if not (home.settings.owner_id and (unattended.due(home) or runs.unshown(home))):
        return []
    with runs.lock(home, wait=False) as held:
        if not held:
            return []
        gives_way = _OwnerWaits(home) if home.model.serves_one_at_a_time else None
        for routine in runs.due(home):
            if runs.unshown(home) or (gives_way and gives_way.is_set()):
                break
            # Read again, since the owner may have paused or removed it during the last run.
            for current in (each for each in runs.due(home) if each.id == routine.id):
                unattended.run(home, current, gives_way)
        return [
            Delivery(_card(home, id, report), partial(runs.mark_shown, home, report.id))
            for id, report, _usd in runs.unshown(home)
        ]


class _OwnerWaits(threading.Event):
    """Set while a message is unanswered. The run then stops, and stays due."""

    def __init__(self, home: Home) -> None:
        super().__init__()
        self._state = home.state

    def is_set(self) -> bool:
        return bool(self._state.rows("SELECT 1 FROM inbox WHERE status = 'waiting' LIMIT 1"))


def _card(home: Home, id: str, report: Message) -> Card:
    card = answer_card(turn.recorded(home, report))
    title = next((each.title for each in notes.routines(home) if each.id == id), id)
    heading = italic(for_owner(_("Routine {title}").format(title=title), report.day))
    return replace(card, text=paragraphs(heading, card.text))


def _buttons(routine: Routine) -> list[Button]:
    verb, paused = (_("Resume {n}"), "") if routine.paused else (_("Pause {n}"), "paused")
    return [
        run_now.button(_("Run {n}"), routine.id),
        pause.button(verb, routine.id, paused),
        delete.button(_("Delete {n}"), routine.id),
    ]
