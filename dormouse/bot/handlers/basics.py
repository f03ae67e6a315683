"""How the assistant is doing: its start, its status, what it costs, and what went wrong."""

from collections.abc import Sequence
from functools import partial

from dormouse.admin import stats, status
from dormouse.bot import check_token
from dormouse.bot.handlers.registry import Delivery, HandlerGroup, Request
from dormouse.bot.inbound import inbox
from dormouse.bot.outbound import buttons
from dormouse.bot.outbound.cards import Button, Card
from dormouse.bot.outbound.styled import bold, lines, paragraphs, quote
from dormouse.home import Home
from dormouse.lang.format import shortened, spoken_money
from dormouse.lang.translation import N_, _, ngettext
from dormouse.llm import ModelError, OverBudget
from dormouse.notes.messages import new_session

group = HandlerGroup(N_("Basics"))

WHAT_TO_SEND = N_(
    "Just talk to me: text, voice notes, photos, links, documents or forwards. I keep "
    "what you say, and recall it when it matters."
)
_RAISE_USD = 10.0
_SMALL_MODEL = N_(
    "I am answering with the small built-in model, which is often wrong. Run “dormouse "
    "init” on the machine to choose a better one."
)


@group.command("start", N_("What I am for"))
def start(home: Home, _request: Request) -> Card:
    name = home.settings.owner_name
    hello = _("Hello, {name}. I am Dormouse.") if name else _("Hello. I am Dormouse.")
    commands = _("/why shows what I recalled, /forget erases for good, and /help has the rest.")
    small = _(_SMALL_MODEL) if home.model.embedded else ""
    return Card(paragraphs(hello.format(name=name), _(WHAT_TO_SEND), commands, small))


@group.command("new", N_("Start a fresh session"))
def new(home: Home, _request: Request) -> Card:
    new_session(home)
    return Card(_("Fresh session. What we said before is still in memory."))


@group.command("status", N_("Check the token, the model, the index and the last dream"), slow=True)
def check(home: Home, _request: Request) -> Card:
    checks = status.status(home, check_token)
    return Card(
        lines(*(("✓ " if c.ok else "✗ ") + bold(_(c.name)) + f": {c.detail}" for c in checks))
    )


@group.command("stats", N_("Count what is stored"))
def count(home: Home, _request: Request) -> Card:
    return Card(lines(*stats.stats(home).lines()))


@group.command("usage", N_("What the models have cost this month"))
def spent(home: Home, _request: Request) -> Card:
    statement = home.ledger.statement()
    buttons = [[_raise_button(home)]] if statement.dreams_paused else []
    return Card(lines(*stats.describe_spend(statement)), buttons)


def _raise_button(home: Home) -> Button:
    statement = home.ledger.statement()
    amount = spoken_money(statement.ceiling_usd + _RAISE_USD)
    label = _("Raise this month's ceiling to {amount}").format(amount=amount)
    return raise_ceiling.button(label, statement.month, statement.ceiling_usd)


@group.action("money.raise")
def raise_ceiling(home: Home, month: str, ceiling: str) -> Card:
    """Only from the ceiling that the button named, so that two such buttons raise it once."""
    statement = home.ledger.statement()
    if (str(statement.month), str(statement.ceiling_usd)) == (month, ceiling):
        home.ledger.raise_ceiling(_RAISE_USD)
    return Card(lines(*stats.describe_spend(home.ledger.statement())))


def outage_card(home: Home, error: ModelError, positions: Sequence[int]) -> Card:
    rows = [[_raise_button(home)]] if isinstance(error, OverBudget) else []
    n = len(positions)
    kept = ngettext(
        "{n} message saved and not answered yet.", "{n} messages saved and not answered yet.", n
    ).format(n=n)
    return Card(paragraphs(str(error), kept), [*rows, [retry.button(_("Retry"), *positions)]])


def set_aside_card(entries: Sequence[inbox.QueuedUpdate], cause: str) -> Card:
    first = entries[0].item
    text = paragraphs(
        _("I could not deal with this and have set it aside. {cause}").format(cause=cause),
        quote(shortened(first.text or first.file_name, 160)),
    )
    return Card(text, [[retry.button(_("Retry"), *(entry.position for entry in entries))]])


@group.action("trouble.retry")
def retry(home: Home, *positions: str) -> None:
    inbox.requeue(home.state, map(int, positions))


@group.job(N_("notice check"))
def send_notices(home: Home) -> list[Delivery]:
    return [
        Delivery(
            Card(notice.text, [[_raise_button(home)]] if notice.key == "spend" else []),
            partial(home.state.notices.told, notice),
        )
        for notice in home.state.notices.untold()
    ]


@group.job(N_("clean-up"), slow=True)
def clean_up(home: Home) -> None:
    inbox.prune(home.state, home.now())
    buttons.prune(home.state, home.now())
