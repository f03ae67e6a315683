"""What is particular to each provider, and the fallbacks for a server that rejects a request."""

import json
from dataclasses import replace

import pytest
from pydantic import BaseModel

from dormouse.llm import CannotSee, ModelError, Turn, Unpriced, fallbacks
from dormouse.llm.endpoint import Endpoint
from dormouse.llm.served import ServedModel
from tests.fakes.provider import Step

HELLO = [Turn("user", "Hello")]
PRICED = {"DORMOUSE_PRICE_IN": "1", "DORMOUSE_PRICE_OUT": "10"}
streamed_or_not = pytest.mark.parametrize("on_text", [None, len], ids=["whole", "stream"])


class Findings(BaseModel):
    facts: list[str]


def ask(model, ledger, **options):
    return model.reply("s", HELLO, ledger.allowance("chat"), **options).text


@pytest.mark.slow
@streamed_or_not
@pytest.mark.parametrize(
    "name", ["compatible:gemini-2.5-flash", "compatible:an-alias", "google:unlisted"]
)
def test_gemini_is_booked_once_and_with_its_thinking(connect, provider, name, on_text):
    provider.service = "gemini"
    model, ledger = connect(name.partition(":")[0], DORMOUSE_MODEL=name, **PRICED)
    provider.say("a reply of several words", usage=(2000, 100), thinking_tokens=900)
    ask(model, ledger, on_text=on_text)
    assert ledger.statement().spent_usd == (2000 * 1 + 1000 * 10) / 1e6


@streamed_or_not
def test_openrouter_is_booked_at_the_cost_that_it_reports(connect, provider, on_text):
    model, ledger = connect("openrouter")
    provider.say("ok", usage=(90, 10))
    ask(model, ledger, on_text=on_text)
    assert ledger.statement().spent_usd == 0.001


@streamed_or_not
@pytest.mark.parametrize("kind", ["openrouter", "compatible"])
def test_signed_thinking_goes_back_with_a_tools_result(connect, provider, remember, kind, on_text):
    provider.service = "openrouter"
    model, ledger = connect(kind)
    provider.queue(Step(calls=(("remember", {"text": "I row"}),), thinking_tokens=50))
    assert ask(model, ledger, tools=[remember], on_text=on_text) == "Noted."
    (detail,) = provider.requests[1].body["messages"][-2]["reasoning_details"]
    assert (detail["text"], detail["signature"]) == ("Let me see.", "c2lnbmVk")


@pytest.mark.parametrize("service", ["gemini", "ollama"])
def test_two_calls_with_one_index_both_run(connect, provider, remember, saved, service):
    provider.service = service
    provider.queue(Step(calls=(("remember", {"text": "a"}), ("remember", {"text": "b"}))))
    ask(*connect(), tools=[remember], on_text=len)
    assert saved == [("a", 0), ("b", 0)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "effort"),
    [
        ("anthropic:claude-sonnet-5-5", "'effort': 'low'"),
        ("openai:gpt-6.1-terra", "'effort': 'low'"),
        ("google:gemini-3.8-flash", "level': 'low'"),
        ("openrouter:anthropic/claude-sonnet-5.5", "'effort': 'low'"),
        ("compatible:o4-mini", "'reasoning_effort': 'low'"),
        ("compatible:gemini-3.8-flash", "'reasoning_effort': 'low'"),
    ],
)
def test_a_thinking_model_gets_low_effort_and_room_to_answer(connect, provider, name, effort):
    model, ledger = connect(name.partition(":")[0], DORMOUSE_MODEL=name)
    provider.say("Yes.", thinking_tokens=5000)
    provider.answer({"facts": ["a"]}, thinking_tokens=9000)
    assert ask(model, ledger) == "Yes."
    assert model.extract("s", "text", Findings, ledger.allowance("dream")).facts == ["a"]
    assert [effort in str(request.body).lower() for request in provider.requests] == [True, True]
    assert "temperature" not in str(provider.requests[1].body)


def test_a_model_that_does_not_think_by_default_is_not_made_to(connect, provider):
    ask(*connect("anthropic"))
    assert "thinking" not in provider.requests[0].body


