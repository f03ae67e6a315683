from datetime import UTC, datetime

import pytest

from dormouse.llm import Ledger, open_model
from dormouse.settings import load
from dormouse.state import State
from tests.fakes.provider import FakeProvider


@pytest.fixture
def provider():
    with FakeProvider() as provider:
        yield provider


@pytest.fixture
def now():
    """A clock that a test sets by assigning to its one item."""
    return [datetime(2026, 3, 10, 12, tzinfo=UTC)]


@pytest.fixture
def state(tmp_path):

    state = State(tmp_path / "data" / "state.sqlite")
    yield state
    state.close()


@pytest.fixture
def connect(provider, state, tmp_path, now):
    """A model behind the fake provider, and the ledger, under the given environment."""

    def connect(kind="compatible", state=state, **variables):
        environment = provider.environment(kind) | {"DORMOUSE_TIMEZONE": "Europe/Oslo"} | variables
        settings = load(tmp_path, environment)
        return open_model(settings.chat_model, settings), Ledger(state, settings, lambda: now[0])

    return connect


@pytest.fixture
def corrupt_state(state, now):
    def corrupt_state():
        state.close()
        state.path.write_bytes(b"not a database" * 500)
        return State(state.path, lambda: now[0])

    return corrupt_state
