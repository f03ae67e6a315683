"""Every command, button and scheduled job, wired in one place. A module is one group."""

from dormouse.bot.handlers import (
    agenda,
    answers,
    archives,
    basics,
    changes,
    dreams,
    facts,
    forget,
    people,
    reminders,
    review,
    routines,
    search,
    tallies,
    tasks,
    tools,
    view,
)
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import bold, lines, paragraphs
from dormouse.home import Home
from dormouse.lang.translation import N_, _

_EVERY_DAY = ("today", "week", "remind", "todo", "remember", "search", "why", "forget")
_MENU = "today week remind remember search why forget dream status help start"
# These take effect as they arrive, ahead of the queue, so they have no handler here.
_ON_ARRIVAL = {
    "incognito": N_("Go off the record, or back on it"),
    "stop": N_("End the answer being written"),
}

_help_group = HandlerGroup(N_("Basics"))


@_help_group.command("help", N_("Every command"))
def _help(_home: Home, _request: Request) -> Card:
    titles = dict.fromkeys(_EVERY_DAY, _("Every day"))
    for group in _GROUPS:
        titles |= {each.name: _(group.title) for each in group.commands if each.name not in titles}
    sections: dict[str, list[str]] = {}
    for name, title in titles.items():
        sections.setdefault(title, []).append(f"/{name} – {_(COMMANDS[name].description)}")
    listing = (lines(bold(title), *entries) for title, entries in sections.items())
    last = (f"/{name} – {_(description)}" for name, description in _ON_ARRIVAL.items())
    return Card(paragraphs(_(basics.WHAT_TO_SEND), *listing, lines(*last)))


@_help_group.action("command")
def _with_text(home: Home, name: str, text: str) -> Card:
    return COMMANDS[name].handler(home, Request(text))


_GROUPS = (
    *(facts.group, search.group, forget.group, people.group, tasks.group, agenda.group),
    *(reminders.group, review.group, changes.group, dreams.group, basics.group, archives.group),
    *(routines.group, tools.group, answers.group, tallies.group, view.group, _help_group),
)
COMMANDS = {command.name: command for group in _GROUPS for command in group.commands}
ACTIONS = {action.name: action for group in _GROUPS for action in group.actions}
JOBS = [job for group in _GROUPS for job in group.jobs]


def menu() -> list[tuple[str, str]]:
    return [(name, _(COMMANDS[name].description)) for name in _MENU.split()]


def run_command(home: Home, name: str, request: Request) -> Card:
    if name == "start" and (linked := view.linked_card(home, request.text)):
        return linked
    command = COMMANDS.get(name)
    if command is None:
        return Card(_("I do not know /{name}. /help lists what I do know.").format(name=name))
    if command.asks and not request.text:
        return Card(_(command.asks), question=_with_text.button(f"/{name}", name))
    return command.handler(home, request)