@pytest.mark.slow
@streamed_or_not
@pytest.mark.parametrize("api", ["groq", "compatible"])
def test_groqs_413_lowers_the_limit_and_keeps_the_conversation(
    connect, provider, settings, api, on_text
):
    provider.service, provider.context_tokens = "groq", 3000
    _, ledger = connect()
    priced = replace(settings, price_in=1, price_out=10)
    endpoint = Endpoint.of("compatible", "llama", priced)
    model = ServedModel(replace(endpoint, url=f"{provider.root}/openai/v1", api=api), priced, None)
    provider.say("ok", usage=(100, 10))
    turns = [Turn("user", "old"), Turn("assistant", "reply"), *HELLO]

    assert model.reply("s", turns, ledger.allowance("chat"), on_text=on_text).text == "ok"
    assert [(r.max_tokens, len(r.messages)) for r in provider.requests] == [(4096, 4), (1024, 4)]
    assert ledger.statement().spent_usd == 0.0002


@pytest.mark.parametrize(
    ("url", "api"),
    [
        ("https://api.groq.com/openai/v1", "groq"),
        ("https://openrouter.ai/api/v1/", "openrouter"),
        ("https://openrouter.ai.example/v1", "compatible"),
    ],
)
def test_a_compatible_address_gets_its_services_own_client(settings, url, api):
    assert Endpoint.of("compatible", "m", replace(settings, model_url=url)).api == api


def test_ollama_finds_a_name_with_a_slash_and_misses_one_that_is_not_there(connect, provider):
    provider.service, provider.models = "ollama", ["hf.co/somebody/Model:latest"]
    assert "answers" in connect("ollama", DORMOUSE_MODEL="ollama:hf.co/somebody/model")[0].check()
    with pytest.raises(ModelError, match="ollama pull somebody/other"):
        connect("ollama", DORMOUSE_MODEL="ollama:somebody/other")[0].check()


def test_ollama_chats_with_the_models_own_sampling_and_dreams_at_zero(connect, provider):
    provider.service = "ollama"
    model, ledger = connect("ollama")
    ask(model, ledger)
    provider.answer({"facts": []})
    model.extract("s", "text", Findings, ledger.allowance("dream"))
    sampling = [(r.body["temperature"], r.body["top_p"]) for r in provider.requests]
    assert sampling == [(0.8, 0.95), (0, 0.95)]


@pytest.mark.parametrize(("tokens", "effort"), [(4096, "none"), (32768, None)])
def test_a_local_model_thinks_only_if_its_context_has_room(connect, provider, tokens, effort):
    provider.service, provider.models, provider.context_tokens = "ollama", ["llama3"], tokens
    provider.abilities.add("thinking")
    ask(*connect("ollama"))
    assert provider.requests[0].body.get("reasoning_effort") == effort


def test_a_picture_is_not_sent_to_a_model_that_would_invent_a_description(connect, provider):
    provider.service, provider.abilities = "ollama", {"tools"}
    model, ledger = connect("ollama")
    with pytest.raises(CannotSee):
        model.describe(b"\x89PNG", "image/png", ledger.allowance("chat"))
    assert not provider.requests


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "tool call validation failed"),
        (400, "upstream error"),
        (400, "max_tokens is invalid"),
        (500, "Something broke. Please contact support."),
    ],
)
def test_one_failure_turns_nothing_off(connect, provider, remember, state, status, message):
    model, ledger = connect()
    provider.fail(status, message)
    assert [ask(model, ledger, tools=[remember], on_text=len) for _ in range(2)] == ["Noted."] * 2
    assert [request.body for request in provider.requests] == [provider.requests[0].body] * 3
    assert not state.notices.standing()


@pytest.mark.slow
@pytest.mark.parametrize("rejected", [{"tools"}, {"stream"}, {"tools", "stream"}])
def test_a_lasting_rejection_is_worked_around_shown_and_healed(
    connect, provider, remember, state, monkeypatch, rejected
):
    model, ledger = connect()
    provider.rejects = rejected
    ask(model, ledger, tools=[remember], on_text=len)
    (notice,) = state.notices.standing()
    assert {name for name in ("tools are", "streamed", "1,024") if name in notice.text} == {
        {"tools": "tools are", "stream": "streamed"}[name] for name in rejected
    }

    provider.requests.clear()
    ask(model, ledger, tools=[remember], on_text=len)
    assert len(provider.requests) == 1

    provider.rejects = set()
    later = fallbacks.monotonic() + fallbacks.RETRY_SECONDS
    monkeypatch.setattr(fallbacks, "monotonic", lambda: later)
    ask(model, ledger, tools=[remember], on_text=len)
    assert provider.requests[-1].tools == ["remember"]
    assert provider.requests[-1].body["stream"]
    assert not state.notices.standing()


