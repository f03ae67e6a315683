"""Small contexts, and models that write their thinking or their tool calls as text."""

from typing import Literal

import pytest
from pydantic import BaseModel

from dormouse.llm import CutOff, ModelError, Turn, example
from dormouse.llm.answers import find_calls, without_thinking
from dormouse.llm.fitting import cut_to_fit, estimate_tokens
from tests.fakes.provider import Step

HELLO = [Turn("user", "Hello")]
QUESTION = "so where did i leave the bike lock?"
JSON_CALL = '{"name": "remember", "arguments": {"text": "I row"}}'


def lookup_tool(name, result="Found."):
    def tool(subject: str, page: int = 1) -> str:
        return result

    tool.__name__ = name
    tool.__doc__ = f"""Look something up.

    {"It searches every note and every message, however old. " * 3}

    Args:
        subject: What to look for, with any names and dates that are known.
        page: Which page of the results, if the last said that there are more.
    """
    return tool


@pytest.fixture
def local(connect, provider):
    def local(service, tokens=4096, **variables):
        provider.service, provider.context_tokens, provider.models = service, tokens, ["llama3"]
        return connect("ollama" if service == "ollama" else "compatible", **variables)

    return local


@pytest.mark.slow
@pytest.mark.parametrize("service", ["ollama", "llama.cpp"])
@pytest.mark.parametrize("count", [1, 14, 200])
@pytest.mark.parametrize("filler", ["the lock is in the shed. ", "自行车锁在棚子里。"])
def test_every_round_fits_the_context_and_keeps_the_question(
    local, provider, service, count, filler
):
    model, ledger = local(service)
    tools = [lookup_tool(f"look_{n}", filler * 900) for n in range(count)]
    turns = [Turn("user", filler * 40), Turn("assistant", "I see.")] * 10
    turns.append(Turn("user", f"<memory>\n{filler * 900}\n</memory>\n\n{QUESTION}"))
    provider.queue(*[Step(calls=(("look_0", {"subject": "lock"}),) * 2)] * 3)

    reply = model.reply("Be brief. " * 200, turns, ledger.allowance("chat"), tools=tools)

    assert (reply.text, len(provider.requests)) == ("Noted.", 4)
    for request in provider.requests:
        assert request.tokens < 4096 - 256
        assert f"</memory>\n\n{QUESTION}" in request.text
        assert request.tools == [f"look_{n}" for n in range(len(request.tools))] != []
        assert ("left out" in request.system.rpartition("\n")[2]) == (len(request.tools) < count)


def test_the_last_tools_are_shortened_first_and_only_as_needed(local, provider):
    model, ledger = local("ollama")
    model.reply(
        "s", HELLO, ledger.allowance("chat"), tools=[lookup_tool(f"look_{n}") for n in range(12)]
    )
    described = [tool["function"]["description"] for tool in provider.requests[0].body["tools"]]
    assert len(described) == 12
    assert "every note" in described[0]
    assert described[-1] == "Look something up."


@pytest.mark.parametrize(
    ("service", "tokens", "setting", "used", "advice"),
    [
        ("ollama", 4096, "", 4096, "OLLAMA_CONTEXT_LENGTH"),
        ("ollama", 4096, "16000", 4096, "OLLAMA_CONTEXT_LENGTH"),
        ("ollama", 32768, "", 32768, ""),
        ("ollama", 32768, "5000", 5000, "DORMOUSE_CONTEXT_TOKENS"),
        ("llama.cpp", 4096, "", 4096, "-c 16384"),
    ],
)
def test_the_context_is_the_servers_own(local, service, tokens, setting, used, advice):
    model, _ = local(service, tokens, DORMOUSE_CONTEXT_TOKENS=setting)
    assert model.context_chars == int(used * 0.8) * 3
    assert advice in model.advice() if advice else not model.advice()


def test_a_batch_that_cannot_fit_is_not_sent_to_be_truncated(local, provider):
    class Findings(BaseModel):
        facts: list[str]

    model, ledger = local("ollama")
    with pytest.raises(CutOff, match="too long"):
        model.extract("s", "2026-03-02 " * 400, Findings, ledger.allowance("dream"))
    assert not provider.requests


