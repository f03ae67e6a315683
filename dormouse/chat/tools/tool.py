"""A tool is one record. Its function's signature and docstring are what the model is told.

The function writes and sends nothing. It returns text for the model, or what it would do.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from dormouse.chat.steps import Step
from dormouse.chat.trust import Effect, Grounds
from dormouse.home import Home


@dataclass(frozen=True)
class Plan:
    """A step, and what the gate needs to know of it."""

    step: Step
    values: str = ""
    """The model's words, days and hours that would be stored or sent."""
    target: str = ""
    """The words of the existing thing that it changes."""
    _: KW_ONLY
    allowed: bool = False
    effect: Effect | None = None
    """Where this call does more than its tool usually does."""
    remark: str = ""
    """For the model, once it is done."""
    grounds: Grounds | None = None
    """Where the tool judges its own arguments."""


ToolFunction = Callable[..., str | Plan | Sequence[Plan]]


@dataclass(frozen=True)
class Tool:
    function: ToolFunction
    """Takes the turn's Exchange, then the model's arguments."""
    effect: Effect
    only_if: Callable[[Home], object] | None
    """Keeps it out of the prompt while there is nothing for it to act on."""
    example: tuple[str, dict[str, str]] | None
    """A message that calls for it, and the arguments. A small model gets only such tools."""

    @property
    def name(self) -> str:
        return self.function.__name__


def tool(
    effect: Effect,
    only_if: Callable[[Home], object] | None = None,
    example: tuple[str, dict[str, str]] | None = None,
) -> Callable[[ToolFunction], Tool]:
    return lambda function: Tool(function, effect, only_if, example)
