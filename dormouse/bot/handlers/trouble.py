"""Telling the owner what went wrong, and trying again."""

from collections.abc import Sequence
from functools import partial

from dormouse.assistant import Home
from dormouse.assistant.format import counted, shortened
from dormouse.bot.handlers.money import raise_button
from dormouse.bot.handlers.registry import Delivery, HandlerGroup
from dormouse.bot.inbound import inbox
from dormouse.bot.outbound import buttons
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.styled import paragraphs, quote
from dormouse.llm import ModelError, OverBudget

group = HandlerGroup("Trouble")


def outage_card(home: Home, error: ModelError, positions: Sequence[int]) -> Card:
    rows = [[raise_button(home)]] if isinstance(error, OverBudget) else []
    kept = f"{counted(len(positions), 'message')} saved and not answered yet."
    return Card(paragraphs(str(error), kept), [*rows, [retry.button("Retry", *positions)]])


def set_aside_card(entries: Sequence[inbox.QueuedUpdate], cause: str) -> Card:
    first = entries[0].item
    text = paragraphs(
        f"I could not deal with this and have set it aside. {cause}",
        quote(shortened(first.text or first.file_name, 160)),
    )
    return Card(text, [[retry.button("Retry", *(entry.position for entry in entries))]])


@group.action("trouble.retry")
def retry(home: Home, *positions: str) -> None:
    inbox.requeue(home.state, map(int, positions))


@group.job("notice check")
def send_notices(home: Home) -> list[Delivery]:
    return [
        Delivery(
            Card(notice.text, [[raise_button(home)]] if notice.key == "spend" else []),
            partial(home.state.notices.told, notice),
        )
        for notice in home.state.notices.untold()
    ]


@group.job("clean-up", slow=True)
def clean_up(home: Home) -> None:
    inbox.prune(home.state, home.now())
    buttons.prune(home.state, home.now())