@pytest.mark.parametrize(("service", "least"), [("ollama", 1), ("llama.cpp", 1), ("", None)])
def test_a_server_that_enforces_the_schema_allows_no_empty_quote(local, provider, service, least):
    class Found(BaseModel):
        quote: str
        about: Literal["owner", "person"]
        name: str = ""

    class Findings(BaseModel):
        facts: list[Found]

    model, ledger = local(service)
    provider.answer({"facts": [{"quote": "", "about": "owner"}]})
    found = model.extract("s", "the day", Findings, ledger.allowance("dream"))

    (request,) = provider.requests
    schema = request.body["response_format"]["json_schema"]["schema"]
    # Ollama's profile writes definitions out in place.
    form = schema.get("$defs", {}).get("Found") or schema["properties"]["facts"]["items"]
    lengths = {name: field.get("minLength") for name, field in form["properties"].items()}
    assert lengths == {"quote": least, "about": None, "name": None}
    # An empty one that comes all the same is the checker's to refuse, and loses no other fact.
    assert found == Findings(facts=[Found(quote="", about="owner")])


@pytest.mark.slow
def test_a_context_smaller_than_assumed_is_found_by_trial(connect, provider):
    full = Step("This model's maximum context length is 2048 tokens.", status=400)
    provider.default = lambda request: full if request.tokens > 2000 else Step("In the shed.")
    model, ledger = connect()
    turns = [Turn("user", f"{'a long note. ' * 1500}\n{QUESTION}")]
    assert model.reply("s", turns, ledger.allowance("chat")).text == "In the shed."
    assert provider.requests[-1].last.endswith(QUESTION)


def test_a_cut_keeps_the_tags_that_mark_somebody_elses_words():
    text = f'{"a " * 900}\n<quoted source="forwarded">\n{"b " * 900}\n</quoted>\nis it true?'
    cut = cut_to_fit(text, 200, head_share=0.3)
    assert estimate_tokens(cut) <= 200
    assert cut.index('<quoted source="forwarded">') < cut.index("b b") < cut.index("</quoted>")


@pytest.mark.parametrize(
    "text",
    [
        "<think>hm</think>In the shed.",
        "The user asks where.\n</think>\n\nIn the shed.",
        "<thinking>hm</thinking> In the shed.",
        "<Thought>hm</Thought><answer>In the shed.</answer>",
        "<seed:think>hm</seed:think>In the shed.",
        "[THINK]hm[/THINK]In the shed.",
        "◁think▷hm◁/think▷In the shed.",
        "<|channel>thought\nhm<channel|>In the shed.",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>"
        "In the shed.",
        "In the <think>or the hall?</think>shed.<think>and now",
    ],
)
def test_thinking_is_removed_in_any_tag(text):
    assert without_thinking(text) == "In the shed."


def test_a_tag_in_code_is_part_of_the_answer():
    text = "It ends with `</think>`, and calls look like `<tool_call>`."
    assert find_calls(without_thinking(text), ["remember"]).prose == text


def test_thinking_is_not_streamed(connect, provider):
    model, ledger = connect()
    seen = []
    provider.say("<reasoning> they ask where </reasoning> In the shed.")
    model.reply("s", HELLO, ledger.allowance("chat"), on_text=seen.append)
    assert seen == ["In", "In the", "In the shed."]


@pytest.mark.slow
@pytest.mark.parametrize("service", ["", "ollama", "llama.cpp"])
def test_thinking_with_only_a_closing_tag_is_in_no_draft(local, provider, service):
    provider.template = "{{ messages }}<think>" if service else None
    model, ledger = local(service)
    thinking = Step("they ask where </think> In the shed.")
    provider.queue(thinking, Step("In the shed."), thinking)
    seen = []
    for _ in range(3):
        model.reply("s", HELLO, ledger.allowance("chat"), on_text=seen.append)
    assert seen == ["In", "In the", "In the shed.", "In the shed.", "In", "In the", "In the shed."]

    provider.say("they ask where, so I should", cut_off=True)
    with pytest.raises(ModelError, match="used up"):
        model.reply("s", HELLO, ledger.allowance("chat"))


def test_an_unknown_model_streams_once_it_has_answered_without_thinking(connect, provider):
    provider.template, provider.default = None, Step("In the shed.")
    model, ledger = connect()
    seen = []
    for _ in range(2):
        model.reply("s", HELLO, ledger.allowance("chat"), on_text=seen.append)
    assert seen == ["In the shed.", "In", "In the", "In the shed."]


