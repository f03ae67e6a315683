import asyncio
import functools
import threading
import traceback

import pytest
from pydantic import BaseModel

from dormouse.errors import DormouseError
from dormouse.llm import CannotSee, ModelError, Reply, Turn, read_only
from tests.fakes.provider import KEY, Step

pytestmark = pytest.mark.slow

every_api = pytest.mark.parametrize(
    "kind", ["anthropic", "openai", "google", "openrouter", "ollama", "compatible"]
)
streamed_or_not = pytest.mark.parametrize(
    "on_text", [None, lambda text: None], ids=["whole", "stream"]
)
HELLO = [Turn("user", "Hello")]


@every_api
def test_the_system_text_and_the_turns_reach_the_model_in_order(connect, provider, kind):
    model, ledger = connect(kind)
    provider.say("In Lund.")
    turns = [Turn("user", "I moved"), Turn("assistant", "Where?"), Turn("user", "Guess")]

    assert model.reply("Be brief.", turns, ledger.allowance("chat")) == Reply("In Lund.")
    request = provider.requests[0]
    assert request.system.endswith("Be brief.")
    assert request.messages[-3:] == [(turn.role, turn.text) for turn in turns]
    assert 4000 < request.max_tokens <= 4096 + 8192


def test_turns_are_put_in_the_order_that_strict_servers_demand(connect, provider):
    model, ledger = connect()
    turns = [Turn("assistant", "Reminder"), Turn("user", "a"), Turn("assistant", " ")]
    model.reply("s", [*turns, Turn("user", "b \ud83d")], ledger.allowance("chat"))
    assert provider.requests[0].messages == [("system", "s"), ("user", "a\n\nb \ufffd")]


@every_api
def test_text_arrives_as_it_grows(connect, provider, kind):
    provider.service = kind
    model, ledger = connect(kind)
    provider.say("one two three")
    seen = []
    model.reply("s", HELLO, ledger.allowance("chat"), on_text=seen.append)
    assert seen == ["one", "one two", "one two three"]


@every_api
def test_stop_ends_a_stalled_stream_and_keeps_what_came(connect, provider, kind):
    provider.service = kind
    model, ledger = connect(kind)
    provider.say("one two three", hold=threading.Event())
    stop = threading.Event()
    reply = model.reply(
        "s", HELLO, ledger.allowance("chat"), on_text=lambda _: stop.set(), stop=stop
    )
    assert reply == Reply("one", stopped=True)


def test_stop_works_before_the_first_word(connect, provider):
    model, ledger = connect()
    stop = threading.Event()
    provider.queue(lambda _: stop.set() or Step("late", hold=threading.Event()))
    assert model.reply("s", HELLO, ledger.allowance("chat"), stop=stop) == Reply("", stopped=True)


@every_api
@streamed_or_not
def test_a_reply_that_hit_the_limit_says_so(connect, provider, kind, on_text):
    model, ledger = connect(kind)
    provider.say("It began", cut_off=True)
    reply = model.reply("s", HELLO, ledger.allowance("chat"), on_text=on_text)
    assert reply == Reply("It began", cut_off=True)


@every_api
@streamed_or_not
def test_a_tool_runs_and_the_model_sees_its_result(
    connect, provider, remember, saved, kind, on_text
):
    model, ledger = connect(kind)
    provider.queue(Step("One moment.", calls=(("remember", {"text": "I row", "days": "3"}),)))
    provider.say("Done.")

    reply = model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember], on_text=on_text)

    assert (reply.text, saved) == ("One moment.\n\nDone.", [("I row", 3)])
    assert provider.requests[1].last == "Saved as f1."


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("remember", {"days": 1}), "Field required"),
        (("remember", '{"text": "I r'), "Invalid JSON"),
        (("remember", {"text": "secret"}), "looks like a secret"),
        (("launch", {}), "Unknown tool name: 'launch'"),
    ],
)
def test_a_bad_tool_call_is_explained_to_the_model(connect, provider, remember, saved, call, told):
    model, ledger = connect()
    provider.queue(Step(calls=(call,)))
    assert model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember]).text == "Noted."
    assert told in provider.requests[1].last
    assert not saved


@every_api
def test_a_model_that_only_calls_tools_is_stopped(connect, provider, remember, saved, kind):
    model, ledger = connect(kind, DORMOUSE_CONTEXT_TOKENS="16000")
    provider.default = Step(calls=(("remember", {"text": "again"}),) * 20)
    with pytest.raises(ModelError, match="never answered"):
        model.reply("s", HELLO, ledger.allowance("chat"), tools=[read_only(remember)])
    assert (len(provider.requests), len(saved)) == (5, 32)


