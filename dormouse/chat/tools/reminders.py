"""Tools for reminders."""

from dormouse.agenda import reminder_log, reminders
from dormouse.chat.actions import ChangeReminder
from dormouse.chat.exchange import Exchange
from dormouse.chat.steps import Step
from dormouse.chat.tools.tool import Plan, tool
from dormouse.chat.trust import Effect
from dormouse.lang.dates import Schedule
from dormouse.lang.encoding import one_line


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
        when: In English and local time: "Friday at 09:00", "in 20 minutes",
            "2026-03-06 14:30", "every weekday at 08:30", "1 hour before the dentist".
        text: What to remind them of, in their language.
        insist: True if they want to be nagged until it is done.
    """
    schedule = reminders.schedule_for(turn.home, when)
    action = ChangeReminder("add", text=text, schedule=schedule, insist=insist)
    thing = f"“{one_line(text)}”, {_spoken(turn, schedule)}"
    thing += ", and again until it is done" if insist else ""
    return Plan(Step(action, "Set", thing, "reminder"), f"{text}, {when}")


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
    return _changing(turn, action, "Move", f" to {_spoken(turn, schedule)}", when)


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def cancel_reminder(turn: Exchange, number: int) -> Plan:
    """Cancel a reminder for good, repeats included.

    Args:
        number: From list_reminders.
    """
    return _changing(turn, ChangeReminder("cancel", number), "Cancel")


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def mark_reminder_done(turn: Exchange, number: int) -> Plan:
    """Log that the owner has done what a reminder was for. One that repeats goes on.

    Args:
        number: From list_reminders.
    """
    plan = _changing(turn, ChangeReminder("done", number), "Mark", " as done")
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
    return _changing(turn, action, "Change", f" to “{one_line(text)}”", text)


@tool(Effect.OVERRIDES, only_if=reminders.upcoming)
def set_nagging(turn: Exchange, number: int, on: bool) -> Plan:
    """Start or stop sending a reminder again until it is done.

    Args:
        number: From list_reminders.
        on: False to stop.
    """
    how = " to come again until it is done" if on else " to stop nagging"
    return _changing(turn, ChangeReminder("insist", number, insist=on), "Set", how)


def said_done(turn: Exchange) -> list[Plan]:
    """A bare "done" ends the nagging, also if the model called no tool."""
    nagging = reminders.meant_by_done(turn.home, turn.own_words)
    return (
        [_changing(turn, ChangeReminder("done", nagging.id), "Mark", " as done")] if nagging else []
    )


def _changing(
    turn: Exchange, action: ChangeReminder, verb: str, how: str = "", values: str = ""
) -> Plan:
    text = reminders.get(turn.home, action.number).text
    return Plan(Step(action, verb, f"“{one_line(text)}”{how}", "reminder"), values, text)


def _spoken(turn: Exchange, schedule: Schedule) -> str:
    zone = turn.home.settings.zone
    first = f"{schedule.moment(zone).astimezone(zone):%Y-%m-%d, %H:%M}"
    first += schedule.given and f" ({schedule.given})"
    return f"{first}, then {schedule.wording}" if schedule.rule else first