def test_openrouters_404_for_tools_is_not_taken_for_an_unknown_model(connect, provider, remember):
    refusal = Step("No endpoints found that support tool use.", status=404)
    provider.default = lambda request: refusal if request.tools else Step("Hello.")
    assert ask(*connect("openrouter"), tools=[remember]) == "Hello."


@pytest.mark.parametrize(("name", "requests"), [("kimi-k3", 1), ("an-alias", 6)])
def test_a_model_with_a_fixed_temperature_dreams(connect, provider, name, requests):
    provider.service, provider.default = "kimi", Step(data={"facts": ["a"]})
    model, ledger = connect(DORMOUSE_MODEL=f"compatible:{name}")
    for _ in range(2):
        assert model.extract("s", "text", Findings, ledger.allowance("dream")).facts == ["a"]
    assert len(provider.requests) == requests + 1


@pytest.mark.slow
@streamed_or_not
@pytest.mark.parametrize("name", ["deepseek-v4-pro", "deepseek-flash"])
def test_deepseek_is_sent_nothing_that_it_refuses(connect, provider, remember, name, on_text):
    provider.service = "deepseek"
    model, ledger = connect(DORMOUSE_MODEL=f"compatible:{name}")
    provider.call("remember", text="I row")
    provider.say("Done.", thinking_tokens=5000)
    provider.answer({"facts": ["a"]}, thinking_tokens=9000)
    assert ask(model, ledger, tools=[remember], on_text=on_text) == "Done."
    assert model.extract("s", "text", Findings, ledger.allowance("dream")).facts == ["a"]
    assert len(provider.requests) == 3
    assert provider.requests[2].body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    "api", ["cerebras", "deepseek", "fireworks", "moonshotai", "together", "zai"]
)
def test_each_known_service_answers_under_its_own_profile(connect, provider, settings, api):
    _, ledger = connect()
    priced = replace(settings, price_in=1, price_out=10, model_url=provider.url)
    model = ServedModel(replace(Endpoint.of("compatible", "any", priced), api=api), priced, None)
    provider.answer({"facts": ["a"]})
    assert model.extract("s", "text", Findings, ledger.allowance("dream")).facts == ["a"]
    assert "max_tokens" in provider.requests[0].body


@pytest.mark.parametrize(
    "name", ["ollama:big:cloud", "ollama:big:120b-cloud", "ollama:an-alias", "compatible:big:cloud"]
)
def test_an_ollama_cloud_model_is_hosted(connect, provider, name):
    provider.service, provider.cloud, provider.context_tokens = "ollama", True, 32768
    with pytest.raises(Unpriced):
        ask(*connect(DORMOUSE_MODEL=name))
    assert not provider.requests

    model, ledger = connect(DORMOUSE_MODEL=name, **PRICED)
    provider.say("ok", usage=(100, 10))
    ask(model, ledger)
    assert ledger.statement().spent_usd == 0.0002
    assert model.context_chars == int(32768 * 0.8) * 3
    assert "ollama.com" in model.advice()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["anthropic", "openai", "google", "openrouter", "compatible"])
@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "You have reached your specified API usage limits. Access returns on 1 April"),
        (403, "Key limit exceeded (monthly limit)"),
        (404, "No endpoints match your data policy"),
        (429, "Your project has exceeded its monthly spending cap"),
    ],
)
def test_a_providers_reason_is_shown_and_not_misnamed(connect, provider, kind, status, message):
    provider.default = Step(message, status=status)
    with pytest.raises(ModelError) as caught:
        ask(*connect(kind))
    assert f"({message})" in str(caught.value)
    assert "refused the key" not in str(caught.value)


@streamed_or_not
def test_two_calls_with_one_id_both_run(connect, provider, remember, saved, on_text):
    calls = [
        {"id": "0", "type": "function", "function": {"name": "remember", "arguments": arguments}}
        for arguments in ('{"text": "a"}', '{"text": "b"}')
    ]
    provider.queue(Step(raw=json.dumps({"choices": [{"message": {"tool_calls": calls}}]}).encode()))
    assert ask(*connect(), tools=[remember], on_text=on_text) == "Noted."
    assert saved == [("a", 0), ("b", 0)]
