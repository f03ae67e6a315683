import contextlib
import json
import subprocess
import sys
import threading
from datetime import UTC, datetime

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from dormouse.errors import DormouseError
from dormouse.llm import ModelError, OverBudget, Turn
from dormouse.state import State
from tests.fakes.provider import FakeProvider, Step

# A token in costs a hundredth of a cent, and a token out a tenth.
PRICED = {"DORMOUSE_PRICE_IN": "100", "DORMOUSE_PRICE_OUT": "1000"}
CHEAP = {"DORMOUSE_PRICE_IN": "1", "DORMOUSE_PRICE_OUT": "10"}
GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai"
HELLO = [Turn("user", "Hello")]


class Findings(BaseModel):
    facts: list[str]


def spend(model, ledger, provider, usd):
    provider.say("ok", usage=(10, round(usd * 1000) - 1))
    model.reply("s", HELLO, ledger.allowance("chat"))


def test_the_worst_case_is_counted_during_a_request_and_the_real_cost_after(connect, provider):
    model, ledger = connect(**PRICED)
    during = []
    provider.queue(lambda _: during.append(ledger.statement()) or Step("ok", usage=(100, 20)))
    allowance = ledger.allowance("chat")

    model.reply("s", HELLO, allowance)

    assert during[0].spent_usd == during[0].unconfirmed_usd > 4.096
    assert allowance.spent == ledger.statement().spent_usd == 0.03
    assert allowance.left == 29.97


def test_cached_tokens_are_counted_at_their_own_prices(connect, provider):
    model, ledger = connect("anthropic")
    usage = {"input_tokens": 10, "output_tokens": 100}
    usage |= {"cache_read_input_tokens": 1000, "cache_creation_input_tokens": 200}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    message |= {"content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn"}
    provider.queue(Step(raw=json.dumps(message).encode()))
    model.reply("s", HELLO, ledger.allowance("chat"))
    assert ledger.statement().spent_usd == (10 * 3 + 100 * 15 + 1000 * 0.3 + 200 * 3.75) / 1e6


@pytest.mark.parametrize("usage", [None, (0, 0), (-500, 10), (10, 10**30)])
@pytest.mark.filterwarnings("ignore:Failed to extract usage")
def test_usage_that_is_missing_or_absurd_leaves_the_worst_case(connect, provider, usage):
    model, ledger = connect(**PRICED)
    provider.say("ok", usage=usage)
    model.reply("s", HELLO, ledger.allowance("chat"))
    assert 4.096 < ledger.statement().unconfirmed_usd == ledger.statement().spent_usd < 4.2


@pytest.mark.parametrize(("status", "counted"), [(401, False), (429, False), (504, True)])
def test_a_failure_is_counted_only_if_the_model_may_have_run(connect, provider, status, counted):
    model, ledger = connect(**CHEAP)
    provider.fail(status, times=3)
    with pytest.raises(ModelError):
        model.reply("s", HELLO, ledger.allowance("chat"))
    assert (ledger.statement().spent_usd > 0) == counted


def test_a_server_that_is_down_costs_nothing(connect, provider):
    model, ledger = connect(**PRICED)
    provider.close()
    with pytest.raises(ModelError, match="cannot be reached"):
        model.reply("s", HELLO, ledger.allowance("chat"))
    assert ledger.statement().spent_usd == 0


def test_a_request_shrinks_to_what_is_left(connect, provider):
    model, ledger = connect(**PRICED)
    old = [Turn("user", "old " * 3000), Turn("assistant", "ok")]
    model.reply("s", [*old, *HELLO], ledger.allowance("chat", 1))
    (request,) = provider.requests
    assert "old" not in request.text
    assert 900 < request.max_tokens < 1000


def test_a_server_that_overcharged_once_is_expected_to_again(connect, provider):
    model, ledger = connect(**CHEAP)
    provider.default = Step(data={"facts": []}, usage=(300_000, 10))
    allowance = ledger.allowance("dream")
    for _ in range(3):
        model.extract("s", "text", Findings, allowance)
    with pytest.raises(OverBudget):
        model.extract("s", "text", Findings, allowance)
    assert allowance.spent == pytest.approx(0.9003)


def test_at_four_fifths_the_owner_is_told_once_and_only_dreams_pause(connect, provider, state):
    model, ledger = connect(**PRICED, DORMOUSE_MONTHLY_CAP_USD="5")
    spend(model, ledger, provider, 3.9)
    assert not state.notices.untold()
    spend(model, ledger, provider, 0.1)
    spend(model, ledger, provider, 0.1)

    (notice,) = state.notices.untold()
    assert "$4.00 of the $5.00" in notice.text
    with pytest.raises(OverBudget) as refused:
        model.extract("s", "text", Findings, ledger.allowance("dream"))
    assert (refused.value.limit, len(provider.requests)) == ("pause", 3)


