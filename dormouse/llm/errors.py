"""The ways in which asking a model can fail."""

from typing import Literal

from dormouse.errors import DormouseError

Limit = Literal["dream", "pause", "month"]


class ModelError(DormouseError):
    """A model gave no usable answer. The message is one line and never holds a key."""


class CannotSee(ModelError):
    """The model takes no images."""


class Unpriced(ModelError):
    """The model may cost money, and nobody has said how much."""


class CutOff(ModelError):
    """The request or its structured answer was too long: ask for less at a time."""


class OverBudget(ModelError):
    """What is left does not cover the request.

    `limit` says what was reached: one dream's cap, the share of the month at which dreams
    pause, or the month's ceiling.
    """

    def __init__(self, message: str, limit: Limit) -> None:
        super().__init__(message)
        self.limit = limit
