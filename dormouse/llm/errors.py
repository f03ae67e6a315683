"""The ways in which a request to a model can fail."""

from typing import Literal

from dormouse.errors import DormouseError

Limit = Literal["dream", "pause", "month"]


class ModelError(DormouseError):
    """A model gave no usable answer. The message is one line and never holds a key."""


class CannotSee(ModelError):
    """The model takes no images."""


class Unpriced(ModelError):
    """The model may cost money, and its price is not known."""


class CutOff(ModelError):
    """The request or its structured answer was too long: ask for less at a time."""


class TooSlow(CutOff):
    """The model did not finish in time. Here too, a smaller request may work."""


class WrongForm(ModelError):
    """A structured answer did not fit its schema."""


class OverBudget(ModelError):
    """What is left does not cover the request.

    `limit` says what was reached: one dream's cap, the share of the month at which dreams
    pause, or the month's ceiling.
    """

    def __init__(self, message: str, limit: Limit) -> None:
        super().__init__(message)
        self.limit = limit
