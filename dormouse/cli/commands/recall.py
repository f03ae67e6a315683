"""`dormouse recall`: the recall that precedes a reply."""

import json
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.piped import read_input
from dormouse.cli.shell import Json, Now, emit_json, open_home, parse_time, say, update_index, warn
from dormouse.errors import DormouseError

if TYPE_CHECKING:
    from dormouse.recall import Hit, Recollection

commands = typer.Typer()

_NOTABLE = 0.05  # of a score: less than this is left out of an explanation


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
    from dormouse.assistant.notes.always import always

    if (text is None) == (batch is None):
        raise typer.BadParameter("give either TEXT or --batch FILE")
    questions = [(text or "", None)] if batch is None else _questions(batch)
    with open_home(ctx, now) as home:
        update_index(home)
        zone = home.settings.zone
        for asked, then in questions:
            at = then.replace(tzinfo=then.tzinfo or zone).astimezone(zone) if then else home.now()
            known = always(home, at, wait=True)
            recalled = home.recall.recall(asked, at, budget=budget, always=known, wait=True)
            if as_json or batch is not None:
                emit_json(_as_json(recalled, explain) | {"always": known.text})
            else:
                _show(recalled, explain)


def hit_as_json(hit: "Hit") -> dict[str, object]:
    return {key: getattr(hit, key) for key in ("id", "path", "text", "score", "day", "label")}


def _as_json(recalled: "Recollection", explain: bool) -> dict[str, object]:
    hits = [hit_as_json(h) | ({"reasons": _reasons(h)} if explain else {}) for h in recalled.hits]
    return {"block": recalled.block, "entities": recalled.entities, "hits": hits, "ms": recalled.ms}


def _show(recalled: "Recollection", explain: bool) -> None:
    if not recalled.relevant:
        warn("Nothing is recalled for that.")
        return
    if known := [hit for hit in recalled.relevant if hit not in recalled.hits]:
        say("\n".join(["In every prompt already:", *(f"- {hit.text}" for hit in known)]))
    if recalled.block:
        say(recalled.block)
    if explain:
        say(f"\nEntities: {', '.join(recalled.entities) or 'none'}. Took {recalled.ms:.0f} ms.")
        for number, hit in enumerate(recalled.relevant, 1):
            say(f"\n{number}. {hit.score:.2f}  {hit.path}  {hit.id}")
            say(f"   {hit.label}: {hit.preview()}")
            say("   " + "; ".join(f"{name} {share:+.2f}" for name, share in _reasons(hit).items()))


def _reasons(hit: "Hit") -> dict[str, float]:
    largest = sorted(hit.reasons.items(), key=lambda reason: -abs(reason[1]))
    return {name: round(share, 2) for name, share in largest if not 0 < abs(share) < _NOTABLE}


def _questions(file: str) -> list[tuple[str, datetime | None]]:
    """All are checked before any is answered, so that output lines match input lines."""
    name, content = "standard input" if file == "-" else file, read_input(file)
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
        return text, parse_time(str(fields["now"])) if fields.get("now") else None
    except typer.BadParameter as error:
        raise DormouseError(f"{place}: {error.message}. Correct its `now`.") from None
