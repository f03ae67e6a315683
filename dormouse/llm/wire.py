"""Exactly one HTTP request to a provider, made from synchronous code and stoppable."""

import asyncio
import json
import queue
import threading
import warnings
import weakref
from collections.abc import Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpx2
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import AgentRunError, UnexpectedModelBehavior
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from dormouse.llm import failures
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.model import OnText

# A server that sends this much for each token it was allowed is ignoring the limit.
_RUNAWAY_CHARS_PER_TOKEN = 16
_STOP_POLL_SECONDS = 0.05
# A model may think, or a server at home load one, for minutes before the first byte.
_SILENCE_SECONDS = 300

# A whole answer that came where a stream was asked for, on its way to being read as a whole one.
_held: ContextVar[list[httpx2.Response]] = ContextVar("held")
_starting = threading.Lock()

# These address a programmer, and what they warn of (such as missing usage) is dealt with here.
warnings.filterwarnings("ignore", module="pydantic_ai")


class _NotStreamed(Exception):
    pass


class Wire:
    """One provider's client, with its connections kept open between requests."""

    def __init__(self, endpoint: Endpoint) -> None:
        with _starting:
            self._loop = loop = _event_loop()
        try:
            client = _Client(timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=10))
        except (ImportError, ValueError):
            raise failures.unusable_proxy() from None
        self._model = _provider_model(endpoint, client)
        closing = weakref.finalize(
            self, lambda: asyncio.run_coroutine_threadsafe(client.aclose(), loop)
        )
        closing.atexit = False

    def send(
        self,
        messages: Sequence[ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
        on_text: OnText | None,
        stop: threading.Event | None,
    ) -> ModelResponse | None:
        """The response, streamed if there is `on_text`; None if `stop` was set first."""
        texts: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        request = self._request(messages, settings, parameters, texts.put if on_text else None)
        future = asyncio.run_coroutine_threadsafe(request, self._loop)
        future.add_done_callback(lambda _: texts.put(None))
        try:
            while not (stop and stop.is_set()):
                try:
                    text = texts.get(timeout=_STOP_POLL_SECONDS)
                except queue.Empty:
                    continue
                if text is None:
                    return _outcome(future)
                if on_text:
                    on_text(text)
            return None
        finally:
            future.cancel()

    async def _request(
        self,
        messages: Sequence[ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
        on_text: OnText | None,
    ) -> ModelResponse:
        _held.set([])
        if on_text:
            try:
                return await self._stream(messages, settings, parameters, on_text)
            except Exception:
                # Each SDK wraps _NotStreamed in an error of its own; the held answer is the sign.
                if not _held.get():
                    raise
        return await model_request(
            self._model, messages, model_settings=settings, model_request_parameters=parameters
        )

    async def _stream(
        self,
        messages: Sequence[ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
        on_text: OnText,
    ) -> ModelResponse:
        shown = ""
        async with model_request_stream(
            self._model, messages, model_settings=settings, model_request_parameters=parameters
        ) as stream:
            async for _ in stream:
                response = stream.get()
                if (text := text_of(response)) != shown:
                    on_text(shown := text)
                if len(text) > settings["max_tokens"] * _RUNAWAY_CHARS_PER_TOKEN:
                    return ModelResponse(response.parts, finish_reason="length")
            return stream.get()


def _outcome(future: Future[ModelResponse]) -> ModelResponse:
    try:
        return future.result()
    except AgentRunError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, httpx2.HTTPError) as error:
        # The libraries trust the makers' APIs, and trip over an answer of another shape.
        raise UnexpectedModelBehavior("The answer has an unknown shape.") from error


def text_of(response: ModelResponse) -> str:
    return "".join(part.content for part in response.parts if isinstance(part, TextPart)).strip()


class _Client(httpx2.AsyncClient):
    """Puts up with servers that ignore `stream` or leave out fields that say nothing."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if held := _held.get():
            return held.pop()
        response = await super().send(request, **options)
        if not response.is_success or "event-stream" in response.headers.get("content-type", ""):
            return response
        try:
            body = json.loads(await response.aread())
        except ValueError:
            return response
        whole = httpx2.Response(
            200,
            headers={"content-type": "application/json"},
            content=json.dumps(_completed(body)),
            request=request,
        )
        if json.loads(request.content).get("stream"):
            held.append(whole)
            raise _NotStreamed
        return whole


def _completed(body: object) -> object:
    if not isinstance(body, dict) or not isinstance(choices := body.get("choices"), list):
        return body
    for index, choice in enumerate(choices):
        if isinstance(choice, dict) and isinstance(choice.get("message"), dict):
            choice.setdefault("index", index)
            choice["message"].setdefault("role", "assistant")
    if isinstance(usage := body.get("usage"), dict):
        body["usage"] = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0} | usage
    return {"id": "", "model": ""} | body | {"object": "chat.completion"}


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="dormouse-llm", daemon=True).start()
    return loop


def _provider_model(endpoint: Endpoint, client: httpx2.AsyncClient) -> Model:
    """The SDKs' own retries are off: they would be requests that the ledger never saw."""
    if endpoint.provider == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        claude = AsyncAnthropic(
            api_key=endpoint.key, base_url=endpoint.url, http_client=client, max_retries=0
        )
        return AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=claude))

    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import (
        OpenAIChatModel,
        OpenAIResponsesModel,
        OpenAIResponsesModelSettings,
    )
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    # Given no key, the SDK would send OPENAI_API_KEY to whichever server this is.
    sdk = AsyncOpenAI(
        api_key=endpoint.key or "none", base_url=endpoint.url, http_client=client, max_retries=0
    )
    if endpoint.provider == "openai":
        return OpenAIResponsesModel(
            endpoint.model,
            provider=OpenAIProvider(openai_client=sdk),
            settings=OpenAIResponsesModelSettings(openai_store=False),
        )
    if endpoint.provider == "ollama":
        return OpenAIChatModel(endpoint.model, provider=OllamaProvider(openai_client=sdk))
    # `max_tokens` is the name of the limit that every server knows, but GPT models refuse it.
    profile = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=endpoint.maker == "openai",
        openai_supports_strict_tool_definition=False,
        supports_json_schema_output=True,
    )
    provider = OpenAICompatibleProvider("compatible", openai_client=sdk, profile=profile)
    return OpenAIChatModel(endpoint.model, provider=provider)
