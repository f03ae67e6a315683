import json
import os
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from io import StringIO
from pathlib import Path
from zoneinfo import ZoneInfo

import hypothesis
import pytest

from dormouse import settings as configuration
from dormouse.chat import turn
from dormouse.cli import main
from dormouse.home import Home
from dormouse.memory import MemoryStore
from dormouse.notes.messages import hear
from dormouse.state import State
from tests.fakes.provider import FakeProvider

SHARED = Path(__file__).parents[2] / "shared"
ZONE = "Europe/Berlin"

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@dataclass
class Clock:
    """Stands still until it is moved. It starts on a Monday morning."""

    now: datetime = datetime(2026, 3, 2, 9, 0, tzinfo=ZoneInfo(ZONE))

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the developer's home, token or keys."""
    services = ("TELEGRAM_", "BRAVE_", "ANTHROPIC_", "OPENAI_", "GOOGLE_", "OPENROUTER_", "OLLAMA_")
    for name in list(os.environ):
        if name.startswith(("DORMOUSE_", *services)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DORMOUSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DORMOUSE_TIMEZONE", ZONE)
    # A link in a test's message must not be fetched. tests/web reads links, on a stub network.
    monkeypatch.setenv("DORMOUSE_READ_LINKS", "false")


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference material in ../shared is not here")
    return SHARED


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def settings(tmp_path):
    loaded = configuration.load(tmp_path / "home", {"DORMOUSE_READ_LINKS": "false"})
    return replace(loaded, timezone=ZONE)


@pytest.fixture
def state(settings):
    opened = State(settings.data_dir / "state.sqlite")
    yield opened
    opened.close()


@pytest.fixture
def memory(settings, state):
    return MemoryStore(settings.memory_dir, state)


@pytest.fixture
def write(settings):
    """Saves a file under memory/, as the owner's editor would."""

    def written(path, content):
        file = settings.memory_dir / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return written


@pytest.fixture
def open_home(settings, clock):
    """Opens the test's home, as a start of the program would, with some settings changed."""
    homes = []

    def opened(**changed):
        homes.append(Home(replace(settings, **changed), clock))
        return homes[-1]

    yield opened
    for home in homes:
        home.close()


@pytest.fixture
def home(open_home):
    return open_home()


@pytest.fixture
def provider():
    with FakeProvider() as fake:
        yield fake


@pytest.fixture
def talk(open_home, provider):
    """Says one thing to an assistant whose model is `provider`, and gives its answer."""
    home = open_home(model="compatible:fake", model_url=provider.url, dream_model="none")

    def said(text, **details):
        return turn.answer(home, [hear(home, text, **details)], wait=True)

    said.home = home
    return said


@pytest.fixture
def traces_of(settings):
    """The files of the home that have a word in their name or, in any case, in their bytes."""

    def found(word):
        return [
            str(file.relative_to(settings.home))
            for file in settings.home.rglob("*")
            if word.lower() in str(file.relative_to(settings.home)).lower()
            or (file.is_file() and word.lower().encode() in file.read_bytes().lower())
        ]

    return found


@pytest.fixture
def dormouse(capsys, monkeypatch):
    """Runs the command line in this process, on the test's home."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr("sys.stdin", StringIO(stdin))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code or 0, *capsys.readouterr())

    return run
