"""What every model can do, wherever it runs."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal, TypeVar

from pydantic import BaseModel

from dormouse.llm.ledger import Allowance
from dormouse.llm.prices import Price

Schema = TypeVar("Schema", bound=BaseModel)
Tool = Callable[..., str]
OnText = Callable[[str], None]

# For planning only. A reservation counts a token for every byte, which cannot be too few.
CHARS_PER_TOKEN = 3


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Reply:
    text: str
    stopped: bool = False
    cut_off: bool = False


class Model(ABC):
    """A language model. Making one loads nothing and contacts nobody."""

    name: str
    embedded: bool

    @property
    @abstractmethod
    def context_chars(self) -> int:
        """How long a whole prompt may be, with room left for the answer."""

    @property
    @abstractmethod
    def price(self) -> Price:
        """Raises Unpriced for a hosted model that has none."""

    @abstractmethod
    def check(self) -> str:
        """Say in a few words that the model can be used, or raise ModelError. Costs nothing."""

    @abstractmethod
    def warm(self) -> None:
        """Load now whatever would otherwise slow the first reply."""

    @abstractmethod
    def reply(
        self,
        system: str,
        turns: Sequence[Turn],
        allowance: Allowance,
        *,
        tools: Sequence[Tool] = (),
        on_text: OnText | None = None,
        stop: threading.Event | None = None,
    ) -> Reply:
        """Answer the last turn.

        Providers cache `system`, so it should hold only what rarely changes. The oldest turns
        are dropped where the context or the money is too small for them. `tools` and `on_text`,
        which gets the whole text so far, are called on the caller's thread.
        """

    @abstractmethod
    def extract(self, system: str, text: str, schema: type[Schema], allowance: Allowance) -> Schema:
        """Answer `text` with an instance of `schema`."""

    @abstractmethod
    def describe(self, image: bytes, media_type: str, allowance: Allowance) -> str:
        """Say what a picture shows, or raise CannotSee."""

    def estimate(self, input_chars: int, output_chars: int = 0) -> float:
        """The likely cost in dollars of sending and receiving this much text."""
        price = self.price
        return (input_chars * price.input + output_chars * price.output) / CHARS_PER_TOKEN / 1e6


def alternating(turns: Sequence[Turn]) -> list[Turn]:
    """The turns as strict chat templates want them: none empty, the user first, then by turns."""
    merged: list[Turn] = []
    for turn in turns:
        text = encodable(turn.text)
        if not text.strip() or (not merged and turn.role == "assistant"):
            continue
        if merged and merged[-1].role == turn.role:
            text = f"{merged.pop().text}\n\n{text}"
        merged.append(Turn(turn.role, text))
    return merged or [Turn("user", "…")]


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def prompt(name: str, **values: str) -> str:
    template = files(__package__).joinpath("prompts", f"{name}.md").read_text(encoding="utf-8")
    return template.strip().format(**values)
