"""The Bot API's wire format: forms and files in, JSON out. What a method does is the fake's."""

import email.policy
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

TOKEN = "700100:loopback-token-for-tests-0123456789ab"

# A form carries these as they are, and everything else as JSON.
STRINGS = {"text", "caption", "action", "file_id", "callback_query_id", "parse_mode"}


class Refused(Exception):
    def __init__(self, status, description="Injected failure", retry_after=None):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if status == 429:
            self.body["parameters"] = {"retry_after": retry_after or 1}


class BotApiServer(ThreadingHTTPServer):
    def __init__(self, fake):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fake = fake

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        _, token, method = unquote(self.path).split("/")
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionAbortedError
        try:
            result = self.server.fake.serve(token.removeprefix("bot"), method, self._params(body))
        except Refused as refusal:
            self._respond(refusal.status, json.dumps(refusal.body).encode())
        else:
            self._respond(200, json.dumps({"ok": True, "result": result}).encode())

    def do_GET(self):
        path = unquote(self.path).removeprefix(f"/file/bot{TOKEN}/")
        self._respond(200, self.server.fake.download(path))

    def _params(self, body):
        kind = self.headers.get("Content-Type", "")
        if not kind.startswith("multipart/"):
            pairs = parse_qsl(body.decode(), keep_blank_values=True)
            return {name: _decode(name, value) for name, value in pairs}
        header = f"Content-Type: {kind}\r\n\r\n".encode()
        params = {}
        for part in email.message_from_bytes(header + body, policy=email.policy.HTTP).iter_parts():
            name = part.get_param("name", header="content-disposition")
            data = part.get_payload(decode=True)
            params[name] = data if part.get_filename() else _decode(name, data.decode())
        return params

    def _respond(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _decode(name, value):
    return value if name in STRINGS else json.loads(value)
