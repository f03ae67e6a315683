"""Replies, extractions and descriptions, each as a bounded series of metered requests."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pydantic_ai
from pydantic import ValidationError
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from dormouse.errors import DormouseError
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import CannotSee, CutOff, ModelError, OverBudget
from dormouse.llm.failures import Rejected
from dormouse.llm.ledger import Allowance
from dormouse.llm.meter import Meter, ModelCall
from dormouse.llm.model import OnText, Reply, Schema, Tool, Turn, alternating, encodable, prompt
from dormouse.llm.prices import Price
from dormouse.llm.structured import Malformed, parse
from dormouse.llm.wire import text_of

TOOL_ROUNDS = 4
CALLS_PER_ROUND = 8
_RESULT_CHARS = 8_000

# From the shortest answer worth paying for to the longest allowed, thinking included.
_REPLY_TOKENS = range(256, 4097)
_EXTRACTION_TOKENS = range(512, 8193)
_DESCRIPTION_TOKENS = range(256, 2049)

Described = tuple[ToolDefinition, Callable[[str], dict[str, Any]]]
"""What the model is told of a tool, and the reader of its arguments."""
Toolbox = Mapping[str, tuple[Tool, Described]]


class Dialogue:
    """Talks to one served model, and learns what its server will not take."""

    def __init__(self, endpoint: Endpoint, price: Price) -> None:
        self._endpoint = endpoint
        self._name = endpoint.name
        self._meter = Meter(endpoint, price)
        self._descriptions: dict[str, Described] = {}
        self._takes_tools = self._streams = self._takes_schemas = True

    def reply(
        self,
        system: str,
        turns: Sequence[Turn],
        allowance: Allowance,
        tools: Sequence[Tool],
        on_text: OnText | None,
        stop: threading.Event | None,
    ) -> Reply:
        toolbox = {tool.__name__: (tool, self._described(tool)) for tool in tools}
        history = [_message(turn) for turn in alternating(turns)]
        work: list[ModelMessage] = []
        earlier = shown = ""

        def show(text: str) -> None:
            nonlocal shown
            if (whole := f"{earlier}\n\n{encodable(text)}".strip()) != shown:
                shown = whole
                if on_text:
                    on_text(shown)

        for rounds_left in range(TOOL_ROUNDS, -1, -1):
            response = self._next(
                encodable(system),
                history,
                work,
                toolbox,
                allowance,
                last=not rounds_left,
                on_text=show if on_text else None,
                stop=stop,
            )
            if response is None:
                return Reply(shown, stopped=True)
            show(text_of(response))
            # The arguments of a call that was cut off may be whole JSON and still be wrong.
            cut_off = response.finish_reason == "length"
            if cut_off or not (response.tool_calls and rounds_left):
                break
            earlier = shown
            work += [response, _results(response.tool_calls, toolbox)]
        if not shown:
            raise self._silence(response)
        return Reply(shown, cut_off=cut_off)

    def extract(self, system: str, text: str, schema: type[Schema], allowance: Allowance) -> Schema:
        messages = [_message(Turn("user", encodable(text)))]
        for _ in ("first try", "repair"):
            response, shortened = self._structured(
                encodable(system), messages, schema.model_json_schema(), allowance
            )
            if response.finish_reason == "length":
                if shortened:
                    raise allowance.refusal()
                raise CutOff(f"{self._name} was cut off before its answer was whole. Try again.")
            answer = (
                _arguments(response.tool_calls[0]) if response.tool_calls else text_of(response)
            )
            try:
                return parse(answer, schema)
            except Malformed as error:
                problem = str(error)
            messages += [
                _message(Turn("assistant", encodable(answer[:_RESULT_CHARS]) or "…")),
                _message(Turn("user", prompt("repair", problem=problem))),
            ]
        raise ModelError(
            f"{self._name} twice answered in the wrong form. "
            "Try again, or set DORMOUSE_DREAM_MODEL to a stronger model."
        )

    def describe(self, image: bytes, media_type: str, allowance: Allowance) -> str:
        asking = UserPromptPart([prompt("describe"), BinaryContent(image, media_type=media_type)])
        request = ModelCall("", [ModelRequest([asking])], _DESCRIPTION_TOKENS)
        try:
            response, _ = self._whole(request, allowance)
        except Rejected as error:
            # The makers' models nearly all see, so there the picture itself is the likelier fault.
            if self._endpoint.by_maker and "support" not in error.reason:
                raise
            raise CannotSee(
                f"{self._name} cannot see pictures. Set DORMOUSE_MODEL to a model that can."
            ) from None
        if not (description := encodable(text_of(response))):
            raise self._silence(response)
        return description

    def _described(self, tool: Tool) -> Described:
        """Each turn brings the same tools, newly bound, and their schemas are slow to build."""
        if tool.__qualname__ not in self._descriptions:
            built = pydantic_ai.Tool(tool, takes_ctx=False)
            read = built.function_schema.validator.validate_json
            self._descriptions[tool.__qualname__] = (built.tool_def, read)
        return self._descriptions[tool.__qualname__]

    def _next(
        self,
        system: str,
        history: list[ModelMessage],
        work: Sequence[ModelMessage],
        toolbox: Toolbox,
        allowance: Allowance,
        *,
        last: bool,
        on_text: OnText | None,
        stop: threading.Event | None,
    ) -> ModelResponse | None:
        """One response, giving up streaming, tools or the oldest of `history` where it must."""
        offered = [told for _, (told, _) in toolbox.values()] if self._takes_tools else []
        lacks_tools = False
        while True:
            request = ModelCall(
                f"{system}\n\n{prompt('no_tools')}" if toolbox and not offered else system,
                [*history, *work],
                _REPLY_TOKENS,
                ModelRequestParameters(function_tools=offered),
                {"tool_choice": "none"} if last and offered else {},
            )
            try:
                response, _ = self._meter.send(
                    request, allowance, on_text if self._streams else None, stop
                )
            except (CutOff, OverBudget):
                if len(history) < 3:
                    raise
                del history[: max(2, len(history) // 4 * 2)]
            except Rejected as error:
                if on_text and self._streams and "stream" in error.reason:
                    self._streams = False
                elif offered and not work:
                    offered = []
                    lacks_tools = "tool" in error.reason or "function" in error.reason
                else:
                    raise
            else:
                if lacks_tools:
                    self._takes_tools = False
                return response

    def _structured(
        self,
        system: str,
        messages: Sequence[ModelMessage],
        schema: dict[str, Any],
        allowance: Allowance,
    ) -> tuple[ModelResponse, bool]:
        """The makers' models answer by calling a tool.

        Other servers are given the schema as a response format, which many enforce while they
        decode, and in words too, because the rest ignore it or refuse it.
        """
        in_words = prompt("answer_as_json", schema=json.dumps(schema, separators=(",", ":")))

        def ask(how: str, parameters: ModelRequestParameters) -> tuple[ModelResponse, bool]:
            request = ModelCall(f"{system}\n\n{how}", messages, _EXTRACTION_TOKENS, parameters)
            return self._whole(request, allowance)

        try:
            if self._takes_schemas and self._endpoint.by_maker:
                tool = ToolDefinition(name="answer", parameters_json_schema=schema, kind="output")
                by_tool = ModelRequestParameters(output_mode="tool", output_tools=[tool])
                return ask(prompt("answer_by_tool"), by_tool)
            if self._takes_schemas:
                form = OutputObjectDefinition(schema, name="answer", strict=False)
                native = ModelRequestParameters(
                    output_mode="native", output_object=form, prompted_output_template=False
                )
                return ask(in_words, native)
        except Rejected:
            pass
        answer = ask(in_words, ModelRequestParameters())
        self._takes_schemas = False
        return answer

    def _whole(self, request: ModelCall, allowance: Allowance) -> tuple[ModelResponse, bool]:
        response, shortened = self._meter.send(request, allowance)
        assert response is not None, "only a request that can be stopped ends without a response"
        return response, shortened

    def _silence(self, response: ModelResponse | None) -> ModelError:
        causes = {
            "content_filter": "declined to answer",
            "length": "used up its answer's length before saying anything",
            "tool_call": "kept calling tools and never answered",
        }
        cause = causes.get(str(response and response.finish_reason), "sent an empty answer")
        return ModelError(f"{self._name} {cause}. Try again, perhaps in other words.")


def _message(turn: Turn) -> ModelMessage:
    if turn.role == "assistant":
        return ModelResponse([TextPart(turn.text)])
    return ModelRequest([UserPromptPart(turn.text)])


def _arguments(call: ToolCallPart) -> str:
    """As the model wrote them, valid or not."""
    return call.args if isinstance(call.args, str) and call.args else json.dumps(call.args or {})


def _results(calls: Sequence[ToolCallPart], toolbox: Toolbox) -> ModelRequest:
    results = [encodable(_run(call, toolbox))[:_RESULT_CHARS] for call in calls[:CALLS_PER_ROUND]]
    results += ["Not done: too many calls at once."] * (len(calls) - len(results))
    return ModelRequest(
        [
            ToolReturnPart(call.tool_name, result, call.tool_call_id)
            for call, result in zip(calls, results, strict=True)
        ]
    )


def _run(call: ToolCallPart, toolbox: Toolbox) -> str:
    """A mistake of the model's goes back to the model, which can mend it or own up to it."""
    if call.tool_name not in toolbox:
        return "Not done: there is no such tool."
    tool, (_, read) = toolbox[call.tool_name]
    try:
        arguments = read(_arguments(call))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return f"Not done: {'; '.join(problems)}"
    try:
        return str(tool(**arguments))
    except DormouseError as error:
        return f"Not done: {error}"
