import stat

import pytest

from dormouse.errors import SettingsError
from dormouse.settings import load, save


def configured(tmp_path, content, **environ):
    (tmp_path / "config.toml").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return load(tmp_path, environ)


def test_a_new_home_is_private(tmp_path):
    settings = load(tmp_path / "a" / "home", {})
    assert stat.S_IMODE(settings.home.stat().st_mode) == 0o700
    assert stat.S_IMODE(settings.config_file.stat().st_mode) == 0o600


def test_the_environment_wins_unless_it_is_empty(tmp_path):
    settings = configured(
        tmp_path,
        "dream_cap_usd = 2\nowner_id = 5",
        DORMOUSE_DREAM_CAP_USD="0.5",
        DORMOUSE_OWNER_ID="",
    )
    assert (settings.dream_cap_usd, settings.owner_id) == (0.5, 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_config_as_people_save_it(tmp_path, encoding):
    text = 'DORMOUSE_TIMEZONE = "europe/paris"\rOwner-Name\xa0=\xa0"Inès"\r\n'
    settings = configured(tmp_path, text.encode(encoding))
    assert (settings.timezone, settings.owner_name) == ("Europe/Paris", "Inès")


@pytest.mark.parametrize(
    ("text", "environ", "words"),
    [
        ("model = ", {}, "not valid TOML"),
        ('timezon = "UTC"', {}, "Did you mean timezone"),
        ("", {"DORMOUSE_TIMEZONE": "Lisbon"}, "DORMOUSE_TIMEZONE.*Europe/Lisbon"),
        ("", {"DORMOUSE_OWNER_ID": "@ines"}, "DORMOUSE_OWNER_ID.*integer"),
        ('model = "gpt"', {}, "PROVIDER:NAME"),
        ("dream_cap_usd = nan", {}, "dream_cap_usd"),
        ("recall_budget = -1", {}, "0 or more"),
        ('digest = "maybe"', {}, "true or false"),
        ('dream_from = "25:00"', {}, "local time"),
        ("calendars = 3", {}, "text"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(tmp_path, text, environ, words):
    with pytest.raises(SettingsError, match=words) as raised:
        configured(tmp_path, text, **environ)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("environ", "chat", "dream"),
    [
        ({}, "local", None),
        ({"OPENAI_API_KEY": "k", "ANTHROPIC_API_KEY": "k"}, "local", None),
        ({"DORMOUSE_MODEL": "openai:x"}, "openai", "openai"),
        ({"DORMOUSE_MODEL": "anthropic:x", "DORMOUSE_DREAM_MODEL": "none"}, "anthropic", None),
        ({"DORMOUSE_DREAM_MODEL": "ollama:x"}, "local", "ollama"),
    ],
)
def test_the_models_are_local_until_one_is_named(tmp_path, environ, chat, dream):
    settings = load(tmp_path, environ)
    assert settings.chat_model.split(":")[0] == chat
    assert (settings.dreaming_model and settings.dreaming_model.split(":")[0]) == dream


def test_saving_keeps_comments_and_writes_no_key_from_the_environment(tmp_path):
    settings = configured(tmp_path, "# mine\nOWNER_ID = 1\n", OPENAI_API_KEY="sk-private")
    saved = save(settings, owner_id=2)
    assert settings.config_file.read_text() == "# mine\nOWNER_ID = 2\n"
    assert "sk-private" not in repr(saved)


@pytest.mark.parametrize(
    ("written", "hour"), [("23", "23:00"), ("7.30", "07:30"), ('"6"', "06:00"), ("24", "00:00")]
)
def test_a_bare_number_is_an_hour_of_the_day(tmp_path, written, hour):
    (tmp_path / "config.toml").write_text(f"dream_from = {written}")
    assert load(tmp_path, {}).dream_from.isoformat("minutes") == hour
