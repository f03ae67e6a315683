"""A fact that somebody proposes, and the reason why one is not filed."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from dormouse.memory import Fact, Message, Place

Ground = Literal[
    "quote",
    "meaning",
    "doubt",
    "speaker",
    "secret",
    "contact",
    "pinned",
    "path",
    "length",
    "repeat",
    "stale",
]


@dataclass(frozen=True)
class Proposal:
    text: str
    quote: str
    message: Message
    about: Place | None = None
    """None leaves the choice of note to the checker."""
    replaces: tuple[Fact, ...] = ()
    marks: tuple[str, ...] = ()
    _: KW_ONLY
    may_replace: tuple[Fact, ...] = ()
    """These stay current, and the owner is asked."""
    certain: bool = True
    """False makes a contradiction a question for the owner."""
    wording: Literal["model", "owner", "dictated"] = "model"
    """Only a model's wording is checked for meaning. Dictated words are saved on request."""
    doubt: str = ""
    """Why the owner's own words must wait for review, if they must."""
    more_quotes: tuple[tuple[Message, str], ...] = ()
    session: tuple[Message, ...] = ()
    """The messages around it, which the fact may also rest on."""

    @property
    def earlier(self) -> tuple[Message, ...]:
        known = self.message in self.session
        return self.session[: self.session.index(self.message)] if known else ()

    @property
    def later(self) -> tuple[Message, ...]:
        return self.session[len(self.earlier) + 1 :]


@dataclass(frozen=True)
class Refusal:
    ground: Ground
    """`doubt` is for a fact that may be right: a dream holds it for review."""
    reason: str
    """One line for the owner, or for the model that is asked again."""
    text: str = ""
    """The fact that was proposed, without any secret."""
    quote: str = ""
    source: str = ""
    """When its message was said, and the message's id."""
