import threading

import pytest

from dormouse.llm import CannotSee, ModelError, Turn

pytestmark = pytest.mark.slow

SYSTEM = "Answer briefly from these notes.\n- The spare key is under the blue flowerpot."
QUESTION = [Turn("user", "Where is the spare key?")]


@pytest.fixture
def embedded(connect):
    def embedded(source="HuggingFaceTB/SmolLM2-135M-Instruct", **variables):
        model, ledger = connect(DORMOUSE_MODEL=f"local:{source}", **variables)
        return model, ledger.allowance("chat", 0)

    return embedded


def first_words(model, allowance, system, turns, count=3):
    stop = threading.Event()

    def watch(text):
        if len(text.split()) > count:
            stop.set()

    return model.reply(system, turns, allowance, on_text=watch, stop=stop)


@pytest.mark.soak
def test_it_answers_from_its_prompt_for_nothing(embedded):
    model, allowance = embedded()
    reply = first_words(model, allowance, SYSTEM, QUESTION, count=14)
    assert "flowerpot" in reply.text
    assert allowance.spent == 0


def test_an_earlier_prompt_does_not_colour_a_later_answer(embedded):
    model, allowance = embedded()
    first = first_words(model, allowance, SYSTEM, QUESTION, count=6)
    first_words(model, allowance, SYSTEM, [Turn("user", "Name a fruit.")])
    assert first_words(model, allowance, SYSTEM, QUESTION, count=6) == first


def test_stop_ends_it_and_keeps_what_came(embedded):
    reply = first_words(*embedded(), "You tell long stories.", [Turn("user", "Tell me a story.")])
    assert reply.stopped
    assert len(reply.text.split()) == 4


def test_a_prompt_far_beyond_its_context_is_shortened_to_fit(connect):
    name = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    model, ledger = connect(DORMOUSE_MODEL=name, DORMOUSE_CONTEXT_TOKENS="512")
    turns = [Turn("user", "filler " * 9000 + "Name a fruit.")]
    assert first_words(model, ledger.allowance("chat"), SYSTEM, turns, count=0).text
    assert 256 < ledger.statement().lines[0].input_tokens <= 512


def test_once_downloaded_it_is_found_without_the_network(embedded, monkeypatch):
    model, _ = embedded()
    model.warm()
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("the network was used"))
    assert model.check() == "runs on this machine"


def test_it_says_that_it_cannot_see(embedded):
    model, allowance = embedded()
    with pytest.raises(CannotSee):
        model.describe(b"", "image/png", allowance)


def test_a_folder_without_a_model_is_named(embedded, tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded"):
        embedded(tmp_path)[0].warm()
    with pytest.raises(ModelError, match="neither a folder nor a name"):
        embedded(tmp_path / "absent")[0].check()
