"""A model's server on loopback: Anthropic, OpenAI and Gemini's APIs, and Chat Completions.

    with FakeProvider() as provider:
        provider.say("Hello")                       # each queued step answers one request
        provider.call("search_memory", query="bike")  # a tool call
        provider.answer({"facts": []})              # a structured answer, in the form asked for
        provider.fail(500, times=3)                 # three is a request and both its retries
        ...                                         # settings come from provider.environment()
        assert "cycle" in provider.requests[-1].text

With nothing queued `provider.default` answers: a Step, or a function from a Request to a Step.
`provider.service` gives Chat Completions the habits of one service:

    gemini      repeats its usage in every chunk, leaves thinking out, and numbers every call 0
    openrouter  reports its cost, and needs its `reasoning_details` back after a tool call
    groq        answers 413 if the prompt and the limit exceed `context_tokens`
    ollama      drops the start of a prompt over `context_tokens`; knows no name with a slash
    deepseek    thinks, refuses `json_schema`, and needs `reasoning_content` back after a tool call
    kimi        refuses any temperature but 1
    llama.cpp   refuses such a prompt, and ignores tools if `abilities` lacks them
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

from tests.fakes.provider_formats import APIS, SIGNATURE, WORD_SENT, Answer

KEY = "sk-fake-0123456789abcdef"
MODELS = {
    "anthropic": "claude-sonnet-4-6",
    "openai": "gpt-5.2",
    "google": "gemini-3.8-flash",
    "openrouter": "anthropic/claude-sonnet-4.6",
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
    thinking_tokens: int = 0
    delay: float = 0  # seconds before each streamed word
    hold: threading.Event | None = None  # after the first word, or before a whole answer, wait
    drop: bool = False  # close the connection at that same point


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    billed: tuple = (0, 0)  # the tokens that the provider would charge for, reported or not
    truncated: bool = False  # the server dropped part of it without saying so

    @property
    def messages(self):
        """(role, text) for the system text and every turn, whichever API was used."""
        body = self.body
        system = _words([body.get(key) for key in ("system", "instructions", "systemInstruction")])
        turns = body.get("messages") or body.get("input") or body.get("contents") or []
        found = [(turn.get("role", "tool"), _words(turn)) for turn in turns]
        found = [(_ROLES.get(role, role), text) for role, text in found]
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
        groups = (tool.get("functionDeclarations", [tool]) for tool in self.body.get("tools", []))
        return [tool.get("function", tool)["name"] for group in groups for tool in group]

    @property
    def tokens(self):
        """The prompt's size for a server with a context: tools included, at 3.5 bytes a token."""
        sent = json.dumps([self.body.get("messages"), self.body.get("tools")], ensure_ascii=False)
        return int(len(sent.encode()) / 3.5)

    @property
    def max_tokens(self):
        names = ("max_tokens", "max_output_tokens", "max_completion_tokens", "maxOutputTokens")
        settings = self.body.get("generationConfig", self.body)
        return next(settings[name] for name in names if name in settings)

    @property
    def has_image(self):
        image = r'"type": "(image|image_url|input_image)"|"inlineData"'
        return bool(re.search(image, json.dumps(self.body)))


_ROLES = {"developer": "system", "model": "assistant"}


def _words(value):
    if isinstance(value, list):
        return "\n".join(filter(None, map(_words, value)))
    if isinstance(value, dict):
        keys = ("text", "content", "output", "parts", "functionResponse", "response")
        return _words([value.get(key) for key in (*keys, "return_value")])
    return value or ""


