"""Every command, button and scheduled check, wired in one place. Each module is one topic."""

from dormouse.assistant import Home
from dormouse.bot.handlers import (
    basics,
    changes,
    dreams,
    facts,
    files,
    forget,
    lessons,
    money,
    people,
    reminders,
    review,
    search,
    tasks,
    trouble,
    why,
)
from dormouse.bot.handlers.changes import answer_card, changed
from dormouse.bot.handlers.files import clear_transit, import_file
from dormouse.bot.handlers.registry import Request, Topic
from dormouse.bot.handlers.trouble import aside_card, outage_card
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import bold, lines, paragraphs

__all__ = [
    "ACTIONS",
    "COMMANDS",
    "JOBS",
    "answer_card",
    "aside_card",
    "changed",
    "clear_transit",
    "import_file",
    "menu",
    "outage_card",
    "run_command",
]

_MENU = "remember search today remind why forget new dream status help start"

_own = Topic("Basics")


@_own.command("help", "Every command")
def _help(_home: Home, _request: Request) -> Card:
    sections: dict[str, list[str]] = {}
    for topic in _TOPICS:
        for command in topic.commands:
            sections.setdefault(topic.title, []).append(f"/{command.name} – {command.description}")
    listing = (lines(bold(title), *entries) for title, entries in sections.items())
    return Card(paragraphs(basics.WHAT_TO_SEND, *listing, "/stop – End the answer being written"))


@_own.action("command")
def _with_text(home: Home, name: str, text: str) -> Card:
    return COMMANDS[name].handler(home, Request(text))


_TOPICS = (
    *(facts.topic, search.topic, why.topic, forget.topic, people.topic, tasks.topic),
    *(reminders.topic, review.topic, changes.topic, lessons.topic, dreams.topic),
    *(basics.topic, money.topic, files.topic, trouble.topic, _own),
)
COMMANDS = {command.name: command for topic in _TOPICS for command in topic.commands}
ACTIONS = {action.name: action for topic in _TOPICS for action in topic.actions}
JOBS = [chore for topic in _TOPICS for chore in topic.chores]


def menu() -> list[tuple[str, str]]:
    return [(name, COMMANDS[name].description) for name in _MENU.split()]


def run_command(home: Home, name: str, request: Request) -> Card:
    command = COMMANDS.get(name)
    if command is None:
        return Card(f"I do not know /{name}. /help lists what I do know.")
    if command.asks and not request.text:
        return Card(command.asks, question=_with_text.button(f"/{name}", name))
    return command.handler(home, request)
