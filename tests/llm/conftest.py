import pytest

from dormouse.errors import DormouseError
from dormouse.llm import Ledger, open_model
from dormouse.settings import load


@pytest.fixture
def connect(provider, settings, state, clock):
    """A model behind the fake provider, and the ledger, under the given environment."""

    def connect(kind="compatible", state=state, **variables):
        environment = provider.environment(kind) | variables
        loaded = load(settings.home, {"DORMOUSE_TIMEZONE": settings.timezone, **environment})
        return open_model(loaded.chat_model, loaded, state.notices), Ledger(state, loaded, clock)

    return connect


@pytest.fixture
def saved():
    return []


@pytest.fixture
def remember(saved):
    def remember(text: str, days: int = 0) -> str:
        """Save a fact."""
        if text == "secret":
            raise DormouseError("That looks like a secret.")
        saved.append((text, days))
        return "Saved as f1."

    return remember


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("dormouse.llm.meter._BACKOFF_SECONDS", (0.01, 0.01))
