"""Tools for routines. A routine's own run is offered none of them."""

from typing import Literal

from dormouse.chat.actions import EditRoutine
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import worded
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.lang.encoding import one_line
from dormouse.lang.format import quoted
from dormouse.lang.translation import _, pgettext
from dormouse.routines import routine as notes
from dormouse.routines import runs
from dormouse.routines.routine import Routine
from dormouse.web import links_in, without_links


@tool(Effect.OVERRIDES)
def add_routine(turn: Exchange, when: str, text: str, watch: str = "") -> Plan:
    """Have yourself do work on a schedule and report back. For a fixed text, set a reminder.

    Args:
        when: As for set_reminder: "every Friday at 17:00", "every hour".
        text: What to do each time, in the owner's words.
        watch: The address of a page. It then runs only when that page has changed.
    """
    return _writing(turn, when, text, watch and notes.address(watch))


@tool(Effect.READS, only_if=notes.exist)
def list_routines(turn: Exchange) -> str:
    """List the routines with their ids."""
    home = turn.home
    return "\n".join(f"{each.id}: {runs.describe(home, each)}" for each in notes.routines(home))


@tool(Effect.OVERRIDES, only_if=notes.exist)
def change_routine(
    turn: Exchange,
    id: str,
    action: Literal["edit", "pause", "resume", "remove"],
    when: str = "",
    text: str = "",
) -> Plan:
    """Change a routine.

    Args:
        id: From list_routines.
        action: What to do with it.
        when: To edit: its whole new schedule, if that changes.
        text: To edit: its new words, if they change.
    """
    old = notes.get(turn.home, id)
    if action == "edit":
        return _writing(turn, when, text or old.text, old.watch, old)
    paused = action == "pause"
    change = notes.removing(old) if action == "remove" else notes.pausing(old, paused=paused)
    wording = {
        "pause": (_("Pause the routine {routine}"), _("Paused the routine {routine}")),
        "resume": (_("Resume the routine {routine}"), _("Resumed the routine {routine}")),
        "remove": (_("Remove the routine {routine}"), _("Removed the routine {routine}")),
    }[action]
    return Plan(worded(EditRoutine(change), *wording, routine=old.title), target=_subject(old))


def _writing(turn: Exchange, when: str, text: str, watch: str, old: Routine | None = None) -> Plan:
    home = turn.home
    change, schedule = notes.writing(home, when, text, watch, old)
    addresses = notes.addresses(text, watch)
    thing = f"{quoted(one_line(text))}, {notes.timing(schedule, home.now())}"
    thing += f"\n{runs.terms(home, schedule, addresses)}"
    wording = _("Set the routine {routine}"), pgettext("done", "Set the routine {routine}")
    if old:
        wording = _("Change the routine {routine}"), _("Changed the routine {routine}")
    step = worded(EditRoutine(change), *wording, routine=thing)
    typed = [m.text for m in (*turn.earlier, *turn.messages) if m.by_owner]
    given = {*links_in("\n".join(typed)), *(notes.addresses(old.text, old.watch) if old else ())}
    # Every run will visit these addresses, so one that the owner did not type needs their yes.
    effect = None if given.issuperset(addresses) else Effect.SENDS
    return Plan(step, f"{without_links(text)}, {when}", _subject(old) if old else "", effect=effect)


def _subject(routine: Routine) -> str:
    return f"routine {routine.text}"


ROUTINE_TOOLS = (add_routine, list_routines, change_routine)
