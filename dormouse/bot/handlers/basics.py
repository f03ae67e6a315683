"""Starting, stopping and checking on the assistant."""

from dormouse.assistant import Home
from dormouse.assistant.admin import stats, status
from dormouse.assistant.chat import turn
from dormouse.bot import check_token
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import bold, lines, paragraphs

group = HandlerGroup("Basics")

WHAT_TO_SEND = (
    "Just talk to me: text, voice notes, photos, links, documents or forwards. "
    "I keep what you say, and recall it when it matters."
)
_SMALL_MODEL = (
    "I am answering with the small built-in model, which is often wrong. "
    "Run “dormouse init” on the machine to choose a better one."
)


@group.command("start", "What I am for")
def start(home: Home, _request: Request) -> Card:
    return Card(
        paragraphs(
            f"Hello{f', {name}' if (name := home.settings.owner_name) else ''}. I am Dormouse.",
            WHAT_TO_SEND,
            "/why shows what I recalled, /forget erases for good, and /help has the rest.",
            _SMALL_MODEL if home.model.embedded else "",
        )
    )


@group.command("new", "Start a fresh session")
def new(home: Home, _request: Request) -> Card:
    turn.new_session(home)
    return Card("Fresh session. What we said before is still in memory.")


@group.command("status", "Check the token, the model, the index and the last dream", slow=True)
def check(home: Home, _request: Request) -> Card:
    checks = status.status(home, check_token)
    return Card(lines(*(("✓ " if c.ok else "✗ ") + bold(c.name) + f": {c.detail}" for c in checks)))


@group.command("stats", "Count what is stored")
def count(home: Home, _request: Request) -> Card:
    return Card(lines(*stats.stats(home).lines()))
