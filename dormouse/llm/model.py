"""The interface of every model, wherever it runs."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from dormouse.llm.ledger import Allowance
from dormouse.llm.prices import Price

if TYPE_CHECKING:
    from pydantic import BaseModel

Schema = TypeVar("Schema", bound="BaseModel")
Tool = Callable[..., str]
AnyTool = TypeVar("AnyTool", bound=Tool)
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
    is_nothing: bool = False
    """The model called `nothing_to_report`."""


class Model(ABC):
    """A language model. Creating one loads nothing and sends no request."""

    name: str
    embedded: bool

    @property
    @abstractmethod
    def context_chars(self) -> int:
        """How long a whole prompt may be, with room left for the answer."""

    @property
    def small(self) -> bool:
        """Whether it is too small to follow a long prompt."""
        return self.embedded

    @property
    def serves_one_at_a_time(self) -> bool:
        """Whether a request in the background would hold up a reply."""
        return self.embedded or self.name.startswith("ollama:")

    @property
    def reply_chars(self) -> int:
        """`context_chars`, less the room that a reply keeps for describing its tools."""
        return self.context_chars

    def advice(self) -> str:
        """What limits this model and how to lift the limit, if there is anything to say."""
        return ""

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

        Providers cache `system`, so it should hold only what rarely changes. The request is cut
        to fit the context and the money, so `tools` come in order of priority, and the last turn
        ends with what matters most. `tools` and `on_text`, which gets the whole text so far, are
        called on the caller's thread, one at a time. A tool's DormouseError goes to the model as
        text. If the model says nothing after a tool has changed something, the result is the reply.
        With `nothing_to_report` among the tools, the model may end by calling that instead.

        A tool with a JSON `schema` is described by that and not by its signature, and only in
        the rounds in which its `is_shown()` holds.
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


def read_only(tool: AnyTool) -> AnyTool:
    """Mark a tool that changes nothing, so that its result is never shown as a receipt."""
    vars(tool)["read_only"] = True
    return tool


def example(message: str, **arguments: str) -> Callable[[AnyTool], AnyTool]:
    """Give a tool a message that calls for it. A small model is offered only such tools."""

    def mark(tool: AnyTool) -> AnyTool:
        vars(tool)["example"] = (message, arguments)
        return tool

    return mark


@read_only
@example("tell me if the pool has reopened. Its page says: closed for repairs")
def nothing_to_report() -> str:
    """End without sending the owner any message, because there is nothing that they want told."""
    return "No message will be sent."


def alternating(turns: Sequence[Turn]) -> list[Turn]:
    """The turns as strict chat templates need them: none empty, user first, roles alternating."""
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
    template = (Path(__file__).parent / "prompts" / f"{name}.md").read_text(encoding="utf-8")
    return template.strip().format(**values)