WRITTEN = [
    f"<tool_call>\n{JSON_CALL}\n</tool_call>",
    f"<tool_call>[{JSON_CALL}]</tool_call> Saved!",
    JSON_CALL,
    f"```json\n{JSON_CALL}\n```",
    f"[TOOL_CALLS] [{JSON_CALL}]",
    '[TOOL_CALLS]remember[ARGS]{"text": "I row"}',
    '<|python_tag|>{"name": "remember", "parameters": {"text": "I row"}}',
    '{"id": "1", "function": {"name": "remember", "arguments": "{\\"text\\": \\"I row\\"}"}}',
    "<function=remember>\n<parameter=text>\nI row\n</parameter>\n</function>\n</tool_call>",
    '<function=remember>{"text": "I row"}</function>',
    '<invoke name="remember"> <parameter name="text">I row</parameter> </invoke>',
    "<tool_call>remember <arg_key>text</arg_key> <arg_value>I row</arg_value></tool_call>",
    f"```xml\n<tool_call>{JSON_CALL}</tool_call>\n```",
    '<remember>[{"text": "I row"}]</remember>',
    '[remember(text="I row")]',
    "```tool_code\nprint(remember(text='I row'))\n```",
]


@pytest.mark.slow
@pytest.mark.parametrize("written", WRITTEN)
def test_a_call_written_as_text_runs_and_is_never_shown(
    connect, provider, remember, saved, written
):
    model, ledger = connect()
    provider.say(f"Sure.\n{written}")
    seen = []
    reply = model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember], on_text=seen.append)
    assert (saved, reply.text) == ([("I row", 0)], "Sure.\n\nNoted.")
    assert all(reply.text.startswith(text) for text in seen)
    assert provider.requests[1].messages[-1] == ("tool", "Saved as f1.")


@pytest.mark.parametrize(
    "text",
    [
        'Your config is {"name": "shed", "arguments": 2}',
        "I will remember (as ever) that you row.",
        "Some models write a <think> tag first.",
        "remember: 3 < 4 and [A] is {fine}",
    ],
)
def test_ordinary_text_is_no_call(connect, provider, remember, text):
    model, ledger = connect()
    provider.say(text)
    reply = model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember], on_text=len)
    assert reply.text == text


def test_a_written_call_of_an_invented_tool_is_explained_to_the_model(connect, provider, remember):
    model, ledger = connect()
    provider.say('{"name": "get_weather", "parameters": {"city": "Lund"}}')
    assert model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember]).text == "Noted."
    assert "Unknown tool name: 'get_weather'" in provider.requests[1].last


def test_a_broken_call_is_asked_for_again_and_then_reported(connect, provider, remember, saved):
    model, ledger = connect()
    provider.default = Step('<tool_call>{"name": "remember", "arguments": {"text": "I r')
    with pytest.raises(ModelError, match="cannot be read, so that was not done"):
        model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember])
    assert "could not be read" in provider.requests[1].last
    assert not saved


@pytest.mark.parametrize("service", ["ollama", "llama.cpp"])
def test_a_model_without_tool_calling_gets_its_tools_in_words(
    local, provider, remember, saved, service
):
    provider.abilities = set()
    model, ledger = local(service)
    provider.say(f"<tool_call>{JSON_CALL}</tool_call>")
    assert model.reply("s", HELLO, ledger.allowance("chat"), tools=[remember]).text == "Noted."
    first, second = provider.requests
    assert "- remember(text, days?): Save a fact." in first.system
    assert [role for role, _ in second.messages] == ["system", "user", "assistant", "user"]
    assert "Saved as f1." in second.last
    assert saved == [("I row", 0)]


@pytest.mark.parametrize("service", ["ollama", "llama.cpp"])
def test_a_small_model_is_shown_examples_and_the_receipt_is_its_reply(
    local, provider, remember, service
):
    provider.abilities, provider.parameters = set(), 1_700_000_000
    model, ledger = local(service)
    tools = [example("note that i swim", text="I swim")(remember), lookup_tool("look")]
    provider.say(f"<memory>\n- a copied note\n</memory>\n<tool_call>[{JSON_CALL}]</tool_call>")

    assert model.reply("s", HELLO, ledger.allowance("chat"), tools=tools).text == "Saved as f1."
    (request,) = provider.requests
    assert model.small
    assert request.body["temperature"] == 0
    assert "look" not in request.system
    assert request.messages[1] == ("user", "note that i swim")
    assert '"I swim"' in request.messages[2][1]
