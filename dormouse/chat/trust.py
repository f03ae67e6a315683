"""The gate: whether a tool call runs, runs with a receipt and Undo, or waits for a tap."""

from dataclasses import dataclass
from enum import Enum, auto


class Effect(Enum):
    READS = auto()
    CHANGES = auto()
    """Adds to memory or the agenda."""
    OVERRIDES = auto()
    """Changes a rule or a setting, or cancels, moves or retires something."""
    WRITES_ASIDE = auto()
    """Writes only what stays attributed to an agent, or waits for review."""
    SENDS = auto()
    """Sends something off the machine."""
    IRREVERSIBLE = auto()


class Decision(Enum):
    RUN = auto()
    RECEIPT = auto()
    CARD = auto()


@dataclass(frozen=True)
class Grounds:
    """What is known of a call's source. The defaults are the least trusted."""

    outside_text: bool = True
    """The model can see text that neither the owner nor Dormouse wrote."""
    own_words: bool = False
    """The call's values are the owner's own words."""
    asked_for: bool = False
    """The owner's message asks for a change to the thing that the call changes."""
    allowed: bool = False
    """The owner has allowed this tool, or gave this address."""
    unattended: bool = False
    """A routine made the call, so nobody is there to see a receipt."""


def decide(effect: Effect, grounds: Grounds) -> Decision:
    owners_values = grounds.own_words or not grounds.outside_text
    owners_wish = grounds.asked_for or not grounds.outside_text
    match effect:
        case Effect.READS:
            return Decision.RUN
        case _ if grounds.unattended:
            return Decision.CARD
        case Effect.SENDS if grounds.allowed and owners_values:
            return Decision.RUN
        case Effect.WRITES_ASIDE:
            return Decision.RECEIPT
        case Effect.CHANGES if owners_values:
            return Decision.RECEIPT
        case Effect.OVERRIDES if owners_values and owners_wish:
            return Decision.RECEIPT
    return Decision.CARD
