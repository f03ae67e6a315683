"""pydantic-ai's model for each API, with its settings and an HTTP client that mends its answers."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import Any, Literal, cast

import httpx2
from pydantic_ai.models import Model, infer_model
from pydantic_ai.profiles import ModelProfile, merge_profile
from pydantic_ai.profiles.google import google_model_profile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.settings import ModelSettings
from pydantic_core import from_json

from dormouse.llm.probe import tls, unusable_proxy
from dormouse.llm.served import Limits

Json = dict[str, Any]
Task = Literal["replies", "extractions", "descriptions"]

# From the shortest answer worth paying for to the longest allowed.
ANSWER_TOKENS: dict[Task, range] = {
    "replies": range(256, 4097),
    "extractions": range(512, 8193),
    "descriptions": range(256, 2049),
}
# Thinking counts against the same limit. At low effort Gemini's budget for it is 2,048 tokens.
_LEAST_THINKING, _MOST_THINKING = 2_048, 8_192
# A gateway passes these on to their maker's service, which has rules of its own.
_SERVICE_BY_NAME = {"deepseek": r"deepseek-(chat|reasoner|flash|v\d)", "moonshotai": r"kimi-"}
# Gateways put signed thinking in this field, and need it back beside the tool calls it led to.
_DETAILS = "reasoning_details"


def provider_model(limits: Limits, client: httpx2.AsyncClient) -> Model:
    """Only the SDK in use is imported. Its retries are off: the ledger would not see them."""
    endpoint = limits.endpoint
    api, name = endpoint.api, endpoint.model
    # Given no key, an SDK would send the one in its own variable to whichever server this is.
    options: dict[str, Any] = {"api_key": endpoint.key or "none", "base_url": endpoint.url}
    if api == "google":
        # This SDK retries only when it is asked to.
        name, options = endpoint.short_name, options | {"http_client": client}
    elif api == "anthropic":
        from anthropic import AsyncAnthropic

        options = {"anthropic_client": AsyncAnthropic(**options, http_client=client, max_retries=0)}
    elif api == "groq":
        from groq import AsyncGroq

        # This SDK adds the path itself. It takes no httpx2 client, so it must leave nothing open.
        options["base_url"] = endpoint.url.removesuffix("/openai/v1")
        options |= {"timeout": client.timeout.read, "default_headers": {"Connection": "close"}}
        options = {"groq_client": AsyncGroq(**options, max_retries=0)}
    else:
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

        options = {"openai_client": AsyncOpenAI(**options, http_client=client, max_retries=0)}
        if api not in ("openai", "openrouter"):
            compatible = OpenAICompatibleProvider(
                api, **options, profile=lambda _: _profile(limits)
            )
            return OpenAIChatModel(name, provider=compatible)
    provider = infer_provider_class(api)(**options)
    return infer_model(
        f"{'openai-responses' if api == 'openai' else api}:{name}", lambda _: provider
    )


def _service(limits: Limits) -> str | None:
    """The provider whose profile describes a Chat Completions server, if one is known."""
    endpoint = limits.endpoint
    if endpoint.api != "compatible":
        return endpoint.api
    if endpoint.maker == "openai":
        return "openai"
    name = "" if limits.server.program else endpoint.short_name.lower()
    return next((key for key, start in _SERVICE_BY_NAME.items() if re.match(start, name)), None)


def _profile(limits: Limits) -> ModelProfile:
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    endpoint = limits.endpoint
    if service := _service(limits):
        name = endpoint.model if service == endpoint.api else endpoint.short_name
        profile = infer_provider_class(service).model_profile(name)
    else:
        profile = OpenAICompatibleProvider.model_profile(endpoint.model)
        profile = merge_profile(profile, ModelProfile(supports_json_schema_output=True))
    if endpoint.maker == "google":
        google = google_model_profile(endpoint.short_name) or {}
        thinks = google.get("thinking_enabled_by_default", False)
        profile = merge_profile(
            profile, ModelProfile(supports_thinking=thinks, thinking_enabled_by_default=thinks)
        )
    return merge_profile(
        profile,
        OpenAIModelProfile(
            # Every server knows the limit as `max_tokens`, but OpenAI's own models refuse it.
            openai_chat_supports_max_completion_tokens=endpoint.maker == "openai",
            openai_supports_strict_tool_definition=False,
            # Gemini needs these two, under any name that a proxy gives it. They change nothing
            # for a server that reports its usage once and in full.
            openai_chat_streaming_repeats_usage_totals=True,
            openai_chat_completion_tokens_omit_reasoning=True,
        ),
    )


def _thinks(limits: Limits, profile: ModelProfile) -> bool:
    """Whether a hosted model thinks unless told not to."""
    endpoint = limits.endpoint
    hosted = not endpoint.self_hosted or _service(limits) in _SERVICE_BY_NAME
    by_default = profile.get("thinking_enabled_by_default") or profile.get(
        "thinking_always_enabled"
    )
    return hosted and bool(by_default)


def answer_tokens(task: Task, limits: Limits, profile: ModelProfile) -> range:
    usual = ANSWER_TOKENS[task]
    if _thinks(limits, profile) or limits.server.thinks:
        return range(usual.start + _LEAST_THINKING, usual.stop + _MOST_THINKING)
    return usual


def request_settings(task: Task, limits: Limits, profile: ModelProfile) -> ModelSettings:
    endpoint, server, thinks = limits.endpoint, limits.server, _thinks(limits, profile)
    settings: dict[str, Any] = dict(server.sampling)
    if endpoint.api == "openai":
        settings["openai_store"] = False
    if endpoint.by_maker or endpoint.api == "openrouter":
        # Each turn's recalled block differs, so only the system text is worth caching.
        settings["cache"] = {"messages": False}
    if thinks:
        # The default effort is often high, which can use the whole limit and answer nothing.
        settings["thinking"] = "low"
    tools_forbid_it = profile.get("openai_chat_function_tools_require_reasoning_off")
    if endpoint.api == "compatible" and tools_forbid_it and task == "replies":
        settings["thinking"] = False

    # A small context has no room for thinking. gpt-oss cannot turn it off.
    no_thinking = server.thinks and limits.small
    if server.program == "Ollama" and no_thinking:
        settings["openai_reasoning_effort"] = "low" if "gpt-oss" in endpoint.model else "none"
    if server.program == "llama.cpp":
        # Progress events keep the stream alive while a slow machine reads the prompt.
        settings["extra_body"] = {"return_progress": True}
        if no_thinking:
            settings["extra_body"]["chat_template_kwargs"] = {"enable_thinking": False}

    # Thinking models tend to loop at temperature 0, and the closed ones refuse or ignore it.
    still_thinks = (thinks or server.thinks) and not no_thinking
    if (task == "extractions" or server.small) and endpoint.maker is None and not still_thinks:
        settings["temperature"] = 0
    return cast(ModelSettings, settings)


class LenientClient(httpx2.AsyncClient):
    """For one reply. It mends what servers send before an SDK reads it."""

    def __init__(self, silence_seconds: float) -> None:
        try:
            super().__init__(timeout=httpx2.Timeout(silence_seconds, connect=10), verify=tls())
        except (ImportError, ValueError):
            raise unusable_proxy() from None
        self.held: list[httpx2.Response] = []
        """A whole answer to a streamed request. It answers the next one, which is not sent."""
        self._details: dict[str | None, list[Json]] = {}  # by the id of a tool call

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if self.held:
            return self.held.pop()
        asked, chat = json.loads(request.content), request.url.path.endswith("/chat/completions")
        if any(self._details.values()):
            for message in asked["messages"]:
                for call in message.get("tool_calls", []):
                    if details := self._details.get(call["id"]):
                        message.setdefault(_DETAILS, details)
            del request.headers["content-length"]
            request = httpx2.Request(
                "POST",
                request.url,
                headers=request.headers,
                json=asked,
                extensions=request.extensions,
            )
        response = await super().send(request, **options)
        if not response.is_success:
            return response
        if "event-stream" in response.headers.get("content-type", ""):
            if not chat:
                return response
            return httpx2.Response(200, content=self._events(response), request=request)
        try:
            body = json.loads(await response.aread())
        except ValueError:
            return response
        content = json.dumps(self._completed(body) if chat else body)
        headers = {"content-type": "application/json"}
        whole = httpx2.Response(200, headers=headers, content=content, request=request)
        if request.url.params.get("alt") == "sse" or asked.get("stream"):
            self.held.append(whole)
            raise ValueError("The server did not stream its answer.")
        return whole

    def _completed(self, body: Json) -> Json:
        """With the fields that carry no information, which some servers leave out."""
        with suppress(AttributeError, LookupError, TypeError):
            for index, choice in enumerate(body["choices"]):
                choice.setdefault("index", index)
                message = choice["message"]
                message.setdefault("role", "assistant")
                for call in message.get("tool_calls") or []:
                    self._details[call.get("id")] = message.get(_DETAILS)
            if usage := body.get("usage"):
                body["usage"] = {
                    "prompt_tokens": 0,
                    "completion_tokens": 0,
                    "total_tokens": 0,
                } | usage
            return {"id": "", "model": ""} | body | {"object": "chat.completion"}
        return body

    async def _events(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        calls: list[Json] = []
        details: list[Json] = []
        rest = b""
        async with aclosing(response):
            # Split as bytes: `aiter_lines` also breaks at U+2028, which JSON leaves unescaped.
            async for data in response.aiter_bytes():
                *lines, rest = (rest + data).split(b"\n")
                for line in lines:
                    yield self._mended(line, calls, details) + b"\n"
        yield rest

    def _mended(self, line: bytes, calls: list[Json], details: list[Json]) -> bytes:
        """A line that is not a chunk of an answer is left for the SDK to judge."""
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            chunk = json.loads(line.removeprefix(b"data:"))
            delta = chunk["choices"][0]["delta"]
            for detail in delta.get(_DETAILS) or []:
                _append_detail(detail, details)
            for piece in delta.get("tool_calls") or []:
                self._details[piece.get("id")] = details
                _renumber(piece, calls)
            return f"data: {json.dumps(chunk)}".encode()
        return line


def _renumber(piece: Json, calls: list[Json]) -> None:
    """Give each call an index of its own. Some servers send 0 for all of them, or none."""
    function, index = piece["function"], piece.get("index")
    number = next((n for n in reversed(range(len(calls))) if calls[n]["index"] == index), None)
    if number is None or (function.get("name") and _is_another(piece, calls[number])):
        number = len(calls)
        calls.append({"index": index, "id": piece.get("id"), "arguments": ""})
    elif calls[number]["arguments"]:
        function["name"] = None  # repeated in every piece; it would be appended
    calls[number]["arguments"] += function.get("arguments") or ""
    piece["index"] = number


def _is_another(piece: Json, call: Json) -> bool:
    if piece.get("id") and call["id"] and piece["id"] != call["id"]:
        return True
    try:
        from_json(call["arguments"])
    except ValueError:
        return False
    return not piece.get("id") or bool(piece["function"].get("arguments"))


def _append_detail(piece: Json, details: list[Json]) -> None:
    """The text of one detail arrives in pieces, and its signature comes last."""
    last = details[-1] if details else {}
    same = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if not (details and same) or "data" in piece:
        details.append(dict(piece))
        return
    for key, value in piece.items():
        if value:
            last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value
