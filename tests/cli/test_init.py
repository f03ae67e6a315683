import tomllib

import pytest

from tests.fakes.provider import KEY, FakeProvider
from tests.fakes.telegram import TOKEN, FakeTelegram

pytestmark = pytest.mark.slow


@pytest.fixture
def provider(monkeypatch):
    with FakeProvider() as provider:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", provider.root)
        monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
        monkeypatch.setenv("GOOGLE_BASE_URL", provider.root)
        monkeypatch.setenv("OPENROUTER_BASE_URL", provider.url)
        provider.key = KEY
        yield provider


@pytest.fixture
def init(dormouse, settings, provider, monkeypatch):
    """Runs `init` with piped answers, and gives the run and the config.toml that it left."""
    monkeypatch.delenv("DORMOUSE_TIMEZONE")
    monkeypatch.setattr("tzlocal.get_localzone", lambda: settings.zone)

    def init(*answers):
        run = dormouse("init", stdin="".join(f"{answer}\n" for answer in answers))
        return run, tomllib.loads(settings.config_file.read_text())

    with FakeTelegram() as telegram:
        monkeypatch.setenv("DORMOUSE_TELEGRAM_URL", telegram.url)
        yield init


def test_a_newcomer_gets_a_checked_token_and_a_first_reply(init, provider):
    provider.say("Hello, Ines!")
    run, config = init("Ines", "europe/lisbon", "English and Portuguese", TOKEN, 1, "", KEY)

    assert run.code == 0, run.err
    assert "The token works" in run.out
    assert "Dormouse: Hello, Ines!" in run.out
    assert "dormouse run" in run.out
    assert KEY not in run.out + run.err
    assert TOKEN not in run.out + run.err
    assert config.pop("model").startswith("anthropic:")
    assert config == {
        "owner_name": "Ines",
        "timezone": "Europe/Lisbon",
        "languages": ["English", "Portuguese"],
        "telegram_bot_token": TOKEN,
        "anthropic_api_key": KEY,
    }


@pytest.mark.parametrize(("number", "name"), [(6, "google"), (7, "openrouter")])
def test_google_and_openrouter_need_only_a_key(init, provider, number, name):
    provider.service = name
    run, config = init("Ines", "UTC", "", "", number, "", KEY)
    assert run.code == 0, run.err
    assert (config["model"].partition(":")[0], config[f"{name}_api_key"]) == (name, KEY)


def test_init_and_status_say_how_to_raise_ollamas_context(init, provider, dormouse):
    provider.service, provider.key, provider.models = "ollama", None, ["llama3:latest"]
    run, _ = init("Ines", "UTC", "", "", "ollama:llama3", provider.root)
    assert "OLLAMA_CONTEXT_LENGTH" in run.out
    assert "OLLAMA_CONTEXT_LENGTH" in dormouse("status").out


def test_run_again_with_no_answers_it_changes_nothing(init, provider):
    _, first = init("Ines", "Asia/Tokyo", "ja", TOKEN, 4, "mine", provider.url, KEY)
    run, second = init()
    assert (run.code, second) == (0, first)
    assert (first["model"], "embedder" in first) == ("compatible:mine", False)


@pytest.mark.parametrize(
    ("zone", "token", "key", "says", "unsaved"),
    [
        ("Mars/Base", TOKEN, KEY, "not a known time zone", "timezone"),
        ("UTC", "1:wrong", KEY, "rejected the bot token", "telegram_bot_token"),
        ("UTC", TOKEN, "sk-wrong-key", "refused the key", "anthropic_api_key"),
    ],
)
def test_a_wrong_answer_is_explained_and_the_others_are_kept(init, zone, token, key, says, unsaved):
    run, config = init("Ines", zone, "", token, 1, "", key)
    assert run.code == 1
    assert says in run.err
    assert {"owner_name", "timezone", "telegram_bot_token", "anthropic_api_key"} - set(config) == {
        unsaved
    }


def test_a_model_with_no_known_price_is_given_one_before_it_is_asked(init, provider):
    run, config = init("", "", "", "", "openai:unlisted", KEY, "$2,5", 10)
    assert (run.code, config["price_in"], config["price_out"]) == (0, 2.5, 10)
    assert len(provider.requests) == 1


def test_a_key_in_the_environment_is_used_but_not_copied(init, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    run, config = init("", "", "", "", 2)
    assert run.code == 0, run.err
    assert config["model"].startswith("openai:")
    assert "openai_api_key" not in config
