"""`dormouse remind` and `dormouse reminders`."""

from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, Output, on_home, open_home, report, warn

if TYPE_CHECKING:
    from dormouse.agenda.reminders import Reminder
    from dormouse.home import Home

commands = typer.Typer()

Number = Annotated[int, typer.Argument(help="The reminder's number in the list.")]
When = Annotated[list[str], typer.Argument(help="Such as: tomorrow at 10, or: 20 minutes.")]


@on_home(commands)
def remind(
    home: "Home",
    request: Annotated[list[str], typer.Argument(help="Such as: on Friday at 9 to call Priya.")],
) -> Output:
    """Set a reminder, once or repeating. The bot sends it while `run` is running."""
    from dormouse.agenda import reminders

    reminder = reminders.add(home, " ".join(request))
    if not home.settings.telegram_bot_token:
        warn("Reminders are sent on Telegram, and no bot is set up yet. Run `dormouse init`.")
    return reminder, [reminders.confirmation(reminder)]


listed = typer.Typer()
commands.add_typer(listed, name="reminders")


@listed.callback(invoke_without_command=True)
def list_reminders(ctx: typer.Context, as_json: Json = False, now: Now = None) -> None:
    """List the reminders, or move, snooze, finish or cancel one."""
    from dormouse.agenda import reminders

    if ctx.invoked_subcommand:
        return
    with open_home(ctx, now) as home:
        upcoming = reminders.upcoming(home)
    hint = "No reminders. Set one with: dormouse remind on Friday at 9 to call the bank"
    report(as_json, upcoming, [_line(reminder) for reminder in upcoming] or [hint])


@on_home(listed)
def move(home: "Home", number: Number, when: When) -> Output:
    """Give a reminder a new time or schedule."""
    from dormouse.agenda import reminders

    return _shown(reminders.move(home, number, " ".join(when)))


@on_home(listed)
def snooze(home: "Home", number: Number, when: When) -> Output:
    """Be reminded once more, later."""
    from dormouse.agenda import reminders

    return _shown(reminders.snooze(home, number, " ".join(when)))


@on_home(listed)
def done(home: "Home", number: Number) -> Output:
    """Mark a reminder as done. One that repeats goes on."""
    from dormouse.agenda import reminders

    return _shown(reminders.done(home, number))


@on_home(listed)
def cancel(home: "Home", number: Number) -> Output:
    """Cancel a reminder, repeats included."""
    from dormouse.agenda import reminders

    return _shown(reminders.cancel(home, number))


def _shown(reminder: "Reminder") -> Output:
    return reminder, [_line(reminder)]


def _line(reminder: "Reminder") -> str:
    return f"{reminder.id:>3}  {reminder.describe()}"
