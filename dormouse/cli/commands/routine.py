"""`dormouse routine`: work that is done on a schedule."""

from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, Output, on_home, open_home, report, warn
from dormouse.errors import DormouseError

if TYPE_CHECKING:
    from dormouse.home import Home
    from dormouse.memory import Message

commands = typer.Typer()
routine = typer.Typer(help="Have work done on a schedule.", no_args_is_help=True)
commands.add_typer(routine, name="routine")

Id = Annotated[str, typer.Argument(help="From `routine list`.")]


@on_home(routine)
def add(
    home: "Home",
    when: Annotated[str, typer.Argument(help='Such as "every friday at 17:00".')],
    text: Annotated[str, typer.Argument(help="What to do each time.")],
    watch: Annotated[
        str, typer.Option(metavar="URL", help="Run only when this page has changed.")
    ] = "",
) -> Output:
    """Make a routine. The bot runs it, or `routine run` does."""
    from dormouse.routines import routine as notes
    from dormouse.routines import runs

    watch = watch and notes.address(watch)
    change, schedule = notes.writing(home, when, text, watch)
    terms = runs.terms(home, schedule, notes.addresses(text, watch))
    notes.apply(home, change)
    made = notes.get(home, notes.id_of(change.path))
    receipt = f"Set the routine {made.id}, {made.title}, {notes.timing(schedule, home.now())}."
    return {"id": made.id, "next": made.next}, [receipt, terms]


@on_home(routine, "list")
def listing(home: "Home") -> Output:
    """List the routines, with their last result and cost."""
    return _listed(home)


@on_home(routine)
def pause(home: "Home", id: Id) -> Output:
    """Stop running a routine until it is resumed."""
    return _pausing(home, id, paused=True)


@on_home(routine)
def resume(home: "Home", id: Id) -> Output:
    """Run a paused routine again, from its next time on."""
    return _pausing(home, id, paused=False)


@on_home(routine)
def remove(home: "Home", id: Id) -> Output:
    """Delete a routine."""
    from dormouse.routines import routine as notes

    notes.apply(home, change := notes.removing(notes.get(home, id)))
    return _listed(home)[0], [f"{change.summary}. `dormouse undo {change.id}` brings it back."]


@routine.command()
def run(
    ctx: typer.Context,
    id: Annotated[str | None, typer.Argument(help="Default: all that are due.")] = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Run one routine now, or all that are due, and print the reports."""
    from dormouse.admin.service import is_running
    from dormouse.chat import unattended
    from dormouse.routines import routine as notes
    from dormouse.routines import runs

    with open_home(ctx, now) as home, runs.lock(home, wait=id is not None) as held:
        if not held:
            warn("Another Dormouse is running the routines that are due.")
            return report(as_json, [], [])
        # What a killed run left unshown is printed too, unless the bot is there to send it.
        waiting = {message.id for _, message, _ in runs.unshown(home)}
        bots = waiting if is_running(home.settings) else set()
        chosen = [notes.get(home, id)] if id else unattended.due(home)
        ran = {r.id: unattended.run(home, r) for r in chosen if id or not runs.is_capped(home)}
        reports = [each for each in runs.unshown(home) if each[1].id not in bots]
        shown = [(id, _worded(home, message), usd) for id, message, usd in reports]
        silent = [(id, None, r.cost_usd) for id, r in ran.items() if r.result != "reported"]
        results = [{"id": i, "report": text, "cost_usd": usd} for i, text, usd in shown + silent]
        report(as_json, results, ["\n\n".join(text for _, text, _ in shown)])
        for _, message, _ in reports:
            runs.mark_shown(home, message.id)
        if id and ran[id].result != "reported" and not home.state.notices.untold():
            warn(ran[id].cause or f"It ran: {ran[id].result}.")
        is_told = bool(id or home.state.notices.untold())
    if failed := [id for id, each in ran.items() if each.result == "failed"]:
        if is_told:
            raise typer.Exit(1)
        raise DormouseError(f"{', '.join(failed)} failed again. `dormouse status` has the cause.")
    return None


def _worded(home: "Home", message: "Message") -> str:
    from dormouse.chat import turn

    answer = turn.recorded(home, message)
    if not answer.card:
        return answer.text
    card = answer.card.text(message.day, answer.secrets)
    return f"{answer.text}\n\n{card}\nAnswer yes or no in `dormouse chat`."


def _pausing(home: "Home", id: str, *, paused: bool) -> Output:
    from dormouse.routines import routine as notes
    from dormouse.routines import runs

    notes.apply(home, notes.pausing(notes.get(home, id), paused=paused))
    return _listed(home)[0], [runs.describe(home, notes.get(home, id))]


def _listed(home: "Home") -> Output:
    from dormouse.routines import routine as notes
    from dormouse.routines import runs

    found, capped = notes.routines(home), runs.is_capped(home)
    listed = [
        {"id": each.id, "text": each.text, "next": each.next, "paused": each.paused or capped}
        for each in found
    ]
    lines = [f"{each.id}  {runs.describe(home, each)}".replace("\n", "\n    ") for each in found]
    hint = 'No routines. Make one: dormouse routine add "every friday at 5pm" "sum up my week"'
    return listed, lines or [hint]
