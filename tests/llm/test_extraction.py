import threading

import pytest
from pydantic import BaseModel

from dormouse.llm import CutOff, OverBudget, TooSlow, WrongForm, meter
from tests.fakes.provider import Step

pytestmark = pytest.mark.slow


class Fact(BaseModel):
    text: str
    facts: list[str] = []


class Findings(BaseModel):
    facts: list[Fact] = []


FOUND = Findings(facts=[Fact(text="Живу в {Риге}")])
JSON = FOUND.model_dump_json()
every_api = pytest.mark.parametrize(
    "kind", ["anthropic", "openai", "google", "openrouter", "ollama", "compatible"]
)


def extract(model, ledger, cap=None):
    return model.extract("Find facts.", "the day", Findings, ledger.allowance("dream", cap))


@every_api
def test_an_answer_in_the_form_asked_for_is_read(connect, provider, kind):
    provider.answer(FOUND.model_dump())
    assert extract(*connect(kind)) == FOUND
    assert "Find facts." in provider.requests[0].system


@pytest.mark.parametrize("kind", ["anthropic", "compatible"])
@pytest.mark.parametrize(
    "step",
    [
        Step(JSON),
        Step(f"```json\n{JSON}\n```"),
        Step(f"Here {{as asked}} it is [1]:\n{JSON}\nAnything else?"),
        Step(f'<think>Perhaps {{"facts": []}}</think>{JSON}'),
        Step(f'Perhaps {{"facts": []}}\n</think>{JSON}'),
        Step(f'<thought>Perhaps {{"facts": []}}</thought>{JSON}'),
        Step(calls=(("final_result", JSON),)),
    ],
    ids=[
        "bare",
        "fenced",
        "in prose",
        "after thinking",
        "closing tag",
        "another tag",
        "another tool",
    ],
)
def test_json_is_found_wherever_the_model_put_it(connect, provider, kind, step):
    provider.queue(step)
    assert extract(*connect(kind)) == FOUND
    assert len(provider.requests) == 1


def test_a_server_without_response_formats_gets_the_schema_in_words(connect, provider):
    model, ledger = connect()
    provider.rejects = {"response_format", "tools"}
    provider.default = Step(JSON)
    assert [extract(model, ledger), extract(model, ledger)] == [FOUND, FOUND]
    assert ["response_format" in r.body for r in provider.requests] == [True, True, False, False]
    assert provider.requests[0].system.count('"properties"') == 2
    assert provider.requests[-1].system == provider.requests[0].system


def test_a_wrong_answer_is_sent_back_once_with_its_fault(connect, provider):
    provider.answer({"facts": [{"txt": "x"}]})
    provider.say(JSON)
    assert extract(*connect()) == FOUND
    assert "facts.0.text: Field required" in provider.requests[1].last


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Nothing to report.",
        '{"error": "busy"}',
        '{"facts": [{"text": "a", "facts": []}, {"te',
        '[{"facts": []}',
        '{"facts":' * 5000,
    ],
    ids=["empty", "prose", "other keys", "cut off", "open list", "deep"],
)
def test_a_broken_answer_never_passes_for_an_empty_one(connect, provider, text):
    provider.default = Step(text)
    with pytest.raises(WrongForm):
        extract(*connect())
    assert len(provider.requests) == 2


@every_api
def test_an_answer_that_hit_the_limit_is_not_paid_for_again(connect, provider, kind):
    provider.say(JSON[:20], cut_off=True)
    with pytest.raises(CutOff):
        extract(*connect(kind))
    assert len(provider.requests) == 1


def test_an_answer_cut_off_for_want_of_money_blames_the_cap(connect, provider):
    provider.say(JSON[:20], cut_off=True)
    with pytest.raises(OverBudget, match="cap on one dream"):
        extract(*connect("anthropic"), cap=0.03)


def test_a_quoted_thinking_tag_is_part_of_the_answer(connect, provider):
    found = Findings(facts=[Fact(text="My model prints </think> at times")])
    provider.answer(found.model_dump())
    assert extract(*connect()) == found


def test_a_slow_model_finishes_as_long_as_it_keeps_writing(connect, provider, monkeypatch):
    monkeypatch.setattr(meter, "SELF_HOSTED_SECONDS", (1, 60))
    found = Findings(facts=[Fact(text="word " * 30)])
    provider.answer(found.model_dump(), delay=0.05)
    assert extract(*connect()) == found
    assert provider.requests[0].body["stream"]


@pytest.mark.parametrize("limits", [(0.2, 60), (60, 0.5)], ids=["silent", "endless"])
def test_a_model_that_is_too_slow_calls_for_a_smaller_batch(connect, provider, monkeypatch, limits):
    monkeypatch.setattr(meter, "SELF_HOSTED_SECONDS", limits)
    provider.say(JSON, hold=threading.Event())
    with pytest.raises(TooSlow) as caught:
        extract(*connect())
    assert isinstance(caught.value, CutOff)
