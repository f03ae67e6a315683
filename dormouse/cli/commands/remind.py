"""`dormouse remind` and `dormouse reminders`."""

from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, emit_json, open_home, say, warn

if TYPE_CHECKING:
    from dormouse.assistant.reminders import Reminder

commands = typer.Typer()

Number = Annotated[int, typer.Argument(help="The reminder's number in the list.")]
When = Annotated[list[str], typer.Argument(help="Such as: tomorrow at 10, or: 20 minutes.")]


@commands.command()
def remind(
    ctx: typer.Context,
    request: Annotated[list[str], typer.Argument(help="Such as: on Friday at 9 to call Priya.")],
    as_json: Json = False,
    now: Now = None,
) -> None:
    """Set a reminder, once or repeating. The bot sends it while `run` is running."""
    from dormouse.assistant import reminders

    with open_home(ctx, now) as home:
        reminder = reminders.add(home, " ".join(request))
        if as_json:
            emit_json(reminder)
        else:
            say(reminders.confirmation(reminder))
        if not home.settings.telegram_bot_token:
            warn("Reminders are sent on Telegram, and no bot is set up yet. Run `dormouse init`.")


listed = typer.Typer()
commands.add_typer(listed, name="reminders")


@listed.callback(invoke_without_command=True)
def list_reminders(ctx: typer.Context, as_json: Json = False, now: Now = None) -> None:
    """List the reminders, or move, snooze, finish or cancel one."""
    from dormouse.assistant import reminders

    if ctx.invoked_subcommand:
        return
    with open_home(ctx, now) as home:
        upcoming = reminders.upcoming(home)
    if as_json:
        emit_json(upcoming)
        return
    for reminder in upcoming:
        _show(reminder, as_json=False)
    if not upcoming:
        say("No reminders. Set one with: dormouse remind on Friday at 9 to call the bank")


@listed.command()
def move(
    ctx: typer.Context, number: Number, when: When, as_json: Json = False, now: Now = None
) -> None:
    """Give a reminder a new time or schedule."""
    from dormouse.assistant import reminders

    with open_home(ctx, now) as home:
        _show(reminders.move(home, number, " ".join(when)), as_json)


@listed.command()
def snooze(
    ctx: typer.Context, number: Number, when: When, as_json: Json = False, now: Now = None
) -> None:
    """Be reminded once more, later."""
    from dormouse.assistant import reminders

    with open_home(ctx, now) as home:
        _show(reminders.snooze(home, number, " ".join(when)), as_json)


@listed.command()
def done(ctx: typer.Context, number: Number, as_json: Json = False) -> None:
    """Mark a reminder as done. One that repeats goes on."""
    from dormouse.assistant import reminders

    with open_home(ctx) as home:
        _show(reminders.done(home, number), as_json)


@listed.command()
def cancel(ctx: typer.Context, number: Number, as_json: Json = False) -> None:
    """Cancel a reminder, repeats included."""
    from dormouse.assistant import reminders

    with open_home(ctx) as home:
        _show(reminders.cancel(home, number), as_json)


def _show(reminder: "Reminder", as_json: bool) -> None:
    if as_json:
        emit_json(reminder)
    else:
        say(f"{reminder.id:>3}  {reminder.describe()}")
