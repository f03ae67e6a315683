"""Saving, correcting and listing facts and standing rules, and what is known about whom."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Output, changed, on_home, warn

if TYPE_CHECKING:
    from dormouse.home import Home
    from dormouse.notes.facts import Saved

commands = typer.Typer()

_Verified = Annotated[
    bool, typer.Option("--verified", help="These contact details are right: save them.")
]


@on_home(commands)
def remember(
    home: "Home",
    text: Annotated[str, typer.Argument(help="The fact, as a sentence.")],
    about: Annotated[
        str | None, typer.Option(metavar="NAME", help="The person or project that it is about.")
    ] = None,
    verified: _Verified = False,
) -> Output:
    """Save a fact, and mark it as important."""
    from dormouse import Memory
    from dormouse.notes.facts import ContactRefused

    try:
        return _saved(Memory(home).remember(text, about, verified=verified))
    except ContactRefused as error:
        raise ContactRefused(f"{error} To do so, add --verified.") from None


@on_home(commands)
def correct(
    home: "Home",
    fact: Annotated[str, typer.Argument(help="The id of the fact that is wrong.")],
    text: Annotated[str, typer.Argument(help="What is true instead.")],
    verified: _Verified = False,
) -> Output:
    """Replace a fact. The old one moves to History."""
    from dormouse.agenda import tasks
    from dormouse.notes.facts import ContactRefused

    try:
        return _saved(tasks.correct(home, fact, text, verified=verified))
    except ContactRefused as error:
        raise ContactRefused(f"{error} To do so, add --verified.") from None


@on_home(commands, "facts")
def list_facts(home: "Home") -> Output:
    """List every fact."""
    from dormouse import Memory

    listed, lines = Memory(home).facts(), []
    for path, group in groupby(listed, lambda fact: fact.path):
        lines.append(path)
        for fact in group:
            status = "" if fact.status == "current" else f" ({fact.status})"
            lines.append(f"  {fact.id}  {fact.said or ' ' * 10}  {fact.text}{status}")
    return listed, lines or ["No facts yet. `dormouse remember` saves one."]


@on_home(commands)
def rules(
    home: "Home",
    add: Annotated[str | None, typer.Option(metavar="TEXT", help="Add a rule.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="Retire a rule.")] = None,
) -> Output:
    """List the standing rules, which are in every prompt."""
    from dormouse.agenda import brief, brief_rules
    from dormouse.notes import facts

    if add or remove:
        removed = facts.remove_rule(home, remove) if remove else ()
        if add and brief_rules.is_about_the_brief(add):
            told = brief.tell(home, add)
            return (
                (changed(removed)[0], [told]) if isinstance(told, str) else changed(removed + told)
            )
        return changed([*removed, *(facts.add_rule(home, add).changes if add else ())])
    listed = [{"id": rule.id, "text": rule.text} for rule in facts.rules(home)]
    return listed, [f"{rule['id']}  {rule['text']}" for rule in listed] or ["No standing rules."]


@on_home(commands)
def who(
    home: "Home",
    name: Annotated[list[str], typer.Argument(help="A name, an alias or a relation.")],
) -> Output:
    """Show a person's card."""
    from dormouse.notes import people

    cards = people.who(home, " ".join(name))
    return cards, ["\n\n".join("\n".join(card.lines()) for card in cards)]


@on_home(commands)
def me(
    home: "Home",
    pin: Annotated[str | None, typer.Option(metavar="ID", help="Always include this fact.")] = None,
    keep_out: Annotated[
        str | None, typer.Option(metavar="ID", help="Never include it, or show it to an agent.")
    ] = None,
    auto: Annotated[str | None, typer.Option(metavar="ID", help="Undo either choice.")] = None,
) -> Output:
    """Show the facts that are sent with every message. `dormouse facts` lists all ids."""
    from dormouse.memory import mask
    from dormouse.memory.formats.fact import PINNED
    from dormouse.notes import always

    choices: dict[always.Choice, str | None] = {"pin": pin, "keep out": keep_out, "auto": auto}
    if any(choices.values()):
        made = (always.choose(home, id, choice) for choice, id in choices.items() if id)
        return changed([change for changes in made for change in changes])
    known = always.about_owner(home)
    lines = [known.always.introduction] if known.always.introduction else []
    lines += [f"{fact.id}  {always.describe(fact)}" for fact in known.facts]
    listed = [
        {"id": fact.id, "text": mask(fact.text), "pinned": fact.has(PINNED)}
        for fact in known.always.facts
    ]
    listed += [{"id": r.id, "text": r.text, "pinned": False, "filed": False} for r in known.lately]
    lines += known.lately_lines()
    return listed, lines or ["Nothing yet. `dormouse remember TEXT` saves a fact."]


def _saved(saved: "Saved") -> Output:
    for fact in saved.stale:
        warn(f"This may be out of date now: {fact.text} ({fact.id})")
    return changed(saved.changes)
