"""A provider's failure in one true line, with no key in it."""

import re

from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import ModelError

_KEY_LIKE = re.compile(r"\b(?:sk|pk|key)-[\w*.-]{6,}|\bBearer\s+\S+|[A-Za-z0-9_-]{40,}")
_DETAIL_CHARS = 160


class Rejected(ModelError):
    """The server would not take the request as it was; `reason` holds its words, in lower case."""

    def __init__(self, endpoint: Endpoint, body: object) -> None:
        detail = said(endpoint, body)
        super().__init__(
            f"{endpoint.name} rejected the request{f' ({detail})' if detail else ''}. "
            "Check the model's name and address, or choose another with DORMOUSE_MODEL."
        )
        self.reason = detail.lower()


def unreachable(endpoint: Endpoint) -> ModelError:
    remedy = "that its server is running" if endpoint.private else "the network"
    return ModelError(f"{endpoint.name} cannot be reached at {endpoint.host}. Check {remedy}.")


def unusable_proxy() -> ModelError:
    return ModelError(
        "The proxy in ALL_PROXY or HTTPS_PROXY cannot be used. "
        "Check its address; a SOCKS proxy needs `pip install socksio`."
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


def said(endpoint: Endpoint, body: object) -> str:
    """The server's own explanation, short and without anything that could be a key."""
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
