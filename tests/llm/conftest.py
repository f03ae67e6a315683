import pytest

from dormouse.llm import Ledger, open_model
from dormouse.settings import load


@pytest.fixture
def connect(provider, settings, state, clock):
    """A model behind the fake provider, and the ledger, under the given environment."""

    def connect(kind="compatible", state=state, **variables):
        environment = provider.environment(kind) | variables
        loaded = load(settings.home, {"DORMOUSE_TIMEZONE": settings.timezone, **environment})
        return open_model(loaded.chat_model, loaded), Ledger(state, loaded, clock)

    return connect
