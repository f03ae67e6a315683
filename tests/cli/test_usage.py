import pytest

from dormouse.llm import Turn
from tests.fakes.provider import FakeProvider


@pytest.fixture
def usage(open_home, dormouse, clock):
    """`dormouse usage` after one reply that cost $25."""
    with FakeProvider() as provider:
        home = open_home(model="compatible:m", model_url=provider.url, price_in=0, price_out=6250)
        provider.say("ok", usage=(1200, 4000))
        home.model.reply("s", [Turn("user", "Hi")], home.ledger.allowance("chat"))
    return lambda *more: dormouse("usage", "--now", clock().isoformat(), *more)


def test_usage_shows_the_month_and_warns_once(usage):
    run = usage()
    assert run.out.splitlines() == [
        "2026-03: $25.00 of $30.00 spent, $25.00 of it today.",
        "Chat with compatible:m: $25.00 for 1 request (1,200 tokens in, 4,000 out)",
        "Paid dreams are paused until next month, or until the ceiling is raised.",
    ]
    assert "dreams pause" in run.err
    assert not usage().err


def test_raising_the_ceiling_lets_dreams_go_on(usage):
    run = usage("--raise", 10, "--json")
    assert (run.json["ceiling_usd"], run.json["dreams_paused"], run.err) == (40, False, "")
