"""What was recalled for an answer, and rating those hits."""

from typing import Annotated

import typer

from dormouse.cli.shell import Json, open_home, report

commands = typer.Typer()


@commands.command("why")
def explain(
    ctx: typer.Context,
    reply: Annotated[
        str | None, typer.Argument(help="A reply's id in the journal. Default: the latest.")
    ] = None,
    useful: Annotated[
        str | None, typer.Option(metavar="ID", help="Lift this hit for similar questions.")
    ] = None,
    wrong: Annotated[
        str | None, typer.Option(metavar="ID", help="Demote this hit for similar questions.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List what was recalled for a reply, or rate one of those hits."""
    from dormouse.assistant.chat import why
    from dormouse.assistant.format import shortened

    with open_home(ctx) as home:
        if useful or wrong:
            for hit, verdict in ((useful, True), (wrong, False)):
                if hit:
                    why.rate(home, reply, hit, useful=verdict)
            fix = " `dormouse correct` or `dormouse remember` saves what is right." * bool(wrong)
            report(as_json, {"useful": useful, "wrong": wrong}, [f"Noted.{fix}"])
            return
        found = why.explain(home, reply)
    lines = [
        f"{hit.id}  {hit.day or 'undated'}  {hit.path}{'  superseded' * hit.superseded}"
        + f"\n  {shortened(hit.text, 300)}"
        + (f"\n  Said as: {shortened(hit.words, 300)}" if hit.words else "")
        for hit in found.recalled
    ]
    title = f"For “{shortened(found.question, 100)}” I recalled{':' if lines else ' nothing.'}"
    report(as_json, found, [title, *lines])
