"""The model that every request goes through: each attempt is reserved, sent and settled."""

import asyncio
import json
import queue
import threading
import warnings
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, NoReturn, TypeVar

import httpx2
import pydantic_ai
from pydantic_ai import exceptions as ai
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import BinaryContent, ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from dormouse.lang.translation import _
from dormouse.llm import errors
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import ModelError, TooSlow
from dormouse.llm.fallbacks import Dropped, Feature, Rejected, TooLarge
from dormouse.llm.ledger import Allowance
from dormouse.llm.prices import Tokens
from dormouse.llm.providers import (
    ANSWER_TOKENS,
    LenientClient,
    Task,
    answer_tokens,
    provider_model,
    request_settings,
)
from dormouse.llm.served import ServedModel
from dormouse.models.threads import in_background

T = TypeVar("T")
Shaped = tuple[list[ModelMessage], ModelRequestParameters, int]
"""A request's messages and parameters, and their estimated size in tokens."""

# A server that sends this much for each token it was allowed is ignoring the limit.
_RUNAWAY_CHARS_PER_TOKEN = 16
_STOP_POLL_SECONDS = 0.05
# The longest silence, and the longest request. A model may think for minutes before its first
# byte, and a machine at home may take longer to load it and read the prompt.
HOSTED_SECONDS = (300.0, 600.0)
SELF_HOSTED_SECONDS = (600.0, 1800.0)
_SHORT_ANSWER = 1_024
_BACKOFF_SECONDS = (0.5, 1.5)
_LONGEST_WAIT_SECONDS = 20

# Tokens that providers and chat templates add around what is sent.
_REQUEST_TOKENS = 400
_PART_TOKENS = 30
_TOOL_USE_TOKENS = 800
# Providers scale a picture down; the dearest count known is under 50,000, on a very cheap model.
_IMAGE_TOKENS = 50_000
# More than any context holds: a report of this size is nonsense, not a bill.
_ABSURD_TOKENS = 10**8

# Answers that mean that no model ran. After any other failure, one may have.
_UNBILLED = {*range(300, 408), *range(409, 499), 501, 503, 529}

# These are for programmers, and their causes (such as missing usage) are handled here.
warnings.filterwarnings("ignore", module="pydantic_ai")
# With its banner, the library would also ask its maker's server for updates each day.
pydantic_ai.BANNER_ENABLED = False


class Stopped(Exception):
    """The caller's `stop` was set."""


