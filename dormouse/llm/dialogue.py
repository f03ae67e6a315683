"""Replies, extractions and descriptions, each as a bounded series of metered requests."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from dormouse.llm.context import ContextWindow, estimate_tokens
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.errors import CannotSee, CutOff, ModelError, OverBudget, TooSlow, WrongForm
from dormouse.llm.failures import Rejected, too_long
from dormouse.llm.fallbacks import Dropped, Fallbacks, Feature
from dormouse.llm.ledger import Allowance
from dormouse.llm.meter import Meter, ModelCall
from dormouse.llm.model import OnText, Reply, Schema, Tool, Turn, encodable, prompt
from dormouse.llm.prices import Price
from dormouse.llm.probe import ServerInfo
from dormouse.llm.structured import Malformed, parse, schema_in_words, without_empty_strings
from dormouse.llm.thinking import thinks_without_opening_tag, without_thinking
from dormouse.llm.toolset import RESULT_CHARS, Toolset, arguments_of
from dormouse.llm.transcript import MESSAGE_TOKENS, Transcript, message
from dormouse.llm.tuning import Tuning
from dormouse.llm.wire import Wire, text_of
from dormouse.llm.written_calls import find_calls, safe_to_show
from dormouse.state import Notices

TOOL_ROUNDS = 4
_SMALLEST_PROMPT = 1_000
# The templates of these families open the thinking tag themselves, so the model only closes it.
_OPENS_THINKING_IN_TEMPLATE = re.compile(r"\br1\b|qwq|think", re.IGNORECASE)
_COPIED_NOTES = re.compile(r"<memory>.*?(?:</memory>\s*|$)", re.DOTALL)


class Dialogue:
    """Talks to one served model. `limits` gives what its server reports at the moment."""

    def __init__(
        self,
        endpoint: Endpoint,
        price: Price,
        limits: Callable[[], tuple[ServerInfo, ContextWindow]],
        notices: Notices | None,
    ) -> None:
        self._endpoint = endpoint
        self._name = endpoint.name
        self._limits = limits
        self._wire = Wire(endpoint)
        self._meter = Meter(endpoint, price, self._wire)
        self._reply_fallbacks = Fallbacks(self._name, "model replies", notices)
        self._extraction_fallbacks = Fallbacks(self._name, "model extractions", notices)
        self._starts_thinking = bool(_OPENS_THINKING_IN_TEMPLATE.search(endpoint.model))

    def reply(
        self,
        system: str,
        turns: Sequence[Turn],
        allowance: Allowance,
        tools: Sequence[Tool],
        on_text: OnText | None,
        stop: threading.Event | None,
    ) -> Reply:
        small = self._limits()[0].small
        transcript, toolset = Transcript(system, turns), Toolset(tools, by_example=small)
        earlier = shown = ""

        def show(text: str) -> None:
            nonlocal shown
            text = _COPIED_NOTES.sub("", text) if small else text
            if (whole := f"{earlier}\n\n{encodable(text)}".strip()) != shown:
                shown = whole
                if on_text:
                    on_text(shown)

        def show_unfinished(response: ModelResponse) -> None:
            text = text_of(response)
            if not self._starts_thinking or response.thinking or thinks_without_opening_tag(text):
                show(safe_to_show(without_thinking(text), toolset.names))

        try:
            for rounds_left in range(TOOL_ROUNDS, -1, -1):
                watch = show_unfinished if on_text else None
                response = self._next(transcript, toolset, allowance, not rounds_left, watch, stop)
                if response is None:
                    return Reply(shown, stopped=True)
                response, text, unreadable = self._read(response, toolset)
                show(text)
                # The arguments of a call that was cut off may be whole JSON and still be wrong.
                cut_off = response.finish_reason == "length"
                wants_tools = unreadable or bool(response.tool_calls)
                if cut_off or not (wants_tools and rounds_left):
                    break
                earlier = shown
                transcript.add_round(response, toolset.run(response.tool_calls))
                if small and toolset.receipts:
                    text = ""  # it would retell the receipt wrongly
                    break
            if unreadable or (wants_tools and not toolset.receipts):
                raise self._unfinished_call(cut_off, unreadable)
            if not (toolset.receipts or shown):
                raise self._silence(response)
        except ModelError as error:
            if not toolset.receipts:
                raise
            # The owner must see what was done, and a retry of the turn must not do it again.
            done = "\n".join(toolset.receipts)
            return Reply(f"{done}\n\nI made that change, but could not finish my reply. {error}")
        if not text:
            show("\n".join(toolset.receipts))
        return Reply(shown, cut_off=cut_off)

    def extract(self, system: str, text: str, schema: type[Schema], allowance: Allowance) -> Schema:
        turns = [Turn("user", encodable(text))]
        for _ in ("first try", "repair"):
            response, shortened = self._structured(
                encodable(system), turns, schema.model_json_schema(), allowance
            )
            if response.finish_reason == "length":
                if shortened:
                    raise allowance.refusal()
                raise CutOff(f"{self._name} was cut off before its answer was whole. Try again.")
            calls = response.tool_calls
            answer = arguments_of(calls[0]) if calls else text_of(response)
            try:
                return parse(answer, schema)
            except Malformed as error:
                problem = str(error)
            turns += [
                Turn("assistant", encodable(without_thinking(answer)[:RESULT_CHARS]) or "…"),
                Turn("user", prompt("repair", problem=problem)),
            ]
        raise WrongForm(
            f"{self._name} twice answered in the wrong form. "
            "Try again, or set DORMOUSE_DREAM_MODEL to a stronger model."
        )

    def describe(self, image: bytes, media_type: str, allowance: Allowance) -> str:
        tuning, remedy = self._tuning(), "Set DORMOUSE_MODEL to a model that can."
        if not tuning.server.sees:
            raise CannotSee(f"{self._name} cannot see pictures. {remedy}")
        asking = UserPromptPart([prompt("describe"), BinaryContent(image, media_type=media_type)])
        lengths, settings = tuning.answer_tokens("description"), tuning.settings("description")
        try:
            response, _ = self._whole(
                ModelCall("", [ModelRequest([asking])], lengths, settings), allowance
            )
        except Rejected as error:
            detail = f" ({error.detail})" if error.detail else ""
            raise CannotSee(
                f"{self._name} cannot see pictures, or not this one{detail}. {remedy}"
            ) from None
        if not (description := encodable(without_thinking(text_of(response)))):
            raise self._silence(response)
        return description

    def _tuning(self) -> Tuning:
        return Tuning(self._endpoint, self._wire.profile, *self._limits())

    def _next(
        self,
        transcript: Transcript,
        toolset: Toolset,
        allowance: Allowance,
        last: bool,
        watch: Callable[[ModelResponse], None] | None,
        stop: threading.Event | None,
    ) -> ModelResponse | None:
        """One response. The prompt shrinks until the server and the money can take it."""
        tuning = self._tuning()
        room, sent = tuning.window.prompt_tokens, 0
        features: list[Feature] = ["stream"] if watch else []
        features.append("long answers")
        if toolset.names and tuning.server.takes_tools:
            features.append("tools")

        def attempt(dropped: Dropped) -> ModelResponse | None:
            nonlocal sent
            native = tuning.server.takes_tools and "tools" not in dropped
            tools = toolset.offer(room, native=native)
            fitted = transcript.fit(room, tools, native=native)
            if (sent := fitted.tokens) > (room + tuning.window.tokens) // 2:
                raise too_long(self._endpoint)
            lengths = tuning.answer_tokens("reply", short="long answers" in dropped)
            settings = tuning.settings("reply")
            if last and tools.definitions:
                settings["tool_choice"] = "none"
            call = ModelCall(
                fitted.system,
                fitted.messages,
                tuning.window.answer_lengths(lengths, sent),
                settings,
                ModelRequestParameters(function_tools=list(tools.definitions)),
                stream="stream" in features and "stream" not in dropped,
            )
            return self._meter.send(call, allowance, watch, stop)[0]

        while True:
            try:
                return self._reply_fallbacks.send(attempt, features)
            except OverBudget:
                if not transcript.drop_oldest():
                    raise
            except TooSlow:
                raise
            except CutOff:
                # The real context is smaller than assumed, or the estimate was too low.
                room = min(room, sent) * 2 // 3
                if not transcript.drop_oldest() and room < _SMALLEST_PROMPT:
                    raise
                room = max(room, _SMALLEST_PROMPT)

    def _read(self, response: ModelResponse, toolset: Toolset) -> tuple[ModelResponse, str, bool]:
        """The response with written calls parsed, its prose, and whether a call was unreadable."""
        raw = text_of(response)
        if raw:
            self._starts_thinking = thinks_without_opening_tag(raw) or (
                self._starts_thinking and response.finish_reason == "length"
            )
        cut_mid_thought = self._starts_thinking and not thinks_without_opening_tag(raw)
        text = "" if cut_mid_thought and not response.thinking else without_thinking(raw)
        written = find_calls(text, toolset.names)
        if written.calls and not response.tool_calls:
            prose = [TextPart(written.prose)] if written.prose else []
            calls = [ToolCallPart(name, arguments) for name, arguments in written.calls]
            response = replace(response, parts=[*prose, *calls])
        return response, written.prose, written.unreadable and not response.tool_calls

    def _structured(
        self, system: str, turns: Sequence[Turn], schema: dict[str, Any], allowance: Allowance
    ) -> tuple[ModelResponse, bool]:
        """The makers' models answer by calling a tool.

        Other servers are given the schema as a response format, which many enforce while they
        decode, and in words too, because the rest ignore it or refuse it.
        """
        tuning = self._tuning()

        def attempt(dropped: Dropped) -> tuple[ModelResponse, bool]:
            how, parameters = schema_in_words(schema), ModelRequestParameters()
            if "schema" not in dropped and self._endpoint.by_maker:
                tool = ToolDefinition(name="answer", parameters_json_schema=schema, kind="output")
                how = prompt("answer_by_tool")
                parameters = ModelRequestParameters(output_mode="tool", output_tools=[tool])
            elif "schema" not in dropped and tuning.profile.get("supports_json_schema_output"):
                enforced = without_empty_strings(schema) if tuning.server.has_grammar else schema
                form = OutputObjectDefinition(enforced, name="answer", strict=False)
                parameters = ModelRequestParameters(
                    output_mode="native", output_object=form, prompted_output_template=False
                )
            texts = [f"{system}\n\n{how}", *(turn.text for turn in turns)]
            size = sum(estimate_tokens(text) + MESSAGE_TOKENS for text in texts)
            wanted = tuning.answer_tokens("extraction", short="long answers" in dropped)
            lengths = tuning.window.answer_lengths(wanted, size)
            if lengths.start < tuning.answer_tokens("extraction", short=True).start:
                raise too_long(self._endpoint)
            # Streamed, so that a slow model is not taken for a stalled one.
            call = ModelCall(
                texts[0],
                [message(turn) for turn in turns],
                lengths,
                tuning.settings("extraction"),
                parameters,
                stream="stream" not in dropped,
            )
            return self._whole(call, allowance)

        return self._extraction_fallbacks.send(attempt, ["schema", "stream", "long answers"])

    def _whole(self, call: ModelCall, allowance: Allowance) -> tuple[ModelResponse, bool]:
        response, shortened = self._meter.send(call, allowance)
        assert response is not None, "only a request that can be stopped ends without a response"
        return response, shortened

    def _unfinished_call(self, cut_off: bool, unreadable: bool) -> ModelError:
        if cut_off:
            cause = "was cut off in the middle of a tool call, so that was not done"
        elif unreadable:
            cause = "wrote a tool call that cannot be read, so that was not done"
        else:
            cause = "kept calling tools and never answered"
        return ModelError(f"{self._name} {cause}. Try again, or use a command from /help.")

    def _silence(self, response: ModelResponse | None) -> ModelError:
        causes = {
            "content_filter": "declined to answer",
            "length": "used up its answer's length before saying anything",
        }
        cause = causes.get(str(response and response.finish_reason), "sent an empty answer")
        return ModelError(f"{self._name} {cause}. Try again, perhaps in other words.")
