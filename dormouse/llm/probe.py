"""Requests that cost nothing: testing the key, and asking a local server what a model can do."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from dormouse.lang.translation import _
from dormouse.llm import errors
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import ModelError
from dormouse.models import hub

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
    template: str | None = None
    cloud: bool = False

    @property
    def small(self) -> bool:
        """Such a model copies from a long prompt, and calls a tool only after seeing it done."""
        return not self.takes_tools and 0 < self.parameters < _SMALL_PARAMETERS


def inspect(endpoint: Endpoint) -> ServerInfo:
    """Never fails: if the server is down, the request that follows reports it."""
    with suppress(ModelError, AttributeError, LookupError, TypeError, ValueError):
        if endpoint.api == "ollama" or endpoint.cloud:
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
    status, said = response.status_code, errors.quoted(endpoint, _json(response))
    # Google answers a wrong key with a 400.
    if status == 401 or (status == 400 and "API_KEY_INVALID" in response.text):
        raise ModelError(errors.key_refused(endpoint, said))
    # Other statuses pass: simple servers list no models, and a restricted key may not list them.
    if status == 404 and (endpoint.official or _ollama_lacks_model(endpoint)):
        raise ModelError(errors.not_found(endpoint, said))


def _ollama_lacks_model(endpoint: Endpoint) -> bool:
    """Ollama answers 404 for any name with a slash, so its list decides."""
    if endpoint.api != "ollama" or endpoint.cloud:
        return False
    listed = _get(endpoint, "v1/models").get("data") or []
    return not any(_is_named(endpoint, model.get("id", "")) for model in listed)


def _is_named(endpoint: Endpoint, name: str) -> bool:
    return endpoint.model.lower() in (name.lower(), name.lower().removesuffix(":latest"))


def _ollama(endpoint: Endpoint) -> ServerInfo:
    shown = _get(endpoint, "api/show", {"model": endpoint.model})
    facts, abilities = shown.get("model_info") or {}, shown.get("capabilities", ["tools", "vision"])
    info = ServerInfo(
        takes_tools="tools" in abilities, sees="vision" in abilities, thinks="thinking" in abilities
    )
    if endpoint.cloud or shown.get("remote_host"):
        lengths = (int(value) for key, value in facts.items() if key.endswith(".context_length"))
        return replace(info, context_tokens=max(lengths, default=None), cloud=True)
    # A local model's context is the server's setting, which is known only while it is loaded.
    running = _get(endpoint, "api/ps")["models"] or []
    loaded = (
        model.get("context_length") for model in running if _is_named(endpoint, model["name"])
    )
    options = dict(re.findall(r"^(\w+) +([\d.]+)$", shown.get("parameters", ""), re.MULTILINE))
    return replace(
        info,
        program="Ollama",
        context_tokens=int(next(filter(None, loaded), options.get("num_ctx", 0))) or None,
        sampling=tuple((k, float(options.get(k, v))) for k, v in _OLLAMA_SAMPLING.items()),
        parameters=int(facts.get("general.parameter_count", 0)),
        template=shown.get("template"),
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
            template=props.get("chat_template"),
        )
    for model in models:
        if model["id"] == endpoint.model and model.get("max_model_len"):
            return ServerInfo("vLLM", int(model["max_model_len"]))
    return ServerInfo(template=props.get("chat_template"))


def _get(endpoint: Endpoint, path: str, body: object = None) -> dict[str, Any]:
    """Empty unless the server answers with a JSON object."""
    response = _request(endpoint, f"{endpoint.url.removesuffix('/v1')}/{path}", body)
    return _json(response) if response.is_success else {}


def _json(response: "httpx2.Response") -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(answer := response.json(), dict):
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
        return httpx2.request(method, url, json=body, headers=headers, timeout=10, verify=tls())
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise ModelError(errors.unreachable(endpoint)) from None
    except (ImportError, ValueError):
        raise unusable_proxy() from None


def unusable_proxy() -> ModelError:
    problem = _(
        "The proxy in ALL_PROXY or HTTPS_PROXY cannot be used. Check its address; a SOCKS "
        "proxy needs `{pip} install socksio`."
    )
    return ModelError(problem.format(pip=hub.PIP))


@cache
def tls() -> "ssl.SSLContext":
    """Shared, since loading the certificates takes longer than a request to a local server."""
    import httpx2

    return httpx2.create_ssl_context()