class MeteredModel(WrapperModel):
    """A provider's model for one task. A subclass shapes each request and may watch its answer."""

    def __init__(
        self,
        served: ServedModel,
        task: Task,
        allowance: Allowance,
        stop: threading.Event | None = None,
    ) -> None:
        self.price, self.limits = served.price, served.limits
        self.served, self.task, self.allowance = served, task, allowance
        self.stop = stop or threading.Event()
        self.features: list[Feature] = ["long answers"]
        """What the request has that a server may reject."""
        self.short_of_money = False
        """Whether the allowance made the last answer's limit shorter."""
        local = self.limits.endpoint.self_hosted
        silence, self._deadline = SELF_HOSTED_SECONDS if local else HOSTED_SECONDS
        self._client = LenientClient(silence)
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = (
            queue.SimpleQueue()
        )
        super().__init__(provider_model(self.limits, self._client))

    def shape(
        self, messages: list[ModelMessage], parameters: ModelRequestParameters, dropped: Dropped
    ) -> Shaped:
        return messages, parameters, 0

    async def watch(self, unfinished: ModelResponse) -> None:
        """Called as a streamed answer grows."""

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Wait for `work`. It gets a loop of its own, so that the caller and tools may have one."""
        abandoned = threading.Event()

        async def main() -> T:
            async with self._client:
                task = asyncio.create_task(work)
                while not (task.done() or self.stop.is_set() or abandoned.is_set()):
                    await asyncio.wait([task], timeout=_STOP_POLL_SECONDS)
                if task.cancel():
                    await asyncio.gather(task, return_exceptions=True)
                    raise Stopped
                return task.result()

        outcome = in_background(lambda: asyncio.run(main()))
        outcome.add_done_callback(lambda _: self._jobs.put(None))
        try:
            for job, result in iter(self._jobs.get, None):
                if not self.stop.is_set() and result.set_running_or_notify_cancel():
                    result.set_result(job())
        finally:
            abandoned.set()
        return outcome.result()

    async def on_caller(self, job: Callable[[], T]) -> T:
        """Run `job` on the thread that waits in `run`. If it raises, so does `run`."""
        result: Future[T] = Future()
        self._jobs.put((job, result))
        return await asyncio.wrap_future(result)

    def request_stream(self, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError("It would bypass the cap. `request` streams to `watch`.")

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        usual = request_settings(self.task, self.limits, self.profile) | (model_settings or {})
        usual["request_timeout"] = self._deadline

        async def attempt(dropped: Dropped) -> ModelResponse:
            sent, parameters, size = self.shape(messages, model_request_parameters, dropped)
            lengths, settings = self._lengths(size, dropped), usual.copy()
            if "sampling" in dropped:
                settings.pop("temperature")
                settings.pop("top_p", None)
            if not parameters.function_tools:
                settings.pop("tool_choice", None)
            stream = "stream" in self.features and "stream" not in dropped
            waits = iter(_BACKOFF_SECONDS)
            while True:
                try:
                    return await self._paid(sent, settings, parameters, lengths, stream)
                except ai.AgentRunError as error:
                    failure, transient = _explain(self.limits.endpoint, error)
                    wait = next(waits, None)
                    if wait and (asked := getattr(error, "retry_after", None)) is not None:
                        wait = asked
                # Raised out here, so that no traceback has the provider's error and its headers.
                if not transient or wait is None or wait > _LONGEST_WAIT_SECONDS:
                    raise failure
                await asyncio.sleep(wait)

        sampling: list[Feature] = ["sampling"] if "temperature" in usual else []
        return await self.served.fallbacks.send(self.task, attempt, self.features + sampling)

    def _lengths(self, prompt_tokens: int, dropped: Dropped) -> range:
        """From the shortest answer worth paying for to the longest that fits the context."""
        wanted = answer_tokens(self.task, self.limits, self.profile)
        if "long answers" in dropped:
            wanted = range(ANSWER_TOKENS[self.task].start, _SHORT_ANSWER + 1)
        if not self.limits.exact:
            return wanted
        longest = min(wanted[-1], self.limits.tokens - prompt_tokens)
        return range(min(wanted.start, longest), longest + 1)

    async def _paid(
        self,
        messages: list[ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
        lengths: range,
        stream: bool,
    ) -> ModelResponse:
        if self.stop.is_set():
            raise Stopped
        most_input = _most_input_tokens(messages, parameters)
        reservation = self.allowance.reserve(self.served.name, self.price, most_input, lengths)
        self.short_of_money = reservation.output_tokens < lengths[-1]
        settings = settings | {"max_tokens": reservation.output_tokens}
        options: dict[str, Any] = {
            "model_settings": settings,
            "model_request_parameters": parameters,
        }
        used: Tokens | None = None
        try:
            response = await self._streamed(messages, options) if stream else None
            response = response or await model_request(self.wrapped, messages, **options)
            used = _reported(response)
            return response
        except ai.AgentRunError as error:
            used = Tokens() if _never_ran(error) else None
            raise
        except (AttributeError, LookupError, TypeError, ValueError, httpx2.HTTPError) as error:
            # The SDKs do not validate responses, so a malformed one raises any of these.
            raise ai.UnexpectedModelBehavior("The answer has an unknown shape.") from error
        finally:
            self.allowance.settle(reservation, used)

    async def _streamed(
        self, messages: list[ModelMessage], options: dict[str, Any]
    ) -> ModelResponse | None:
        """None if the server answered whole, and the client holds that answer."""
        most_chars = options["model_settings"]["max_tokens"] * _RUNAWAY_CHARS_PER_TOKEN
        try:
            async with model_request_stream(self.wrapped, messages, **options) as stream:
                async for _event in stream:
                    await self.watch(response := stream.get())
                    if len(response.text or "") + len(response.thinking or "") > most_chars:
                        return ModelResponse(response.parts, finish_reason="length")
                return stream.get()
        except Exception:
            # Each SDK wraps the client's error in one of its own; the held answer is the sign.
            if not self._client.held:
                raise
        return None


def _most_input_tokens(messages: list[ModelMessage], parameters: ModelRequestParameters) -> int:
    """A true upper bound, since no tokenizer makes more than one token of a byte."""
    tools = [*parameters.function_tools, *parameters.output_tools]
    texts = [part.content for part in parameters.instruction_parts or []]
    texts += [json.dumps([t.name, t.description, t.parameters_json_schema]) for t in tools]
    if parameters.output_object:
        texts.append(json.dumps(parameters.output_object.json_schema))
    tokens = _REQUEST_TOKENS + (_TOOL_USE_TOKENS if tools else 0)
    for part in (part for message in messages for part in message.parts):
        content = getattr(part, "content", "")
        items = content if isinstance(content, list) else [content]
        tokens += _IMAGE_TOKENS * sum(isinstance(item, BinaryContent) for item in items)
        items = [*items, *(getattr(part, key, "") for key in ("tool_name", "tool_call_id", "args"))]
        texts.append("".join(str(item) for item in items if not isinstance(item, BinaryContent)))
    # Thinking is sent back in full, though only a summary of it may be seen here.
    tokens += sum(m.usage.output_tokens for m in messages if isinstance(m, ModelResponse))
    return tokens + sum(len(text.encode(errors="replace")) + _PART_TOKENS for text in texts)


def _reported(response: ModelResponse) -> Tokens | None:
    """What the server says was used, unless it is missing or cannot be true."""
    usage = response.usage
    counts = (
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_tokens,
        usage.cache_write_tokens,
    )
    if not all(0 <= count < _ABSURD_TOKENS for count in counts) or 0 in counts[:2]:
        return None
    # A stream that ended early has counted only its first tokens.
    if not response.finish_reason:
        return None
    # OpenRouter's price depends on the host that it picked, so its own figure is the true one.
    billed = usage.cost if response.provider_name == "openrouter" else None
    return Tokens(*counts, billed_usd=None if billed is None else float(billed))


def _never_ran(error: BaseException | None) -> bool:
    if isinstance(error, ai.ModelHTTPError):
        return error.status_code in _UNBILLED and not error.in_stream
    if isinstance(error, ai.ModelFeatureUnsupportedError):
        return True
    return _never_connected(error)


def _never_connected(error: BaseException | None) -> bool:
    return isinstance(error, ai.ModelConnectionError) and error.phase == "connect"


def _explain(endpoint: Endpoint, error: ai.AgentRunError) -> tuple[ModelError, bool]:
    """The error for the owner, with the provider's own words, and whether it is transient."""
    status = error.status_code if isinstance(error, ai.ModelHTTPError) else 0
    kind = getattr(error, "provider_error_type", None)
    said = errors.quoted(endpoint, error.body if isinstance(error, ai.ModelAPIError) else None)
    if isinstance(error, ai.ModelQuotaExceededError) or status == 402:
        text = _("{model} is out of credit or at a spending limit{said}. Check the account.")
        return ModelError(endpoint.fill(text, said)), False
    if status == 401 or (isinstance(error, ai.ModelAuthenticationError) and status != 403):
        return ModelError(errors.key_refused(endpoint, said)), False
    # Groq's 413 means that the prompt and the answer's limit exceed the tokens allowed a minute.
    too_large = status == 413 or kind == "exceed_context_size_error"
    if too_large or isinstance(error, ai.ModelContextWindowExceededError):
        return TooLarge(errors.too_long(endpoint, said), said, "long answers"), False
    if isinstance(error, ai.ModelRateLimitError) or status == 429:
        # Translators: {said} is empty, or a space and the server's own words in brackets.
        text = _("{model} is limiting requests{said}. Wait, or check the account.")
        return ModelError(endpoint.fill(text, said)), True
    if isinstance(error, ai.ModelNotFoundError) or status == 404:
        # OpenRouter also answers so when no host of the model has a feature.
        return Rejected(errors.not_found(endpoint, said), said, "tools", "schema"), False
    if _never_connected(error):
        return ModelError(errors.unreachable(endpoint)), True
    if isinstance(error, ai.ModelTimeoutError | ai.ModelRequestTimeout):
        text = _("{model} took too long to answer. Try again in a while.")
        return TooSlow(endpoint.fill(text)), False
    if isinstance(error, ai.ModelConnectionError):
        text = _("The connection to {model} broke. Try again in a while.")
        return ModelError(endpoint.fill(text)), True
    down = isinstance(error, ai.ModelUnavailableError | ai.ModelServerError) or status >= 500
    # llama.cpp answers 500, naming the option, to a feature that it was started without.
    if down and not (kind == "server_error" and ("--jinja" in said or "mmproj" in said)):
        text = _("{model} is down or overloaded{said}. Try again in a while.")
        return ModelError(endpoint.fill(text, said)), True
    if isinstance(error, ai.ModelFeatureUnsupportedError):
        said = errors.quoted(endpoint, error.message)
    if status >= 400 or isinstance(error, ai.ModelRequestRejectedError):
        text = _(
            "{model} rejected the request{said}. Check the account and the model's name, or "
            "choose another model."
        )
        return Rejected(endpoint.fill(text, said), said), False
    text = _(
        "{model} sent an answer that cannot be read{said}. Try again, and check its address if "
        "this goes on."
    )
    return ModelError(endpoint.fill(text, said)), False
