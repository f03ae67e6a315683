"""Websites, SearXNG and Brave Search on loopback.

The two search services answer as their API references say, errors included.
"""

import html
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

BRAVE_KEY = "BSA-fake-0123456789abcdef"


@dataclass(frozen=True)
class Response:
    body: object = b""  # bytes, text, or an iterable of chunks that is sent without a length
    status: int = 200
    content_type: str = "text/html"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Visit:
    path: str
    query: dict
    headers: object


class FakeSite:
    """`pages` maps a path to a Response, or to a function from a Visit to one."""

    def __init__(self, tls=None):
        self.pages = {}
        self.visits = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def serve(self, path, body=b"", **details):
        self.pages[path] = Response(body, **details)
        return self.url + path

    def redirect(self, path, location, **headers):
        return self.serve(path, status=302, headers={"Location": location, **headers})


class FakeSearch(FakeSite):
    """Both services, over the same `results`: a list of (title, url, snippet)."""

    def __init__(self):
        super().__init__()
        self.results = []
        self.formats = {"html", "json"}
        self.unresponsive = []
        self.rate_limited = False
        self.pages = {"/search": self._searxng, "/res/v1/web/search": self._brave}

    @property
    def queries(self):
        return [visit.query.get("q") for visit in self.visits]

    def _searxng(self, visit):
        query, wanted = visit.query.get("q", ""), visit.query.get("format", "html")
        if self.rate_limited:
            return Response("Too Many Requests", 429)
        if wanted not in self.formats:
            return Response("<h1>Forbidden</h1>", 403)
        if not query:
            return _json({"error": "No query"}, 400)
        if "!!" in query:  # an external bang
            return Response(status=302, headers={"Location": f"{self.url}/elsewhere"})
        results = [{"url": u, "title": t, "content": s, "engine": "x"} for t, u, s in self.results]
        unused = {key: [] for key in ("answers", "corrections", "infoboxes", "suggestions")}
        engines = {"unresponsive_engines": self.unresponsive}
        return _json({"query": query, "results": results, **unused, **engines})

    def _brave(self, visit):
        query = visit.query.get("q", "")
        if visit.headers["X-Subscription-Token"] != BRAVE_KEY:
            return _brave_error(422, "SUBSCRIPTION_TOKEN_INVALID")
        if self.rate_limited:
            return _brave_error(429, "RATE_LIMITED")
        if not 0 < len(query) <= 400 or len(query.split()) > 50:
            return _brave_error(422, "VALIDATION")
        form = "{}" if visit.query.get("text_decorations") == "false" else "<strong>{}</strong>"
        results = [
            {"title": title, "url": url, "description": form.format(html.escape(snippet))}
            for title, url, snippet in self.results[: int(visit.query.get("count", 20))]
        ]
        web = {"web": {"type": "search", "results": results}} if results else {}
        return _json({"type": "search", "query": {"original": query}, **web})


def _json(body, status=200):
    return Response(json.dumps(body), status, "application/json")


def _brave_error(status, code):
    return _json({"type": "ErrorResponse", "error": {"status": status, "code": code}}, status)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, address = self.server.site, urlsplit(self.path)
        query = {key: values[0] for key, values in parse_qs(address.query).items()}
        site.visits.append(visit := Visit(address.path, query, self.headers))
        page = site.pages.get(address.path, Response("Not found", 404))
        page = page(visit) if callable(page) else page
        body = page.body.encode() if isinstance(page.body, str) else page.body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        with suppress(OSError):
            self.send_response(page.status)
            for name, value in {
                "Content-Type": page.content_type,
                **length,
                **page.headers,
            }.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if length else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


def article(title, *paragraphs, head="", extra=""):
    """A page with the clutter of a real one: a banner, menus, adverts, comments and scripts."""
    menu = "".join(f'<li><a href="/{n}">Menu item {n}</a></li>' for n in range(25))
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"""<!doctype html><html><head>{head}<title>{title}</title>
<style>.ad {{ color: red }}</style><script>window.tracker = "clutter in a script";</script></head>
<body><div id="cookie-banner" class="cookie-consent"><p>We and our 812 partners value your
privacy.</p><button>Accept all</button></div>
<header><nav><ul>{menu}</ul></nav></header>
<main><article><h1>{title}</h1><div class="share-buttons"><a href="#">Share this</a></div>
{text}{extra}</article>
<aside class="sidebar"><h3>Trending now</h3><a href="/t">Ten sofas you will love</a></aside>
<section id="comments" class="comments"><div class="comment"><p>First! Visit my shop for cheap
watches, the best prices anywhere.</p></div></section></main>
<footer><p>All rights reserved.</p><form><input type="password" name="p"></form></footer>
</body></html>"""
