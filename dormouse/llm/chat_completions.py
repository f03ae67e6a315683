"""Chat Completions as servers other than OpenAI's send it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any, cast

from openai.types.chat import ChatCompletion, ChatCompletionChunk, ChatCompletionMessageParam
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse
from pydantic_core import from_json

# Gateways put signed thinking in this field, and need it back beside the tool calls it led to.
_DETAILS = "reasoning_details"


class CompatibleChatModel(OpenAIChatModel):
    """Keeps streamed tool calls apart, and sends `reasoning_details` back."""

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _RepairedStream

    def _process_provider_details(self, response: ChatCompletion) -> dict[str, Any] | None:
        details = getattr(response.choices[0].message, _DETAILS, None)
        return (super()._process_provider_details(response) or {}) | {_DETAILS: details}

    def _map_model_response(self, message: ModelResponse) -> ChatCompletionMessageParam | None:
        mapped = super()._map_model_response(message)
        if mapped and (details := (message.provider_details or {}).get(_DETAILS)):
            return cast(ChatCompletionMessageParam, {**mapped, _DETAILS: details})
        return mapped


class _RepairedStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        calls: list[_StreamedCall] = []
        details: list[dict[str, Any]] = []
        async for chunk in super().validate_chunks():
            if delta := chunk.choices[0].delta if chunk.choices else None:
                for piece in delta.tool_calls or []:
                    _renumber(piece, calls)
                for detail in getattr(delta, _DETAILS, None) or []:
                    _append_detail(detail, details)
            yield chunk
        self.provider_details = (self.provider_details or {}) | {_DETAILS: details}


@dataclass
class _StreamedCall:
    index: int | None
    id: str | None
    arguments: str = ""


def _renumber(piece: ChoiceDeltaToolCall, calls: list[_StreamedCall]) -> None:
    """Give each call an index of its own. Some servers send 0 for all of them, or none."""
    if piece.function is None:
        return
    number = next((n for n in reversed(range(len(calls))) if calls[n].index == piece.index), None)
    if number is None or (piece.function.name and _is_another(piece, calls[number])):
        if piece.id in (call.id for call in calls):
            piece.id = None
        number = len(calls)
        calls.append(_StreamedCall(piece.index, piece.id))
    elif piece.function.name and calls[number].arguments:
        piece.function.name = None  # repeated in every piece; it would be appended
    calls[number].arguments += piece.function.arguments or ""
    piece.index = number


def _is_another(piece: ChoiceDeltaToolCall, call: _StreamedCall) -> bool:
    if piece.id and call.id and piece.id != call.id:
        return True
    try:
        from_json(call.arguments)
    except ValueError:
        return False
    return not piece.id or bool(piece.function and piece.function.arguments)


def _append_detail(piece: dict[str, Any], details: list[dict[str, Any]]) -> None:
    """The text of one detail arrives in pieces, and its signature comes last."""
    last = details[-1] if details else {}
    same = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if not (details and same) or "data" in piece:
        details.append(dict(piece))
        return
    for key, value in piece.items():
        if value:
            last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value
