"""Recalling, searching, following links, checking a claim, and what was recalled for a reply."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli import shell
from dormouse.cli.shell import Json, Now, Output, on_home, open_home, progress, warn
from dormouse.errors import DormouseError, NotFoundError

if TYPE_CHECKING:
    from dormouse.home import Home
    from dormouse.recall import Hit, Recollection

commands = typer.Typer()

_NOTABLE = 0.05  # of a score: less than this is left out of an explanation

if TYPE_CHECKING:
    from dormouse.home import Home


Name = Annotated[list[str], typer.Argument(metavar="NAME", help="A person, a project or a note.")]
Depth = Annotated[int, typer.Option(min=1, max=8, help="How many links to follow.")]
Outgoing = Annotated[bool, typer.Option("--outgoing", help="Walk what it refers to instead.")]
Diff = Annotated[str, typer.Argument(metavar="[FILE]", help="Default: standard input.")]
Statement = Annotated[list[str], typer.Argument(metavar="CLAIM", help="One plain statement.")]


@commands.command()
def recall(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(help="The message to recall for.")] = None,
    batch: Annotated[
        str | None,
        typer.Option(metavar="FILE", help='Lines of {"text", "now"}; - is standard input.'),
    ] = None,
    budget: Annotated[
        int | None, typer.Option(min=0, metavar="CHARS", help="The longest block.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show why each hit ranked so.")
    ] = False,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Show what would be recalled for a message."""
    from dormouse import Memory

    if (text is None) == (batch is None):
        raise typer.BadParameter("give either TEXT or --batch FILE")
    questions = [(text or "", None)] if batch is None else _questions(batch)
    with open_home(ctx, now) as home:
        _update_index(home, wholly=batch is not None)
        for asked, then in questions:
            recalled = Memory(home).recall(asked, budget=budget, now=then)
            value = {key: getattr(recalled, key) for key in ("block", "always", "entities", "ms")}
            value["hits"] = [_as_json(hit, explain) for hit in recalled.hits]
            if as_json or batch is not None:
                shell.emit_json(value)
            elif lines := "\n".join(_lines(recalled, explain)):
                print(shell.printable(lines))  # with its placeholders, as the model sees it


