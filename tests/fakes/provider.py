"""A hosted model on loopback, speaking Anthropic Messages, OpenAI Responses and Chat Completions.

    with FakeProvider() as provider:
        provider.say("Hello")                       # each queued step answers one request
        provider.call("remember", text="I cycle")   # a tool call
        provider.answer({"facts": []})              # a structured answer, in the form asked for
        provider.fail(500, times=3)                 # three is a request and both its retries
        ...                                         # settings come from provider.environment()
        assert "cycle" in provider.requests[-1].text

With nothing queued `provider.default` answers: a Step, or a function from a Request to a Step.
"""

import json
import re
import select
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-fake-0123456789abcdef"
MODELS = {
    "anthropic": "claude-sonnet-4-6",
    "openai": "gpt-5.2",
    "ollama": "llama3",
    "compatible": "fake",
}


@dataclass(frozen=True)
class Step:
    """One response. `usage` is (input, output) tokens, "honest" to count them, or None for none."""

    text: str = ""
    calls: tuple = ()  # of (name, arguments)
    data: object = None
    status: int = 200
    raw: bytes | None = None
    cut_off: bool = False
    usage: object = "honest"
    delay: float = 0  # seconds before each streamed word
    hold: threading.Event | None = None  # after the first word, or before a whole answer, wait
    drop: bool = False  # close the connection at that same point


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    billed: tuple = (0, 0)  # the tokens that the provider would charge for, reported or not

    @property
    def messages(self):
        """(role, text) for the system text and every turn, whichever API was used."""
        body = self.body
        system = _words(body.get("system") or body.get("instructions") or "")
        turns = body.get("messages") or body.get("input") or []
        found = [(turn.get("role", "tool"), _words(turn)) for turn in turns]
        found = [("system" if role == "developer" else role, text) for role, text in found]
        return [("system", system), *found] if system else found

    @property
    def system(self):
        return "\n".join(text for role, text in self.messages if role == "system")

    @property
    def last(self):
        return self.messages[-1][1]

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def max_tokens(self):
        names = ("max_tokens", "max_output_tokens", "max_completion_tokens")
        return next(self.body[name] for name in names if name in self.body)

    @property
    def has_image(self):
        return bool(re.search(r'"type": "(image|image_url|input_image)"', json.dumps(self.body)))


def _words(value):
    if isinstance(value, list):
        return "\n".join(filter(None, map(_words, value)))
    if isinstance(value, dict):
        return _words([value.get(key) for key in ("text", "content", "output")])
    return value or ""


class FakeProvider:
    def __init__(self):
        self.requests = []
        self.default = Step("Noted.")
        self.ignores_stream = False
        self.rejects = set()  # of "tools", "images", "stream", "response_format"
        self.key = None  # when set, any other key gets a 401
        self._steps = deque()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"
        self.closed = threading.Event()
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def environment(self, kind="compatible"):
        """The variables that point Dormouse here. A compatible model is free until given prices."""
        where = {
            "anthropic": {"ANTHROPIC_BASE_URL": self.root, "ANTHROPIC_API_KEY": KEY},
            "openai": {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY},
        }.get(kind, {"DORMOUSE_MODEL_URL": self.url})
        return {"DORMOUSE_MODEL": f"{kind}:{MODELS[kind]}", **where}

    def queue(self, *steps):
        """Steps, or functions from a Request to a Step."""
        self._steps.extend(steps)

    def say(self, text, **options):
        self.queue(Step(text, **options))

    def call(self, tool, /, **arguments):
        self.queue(Step(calls=((tool, arguments),)))

    def answer(self, data, **options):
        self.queue(Step(data=data, **options))

    def fail(self, status=500, message="The fake provider failed.", *, times=1):
        self.queue(*[Step(message, status=status)] * times)

    def next_step(self, request):
        self.requests.append(request)
        for feature in sorted(self.rejects):
            if request.has_image if feature == "images" else request.body.get(feature):
                return Step(f"This model does not support {feature}.", status=400)
        step = self._steps.popleft() if self._steps else self.default
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        if self._admitted():
            self._send(200, {"object": "list", "data": [{"id": "fake", "object": "model"}]})

    def do_POST(self):
        provider = self.server.provider
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path.partition("?")[0], headers, body)
        if provider.closed.is_set():
            raise ConnectionAbortedError
        if request.path not in _APIS:
            return self._fail(404, "Not found")
        if not self._admitted():
            return None
        step = provider.next_step(request)
        if step.raw is not None:
            return self._send(step.status, step.raw)
        if step.status != 200:
            return self._fail(step.status, step.text)
        whole, events = _APIS[request.path](_Answer.to(request, step), body["model"])
        if body.get("stream") and not provider.ignores_stream:
            return self._stream(events, step)
        self._pause(step)
        return self._send(200, whole)

    def _admitted(self):
        key = self.server.provider.key
        sent = self.headers["x-api-key"] or (self.headers["authorization"] or "")[len("Bearer ") :]
        if key and sent != key:
            self._fail(401, f"Incorrect API key provided: {sent}")
        return not key or sent == key

    def _fail(self, status, message):
        kinds = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
        kind = kinds.get(status, "api_error" if status >= 500 else "invalid_request_error")
        self._send(status, {"type": "error", "error": {"type": kind, "message": message}})

    def _send(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        if status != 200:
            self.send_header("retry-after", "0")
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, events, step):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for event in events:
            if event is _WORD_SENT:
                self._pause(step)
                time.sleep(step.delay)
                continue
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            chunk = f"{name}data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def _pause(self, step):
        while step.hold and not step.hold.wait(0.01):
            client_left = select.select([self.connection], [], [], 0)[0]
            if client_left or self.server.provider.closed.is_set():
                raise ConnectionAbortedError
        if step.drop:
            self.connection.shutdown(socket.SHUT_RDWR)
            raise ConnectionAbortedError


_WORD_SENT = object()


@dataclass(frozen=True)
class _Answer:
    text: str
    calls: list  # of (id, name, arguments as JSON)
    cut_off: bool
    usage: tuple | None

    @classmethod
    def to(cls, request, step):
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
        request.billed = usage or counted
        return cls(text, calls, step.cut_off, usage)

    def words(self, event):
        for word in re.findall(r"\s*\S+|\s+", self.text):
            yield from (event(word), _WORD_SENT)


def _chat(answer, model):
    calls = [
        {"index": n, "id": id, "type": "function", "function": {"name": name, "arguments": args}}
        for n, (id, name, args) in enumerate(answer.calls)
    ]
    finish = "length" if answer.cut_off else "tool_calls" if calls else "stop"
    head = {"id": "chatcmpl-1", "created": 1, "model": model}
    usage = {}
    if answer.usage:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        usage = {"usage": dict(zip(names, (*answer.usage, sum(answer.usage)), strict=True))}

    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {**head, "object": "chat.completion.chunk", "choices": [choice]}

    message = {"role": "assistant", "content": answer.text, "tool_calls": calls or None}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {**head, "object": "chat.completion", "choices": [choice], **usage}, [
        chunk({"role": "assistant"}),
        *answer.words(lambda word: chunk({"content": word})),
        *(chunk({"tool_calls": [call]}) for call in calls),
        chunk({}, finish),
        {**chunk({}), "choices": [], **usage},
        "[DONE]",
    ]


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
        parsed = {}
        with suppress(ValueError):
            parsed = json.loads(arguments)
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
        each if each is _WORD_SENT else each | {"sequence_number": n}
        for n, each in enumerate(events)
    ]


_APIS = {"/v1/chat/completions": _chat, "/v1/messages": _messages, "/v1/responses": _responses}
