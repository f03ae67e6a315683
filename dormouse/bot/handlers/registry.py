"""How handlers are declared. They are plain functions that run off the event loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from dormouse.bot.outbound.cards import Button, Card
from dormouse.home import Home


@dataclass(frozen=True)
class Request:
    text: str  # what follows the command
    reply_to: str = ""  # the journal's id for the message that this one answers
    is_reply: bool = False  # true too where that message is not in the journal


CommandHandler = Callable[[Home, Request], Card]
ActionHandler = Callable[..., Card | None]  # takes the home and the button's arguments


@dataclass(frozen=True)
class Command:
    """`asks` is the question for a command sent without the text that it needs, as a tap on
    the menu sends it. A `slow` one runs in the background, so that chat goes on.

    `description` and `asks` are marked with `N_`, and translated when they are shown."""

    name: str
    description: str
    handler: CommandHandler
    asks: str = ""
    slow: bool = False


@dataclass(frozen=True)
class Action:
    name: str  # stored with the buttons already in the chat, so it must not change
    handler: ActionHandler
    once: bool
    slow: bool

    def __call__(self, home: Home, *arguments: str) -> Card:
        """For a command that shows what this button would."""
        card = self.handler(home, *arguments)
        assert card is not None
        return card

    def button(self, label: str, *arguments: object) -> Button:
        return Button(label, self.name, tuple(map(str, arguments)), self.once)


@dataclass(frozen=True)
class Delivery:
    """A message to send. Its job keeps returning it until `sent` is called."""

    card: Card
    sent: Callable[[], object]


Check = Callable[[Home], Sequence[Delivery] | None]


@dataclass(frozen=True)
class ScheduledJob:
    """A check that runs every few seconds, or once a minute if it is `slow`."""

    name: str
    check: Check
    slow: bool


@dataclass(frozen=True)
class HandlerGroup:
    """One module's commands, button actions and jobs. `title` is its section in /help."""

    title: str
    commands: list[Command] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    jobs: list[ScheduledJob] = field(default_factory=list)

    def command(
        self, name: str, description: str, *, asks: str = "", slow: bool = False
    ) -> Callable[[CommandHandler], CommandHandler]:
        def register(handler: CommandHandler) -> CommandHandler:
            self.commands.append(Command(name, description, handler, asks, slow))
            return handler

        return register

    def shows(self, name: str, description: str) -> Callable[[Action], Action]:
        """A command that shows what the action does with no argument: the first page of a list."""

        def register(action: Action) -> Action:
            self.commands.append(Command(name, description, lambda home, _: action(home)))
            return action

        return register

    def action(
        self, name: str, *, once: bool = True, slow: bool = False
    ) -> Callable[[ActionHandler], Action]:
        def register(handler: ActionHandler) -> Action:
            self.actions.append(Action(name, handler, once, slow))
            return self.actions[-1]

        return register

    def job(self, name: str, *, slow: bool = False) -> Callable[[Check], Check]:
        def register(check: Check) -> Check:
            self.jobs.append(ScheduledJob(name, check, slow))
            return check

        return register
