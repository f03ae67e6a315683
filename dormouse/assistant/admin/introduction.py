"""A model's first reply, which proves that it works before it is chosen."""

from importlib.resources import files
from typing import TYPE_CHECKING

from dormouse.llm import Turn, open_model
from dormouse.settings import Settings

if TYPE_CHECKING:
    from dormouse.assistant.home import Home

__all__ = ["introduction"]


def introduction(home: "Home", settings: Settings) -> str:
    """What the chat model of `settings` says to a greeting. It is paid for, but not journalled."""
    model = open_model(settings.chat_model, settings)
    name = settings.owner_name
    greeting = Turn(
        "user", f"Hello! My name is {name}. Who are you?" if name else "Hello! Who are you?"
    )
    system = (files("dormouse.assistant") / "prompts" / "introduction.md").read_text(
        encoding="utf-8"
    )
    return model.reply(system, [greeting], home.ledger.allowance("chat")).text