@pytest.mark.parametrize("before", ["", "One moment."])
def test_after_a_tool_worked_silence_gives_its_receipt(connect, provider, remember, before):
    model, ledger = connect()
    provider.queue(Step(before, calls=(("remember", {"text": "I row"}),)), Step(""))
    reply = model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember])
    assert reply.text == f"{before}\n\nSaved as f1.".strip()


def test_after_a_tool_worked_a_failure_gives_its_receipt_too(connect, provider, remember):
    model, ledger = connect()
    provider.call("remember", text="I row")
    provider.fail(402)
    reply = model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember])
    assert reply.text.startswith("Saved as f1.")
    assert "out of credit" in reply.text


@pytest.mark.parametrize(("text", "mark"), [("secret", lambda tool: tool), ("I row", read_only)])
def test_a_refusal_or_a_lookup_is_no_receipt(connect, provider, remember, text, mark):
    model, ledger = connect()
    provider.call("remember", text=text)
    provider.say("")
    with pytest.raises(ModelError, match="empty answer"):
        model.reply("s", HELLO, ledger.allowance("chat"), tools=[mark(remember)])


@every_api
def test_a_server_that_ignores_stream_is_asked_only_once(connect, provider, kind):
    model, ledger = connect(kind)
    provider.ignores_stream = True
    seen = []
    assert model.reply("s", HELLO, ledger.allowance("chat"), on_text=seen.append).text == "Noted."
    assert (seen, len(provider.requests)) == (["Noted."], 1)


def test_a_server_that_refuses_to_stream_answers_whole(connect, provider):
    model, ledger = connect()
    provider.rejects = {"stream"}
    assert model.reply("s", HELLO, ledger.allowance("chat"), on_text=len).text == "Noted."


@streamed_or_not
def test_the_barest_chat_completion_is_understood(connect, provider, on_text):
    model, ledger = connect()
    provider.queue(Step(raw=b'{"choices": [{"message": {"content": "<think>hm</think>Hi"}}]}'))
    assert model.reply("s", HELLO, ledger.allowance("chat"), on_text=on_text).text == "Hi"


@streamed_or_not
@every_api
@pytest.mark.parametrize(
    "raw",
    [b"", b"<html>", b"[]", b"{}", b"null", b'{"choices": []}', b'{"error": {"message": "x"}}'],
)
def test_nonsense_from_a_server_is_a_model_error(connect, provider, kind, raw, on_text):
    model, ledger = connect(kind)
    provider.default = Step(raw=raw)
    with pytest.raises(ModelError):
        model.reply("s", HELLO, ledger.allowance("chat"), on_text=on_text)


def test_a_stream_that_ignores_the_limit_is_cut(connect, provider):
    model, ledger = connect()
    provider.say(("x" * 999 + " ") * 200)
    reply = model.reply("s", HELLO, ledger.allowance("chat"), on_text=len)
    assert reply.cut_off
    assert len(reply.text) < 70_000


def test_anthropic_is_asked_to_cache_the_system_text_alone(connect, provider):
    model, ledger = connect("anthropic")
    model.reply("Stable.", HELLO, ledger.allowance("chat"))
    body = provider.requests[0].body
    assert body["system"][-1]["cache_control"]["type"] == "ephemeral"
    assert "cache_control" not in str(body["messages"])


def test_openai_is_asked_not_to_store_the_conversation(connect, provider):
    model, ledger = connect("openai")
    model.reply("s", HELLO, ledger.allowance("chat"))
    assert provider.requests[0].body["store"] is False


@pytest.mark.parametrize("kind", ["ollama", "compatible"])
def test_a_makers_key_goes_to_no_other_server(connect, provider, monkeypatch, kind):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model, ledger = connect(kind, OPENAI_API_KEY=KEY, ANTHROPIC_API_KEY=KEY)
    model.reply("s", HELLO, ledger.allowance("chat"))
    assert KEY not in str(provider.requests[0].headers)


@every_api
def test_a_passing_failure_is_retried(connect, provider, kind):
    model, ledger = connect(kind)
    provider.fail(429)
    provider.fail(503)
    assert model.reply("s", HELLO, ledger.allowance("chat")).text == "Noted."


def test_a_stream_that_breaks_starts_again(connect, provider):
    model, ledger = connect()
    provider.say("half an answer", drop=True)
    assert model.reply("s", HELLO, ledger.allowance("chat"), on_text=len).text == "Noted."


@every_api
@pytest.mark.parametrize(
    ("status", "says", "requests"),
    [
        (400, "rejected the request", 3),
        (401, "key", 1),
        (402, "out of credit", 1),
        (404, "answered 404 for", 1),
        (429, "limiting", 3),
        (500, "down or overloaded", 3),
    ],
)
def test_a_failure_is_one_true_line_without_the_key(
    connect, provider, kind, status, says, requests
):
    model, ledger = connect(kind, DORMOUSE_MODEL_KEY=KEY)
    provider.default = Step(f"Bad\n\x1b[31mnews for {KEY}" + " and more" * 99, status=status)
    with pytest.raises(ModelError, match=says) as caught:
        model.reply("s", HELLO, ledger.allowance("chat"))
    assert "news for … and more" in str(caught.value)
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 320
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert len(provider.requests) == requests


