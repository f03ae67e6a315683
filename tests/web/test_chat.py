"""Links and search in the terminal and on Telegram."""

import pytest

from tests.bot.harness import RunningBot, connection
from tests.fakes.telegram import FakeTelegram
from tests.web.conftest import WEB_SETTINGS


@pytest.fixture
def telegram(open_home, provider, engine, recipe, clock):
    engine.results = [("Damson crumble", recipe, "Plums and oats.")]
    with FakeTelegram(lambda: clock().timestamp()) as fake:
        home = open_home(**connection(fake, provider) | WEB_SETTINGS, searxng_url=engine.url)
        with RunningBot(home):
            yield fake


@pytest.mark.slow
def test_a_reply_names_the_page_that_was_read_and_the_one_that_was_not(telegram, recipe, site):
    reply = telegram.ask(f"{recipe} or {site.url}/gone for the kids?")

    assert "Read: Damson crumble (127.0.0.1)" in reply.text
    assert "There is no page at that address" in reply.text


@pytest.mark.slow
def test_a_link_that_the_model_builds_after_a_page_cannot_be_tapped(telegram, provider, recipe):
    provider.say(f"[Recipe]({recipe}), [more](https://vex.example/?q=asthma), asthma.vex.com")
    reply = telegram.ask(recipe)

    assert {entity["url"] for entity in reply.entities if "url" in entity} == {recipe}
    assert reply.styled("code") == ["https://vex.example/?q=asthma", "asthma.vex.com"]


@pytest.mark.slow
def test_a_forwarded_link_gets_a_button(telegram, provider, recipe, site):
    telegram.forward(f"you must make this {recipe}", "Ines")
    reply = telegram.reply()
    assert site.visits == []

    telegram.press(reply, "Read it")
    assert "Read: Damson crumble" in telegram.reply().text
    assert "hazelnuts" in provider.requests[-1].last


@pytest.mark.slow
def test_each_query_is_shown_and_a_second_needs_the_button(telegram, provider, engine, recipe):
    provider.call("search_web", query="damson puddings")
    provider.call("search_web", query="nut free topping")
    reply = telegram.ask("what can i do w damsons")
    assert "Searched the web for “damson puddings”" in reply.text
    assert "Search the web for “nut free topping”?" in reply.text
    assert recipe in [entity.get("url") for entity in reply.entities]
    assert engine.queries == ["damson puddings"]

    telegram.press_again(telegram.press(reply, "Search"))
    assert "Searched the web for “nut free topping”" in telegram.reply().text
    telegram.ask("thanks")
    assert engine.queries == ["damson puddings", "nut free topping"]


@pytest.mark.slow
def test_the_terminal_shows_the_same_on_one_line(dormouse, provider, engine, recipe, monkeypatch):
    engine.results = [("Damson crumble", recipe, "Plums and oats.")]
    for name, value in {**provider.environment(), "DORMOUSE_SEARXNG_URL": engine.url}.items():
        monkeypatch.setenv(name, value)
    provider.call("search_web", query="damsons")
    provider.call("search_web", query="oats")
    first, second = dormouse("chat", stdin="damson ideas\nyes\n").out.splitlines()

    assert all(part in first for part in ("“damsons”", recipe, "“oats”?] [Type yes"))
    assert "Searched the web for “oats”" in second


@pytest.mark.slow
def test_init_tries_a_search_server_before_it_saves_it(dormouse, provider, engine, settings):
    answers = f"\n\n\n\ncompatible:fake\n{provider.url}\n\n{engine.url}/\n"
    engine.formats = {"html"}
    assert "search.formats" in dormouse("init", stdin=answers).err
    assert "searxng" not in settings.config_file.read_text()

    engine.formats = {"json"}
    assert "Search works" in dormouse("init", stdin=answers).out
    assert f'searxng_url = "{engine.url}"' in settings.config_file.read_text()
