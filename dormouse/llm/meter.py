"""Every request goes through here: each attempt is reserved, sent and settled."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic_ai import exceptions as ai
from pydantic_ai.messages import BinaryContent, InstructionPart, ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from dormouse.llm import failures
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import ModelError, TooSlow
from dormouse.llm.ledger import Allowance
from dormouse.llm.prices import Price, Tokens
from dormouse.llm.wire import OnProgress, Wire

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


@dataclass(frozen=True)
class ModelCall:
    system: str
    messages: Sequence[ModelMessage]
    output_tokens: range
    settings: ModelSettings
    parameters: ModelRequestParameters = field(default_factory=ModelRequestParameters)
    stream: bool = False


class Meter:
    def __init__(self, endpoint: Endpoint, price: Price, wire: Wire) -> None:
        self._endpoint = endpoint
        self._price = price
        self._wire = wire

    def send(
        self,
        request: ModelCall,
        allowance: Allowance,
        on_progress: OnProgress | None = None,
        stop: threading.Event | None = None,
    ) -> tuple[ModelResponse | None, bool]:
        """The response (None if stopped), and whether money made its length limit shorter."""
        stop = stop or threading.Event()
        on_progress = (on_progress or (lambda _: None)) if request.stream else None
        waits = iter(_BACKOFF_SECONDS)
        while not stop.is_set():
            try:
                return self._attempt(request, allowance, on_progress, stop)
            except ai.AgentRunError as error:
                failure, transient = _explain(self._endpoint, error)
                wait = next(waits, None)
                if wait is not None and (asked := getattr(error, "retry_after", None)) is not None:
                    wait = asked
            # Raised out here, so that no traceback carries the provider's error and its headers.
            if not transient or wait is None or wait > _LONGEST_WAIT_SECONDS:
                raise failure
            stop.wait(wait)
        return None, False

    def _attempt(
        self,
        request: ModelCall,
        allowance: Allowance,
        on_progress: OnProgress | None,
        stop: threading.Event,
    ) -> tuple[ModelResponse | None, bool]:
        lengths = request.output_tokens
        reservation = allowance.reserve(
            self._endpoint.name, self._price, _most_input_tokens(request), lengths
        )
        settings = request.settings.copy()
        settings["max_tokens"] = reservation.output_tokens
        parameters = request.parameters
        parameters.instruction_parts = [InstructionPart(request.system)] if request.system else []
        used: Tokens | None = None
        try:
            response = self._wire.send(request.messages, settings, parameters, on_progress, stop)
            used = _reported(response) if response else None
        except ai.AgentRunError as error:
            used = Tokens() if _never_ran(error) else None
            raise
        finally:
            allowance.settle(reservation, used)
        return response, reservation.output_tokens < lengths[-1]


def _most_input_tokens(request: ModelCall) -> int:
    """A true upper bound, since no tokenizer makes more than one token of a byte."""
    parameters = request.parameters
    tools = [*parameters.function_tools, *parameters.output_tools]
    texts = [request.system]
    texts += [json.dumps([t.name, t.description, t.parameters_json_schema]) for t in tools]
    if parameters.output_object:
        texts.append(json.dumps(parameters.output_object.json_schema))
    tokens = _REQUEST_TOKENS + (_TOOL_USE_TOKENS if tools else 0)
    for part in (part for message in request.messages for part in message.parts):
        content = getattr(part, "content", "")
        items = content if isinstance(content, list) else [content]
        tokens += _IMAGE_TOKENS * sum(isinstance(item, BinaryContent) for item in items)
        items = [*items, *(getattr(part, key, "") for key in ("tool_name", "tool_call_id", "args"))]
        texts.append("".join(str(item) for item in items if not isinstance(item, BinaryContent)))
    # Thinking is sent back in full, though only a summary of it may be seen here.
    tokens += sum(m.usage.output_tokens for m in request.messages if isinstance(m, ModelResponse))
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
    """The error for the owner, and whether it is transient."""
    name, later = endpoint.name, "Try again in a while."
    status = error.status_code if isinstance(error, ai.ModelHTTPError) else 0
    body = error.body if isinstance(error, ai.ModelAPIError) else None
    kind = error.provider_error_type if isinstance(error, ai.ModelAPIError) else None
    detail = failures.explanation(endpoint, body)
    if isinstance(error, ai.ModelQuotaExceededError) or status == 402:
        return ModelError(f"The account behind {name} is out of credit. Top it up."), False
    if isinstance(error, ai.ModelAuthenticationError) or status == 401:
        return failures.key_refused(endpoint), False
    # Groq's 413 means that the prompt and the answer's limit exceed the tokens allowed a minute.
    too_large = status == 413 or kind == "exceed_context_size_error"
    if too_large or isinstance(error, ai.ModelContextWindowExceededError):
        return failures.TooLarge(endpoint, body), False
    if isinstance(error, ai.ModelRateLimitError) or status == 429:
        return ModelError(f"{name} is limiting requests (429). {later}"), True
    if isinstance(error, ai.ModelFeatureUnsupportedError):
        return failures.Rejected(endpoint, error.message), False
    # llama.cpp answers 500, naming the option, to a feature that it was started without.
    if kind == "server_error" and ("--jinja" in detail or "mmproj" in detail):
        return failures.Rejected(endpoint, body), False
    if isinstance(error, ai.ModelNotFoundError) or status == 404:
        return failures.NoSuchModel(endpoint, body), False
    if _never_connected(error):
        return failures.unreachable(endpoint), True
    if isinstance(error, ai.ModelTimeoutError | ai.ModelRequestTimeout):
        return TooSlow(f"{name} took too long to answer. {later}"), False
    if isinstance(error, ai.ModelConnectionError):
        return ModelError(f"The connection to {name} broke. {later}"), True
    if isinstance(error, ai.ModelUnavailableError | ai.ModelServerError) or status >= 500:
        code = f" ({status})" if status >= 500 else ""
        return ModelError(f"{name} is down or overloaded{code}. {later}"), True
    if status >= 400 or isinstance(error, ai.ModelRequestRejectedError):
        return failures.Rejected(endpoint, body), False
    remedy = "Try again, and check its address if this goes on."
    return ModelError(f"{name} sent an answer that cannot be read. {remedy}"), False
