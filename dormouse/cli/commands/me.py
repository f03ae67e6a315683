"""`dormouse me`: the facts that every system prompt carries."""

from typing import Annotated

import typer

from dormouse.cli.shell import Json, Now, open_home, report, report_changes
from dormouse.memory import mask
from dormouse.memory.fact import PINNED

commands = typer.Typer()


@commands.command()
def me(
    ctx: typer.Context,
    pin: Annotated[str | None, typer.Option(metavar="ID", help="Always include this fact.")] = None,
    keep_out: Annotated[str | None, typer.Option(metavar="ID", help="Never include it.")] = None,
    auto: Annotated[str | None, typer.Option(metavar="ID", help="Undo either choice.")] = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Show the facts that are sent with every message. `dormouse facts` lists all ids."""
    from dormouse.assistant.notes import always

    choices: dict[always.Choice, str | None] = {"pin": pin, "keep out": keep_out, "auto": auto}
    with open_home(ctx, now) as home:
        if any(choices.values()):
            made = (always.choose(home, id, choice) for choice, id in choices.items() if id)
            report_changes(as_json, [change for changes in made for change in changes])
            return
        known, left_out = always.always(home, wait=True), always.kept_out(home)
    listed = [{"id": f.id, "text": mask(f.text), "pinned": f.has(PINNED)} for f in known.facts]
    lines = [known.introduction] if known.introduction else []
    lines += [f"{f.id}  {mask(f.text)}" + " (pinned)" * f.has(PINNED) for f in known.facts]
    lines += [f"{f.id}  (kept out) {mask(f.text)}" for f in left_out]
    report(as_json, listed, lines or ["Nothing yet. `dormouse remember TEXT` saves a fact."])
