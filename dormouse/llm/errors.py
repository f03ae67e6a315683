"""The ways in which a request to a model can fail, each as one line that never holds a key."""

import re
from typing import TYPE_CHECKING, Literal

from dormouse.errors import DormouseError

if TYPE_CHECKING:
    from dormouse.llm.endpoint import Endpoint

_KEY_LIKE = re.compile(r"\b(?:(?:sk|pk|key)-|AIza)[\w*.-]{6,}|\bBearer\s+\S+|[A-Za-z0-9_-]{40,}")
_QUOTED_CHARS = 180

Limit = Literal["dream", "cap", "pause", "month"]


class ModelError(DormouseError):
    """A model gave no usable answer."""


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

    `limit` says what was reached: one dream's cap, another allowance's, the share of the month
    that is not kept for chat, or the month's ceiling.
    """

    def __init__(self, message: str, limit: Limit) -> None:
        super().__init__(message)
        self.limit = limit


def too_long(endpoint: "Endpoint", said: str = "") -> str:
    return (
        f"The text is too long for {endpoint.name}{said}. Send less at a time, or give the model "
        "a larger context and set DORMOUSE_CONTEXT_TOKENS to its size."
    )


def unreachable(endpoint: "Endpoint") -> str:
    remedy = "that its server is running" if endpoint.private else "the network"
    return f"{endpoint.name} cannot be reached at {endpoint.host}. Check {remedy}."


def key_refused(endpoint: "Endpoint", said: str) -> str:
    cause = "refused the key" if endpoint.key else "wants a key"
    return (
        f"{endpoint.host} {cause} for {endpoint.name}{said}. "
        f"Check {endpoint.key_setting}, or run `dormouse init`."
    )


def not_found(endpoint: "Endpoint", said: str) -> str:
    remedy = {
        "ollama": f"Run `ollama pull {endpoint.model}`.",
        "compatible": "Check the name and DORMOUSE_MODEL_URL (usually …/v1).",
    }.get(endpoint.provider, "Check DORMOUSE_MODEL.")
    return f"{endpoint.host} answered 404 for {endpoint.model}{said}. {remedy}"


def silence(name: str, finish_reason: str | None) -> ModelError:
    cause = {
        "content_filter": "declined to answer",
        "length": "used up its answer's length before saying anything",
    }.get(str(finish_reason), "sent an empty answer")
    return ModelError(f"{name} {cause}. Try again, perhaps in other words.")


def quoted(endpoint: "Endpoint", body: object) -> str:
    """The message in an error's body, in brackets, without anything that could be a key."""
    while isinstance(body, dict | list) and body:
        if isinstance(body, list):
            body = body[0]
        else:
            body = next((body[k] for k in ("error", "message", "detail", "msg") if k in body), "")
    if not isinstance(body, str) or body.lstrip().startswith("<"):
        return ""
    text = body.replace(endpoint.key, "…") if endpoint.key else body
    text = "".join(character if character.isprintable() else " " for character in text)
    text = " ".join(_KEY_LIKE.sub("…", text).split()).rstrip(".")
    text = text if len(text) <= _QUOTED_CHARS else f"{text[:_QUOTED_CHARS]}…"
    return f" ({text})" if text else ""