def test_the_ceiling_stops_chat_until_it_is_raised_for_that_month(connect, provider, clock):
    model, ledger = connect(**PRICED, DORMOUSE_MONTHLY_CAP_USD="4")
    spend(model, ledger, provider, 3.9)
    with pytest.raises(OverBudget, match=r"ceiling of \$4.00"):
        spend(model, ledger, provider, 0.1)

    ledger.raise_ceiling(10)
    spend(model, ledger, provider, 0.1)
    assert (ledger.statement().spent_usd, ledger.statement().ceiling_usd) == (4, 14)

    # Still March in UTC, but April where the owner lives.
    clock.now = datetime(2026, 3, 31, 22, 30, tzinfo=UTC)
    assert (ledger.statement().spent_usd, ledger.statement().ceiling_usd) == (0, 4)


@pytest.mark.parametrize("usd", [0, -1, float("nan"), float("inf")])
def test_the_ceiling_is_raised_only_by_a_real_amount(connect, usd):
    with pytest.raises(DormouseError, match="above 0"):
        connect()[1].raise_ceiling(usd)


def test_a_free_model_goes_on_past_the_ceiling(connect, provider):
    paid, ledger = connect(**PRICED, DORMOUSE_MONTHLY_CAP_USD="1")
    spend(paid, ledger, provider, 2)
    free, _ = connect("ollama", **PRICED)
    assert free.reply("s", HELLO, ledger.allowance("dream", 0)).text == "Noted."


@pytest.mark.parametrize(
    ("name", "url", "prices", "price_in"),
    [
        ("anthropic:claude-sonnet-4-6", "", {}, 3),
        ("anthropic:claude-sonnet-4-6", "", PRICED, 3),
        ("openai:unheard-of", "", {}, None),
        ("openai:unheard-of", "", PRICED, 100),
        ("compatible:mine", "http://localhost:8080/v1", {}, 0),
        ("compatible:mine", "http://192.168.1.9/v1", {}, 0),
        ("compatible:mine", "http://[::1]:8080/v1", {}, 0),
        ("compatible:gpt-oss-20b", "http://attic.local/v1", {}, 0),
        ("compatible:mine", "http://localhost/v1", PRICED, 100),
        ("compatible:mine", "http://localhost/v1", {"DORMOUSE_PRICE_IN": "1"}, None),
        ("compatible:claude-sonnet-4-6", "http://localhost:4000/v1", {}, 3),
        ("compatible:o4-mini", "http://localhost:4000/v1", {}, 1.1),
        ("compatible:gemini-2.5-flash", "http://localhost:4000/v1", {}, 0.3),
        ("compatible:models/gemini-2.5-flash", GEMINI_URL, {}, 0.3),
        ("google:gemini-2.5-flash", "", {}, 0.3),
        ("openrouter:anthropic/claude-sonnet-4.6", "", {}, 3),
        ("openrouter:somebody/unheard-of", "", {}, None),
        ("openrouter:somebody/unheard-of:free", "", {}, 0),
        ("compatible:llama-3.1-8b-instant", "https://api.groq.com/openai/v1", {}, 0.05),
        ("compatible:mine", "https://models.example/v1", {}, None),
        ("compatible:mine", "https://localhost.example/v1", {}, None),
        ("compatible:mine", "https://models.example/v1", dict.fromkeys(PRICED, "0"), 0),
    ],
)
def test_only_a_self_hosted_model_runs_without_a_price(connect, name, url, prices, price_in):
    """Finding a price contacts nobody."""
    kind = name.partition(":")[0]
    model, _ = connect(kind, DORMOUSE_MODEL=name, DORMOUSE_MODEL_URL=url, **prices)
    if price_in is None:
        with pytest.raises(ModelError, match="DORMOUSE_PRICE_IN"):
            model.estimate(3_000_000)
    else:
        assert model.estimate(3_000_000) == pytest.approx(price_in)


def test_an_unpriced_model_is_sent_nothing(connect, provider):
    model, ledger = connect("openai", DORMOUSE_MODEL="openai:unheard-of")
    with pytest.raises(ModelError, match="no known price"):
        model.reply("s", HELLO, ledger.allowance("chat"))
    assert not provider.requests


@pytest.mark.parametrize(("copy_too", "spent"), [(False, 2), (True, 30)])
def test_a_corrupt_database_gives_no_fresh_allowance(
    connect, provider, state, clock, settings, copy_too, spent
):
    spend(*connect(**PRICED), provider, 2)
    if copy_too:
        (settings.data_dir / "spend.json").write_text("\0\0")
    state.close()
    state.path.write_bytes(b"not a database" * 500)
    _, ledger = connect(**PRICED, state=State(state.path, clock))
    assert [ledger.statement().spent_usd for _ in range(2)] == [spent, spent]