class FakeProvider:
    def __init__(self):
        self.requests = []
        self.default = Step("Noted.")
        self.ignores_stream = False
        self.rejects = set()  # of "tools", "images", "stream", "response_format"
        self.key = None  # when set, any other key gets a 401
        self.service = ""
        self.context_tokens = 4096
        self.abilities = {"tools", "vision"}  # as Ollama names them; also "thinking"
        self.models = ["fake"]
        self.parameters = 8_000_000_000
        self.template = "{{ messages }}"  # its chat template, or None to report none
        self.cloud = False  # whether Ollama passes the model on to ollama.com
        self.signed = False  # whether it has sent thinking that must come back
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
        if kind == "openrouter":
            self.service = kind
        where = {
            "anthropic": {"ANTHROPIC_BASE_URL": self.root, "ANTHROPIC_API_KEY": KEY},
            "openai": {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY},
            "google": {"GOOGLE_BASE_URL": self.root, "GOOGLE_API_KEY": KEY},
            "openrouter": {"OPENROUTER_BASE_URL": self.url, "OPENROUTER_API_KEY": KEY},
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
        if refusal := self._refusal(request):
            return refusal
        step = self._steps.popleft() if self._steps else self.default
        return step(request) if callable(step) else step

    def _refusal(self, request):
        body, size, room = request.body, request.tokens, self.context_tokens
        if self.service == "ollama":
            request.truncated = size > room
            if request.tools and "tools" not in self.abilities:
                return _error(400, f"registry.ollama.ai/{body['model']} does not support tools")
        if self.service == "llama.cpp":
            if "tools" not in self.abilities:
                body.pop("tools", None)
            if size > room:
                message = f"request ({size} tokens) exceeds the available context size"
                return _error(400, message, type="exceed_context_size_error", n_ctx=room)
        if self.service == "groq" and (wanted := size + request.max_tokens) > room:
            message = f"Request too large on tokens per minute: Limit {room}, Requested {wanted}"
            return _error(413, message, type="tokens", code="rate_limit_exceeded")
        if re.match(r"o\d|gpt-5", body.get("model", "")) and "max_tokens" in body:
            message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return _error(400, message, param="max_tokens", code="unsupported_parameter")
        if self.service == "kimi" and body.get("temperature", 1) != 1:
            return _error(400, "invalid temperature: only 1 is allowed for this model")
        if self.service == "deepseek":
            if body.get("response_format", {}).get("type") == "json_schema":
                return _error(400, "This response_format type is unavailable now")
            if any("tool_calls" in m and not m.get("reasoning_content") for m in body["messages"]):
                return _error(400, "Missing `reasoning_content` field in the assistant message")
        if self.signed and request.messages[-1][0] == "tool" and SIGNATURE not in json.dumps(body):
            return _error(400, "Provider returned error", code=400)
        return None

    def describe(self, path):
        """The body for a request that is not a completion, or None for a 404."""
        meta = {"n_params": self.parameters}
        listed = {"object": "list", "data": [{"id": name, "meta": meta} for name in self.models]}
        if self.service == "ollama" and self.cloud and path.startswith("/api"):
            facts = {"general.architecture": "big", "big.context_length": self.context_tokens}
            shown = {"remote_host": "https://ollama.com:443", "model_info": facts}
            return shown if path == "/api/show" else {"models": []}
        if self.service == "ollama":
            loaded = [{"name": name, "context_length": self.context_tokens} for name in self.models]
            return {
                "/v1/models": listed,
                "/api/ps": {"models": loaded},
                "/api/show": {
                    "capabilities": list(self.abilities),
                    "parameters": "top_p   0.95",
                    "template": self.template,
                    "model_info": {"general.parameter_count": self.parameters},
                },
                **{
                    f"/v1/models/{n.removesuffix(':latest')}": {}
                    for n in self.models
                    if "/" not in n
                },
            }.get(path)
        if self.service == "llama.cpp" and path == "/props":
            return {
                "default_generation_settings": {"n_ctx": self.context_tokens},
                "chat_template": self.template or "",
                "chat_template_caps": {"supports_tools": "tools" in self.abilities},
                "modalities": {"vision": "vision" in self.abilities},
            }
        if path == "/props" and self.template:
            return {"chat_template": self.template}
        return listed if path.startswith("/v1") else None


def _error(status, message, **fields):
    error = {"message": message, "type": "invalid_request_error", **fields}
    return Step(status=status, raw=json.dumps({"error": error}).encode())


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
            found = self.server.provider.describe(self.path)
            self._send(404, b"404 page not found") if found is None else self._send(200, found)

    def do_POST(self):
        provider = self.server.provider
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path.partition("?")[0], headers, body)
        if provider.closed.is_set():
            raise ConnectionAbortedError
        if request.path == "/api/show":
            return self.do_GET()
        api = APIS.get(re.sub(r"^/v1beta/models/[^:]+", "", request.path))
        if api is None:
            return self._fail(404, "Not found")
        if not self._admitted():
            return None
        step = provider.next_step(request)
        if step.raw is not None:
            return self._send(step.status, step.raw)
        if step.status != 200:
            return self._fail(step.status, step.text)
        provider.signed |= provider.service == "openrouter" and step.thinking_tokens > 0
        whole, events = api(Answer.to(request, step, provider.service), body.get("model", "gemini"))
        if (body.get("stream") or "alt=sse" in self.path) and not provider.ignores_stream:
            return self._stream(events, step)
        self._pause(step)
        return self._send(200, whole)

    def _admitted(self):
        key = self.server.provider.key
        sent = self.headers["x-api-key"] or (self.headers["authorization"] or "")[len("Bearer ") :]
        sent = sent or self.headers["x-goog-api-key"]
        if key and sent != key and self.path.startswith("/v1beta"):
            info = {
                "@type": "type.googleapis.com/google.rpc.ErrorInfo",
                "reason": "API_KEY_INVALID",
            }
            error = {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}
            self._send(400, {"error": error | {"details": [info]}})
        elif key and sent != key:
            self._fail(401, f"Incorrect API key provided: {sent}")
        return not key or sent == key

    def _fail(self, status, message):
        kinds = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}
        kind = kinds.get(status, "api_error" if status >= 500 else "invalid_request_error")
        code = {"code": status} if self.server.provider.service == "openrouter" else {}
        self._send(status, {"type": "error", "error": {"type": kind, "message": message} | code})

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
            if event is WORD_SENT:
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
