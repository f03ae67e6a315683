import socket
from dataclasses import dataclass, field

import pytest

from dormouse.chat import turn
from dormouse.errors import UnreadableError
from dormouse.models.embedder import load_embedder
from dormouse.notes.messages import hear
from dormouse.settings import ENGLISH_EMBEDDER
from dormouse.web import WebError, extraction, pages
from tests.fakes.web import FakeSearch, FakeSite, article

WEB_SETTINGS = {"read_links": True, "link_hosts": ("127.0.0.1",), "spacy_model": "blank"}


@dataclass
class Network:
    """A stub resolver and a stub connect step, so that no test here can leave this process.

    A connection is made only to a port that this process has bound on 127.0.0.1. One to a
    `routed` address goes to that same port on loopback, and any other is refused unopened.
    """

    names: dict = field(default_factory=dict)  # to addresses, or to a function that gives them
    routed: set = field(default_factory=lambda: {"127.0.0.1"})
    lookups: list = field(default_factory=list)
    attempts: list = field(default_factory=list)
    ports: set = field(default_factory=set)


@pytest.fixture(autouse=True)
def network(monkeypatch):
    stub = Network()
    numeric, bind, connect = socket.getaddrinfo, socket.socket.bind, socket.socket.connect

    def resolve(host, port, family=0, type=0, proto=0, flags=0):
        stub.lookups.append(host := host.decode() if isinstance(host, bytes) else host)
        found = stub.names.get(host, [host])
        return [
            entry
            for address in (found() if callable(found) else found)
            for entry in numeric(address, port, family, type, proto, socket.AI_NUMERICHOST)
        ]

    def binding(sock, address):
        bind(sock, address)
        stub.ports.add(sock.getsockname()[1])

    def connecting(sock, address):
        stub.attempts.append(address[0])
        if address[0] not in stub.routed or address[1] not in stub.ports:
            raise ConnectionRefusedError
        connect(sock, ("127.0.0.1", address[1]))

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "bind", binding)
    monkeypatch.setattr(socket.socket, "connect", connecting)
    monkeypatch.setattr(socket.socket, "connect_ex", connecting)
    return stub


@pytest.fixture(autouse=True)
def extracting_in_process(monkeypatch, request):
    """Starting the extractor takes a second, so only the tests marked slow do."""

    def extract(download):
        try:
            return extraction.extract(download)
        except UnreadableError as error:
            raise WebError(str(error)) from None

    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(pages, "_extract_in_child", extract)


@pytest.fixture
def site(network):
    fake = FakeSite()
    yield fake
    fake.close()


@pytest.fixture
def engine(network):
    fake = FakeSearch()
    yield fake
    fake.close()


@pytest.fixture(scope="session")
def embedder_downloaded():
    """Session fixtures run before the stub network is in place, which would refuse a download."""
    load_embedder(ENGLISH_EMBEDDER)


@pytest.fixture
def recipe(site, embedder_downloaded):
    steps = "Stone the damsons, rub the hazelnuts into the flour, and bake for forty minutes. "
    return site.serve("/recipes/1142", article("Damson crumble", steps * 5))


@pytest.fixture
def say(open_home, provider, embedder_downloaded):
    """Says one thing to an assistant that reads links on 127.0.0.1."""
    home = open_home(model="compatible:fake", model_url=provider.url, **WEB_SETTINGS)

    def said(text, **details):
        return turn.answer(home, [hear(home, text, **details)])

    said.home = home
    return said
