"""Tools for reminders."""

from dormouse.agenda import reminder_log, reminders
from dormouse.chat.actions import ChangeReminder
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import worded
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.lang.dates import Schedule
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _, pgettext


@tool(
    Effect.CHANGES,
    example=(
        "remind me tonight at 8 to feed the fish",
        {"when": "tonight at 8", "text": "feed the fish"},
    ),
)
def set_reminder(turn: Exchange, when: str, text: str, insist: bool = False) -> Plan:
    """Set a reminder, then tell the owner the absolute time that comes back.

    Args:
        when: Their words for it in English, with nothing worked out: "Friday at 09:00",
            "in 20 minutes", "tomorrow 14:30", "6 March", "1 hour before the dentist",
            "every 2 weeks on Monday at 08:30 until 1 May".
        text: What to remind them of, in their language.
        insist: True if they want to be nagged until it is done.
    """
    schedule = reminders.schedule_for(turn.home, when)
    action = ChangeReminder("add", text=text, schedule=schedule, insist=insist)
    wording = (
        _("Set the reminder “{text}”, {new}"),
        pgettext("done", "Set the reminder “{text}”, {new}"),
    )
    new = _spoken(turn, schedule, insists=insist)
    step = worded(action, *wording, is_planned=True, text=one_line(text), new=new)
    return Plan(step, f"{text}, {when}")


@tool(Effect.READS, only_if=reminders.upcoming)
def list_reminders(turn: Exchange) -> str:
    """List the owner's reminders with their numbers."""
    lines = [f"{each.id}. {each.describe()}" for each in reminders.upcoming(turn.home)]
    return "\n".join(lines) or "There are no reminders."


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def move_reminder(turn: Exchange, number: int, when: str) -> Plan:
    """Give a reminder a new time.

    Args:
        number: From list_reminders.
        when: As for set_reminder. For one that repeats, the whole new schedule.
    """
    schedule = reminders.schedule_for(turn.home, when, number)
    action = ChangeReminder("move", number, schedule=schedule)
    wording = _("Move the reminder “{text}” to {new}"), _("Moved the reminder “{text}” to {new}")
    return _changing(turn, action, wording, _spoken(turn, schedule), when)


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def cancel_reminder(turn: Exchange, number: int) -> Plan:
    """Cancel a reminder for good, repeats included.

    Args:
        number: From list_reminders.
    """
    wording = _("Cancel the reminder “{text}”"), _("Cancelled the reminder “{text}”")
    return _changing(turn, ChangeReminder("cancel", number), wording)


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def mark_reminder_done(turn: Exchange, number: int) -> Plan:
    """Log that the owner has done what a reminder was for. One that repeats goes on.

    Args:
        number: From list_reminders.
    """
    plan = _marking_done(turn, number)
    today = turn.home.now().date()
    sent = [entry.text for entry in reminder_log.between(turn.home, today, today) if not entry.done]
    # A bare "done" names the reminder that went out last.
    return Plan(plan.step) if sent[-1:] == [plan.target] else plan


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def reword_reminder(turn: Exchange, number: int, text: str) -> Plan:
    """Change what a reminder says.

    Args:
        number: From list_reminders.
        text: Its new words.
    """
    action = ChangeReminder("reword", number, text)
    wording = (
        _("Change the reminder “{text}” to “{new}”"),
        _("Changed the reminder “{text}” to “{new}”"),
    )
    return _changing(turn, action, wording, one_line(text), text)


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def set_nagging(turn: Exchange, number: int, on: bool) -> Plan:
    """Start or stop sending a reminder again until it is done.

    Args:
        number: From list_reminders.
        on: False to stop.
    """
    wording = _("Stop nagging about “{text}”"), _("Stopped nagging about “{text}”")
    if on:
        wording = (
            _("Nag about “{text}” until it is done"),
            _("I will nag about “{text}” until it is done"),
        )
    return _changing(turn, ChangeReminder("insist", number, insist=on), wording)


def said_done(turn: Exchange) -> list[Plan]:
    """A bare "done" ends the nagging, also if the model called no tool."""
    nagging = reminders.meant_by_done(turn.home, turn.own_words)
    return [_marking_done(turn, nagging.id)] if nagging else []


def _marking_done(turn: Exchange, number: int) -> Plan:
    wording = _("Mark the reminder “{text}” as done"), _("Marked the reminder “{text}” as done")
    return _changing(turn, ChangeReminder("done", number), wording)


def _changing(
    turn: Exchange,
    action: ChangeReminder,
    wording: tuple[str, str],
    new: str = "",
    values: str = "",
) -> Plan:
    text = reminders.get(turn.home, action.number).text
    step = worded(action, *wording, is_planned=True, text=one_line(text), new=new)
    return Plan(step, values, text)


def _spoken(turn: Exchange, schedule: Schedule, *, insists: bool = False) -> str:
    zone = turn.home.settings.zone
    first = f"{schedule.moment(zone).astimezone(zone):%Y-%m-%d, %H:%M}"
    first += schedule.given and f" ({schedule.given})"
    return reminders.times_in_words(first, schedule.wording(zone), insists=insists)
