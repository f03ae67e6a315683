"""Requests that cost nothing: testing the key, and asking a local server what a model can do."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from dormouse.llm import failures
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import ModelError

if TYPE_CHECKING:
    import ssl

    import httpx2

# Ollama's /v1 samples at 1.0 unless told otherwise; these are the defaults of its own API.
_OLLAMA_SAMPLING = {"temperature": 0.8, "top_p": 0.9}
_SMALL_PARAMETERS = 3e9


@dataclass(frozen=True)
class ServerInfo:
    """What a local server reports of a model. The defaults stand for a server that says nothing.

    These must be asked for, since llama.cpp silently ignores tools that a model's template
    lacks, and Ollama silently ignores a picture and the part of a prompt that does not fit.
    """

    program: str = ""
    context_tokens: int | None = None
    takes_tools: bool = True
    sees: bool = True
    thinks: bool = False
    sampling: tuple[tuple[str, float], ...] = ()
    parameters: int = 0

    @property
    def small(self) -> bool:
        """Such a model copies from a long prompt, and calls a tool only after seeing it done."""
        return not self.takes_tools and 0 < self.parameters < _SMALL_PARAMETERS

    @property
    def has_grammar(self) -> bool:
        """Whether it is known to enforce a schema while decoding, string lengths included."""
        return self.program in ("Ollama", "llama.cpp")


def inspect(endpoint: Endpoint) -> ServerInfo:
    """Never fails: if the server is down, the request that follows reports it."""
    with suppress(ModelError, AttributeError, LookupError, TypeError, ValueError):
        if endpoint.api == "ollama":
            return _ollama(endpoint)
        if endpoint.self_hosted:
            return _self_hosted(endpoint)
    return ServerInfo()


def check(endpoint: Endpoint) -> None:
    """Raise ModelError if the server is down, refuses the key or lacks the model."""
    name = quote(endpoint.model.removeprefix("models/"), safe=":/")
    paths = {
        "anthropic": f"v1/models/{name}",
        "openai": f"models/{name}",
        "ollama": f"models/{name}",
        "google": f"v1beta/models/{name}",
        # OpenRouter lists its models to anyone, so that would not test the key.
        "openrouter": "key",
    }
    response = _request(endpoint, f"{endpoint.url}/{paths.get(endpoint.api, 'models')}")
    status = response.status_code
    # Google answers a wrong key with a 400.
    if status == 401 or (status == 400 and "API_KEY_INVALID" in response.text):
        raise failures.key_refused(endpoint)
    # Other statuses pass: simple servers list no models, and a restricted key may not list them.
    if status == 404 and (endpoint.official or _ollama_lacks_model(endpoint)):
        raise failures.unknown_model(endpoint)


def _ollama_lacks_model(endpoint: Endpoint) -> bool:
    """Ollama answers 404 for any name with a slash, so its list decides."""
    if endpoint.api != "ollama":
        return False
    listed = _get(endpoint, "v1/models").get("data") or []
    return not any(_is_named(endpoint, model.get("id", "")) for model in listed)


def _is_named(endpoint: Endpoint, name: str) -> bool:
    return endpoint.model.lower() in (name.lower(), name.lower().removesuffix(":latest"))


def _ollama(endpoint: Endpoint) -> ServerInfo:
    # The context in force is known only while the model is loaded.
    running = _get(endpoint, "api/ps")["models"] or []
    loaded = [
        model.get("context_length") for model in running if _is_named(endpoint, model["name"])
    ]
    shown = _get(endpoint, "api/show", {"model": endpoint.model})
    options = dict(re.findall(r"^(\w+) +([\d.]+)$", shown.get("parameters", ""), re.MULTILINE))
    abilities = shown.get("capabilities", ["tools", "vision"])
    return ServerInfo(
        "Ollama",
        int(next(filter(None, loaded), options.get("num_ctx", 0))) or None,
        takes_tools="tools" in abilities,
        sees="vision" in abilities,
        thinks="thinking" in abilities,
        sampling=tuple((k, float(options.get(k, v))) for k, v in _OLLAMA_SAMPLING.items()),
        parameters=int(shown.get("model_info", {}).get("general.parameter_count", 0)),
    )


def _self_hosted(endpoint: Endpoint) -> ServerInfo:
    props, models = _get(endpoint, "props"), _get(endpoint, "v1/models").get("data", [])
    if tokens := props.get("default_generation_settings", {}).get("n_ctx"):
        return ServerInfo(
            "llama.cpp",
            int(tokens),
            takes_tools=props.get("chat_template_caps", {}).get("supports_tools", True),
            sees=props.get("modalities", {}).get("vision", True),
            thinks="enable_thinking" in props.get("chat_template", ""),
            parameters=sum(int(model.get("meta", {}).get("n_params", 0)) for model in models[:1]),
        )
    for model in models:
        if model["id"] == endpoint.model and model.get("max_model_len"):
            return ServerInfo("vLLM", int(model["max_model_len"]))
    return ServerInfo()


def _get(endpoint: Endpoint, path: str, body: object = None) -> dict[str, Any]:
    """Empty unless the server answers with a JSON object."""
    response = _request(endpoint, f"{endpoint.url.removesuffix('/v1')}/{path}", body)
    with suppress(ValueError):
        if response.is_success and isinstance(answer := response.json(), dict):
            return answer
    return {}


def _request(endpoint: Endpoint, url: str, body: object = None) -> "httpx2.Response":
    import httpx2

    headers = {
        "anthropic": {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"},
        "google": {"x-goog-api-key": endpoint.key},
    }.get(endpoint.api, {"authorization": f"Bearer {endpoint.key}"} if endpoint.key else {})
    try:
        method = "POST" if body else "GET"
        return httpx2.request(method, url, json=body, headers=headers, timeout=10, verify=_tls())
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise failures.unreachable(endpoint) from None
    except (ImportError, ValueError):
        raise failures.unusable_proxy() from None


@cache
def _tls() -> "ssl.SSLContext":
    """Shared, since loading the certificates takes longer than a request to a local server."""
    import httpx2

    return httpx2.create_ssl_context()