def test_a_server_that_refuses_a_long_limit_is_given_a_shorter_one(connect, provider):
    model, ledger = connect()
    provider.fail(400, "'max_tokens' is too large: 4096. The maximum context length is 4096 tokens")
    assert model.reply("s", HELLO, ledger.allowance("chat")).text == "Noted."
    assert [request.max_tokens for request in provider.requests] == [4096, 1024]


def test_a_proxy_that_cannot_be_used_is_named(connect, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "gopher://127.0.0.1")
    model, _ = connect()
    for use in (model.check, model.warm):
        with pytest.raises(ModelError, match="ALL_PROXY"):
            use()


def test_old_turns_give_way_when_the_context_is_full(connect, provider):
    model, ledger = connect("anthropic")
    provider.fail(400, "prompt is too long: 250000 tokens > 200000 maximum", times=2)
    turns = [Turn("user", "old"), Turn("assistant", "older reply"), Turn("user", "new")]
    model.reply("s", turns, ledger.allowance("chat"))
    assert provider.requests[-1].messages[1:] == [("user", "new")]


@every_api
def test_a_picture_is_described(connect, provider, kind):
    model, ledger = connect(kind)
    provider.say("A red door.")
    assert model.describe(b"\x89PNG", "image/png", ledger.allowance("chat")) == "A red door."
    assert provider.requests[0].has_image


@every_api
def test_a_model_that_rejects_pictures_cannot_see(connect, provider, kind):
    model, ledger = connect(kind)
    provider.rejects = {"images"}
    with pytest.raises(CannotSee):
        model.describe(b"\x89PNG", "image/png", ledger.allowance("chat"))


@every_api
def test_check_tries_the_key_and_asks_the_model_nothing(connect, provider, kind):
    model, _ = connect(kind, DORMOUSE_MODEL_KEY=KEY)
    provider.key = KEY
    assert "answers" in model.check()
    provider.key = "another"
    with pytest.raises(ModelError, match="refused the key"):
        model.check()
    assert not provider.requests


@pytest.mark.parametrize(
    ("kind", "change", "says"),
    [
        ("anthropic", {"ANTHROPIC_API_KEY": ""}, "Set ANTHROPIC_API_KEY"),
        ("openai", {"OPENAI_API_KEY": "sk-abc…"}, "Copy it again"),
        ("compatible", {"DORMOUSE_MODEL_URL": ""}, "DORMOUSE_MODEL_URL"),
    ],
)
def test_what_is_missing_is_named(connect, kind, change, says):
    with pytest.raises(DormouseError, match=says):
        connect(kind, **change)[0].check()


class Item(BaseModel):
    name: str
    count: int = 1


@every_api
def test_wrapped_tools_run_in_order_on_the_callers_thread(connect, provider, kind):
    ran = []

    def pack(items: list[Item]) -> str:
        """Pack a bag."""
        ran.append((items, threading.current_thread()))
        return "Packed."

    gated = functools.wraps(pack)(lambda **arguments: pack(**arguments))
    provider.queue(Step(calls=tuple(("pack", {"items": [{"name": name}]}) for name in "abc")))
    model, ledger = connect(kind)
    model.reply("s", HELLO, ledger.allowance("chat"), tools=[gated])
    assert ran == [([Item(name=name)], threading.current_thread()) for name in "abc"]


def test_no_tool_runs_after_stop(connect, provider):
    stop, ran = threading.Event(), []

    def act() -> str:
        """Act."""
        ran.append(stop.set())
        return "Done."

    provider.queue(Step(calls=(("act", {}),) * 2))
    model, ledger = connect()
    assert model.reply("s", HELLO, ledger.allowance("chat"), tools=[act], stop=stop).stopped
    assert (len(ran), len(provider.requests)) == (1, 1)


@pytest.mark.parametrize("call", [("remember", {}), ("launch", {})])
def test_a_bad_call_in_every_round_ends_in_a_model_error(connect, provider, remember, call):
    provider.default = Step(calls=(call,) * 7)
    model, ledger = connect()
    with pytest.raises(ModelError, match="never answered"):
        model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember])


def test_a_caller_may_have_an_event_loop_of_its_own(connect):
    model, ledger = connect()

    async def handler():
        return model.reply("s", HELLO, ledger.allowance("chat"))

    assert asyncio.run(handler()).text == "Noted."


def test_the_library_prints_no_banner_and_checks_for_no_update(connect):
    import pydantic_ai

    connect()[0].warm()
    assert not pydantic_ai.BANNER_ENABLED
