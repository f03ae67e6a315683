"""The messages of one reply, fitted to the model's context before each request."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from dormouse.llm.context import cut_to_fit, estimate_tokens
from dormouse.llm.model import Turn, alternating, encodable, prompt
from dormouse.llm.toolset import ToolOffer, arguments_of

MESSAGE_TOKENS = 10  # around each message in a chat template
# The tools' results, and then the last turn, are each cut to no less than this share at first.
_LEAST_SHARE = 0.2


@dataclass(frozen=True)
class FittedPrompt:
    system: str
    messages: list[ModelMessage]
    tokens: int


@dataclass(frozen=True)
class _Round:
    """A response that called tools, and their results. With no calls, they were unreadable."""

    response: ModelResponse
    results: Sequence[str]

    def messages(self, result_tokens: int | None, *, native: bool) -> list[ModelMessage]:
        calls, results = self.response.tool_calls, self.results
        if not calls:
            return [self.response, message(Turn("user", prompt("unreadable_call")))]
        if result_tokens is not None:
            results = [cut_to_fit(text, result_tokens, head_share=0.85) for text in results]
        if native:
            pairs = zip(calls, results, strict=True)
            returns = [ToolReturnPart(c.tool_name, text, c.tool_call_id) for c, text in pairs]
            return [self.response, ModelRequest(returns)]
        # In a user turn, a result that closed its own tag could pass for the owner's words.
        joined = "\n".join(results).replace("</tool_response", "&lt;/tool_response")
        return [
            message(Turn("assistant", "\n".join(map(_in_words, calls)))),
            message(Turn("user", prompt("tool_results", results=joined))),
        ]


class Transcript:
    def __init__(self, system: str, turns: Sequence[Turn]) -> None:
        self._system = encodable(system)
        *self._history, self._last = alternating(turns)
        self._rounds: list[_Round] = []

    def add_round(self, response: ModelResponse, results: Sequence[str]) -> None:
        self._rounds.append(_Round(response, results))

    def drop_oldest(self) -> bool:
        """Drop half of the earlier turns for good. False if there were none."""
        had_history = bool(self._history)
        del self._history[: max(2, len(self._history) // 4 * 2)]
        return had_history

    def fit(self, room: int, tools: ToolOffer, *, native: bool) -> FittedPrompt:
        """Cut, in this order: the oldest turns, tools' results, the last turn, the system text.

        The last turn keeps mostly its end, which is what the owner wrote.
        """
        system, last = self._system, self._last.text
        work = self._work(None, native)
        least = int(room * _LEAST_SHARE)

        def excess() -> int:
            texts = estimate_tokens(system) + estimate_tokens(last) + 2 * MESSAGE_TOKENS
            return texts + tools.tokens + sum(map(_tokens, work)) - room

        if (over := excess()) > 0:
            sizes = [estimate_tokens(text) for each in self._rounds for text in each.results]
            work = self._work(_common_limit(sizes, max(least, sum(sizes) - over)), native)
        if (over := excess()) > 0:
            last = cut_to_fit(last, max(least, estimate_tokens(last) - over), head_share=0.3)
        if (over := excess()) > 0:
            system = cut_to_fit(system, estimate_tokens(system) - over, head_share=0.6)

        history, spare = [message(turn) for turn in self._history], -excess()
        sizes = [_tokens(each) for each in history]
        while history and sum(sizes) > spare:
            del history[:2], sizes[:2]
        return FittedPrompt(
            "\n\n".join(filter(None, [system, tools.instructions])),
            [*map(message, tools.examples), *history, message(Turn(self._last.role, last)), *work],
            room - spare + sum(sizes),
        )

    def _work(self, result_tokens: int | None, native: bool) -> list[ModelMessage]:
        return [m for each in self._rounds for m in each.messages(result_tokens, native=native)]


def message(turn: Turn) -> ModelMessage:
    if turn.role == "assistant":
        return ModelResponse([TextPart(turn.text)])
    return ModelRequest([UserPromptPart(turn.text)])


def _in_words(call: ToolCallPart) -> str:
    name = json.dumps(call.tool_name)
    return f'<tool_call>{{"name": {name}, "arguments": {arguments_of(call)}}}</tool_call>'


def _tokens(message: ModelMessage) -> int:
    texts = (
        _in_words(part) if isinstance(part, ToolCallPart) else str(getattr(part, "content", ""))
        for part in message.parts
    )
    return sum(estimate_tokens(text) + MESSAGE_TOKENS for text in texts)


def _common_limit(sizes: Sequence[int], total: int) -> int | None:
    """The limit on each size that brings their sum to `total`, so that short ones stay whole."""
    for n, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - n)):
            return share
        total -= size
    return None
