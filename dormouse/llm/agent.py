"""A reply: pydantic-ai's Agent runs the tools, and its model fits and reads each round."""

import inspect
import json
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pydantic_ai
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelResponse,
    TextPart,
    ToolCallPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from dormouse.errors import DormouseError
from dormouse.lang.translation import _
from dormouse.llm.answers import (
    find_calls,
    safe_to_show,
    thinks_without_opening_tag,
    without_thinking,
)
from dormouse.llm.errors import CutOff, ModelError, OverBudget, TooSlow, silence, too_long
from dormouse.llm.fallbacks import Dropped
from dormouse.llm.fitting import fit_messages, fit_tools, message, signatures, size_of, text_of
from dormouse.llm.ledger import Allowance
from dormouse.llm.meter import MeteredModel, Shaped, Stopped
from dormouse.llm.model import (
    OnText,
    Reply,
    Tool,
    Turn,
    alternating,
    encodable,
    nothing_to_report,
    prompt,
)
from dormouse.llm.served import TOOLS_SHARE, ServedModel

TOOL_ROUNDS = 4
OUTSIDE_ROUNDS = 10  # a task on an outside server takes more steps
CALLS_PER_ROUND = 8
_SMALLEST_PROMPT = 1_000
# The templates of these families open the thinking tag themselves, so the model only closes it.
_OPENS_THINKING_IN_TEMPLATE = re.compile(r"\br1\b|qwq|think", re.IGNORECASE)
_COPIED_NOTES = re.compile(r"<memory>.*?(?:</memory>\s*|$)", re.DOTALL)
_PLAIN_EXAMPLE = ("whats a good name for a goldfish", "How about Captain Bubbles?")
_NOTHING = nothing_to_report.__name__

# Each turn brings the same tools, newly bound, and their schemas are slow to build.
_schemas: dict[object, Any] = {}


