"""Saving, correcting and listing facts and standing rules."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, open_home, report, report_changes, warn

if TYPE_CHECKING:
    from dormouse.assistant.notes.facts import Saved

commands = typer.Typer()


@commands.command()
def remember(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(help="The fact, as a sentence.")],
    about: Annotated[
        str | None, typer.Option(metavar="NAME", help="The person or project that it is about.")
    ] = None,
    verified: Annotated[
        bool, typer.Option("--verified", help="These contact details are right: save them.")
    ] = False,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Save a fact, and mark it as important."""
    from dormouse.assistant.notes import facts

    with open_home(ctx, now) as home:
        try:
            _show(as_json, facts.remember(home, text, about, verified=verified))
        except facts.ContactRefused as error:
            raise facts.ContactRefused(f"{error} To do so, add --verified.") from None


@commands.command()
def correct(
    ctx: typer.Context,
    fact: Annotated[str, typer.Argument(help="The id of the fact that is wrong.")],
    text: Annotated[str, typer.Argument(help="What is true instead.")],
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Replace a fact. The old one moves to History."""
    from dormouse.assistant.notes import facts

    with open_home(ctx, now) as home:
        _show(as_json, facts.correct(home, fact, text))


@commands.command("facts")
def list_facts(ctx: typer.Context, as_json: Json = False) -> None:
    """List every fact."""
    from dormouse.assistant.notes import facts

    with open_home(ctx) as home:
        listed = facts.listed(home)
    lines = []
    for path, group in groupby(listed, lambda fact: fact.path):
        lines.append(path)
        for fact in group:
            status = "" if fact.status == "current" else f" ({fact.status})"
            lines.append(f"  {fact.id}  {fact.said or ' ' * 10}  {fact.text}{status}")
    report(as_json, listed, lines or ["No facts yet. `dormouse remember` saves one."])


@commands.command()
def rules(
    ctx: typer.Context,
    add: Annotated[str | None, typer.Option(metavar="TEXT", help="Add a rule.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="Retire a rule.")] = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """List the standing rules, which are in every prompt."""
    from dormouse.assistant.notes import facts

    with open_home(ctx, now) as home:
        if add or remove:
            removed = facts.remove_rule(home, remove) if remove else ()
            report_changes(as_json, [*removed, *(facts.add_rule(home, add).changes if add else ())])
            return
        listed = [{"id": rule.id, "text": rule.text} for rule in facts.rules(home)]
    report(as_json, listed, [f"{r['id']}  {r['text']}" for r in listed] or ["No standing rules."])


@commands.command()
def who(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="A name or an alias.")],
    as_json: Json = False,
) -> None:
    """Show a person's card."""
    from dormouse.assistant.notes import people

    with open_home(ctx) as home:
        cards = people.who(home, name)
    report(as_json, cards, ["\n\n".join("\n".join(card.lines()) for card in cards)])


def _show(as_json: bool, saved: "Saved") -> None:
    report_changes(as_json, saved.changes)
    for fact in saved.stale:
        warn(f"This may be out of date now: {fact.text} ({fact.id})")
