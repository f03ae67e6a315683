"""The ways in which a request to a model can fail, each as one line that never holds a key."""

import re
from typing import TYPE_CHECKING, Literal

from dormouse.errors import ModelError as ModelError
from dormouse.lang.translation import _

if TYPE_CHECKING:
    from dormouse.llm.endpoint import Endpoint

_KEY_LIKE = re.compile(r"\b(?:(?:sk|pk|key)-|AIza)[\w*.-]{6,}|\bBearer\s+\S+|[A-Za-z0-9_-]{40,}")
_QUOTED_CHARS = 180

Limit = Literal["dream", "cap", "pause", "month"]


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
    text = _(
        "The text is too long for {model}{said}. Send less at a time, or give the model a "
        "larger context and set DORMOUSE_CONTEXT_TOKENS to its size."
    )
    return endpoint.fill(text, said)


def unreachable(endpoint: "Endpoint") -> str:
    remedy = _("Check that its server is running.") if endpoint.private else _("Check the network.")
    return endpoint.fill(_("{model} cannot be reached at {host}.") + f" {remedy}")


def key_refused(endpoint: "Endpoint", said: str) -> str:
    cause = _("{host} wants a key for {model}{said}.")
    if endpoint.key:
        cause = _("{host} refused the key for {model}{said}.")
    return endpoint.fill(f"{cause} " + _("Check {key_setting}, or run `dormouse init`."), said)


def not_found(endpoint: "Endpoint", said: str) -> str:
    remedy = {
        "ollama": _("Run `ollama pull {model}`."),
        "compatible": _("Check the name and DORMOUSE_MODEL_URL (usually …/v1)."),
    }.get(endpoint.provider, _("Check DORMOUSE_MODEL."))
    text = _("{host} answered 404 for {model}{said}.") + f" {remedy}"
    return text.format(host=endpoint.host, model=endpoint.model, said=said)


def blind(name: str) -> CannotSee:
    text = _("{model} cannot see pictures. Set DORMOUSE_MODEL to a model that can.")
    return CannotSee(text.format(model=name))


def silence(name: str, finish_reason: str | None) -> ModelError:
    cause = {
        "content_filter": _("{model} declined to answer."),
        "length": _("{model} used up its answer's length before saying anything."),
    }.get(str(finish_reason), _("{model} sent an empty answer."))
    return ModelError(f"{cause.format(model=name)} " + _("Try again, perhaps in other words."))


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