class ReplyModel(MeteredModel):
    """The model of one reply, with what has been shown and done so far."""

    def __init__(
        self,
        served: ServedModel,
        allowance: Allowance,
        turns: Sequence[Turn],
        tools: Sequence[Tool],
        on_text: OnText | None,
        stop: threading.Event | None,
    ) -> None:
        super().__init__(served, "replies", allowance, stop)
        self._small = self.limits.server.small
        self._tools = {t.__name__: t for t in tools if hasattr(t, "example") or not self._small}
        self._outside = {n: vars(t) for n, t in self._tools.items() if hasattr(t, "schema")}
        self._rounds = OUTSIDE_ROUNDS if self._outside else TOOL_ROUNDS
        self._on_text = on_text
        if on_text:
            self.features.insert(0, "stream")
        if self._tools and self.limits.server.takes_tools:
            self.features.append("tools")
        self._turns = alternating(turns)
        if self._turns[-1].role == "assistant":
            self._turns.append(Turn("user", "…"))
        self._given = len(self._turns)  # the agent's later messages are tool rounds
        self._room = self._size = self.limits.prompt_tokens
        self._earlier = self._shown = ""
        self._receipts: list[str] = []  # the results of the calls that changed something
        self._calls = 0
        self._unreadable = self._cut_off = self._is_nothing = False

    def reply(self, system: str) -> Reply:
        tools = [self._tool(tool) for tool in self._tools.values()]
        agent = Agent(
            self, name="reply", instructions=encodable(system), tools=tools, retries=self._rounds
        )
        agent.output_validator(self._readable)

        async def work() -> None:
            *history, last = self._turns
            with agent.parallel_tool_call_execution_mode("sequential"):
                await agent.run(last.text, message_history=[message(turn) for turn in history])

        try:
            self.run(work())
        except Stopped:
            return Reply(self._shown, stopped=True)
        except ModelError as error:
            if not self._receipts or _NOTHING in self._tools:
                raise
            # The owner must see what was done, and a retry of the turn must not do it again.
            done = "\n".join(self._receipts)
            unfinished = _("I made that change, but could not finish my reply.")
            return Reply(f"{done}\n\n{unfinished} {error}")
        return Reply(self._shown, cut_off=self._cut_off, is_nothing=self._is_nothing)

    def prepare_messages(
        self, messages: list[ModelMessage], *_: Any, **__: Any
    ) -> list[ModelMessage]:
        """Left to `shape`, since they differ with the features that the server accepts."""
        return messages

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        """One round. An answer that must end the run is returned as text alone."""
        if self._is_nothing:
            return await self._last_words("")
        if self._small and self._receipts:
            return await self._last_words("")  # it would retell the receipt wrongly
        last = len(messages) - self._given >= 2 * self._rounds
        settings, parameters = model_settings or ModelSettings(), model_request_parameters
        if last and _NOTHING in self._tools:
            ending = [tool for tool in parameters.function_tools if tool.name == _NOTHING]
            parameters = replace(parameters, function_tools=ending)
        elif last:
            settings = settings | ModelSettings(tool_choice="none")
        response, text = self._read(await self._shrinking(messages, settings, parameters))
        await self.on_caller(partial(self._show, text))
        # The arguments of a call that was cut off may be whole JSON and still be wrong.
        self._cut_off = response.finish_reason == "length"
        wants_tools = self._unreadable or bool(response.tool_calls)
        ends = _NOTHING in self._tools and {c.tool_name for c in response.tool_calls} == {_NOTHING}
        if wants_tools and not self._cut_off and (not last or ends):
            self._earlier, self._calls = self._shown, 0
            return response
        if self._unreadable or (wants_tools and not self._receipts):
            raise self._unfinished_call()
        if not (self._receipts or self._shown):
            raise silence(self.served.name, response.finish_reason)
        return await self._last_words(text)

    def shape(
        self, messages: list[ModelMessage], parameters: ModelRequestParameters, dropped: Dropped
    ) -> Shaped:
        native = self.limits.server.takes_tools and "tools" not in dropped
        hidden = {name for name, marks in self._outside.items() if not marks["is_shown"]()}
        shown = [tool for tool in parameters.function_tools if tool.name not in hidden]
        tools, notes = fit_tools(shown, int(self._room * TOOLS_SHARE), native=native)
        examples = self._examples() if self._small and self._tools else []
        if examples:
            notes = prompt("tools_by_example", tools=signatures(parameters.function_tools))
        system = "\n\n".join(part.content for part in parameters.instruction_parts or [])
        room = self._room - size_of(notes, examples, tools)
        system, fitted = fit_messages(
            system, self._turns, messages[self._given :], room, native=native
        )
        system, fitted = "\n\n".join(filter(None, [system, notes])), examples + fitted
        self._size = size_of(system, fitted, tools)
        if self._size > (self._room + self.limits.tokens) // 2:
            raise CutOff(too_long(self.limits.endpoint))
        instructions = [InstructionPart(system)] if system else []
        return (
            fitted,
            replace(parameters, function_tools=tools, instruction_parts=instructions),
            self._size,
        )

    async def watch(self, unfinished: ModelResponse) -> None:
        text = text_of(unfinished)
        if (
            unfinished.thinking
            or thinks_without_opening_tag(text)
            or self._starts_thinking() is False
        ):
            await self.on_caller(
                partial(self._show, safe_to_show(without_thinking(text), self._tools))
            )

    async def _shrinking(
        self,
        messages: list[ModelMessage],
        settings: ModelSettings,
        parameters: ModelRequestParameters,
    ) -> ModelResponse:
        """The prompt shrinks until the server and the money can take it."""
        while True:
            try:
                return await super().request(messages, settings, parameters)
            except TooSlow:
                raise
            except (CutOff, OverBudget) as error:
                earlier = len(self._turns) - 1
                if isinstance(error, CutOff):
                    # The real context is smaller than assumed, or the estimate was too low.
                    self._room = min(self._room, self._size) * 2 // 3
                if not earlier and (isinstance(error, OverBudget) or self._room < _SMALLEST_PROMPT):
                    raise
                self._room = max(self._room, min(_SMALLEST_PROMPT, self.limits.prompt_tokens))
                del self._turns[: min(earlier, max(2, earlier // 4 * 2))]

    def _starts_thinking(self) -> bool | None:
        """Whether its text is thinking until a closing tag comes. None if nothing says so yet."""
        endpoint, server = self.limits.endpoint, self.limits.server
        if self.served.starts_thinking is not None:
            return self.served.starts_thinking
        if _OPENS_THINKING_IN_TEMPLATE.search(endpoint.model):
            return True
        plain = server.template is not None and "think" not in server.template.lower()
        return False if endpoint.maker or (plain and not server.thinks) else None

    def _read(self, response: ModelResponse) -> tuple[ModelResponse, str]:
        """The response with the calls that were written as text parsed, and its prose."""
        raw = text_of(response)
        closed = thinks_without_opening_tag(raw)
        known = self.served.starts_thinking
        unfinished = response.finish_reason in ("length", None)
        cut_mid_thought = (
            unfinished and self._starts_thinking() and not (closed or response.thinking)
        )
        if closed or (raw and not known and response.finish_reason != "length"):
            self.served.starts_thinking = closed
        written = find_calls("" if cut_mid_thought else without_thinking(raw), self._tools)
        self._unreadable = written.unreadable and not response.tool_calls
        if written.calls and not response.tool_calls:
            prose = [TextPart(written.prose)] if written.prose else []
            calls = [ToolCallPart(name, arguments) for name, arguments in written.calls]
            response = replace(response, parts=[*prose, *calls])
        if len({call.tool_call_id for call in response.tool_calls}) < len(response.tool_calls):
            for number, call in enumerate(response.tool_calls):
                call.tool_call_id += str(number)
        return response, written.prose

    def _readable(self, text: str) -> str:
        if self._unreadable:
            raise ModelRetry(prompt("unreadable_call"))
        return text

    async def _last_words(self, text: str) -> ModelResponse:
        await self.on_caller(partial(self._show, text or "\n".join(self._receipts)))
        return ModelResponse([TextPart(self._shown or "…")])

    def _show(self, text: str) -> None:
        text = _COPIED_NOTES.sub("", text) if self._small else text
        if (whole := f"{self._earlier}\n\n{encodable(text)}".strip()) != self._shown:
            self._shown = whole
            if self._on_text:
                self._on_text(whole)

    def _tool(self, tool: Tool) -> pydantic_ai.Tool[None]:
        async def call(**arguments: Any) -> str:
            self._calls += 1
            if self._calls > CALLS_PER_ROUND:
                return "Not done: too many calls at once."
            return await self.on_caller(partial(self._run, tool, arguments))

        if marks := self._outside.get(name := tool.__name__):
            return pydantic_ai.Tool.from_schema(
                call, name, tool.__doc__, marks["schema"], strict=False
            )
        key = (tool.__qualname__, tool.__name__, tool.__doc__, str(inspect.signature(tool)))
        if key not in _schemas:
            # Without its function, which would keep this turn's messages alive.
            _schemas[key] = replace(pydantic_ai.Tool(tool).function_schema, function=str)
        schema = replace(_schemas[key], function=call, is_async=True)
        return pydantic_ai.Tool(call, name=name, function_schema=schema)

    def _run(self, tool: Tool, arguments: dict[str, Any]) -> str:
        try:
            result = str(tool(**arguments))
        except DormouseError as error:
            return f"Not done: {error}"
        self._is_nothing |= tool is nothing_to_report
        if not hasattr(tool, "read_only") and result not in self._receipts:
            self._receipts.append(result)
        return result

    def _examples(self) -> list[ModelMessage]:
        pairs = []
        for name, tool in self._tools.items():
            asking, arguments = getattr(tool, "example", ("", {}))
            call = json.dumps([{"name": name, "arguments": arguments}])
            pairs.append((asking, f"<tool_call>{call}</tool_call>"))
        return [
            message(turn)
            for asking, answer in [*pairs, _PLAIN_EXAMPLE]
            for turn in (Turn("user", asking), Turn("assistant", answer))
        ]

    def _unfinished_call(self) -> ModelError:
        if self._cut_off:
            cause = _("{model} was cut off in the middle of a tool call, so that was not done.")
        elif self._unreadable:
            cause = _("{model} wrote a tool call that cannot be read, so that was not done.")
        else:
            cause = _("{model} kept calling tools and never answered.")
        remedy = _("Try again, or use a command from /help.")
        return ModelError(f"{cause.format(model=self.served.name)} {remedy}")