RESERVE_AND_DIE = """
import os, sys
from datetime import datetime
from pathlib import Path
from dormouse.llm import Ledger, OverBudget, Price
from dormouse.settings import load
from dormouse.state import State

home = Path(sys.argv[1])
now = datetime.fromisoformat(sys.argv[2])
ledger = Ledger(State(home / "data" / "state.sqlite"), load(home, {}), lambda: now)
print(flush=True)
input()
for granted in range(1000):
    try:
        ledger.allowance("chat").reserve("model", Price(0, 1000), 0, range(500, 501))
    except OverBudget:
        print(granted, flush=True)
        os._exit(9)
"""


@pytest.mark.slow
def test_processes_that_race_and_die_share_one_ceiling(connect, settings, clock):
    _, ledger = connect()
    command = [sys.executable, "-c", RESERVE_AND_DIE, settings.home, clock().isoformat()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    assert sum(int(racer.communicate()[0]) for racer in racers) == 60
    assert ledger.statement().spent_usd == 30


behaviours = st.fixed_dictionaries(
    {
        "does": st.sampled_from(
            ["text", "thinks", "json", "tools", "garbage", "cut", 400, 429, 500, 529]
        ),
        "reports": st.booleans(),
        "greed": st.sampled_from([0.01, 0.5, 1, 1]),
    }
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "examples",
    [pytest.param(10, marks=pytest.mark.slow), pytest.param(100, marks=pytest.mark.soak)],
)
def test_whatever_the_server_does_the_bill_stays_under_the_cap(connect, examples):
    cases = given(
        connect=st.just(connect),
        kind=st.sampled_from(["anthropic", "openai", "google", "compatible"]),
        script=st.lists(behaviours, min_size=1, max_size=6),
        cap=st.floats(0, 0.4),
        text=st.text(max_size=40).map(lambda text: text * 100),
        streams=st.booleans(),
    )
    hypothesis.settings(max_examples=examples)(cases(check_the_bill))()


def check_the_bill(connect, kind, script, cap, text, streams):
    """The server bills up to a token for each byte it read and every token it was allowed."""
    bill = []

    def behave(request):
        behaviour = script[len(bill) % len(script)]
        most = (len(request.text.encode()), request.max_tokens)
        tokens = tuple(max(1, int(count * behaviour["greed"])) for count in most)
        does = behaviour["does"]
        bill.append(0 if does in (400, 429, 529) else (tokens[0] * 1 + tokens[1] * 10) / 1e6)
        usage = tokens if behaviour["reports"] else None
        # The same tokens, of which all but one went on thinking.
        thought = Step("Yes.", usage=usage and (tokens[0], 1), thinking_tokens=tokens[1] - 1)
        return {
            "text": Step("Well, perhaps.", usage=usage),
            "thinks": thought,
            "json": Step(data={"facts": []}, usage=usage),
            "tools": Step(calls=(("look", {}),), usage=usage),
            "garbage": Step(raw=b"<html>"),
            "cut": Step('{"facts": ["a', cut_off=True, usage=usage),
        }.get(does) or Step("No.", status=does)

    def look() -> str:
        """Look."""
        return text

    with FakeProvider() as provider:
        provider.default, provider.service = behave, "gemini"
        names = {"DORMOUSE_MODEL": f"{kind}:unlisted", "DORMOUSE_MONTHLY_CAP_USD": "1000"}
        model, ledger = connect(kind, **provider.environment(kind) | names | CHEAP)
        before, allowance = ledger.statement().spent_usd, ledger.allowance("dream", cap)
        for _ in range(3):
            with contextlib.suppress(ModelError):
                model.extract("s", text, Findings, allowance)
            with contextlib.suppress(ModelError):
                on_text, stop = len if streams else None, threading.Event()
                model.reply("s", HELLO, allowance, tools=[look], on_text=on_text, stop=stop)

    assert sum(bill) - 1e-9 <= allowance.spent <= cap + 1e-6
    assert ledger.statement().spent_usd - before == pytest.approx(allowance.spent, abs=1e-9)


def test_totals_that_cannot_be_written_stop_a_dream_but_not_a_reply(connect, provider, settings):
    model, ledger = connect(**CHEAP)
    (settings.data_dir / "spend.tmp").mkdir()
    assert model.reply("s", HELLO, ledger.allowance("chat")).text == "Noted."
    assert ledger.statement().spent_usd > 0
    with pytest.raises(DormouseError, match="spend"):
        model.extract("s", "text", Findings, ledger.allowance("dream"))
    assert len(provider.requests) == 1
