import json

import pytest

from tests.bot.harness import FAST, RunningBot, connection
from tests.conftest import SHARED
from tests.fakes.telegram import FakeTelegram
from tests.fakes.telegram_spec import violations


@pytest.fixture(scope="session")
def bot_api():
    file = SHARED / "telegram" / "api.json"
    return json.loads(file.read_text("utf-8")) if file.exists() else None


@pytest.fixture
def telegram(clock, bot_api):
    """Where the specification is at hand, every test's traffic is checked against it."""
    with FakeTelegram(lambda: clock().timestamp()) as fake:
        yield fake
    if bot_api and not fake.off_spec:
        assert violations(bot_api, fake) == []


@pytest.fixture
def start(open_home, telegram, provider):
    """Starts the bot on the test's home, with some settings changed."""
    started = []

    def starting(intervals=FAST, **changed):
        started.append(RunningBot(open_home(**connection(telegram, provider) | changed), intervals))
        return started[-1]

    yield starting
    for running in started:
        running.stop()


@pytest.fixture
def bot(start):
    return start()
