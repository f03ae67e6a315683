"""Providers' failures as one-line errors that never contain a key."""

import re
from collections.abc import Set

from dormouse import hub
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import CutOff, ModelError

_KEY_LIKE = re.compile(r"\b(?:(?:sk|pk|key)-|AIza)[\w*.-]{6,}|\bBearer\s+\S+|[A-Za-z0-9_-]{40,}")
_DETAIL_CHARS = 160


class Rejected(ModelError):
    """The server refused the request as it was. `detail` is its explanation."""

    def __init__(self, endpoint: Endpoint, body: object) -> None:
        self.detail = explanation(endpoint, body)
        super().__init__(self._message(endpoint))

    def may_be_cured_by(self, dropped: Set[str]) -> bool:
        """Whether the request is worth sending again without these features."""
        return True

    def _message(self, endpoint: Endpoint) -> str:
        return (
            f"{endpoint.name} rejected the request{f' ({self.detail})' if self.detail else ''}. "
            "Check the model's name and address, or choose another with DORMOUSE_MODEL."
        )


class TooLarge(Rejected, CutOff):
    """Many servers count the answer's limit as well, so the prompt may not be at fault."""

    def may_be_cured_by(self, dropped: Set[str]) -> bool:
        return dropped == {"long answers"}

    def _message(self, endpoint: Endpoint) -> str:
        return str(too_long(endpoint))


class NoSuchModel(Rejected):
    """A 404, which OpenRouter also sends when no host of the model has a feature."""

    def may_be_cured_by(self, dropped: Set[str]) -> bool:
        return dropped in ({"tools"}, {"schema"})

    def _message(self, endpoint: Endpoint) -> str:
        return str(unknown_model(endpoint))


def too_long(endpoint: Endpoint) -> CutOff:
    return CutOff(
        f"The text is too long for {endpoint.name}. Send less at a time, or give the model a "
        "larger context and set DORMOUSE_CONTEXT_TOKENS to its size."
    )


def unreachable(endpoint: Endpoint) -> ModelError:
    remedy = "that its server is running" if endpoint.private else "the network"
    return ModelError(f"{endpoint.name} cannot be reached at {endpoint.host}. Check {remedy}.")


def unusable_proxy() -> ModelError:
    return ModelError(
        "The proxy in ALL_PROXY or HTTPS_PROXY cannot be used. "
        f"Check its address; a SOCKS proxy needs `{hub.PIP} install socksio`."
    )


def key_refused(endpoint: Endpoint) -> ModelError:
    cause = "refused the key" if endpoint.key else "wants a key"
    return ModelError(
        f"{endpoint.host} {cause} for {endpoint.name}. "
        f"Check {endpoint.key_setting}, or run `dormouse init`."
    )


def unknown_model(endpoint: Endpoint) -> ModelError:
    remedy = {
        "ollama": f"Run `ollama pull {endpoint.model}`.",
        "compatible": "Check the name, and DORMOUSE_MODEL_URL, which usually ends in /v1.",
    }.get(endpoint.provider, "Check the name in DORMOUSE_MODEL.")
    return ModelError(f"{endpoint.host} does not know the model {endpoint.model}. {remedy}")


def explanation(endpoint: Endpoint, body: object) -> str:
    """The message in an error's body, shortened and without anything that could be a key."""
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
    return text if len(text) <= _DETAIL_CHARS else f"{text[:_DETAIL_CHARS]}…"
