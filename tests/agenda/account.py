"""A real Radicale on loopback, with one account, and what a phone would do to it."""

import re
import threading
from contextlib import contextmanager
from uuid import uuid4
from wsgiref.simple_server import WSGIRequestHandler, make_server

import httpx2
import radicale
from radicale import config

PASSWORD = "plum-otter-41"


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


class Account:
    """A user of the server, and their phone."""

    def __init__(self, url, users):
        self.user = uuid4().hex
        users.write_text(f"{self.user}:{PASSWORD}\n")
        self.root, self.url = url, f"{url}/{self.user}/home/"
        self.http = httpx2.Client(auth=(self.user, PASSWORD), verify=False)
        self.http.request("MKCALENDAR", self.url).raise_for_status()
        self.is_down = False
        self.loses = ""
        """The method of the next request, which is carried out but gets no good reply."""
        self.writes = []

    @property
    def settings(self):
        return {"caldav_url": self.root, "caldav_user": self.user, "caldav_password": PASSWORD}

    def events(self):
        found = self.http.request("PROPFIND", self.url, headers={"Depth": "1"}).text
        urls = (self.root + path for path in re.findall(r">([^<>]+\.ics)<", found))
        return {url: self.http.get(url).text.replace("\r", "") for url in urls}

    def lines(self, *names):
        parts = (text[text.index("BEGIN:VEVENT") :] for text in self.events().values())
        return sorted(line for part in parts for line in part.split("\n") if line.startswith(names))

    def edit(self, *pairs):
        ((url, text),) = self.events().items()
        head, mark, text = text.partition("BEGIN:VEVENT")
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            text, count = re.subn(old, new, text)
            assert count, text
        self.http.put(url, content=head + mark + text).raise_for_status()

    def delete(self):
        (url,) = self.events()
        self.http.delete(url).raise_for_status()

    def add(self, title, *lines):
        uid = uuid4().hex
        event = [f"UID:{uid}", f"SUMMARY:{title}", "DTSTAMP:20260101T000000Z", *lines]
        text = ["BEGIN:VCALENDAR", "VERSION:2.0", "BEGIN:VEVENT", *event, "END:VEVENT"]
        body = "\n".join([*text, "END:VCALENDAR"])
        self.http.put(f"{self.url}{uid}@a phone.ics", content=body).raise_for_status()


@contextmanager
def radicale_account(tmp_path):
    users = tmp_path / "users"
    users.touch()
    settings = config.load()
    auth = {"type": "htpasswd", "htpasswd_filename": str(users), "htpasswd_encryption": "plain"}
    storage = {"filesystem_folder": str(tmp_path / "dav")}
    settings.update({"auth": auth | {"delay": "0"}, "storage": storage}, "test")
    application, made = radicale.Application(settings), None

    def serve(environ, respond):
        method = environ["REQUEST_METHOD"]
        if made and made.loses == method:
            made.loses = ""
            application(environ, lambda *_: None)
        elif not (made and made.is_down):
            if made and method in ("PUT", "DELETE"):
                made.writes.append(method)
            return application(environ, respond)
        respond("502 Bad Gateway", [])
        return []

    with make_server("127.0.0.1", 0, serve, handler_class=Quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        made = Account(f"http://127.0.0.1:{server.server_port}", users)
        yield made
        made.http.close()
        server.shutdown()
