"""One answer in each provider's format: whole, and as the events of a stream."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

WORD_SENT = object()
SIGNATURE = "c2lnbmVk"
OPENROUTER_USD_PER_TOKEN = 0.00001


@dataclass(frozen=True)
class Answer:
    text: str
    calls: list  # of (id, name, arguments as JSON)
    cut_off: bool
    usage: tuple | None
    thinking_tokens: int
    service: str

    @classmethod
    def to(cls, request, step, service):
        text, calls = step.text, step.calls
        if step.data is not None and request.tools:
            calls = ((request.tools[0], step.data),)
        elif step.data is not None:
            text = json.dumps(step.data, ensure_ascii=False)
        calls = [
            (f"call_{len(request.messages)}_{n}", name, a if isinstance(a, str) else json.dumps(a))
            for n, (name, a) in enumerate(calls)
        ]
        written = len(text) + sum(len(arguments) for _, _, arguments in calls)
        counted = (len(request.text) // 4 + 1, min(written // 4 + 1, request.max_tokens))
        usage = counted if step.usage == "honest" else step.usage
        thinking = min(step.thinking_tokens, request.max_tokens)
        cut_off = step.cut_off
        if thinking == request.max_tokens:  # thinking counts against the limit
            text, calls, cut_off, usage = "", [], True, (counted[0], 0)
        used_in, used_out = usage or counted
        request.billed = (used_in, used_out + thinking)
        return cls(text, calls, cut_off, usage and request.billed, thinking, service)

    def words(self, event):
        for word in re.findall(r"\s*\S+|\s+", self.text):
            yield from (event(word), WORD_SENT)


def _chat(answer, model):
    """Chat Completions, with the habits of `answer.service`."""
    service = answer.service
    calls = [
        {"index": n, "id": id, "type": "function", "function": {"name": name, "arguments": args}}
        for n, (id, name, args) in enumerate(answer.calls)
    ]
    if service in ("gemini", "ollama"):
        calls = [call | {"index": 0} for call in calls]
    finish = "length" if answer.cut_off else "tool_calls" if calls else "stop"
    head = {"id": "chatcmpl-1", "created": 1, "model": model}
    usage = {}
    if answer.usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        usage = {"usage": dict(zip(names, (*answer.usage, sum(answer.usage)), strict=True))}
        if service == "gemini":  # thinking is only in the total
            usage["usage"]["completion_tokens"] -= answer.thinking_tokens
        if service == "openrouter":
            usage["usage"]["cost"] = sum(answer.usage) * OPENROUTER_USD_PER_TOKEN
    reasoning = []
    if service == "openrouter":
        head["provider"] = "Fake"
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        pieces = [{"text": "Let me "}, {"text": "see."}, {"signature": SIGNATURE}]
        reasoning = [detail | piece for piece in pieces] if answer.thinking_tokens else []

    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        repeated = usage if service == "gemini" else {}
        return {**head, "object": "chat.completion.chunk", "choices": [choice], **repeated}

    message = {"role": "assistant", "content": answer.text, "tool_calls": calls or None}
    thought = {"reasoning_content": "Let me see."} if service == "deepseek" else {}
    message |= thought
    if reasoning:
        message["reasoning_details"] = [reasoning[-1] | {"text": "Let me see."}]
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {**head, "object": "chat.completion", "choices": [choice], **usage}, [
        chunk({"role": "assistant", **thought}),
        *(chunk({"reasoning_details": [piece]}) for piece in reasoning),
        *answer.words(lambda word: chunk({"content": word})),
        *(chunk({"tool_calls": [call]}) for call in calls),
        chunk({}, finish) | ({"x_groq": {"id": "req_1", **usage}} if service == "groq" else {}),
        {**chunk({}), "choices": [], **usage},
        "[DONE]",
    ]


def _gemini(answer, model):
    used_in, used_out = answer.usage or (0, 0)
    usage = {"promptTokenCount": used_in, "totalTokenCount": used_in + used_out}
    usage["thoughtsTokenCount"] = answer.thinking_tokens
    usage["candidatesTokenCount"] = used_out - answer.thinking_tokens
    calls = [
        {"functionCall": {"name": name, "args": _parsed(args)}, "thoughtSignature": SIGNATURE}
        for _, name, args in answer.calls
    ]

    def response(parts, **candidate):
        candidate["content"] = {"role": "model", "parts": parts}
        reported = {"usageMetadata": usage} if answer.usage else {}
        return {"candidates": [candidate], "modelVersion": model, "responseId": "r1", **reported}

    finish = "MAX_TOKENS" if answer.cut_off else "STOP"
    text = [{"text": answer.text}] if answer.text else []
    return response([*text, *calls], finishReason=finish), [
        *answer.words(lambda word: response([{"text": word}])),
        response(calls, finishReason=finish),
    ]


def _parsed(arguments):
    with suppress(ValueError):
        return json.loads(arguments)
    return {}


def _messages(answer, model):
    used_in, used_out = answer.usage or (0, 0)
    stop = "max_tokens" if answer.cut_off else "tool_use" if answer.calls else "end_turn"
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": model}
    usage = {"input_tokens": used_in, "output_tokens": used_out}
    opening = {**head, "content": [], "usage": {**usage, "output_tokens": min(1, used_out)}}
    content, events = [], [{"type": "message_start", "message": opening}]

    def delta(**fields):
        return {"type": "content_block_delta", "index": len(content), "delta": fields}

    def block(empty, deltas, full):
        events.append(
            {"type": "content_block_start", "index": len(content), "content_block": empty}
        )
        events.extend([*deltas, {"type": "content_block_stop", "index": len(content)}])
        content.append(empty | full)

    if answer.text:
        words = answer.words(lambda word: delta(type="text_delta", text=word))
        block({"type": "text", "text": ""}, words, {"text": answer.text})
    for id, name, arguments in answer.calls:
        deltas = [delta(type="input_json_delta", partial_json=arguments)]
        parsed = _parsed(arguments)
        block({"type": "tool_use", "id": id, "name": name, "input": {}}, deltas, {"input": parsed})
    events.append({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage})
    events.append({"type": "message_stop"})
    return {**head, "content": content, "stop_reason": stop, "usage": usage}, events


def _responses(answer, model):
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": model, "tools": []}
    opening = {**head, "status": "in_progress", "output": []}
    output, events = [], [{"type": "response.created", "response": opening}]

    def event(kind, **fields):
        return {"type": f"response.{kind}", "output_index": len(output), **fields}

    def item(empty, deltas, full):
        events.extend([event("output_item.added", item=empty), *deltas])
        events.append(event("output_item.done", item=empty | full))
        output.append(empty | full)

    if answer.text:
        where = {"item_id": "msg_1", "content_index": 0, "logprobs": []}
        words = answer.words(lambda word: event("output_text.delta", delta=word, **where))
        empty = {"type": "message", "id": "msg_1", "role": "assistant", "content": []}
        text = {"type": "output_text", "text": answer.text, "annotations": []}
        item(empty, words, {"content": [text], "status": "completed"})
    for id, name, arguments in answer.calls:
        empty = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name}
        deltas = [event("function_call_arguments.delta", item_id=f"fc_{id}", delta=arguments)]
        item(empty | {"arguments": ""}, deltas, {"arguments": arguments})
    whole = {**head, "status": "incomplete" if answer.cut_off else "completed", "output": output}
    if answer.cut_off:
        whole["incomplete_details"] = {"reason": "max_output_tokens"}
    if answer.usage:
        names = ("input_tokens", "output_tokens", "total_tokens")
        whole["usage"] = dict(zip(names, (*answer.usage, sum(answer.usage)), strict=True))
    events.append({"type": f"response.{whole['status']}", "response": whole})
    return whole, [
        each if each is WORD_SENT else each | {"sequence_number": n}
        for n, each in enumerate(events)
    ]


APIS = {
    "/v1/chat/completions": _chat,
    "/openai/v1/chat/completions": _chat,
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    ":generateContent": _gemini,
    ":streamGenerateContent": _gemini,
}
