"""A key that merely lies in the environment sends nothing anywhere."""

from contextlib import closing
from io import StringIO
from types import SimpleNamespace

import pytest

from dormouse.cli.shell import offer_provider
from dormouse.home import Home
from dormouse.llm import ModelError, Turn
from dormouse.settings import load
from tests.fakes.provider import KEY

HELLO = [Turn("user", "Hello")]
STRAY = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY}


def providers(settings, **variables):
    """Those that a newly opened home uses for chat and for dreams."""
    with closing(Home(load(settings.home, STRAY | variables))) as home:
        names = (home.model.name, home.settings.dreaming_model)
    return tuple(name and name.partition(":")[0] for name in names)


def test_a_new_home_stays_local(settings):
    assert providers(settings) == ("local", None)


def test_a_key_in_the_config_file_is_a_choice(settings):
    settings.config_file.write_text('openai_api_key = "mine"\n')
    assert providers(settings) == ("openai", "openai")
    assert providers(settings, DORMOUSE_MODEL="ollama:mine") == ("ollama", "ollama")


@pytest.mark.slow
def test_a_home_keeps_the_provider_that_it_has_used(connect, settings):
    model, ledger = connect("openai")
    model.reply("s", HELLO, ledger.allowance("chat"))
    assert providers(settings) == ("openai", "openai")
    assert providers(settings, OPENAI_API_KEY="") == ("local", None)


def test_a_refused_request_is_no_use_of_a_provider(connect, provider, settings):
    model, ledger = connect("openai")
    provider.fail(401)
    with pytest.raises(ModelError):
        model.reply("s", HELLO, ledger.allowance("chat"))
    assert providers(settings) == ("local", None)


def test_a_provider_for_dreams_does_not_become_the_one_for_chat(connect, settings):
    model, ledger = connect("openai")
    model.reply("s", HELLO, ledger.allowance("dream"))
    assert providers(settings, DORMOUSE_DREAM_MODEL=model.name) == ("local", "openai")


@pytest.mark.parametrize(
    ("typed", "chosen"), [("y\n", "anthropic"), ("n\ny\n", "openai"), ("\n\n", "local")]
)
def test_a_terminal_asks_once(settings, monkeypatch, typed, chosen):
    chat = SimpleNamespace(find_root=lambda: SimpleNamespace(invoked_subcommand="chat"))
    monkeypatch.setattr("sys.stdin", StringIO(typed))
    for stream in ("stdin", "stderr"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    for _ in range(2):  # a second question would meet the end of the input, and raise
        with closing(Home(load(settings.home, STRAY))) as home:
            offer_provider(chat, home)
    assert providers(settings)[0] == chosen


def test_without_a_terminal_it_says_how_to_choose(dormouse, provider, monkeypatch, settings):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    run = dormouse("status", stdin="y\n")
    assert "local:" in run.out
    assert "DORMOUSE_MODEL=openai:" in run.err
    assert load(settings.home, {}).model is None
