"""Exactly one HTTP request to a provider, made from synchronous code and stoppable."""

import asyncio
import json
import queue
import threading
import warnings
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpx2
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import AgentRunError, UnexpectedModelBehavior
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ThinkingPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from dormouse.llm import failures
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.providers import provider_model

# A server that sends this much for each token it was allowed is ignoring the limit.
_RUNAWAY_CHARS_PER_TOKEN = 16
_STOP_POLL_SECONDS = 0.05
# The longest silence, and the longest request. A model may think for minutes before its first
# byte, and a machine at home may take longer to load it and read the prompt.
HOSTED_SECONDS = (300.0, 600.0)
SELF_HOSTED_SECONDS = (600.0, 1800.0)

OnProgress = Callable[[ModelResponse], None]

# Holds a non-streamed answer to a streamed request, so that it is parsed and not paid for twice.
_held: ContextVar[list[httpx2.Response]] = ContextVar("held")
_starting = threading.Lock()

# These are for programmers, and their causes (such as missing usage) are handled here.
warnings.filterwarnings("ignore", module="pydantic_ai")


class _NotStreamed(Exception):
    pass


class Wire:
    """One provider's client, with its connections kept open between requests."""

    def __init__(self, endpoint: Endpoint) -> None:
        with _starting:
            self._loop = loop = _event_loop()
        silence, self._deadline = SELF_HOSTED_SECONDS if endpoint.self_hosted else HOSTED_SECONDS
        try:
            client = _Client(timeout=httpx2.Timeout(silence, connect=10))
        except (ImportError, ValueError):
            raise failures.unusable_proxy() from None
        self._model = provider_model(endpoint, client)
        self.profile = self._model.profile
        closing = weakref.finalize(
            self, lambda: asyncio.run_coroutine_threadsafe(client.aclose(), loop)
        )
        closing.atexit = False

    def send(
        self,
        messages: Sequence[ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
        on_progress: OnProgress | None,
        stop: threading.Event,
    ) -> ModelResponse | None:
        """The response, streamed if there is `on_progress`; None if `stop` was set first."""
        partial: queue.SimpleQueue[ModelResponse | None] = queue.SimpleQueue()
        settings = settings | {"request_timeout": self._deadline}
        request = self._request(messages, settings, parameters, on_progress and partial.put)
        future = asyncio.run_coroutine_threadsafe(request, self._loop)
        future.add_done_callback(lambda _: partial.put(None))
        try:
            while not stop.is_set():
                try:
                    response = partial.get(timeout=_STOP_POLL_SECONDS)
                except queue.Empty:
                    continue
                if response is None:
                    return _outcome(future)
                if on_progress:
                    on_progress(response)
            return None
        finally:
            future.cancel()

    async def _request(
        self,
        messages: Sequence[ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
        on_progress: OnProgress | None,
    ) -> ModelResponse:
        _held.set([])
        if on_progress:
            try:
                return await self._stream(messages, settings, parameters, on_progress)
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
        on_progress: OnProgress,
    ) -> ModelResponse:
        async with model_request_stream(
            self._model, messages, model_settings=settings, model_request_parameters=parameters
        ) as stream:
            async for _ in stream:
                response = stream.get()
                on_progress(response)
                written = (p for p in response.parts if isinstance(p, TextPart | ThinkingPart))
                length = sum(len(part.content) for part in written)
                if length > settings["max_tokens"] * _RUNAWAY_CHARS_PER_TOKEN:
                    return ModelResponse(response.parts, finish_reason="length")
            return stream.get()


def _outcome(future: Future[ModelResponse]) -> ModelResponse:
    try:
        return future.result()
    except AgentRunError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, httpx2.HTTPError) as error:
        # The SDKs do not validate responses, so a malformed one raises any of these.
        raise UnexpectedModelBehavior("The answer has an unknown shape.") from error


def text_of(response: ModelResponse) -> str:
    return "".join(part.content for part in response.parts if isinstance(part, TextPart)).strip()


class _Client(httpx2.AsyncClient):
    """Accepts servers that ignore `stream` or omit fields that carry no information."""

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
        if request.url.params.get("alt") == "sse" or json.loads(request.content).get("stream"):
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