@on_home(commands)
def search(
    home: "Home",
    text: Annotated[str | None, typer.Argument(help="What to look for.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="Results on a page.")] = 10,
    page: Annotated[int, typer.Option(min=1, help="Which page of them.")] = 1,
    opened: Annotated[
        str | None, typer.Option("--open", metavar="ID", help="Show one result in full.")
    ] = None,
) -> Output:
    """Search the notes and the journal."""
    from dormouse import Memory
    from dormouse.memory.secrets import reveal

    if (text is None) == (opened is None):
        raise typer.BadParameter("give either TEXT or --open ID")
    if opened is None:
        hits = Memory(home).search(text or "", limit * page)[limit * (page - 1) :]
        _tell_backlog(home)
    elif found := home.recall.passage(opened):
        hits = [found]
    else:
        raise NotFoundError(f"There is no passage {opened}. Search again for its id.")
    if not hits:
        warn("Nothing found.")
    return [_as_json(hit) for hit in hits], [
        f"{hit.day or 'undated   '}  {hit.label}  {hit.path}  {hit.id}\n"
        + (reveal(hit.text, home.memory) if opened else f"    {hit.preview(text or '')}")
        for hit in hits
    ]


@on_home(commands)
def why(
    home: "Home",
    reply: Annotated[
        str | None, typer.Argument(help="A reply's id in the journal. Default: the latest.")
    ] = None,
    useful: Annotated[
        str | None, typer.Option(metavar="ID", help="Lift this hit for similar questions.")
    ] = None,
    wrong: Annotated[
        str | None, typer.Option(metavar="ID", help="Demote this hit for similar questions.")
    ] = None,
) -> Output:
    """List what was recalled for a reply, or rate one of those hits."""
    from dormouse.notes.why import explain, rate

    if not (useful or wrong):
        return shell.shown(explain(home, reply))
    for hit, verdict in ((useful, True), (wrong, False)):
        if hit:
            rate(home, reply, hit, useful=verdict)
    fix = " `dormouse correct` or `dormouse remember` saves what is right." if wrong else ""
    return {"useful": useful, "wrong": wrong}, [f"Noted.{fix}"]


@on_home(commands)
def context(home: "Home", name: Name) -> Output:
    """Show everything around a person or a project."""
    from dormouse.notes.links import links

    return shell.shown(links.context(home, " ".join(name)))


@on_home(commands)
def impact(home: "Home", name: Name, depth: Depth = 3, outgoing: Outgoing = False) -> Output:
    """List the notes that refer to NAME, and those that refer to them."""
    from dormouse.notes.links import links

    return shell.shown(links.impact(home, " ".join(name), depth=depth, outgoing=outgoing))


@on_home(commands)
def changes(home: "Home", diff: Diff = "-", depth: Depth = 3) -> Output:
    """List the notes that a unified diff of notes affects."""
    from dormouse.notes.links import links

    return shell.shown(links.changes(home, shell.read_input(diff), depth=depth))


@on_home(commands)
def check(home: "Home", claim: Statement) -> Output:
    """Show the stored evidence for and against a claim."""
    from dormouse.notes.links import claims

    return shell.shown(claims.check(home, " ".join(claim)))


def _update_index(home: "Home", *, wholly: bool) -> None:
    """A batch waits for any backlog, so that all its lines are answered from the same index."""
    with progress("Embedding") as tell:
        (home.recall.sync if wholly else home.recall.get_ready)(tell)
    _tell_backlog(home)


def _tell_backlog(home: "Home") -> None:
    if unread := home.recall.still_reading():
        warn(f"{unread} `dormouse run` and `dormouse chat` read them in the background.")


def _as_json(hit: "Hit", explain: bool = False) -> dict[str, object]:
    plain = {key: getattr(hit, key) for key in ("id", "path", "text", "score", "day", "label")}
    return plain | {"reasons": _reasons(hit)} if explain else plain


def _lines(recalled: "Recollection", explain: bool) -> Iterator[str]:
    if not recalled.relevant:
        warn("Nothing is recalled for that.")
        return
    unlisted = (hit for hit in recalled.relevant if hit not in recalled.hits)
    if known := [hit for hit in unlisted if hit.kind != "record"]:
        yield from ["In every prompt already:", *(f"- {hit.text}" for hit in known)]
    if recalled.block:
        yield recalled.block
    if explain:
        yield f"\nEntities: {', '.join(recalled.entities) or 'none'}. Took {recalled.ms:.0f} ms."
        for number, hit in enumerate(recalled.relevant, 1):
            yield f"\n{number}. {hit.score:.2f}  {hit.path}  {hit.id}"
            yield f"   {hit.label}: {hit.preview()}"
            yield "   " + "; ".join(f"{name} {share:+.2f}" for name, share in _reasons(hit).items())


def _reasons(hit: "Hit") -> dict[str, float]:
    largest = sorted(hit.reasons.items(), key=lambda reason: -abs(reason[1]))
    return {name: round(share, 2) for name, share in largest if not 0 < abs(share) < _NOTABLE}


def _questions(file: str) -> list[tuple[str, datetime | None]]:
    """All are checked before any is answered, so that output lines match input lines."""
    name, content = "standard input" if file == "-" else file, shell.read_input(file)
    lines = enumerate(content.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
    return [_question(line, f"Line {number} of {name}") for number, line in lines if line.strip()]


def _question(line: str, place: str) -> tuple[str, datetime | None]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    fields = {k.strip().lower(): v for k, v in record.items()} if isinstance(record, dict) else {}
    if not isinstance(text := fields.get("text"), str):
        raise DormouseError(f'{place} is not JSON with a text. Write it as {{"text": "…"}}.')
    try:
        return text, shell.parse_time(str(fields["now"])) if fields.get("now") else None
    except typer.BadParameter as error:
        raise DormouseError(f"{place}: {error.message}. Correct its `now`.") from None
