import threading

import pytest

from tests.fakes.provider import Step

pytestmark = pytest.mark.slow


def make(telegram, provider):
    provider.call("add_routine", when="every day at 10am", text="plan my dinner")
    assert "10:00" in telegram.ask("evry day at 10 plan my dinner pls").text


def test_a_report_comes_with_its_card_and_holds_up_nothing(bot, telegram, provider, clock):
    make(telegram, provider)
    telegram.ask("/remind at 10:01 to stir the soup")
    started, release = threading.Event(), threading.Event()
    adding = (("add_task", {"text": "leeks"}),)
    provider.queue(lambda _: started.set() or Step(calls=adding, hold=release))
    clock.advance(hours=1)
    assert started.wait(60)

    clock.advance(minutes=1)
    assert telegram.reply().text == "Reminder: stir the soup"
    assert telegram.ask("hello").text.startswith("Noted.")
    provider.say("Leek soup.")
    release.set()
    report = telegram.reply()
    assert report.text.startswith("Routine “plan my dinner”\n\nLeek soup.")
    assert "leeks" in telegram.ask("yes").text
    assert "leeks" in telegram.ask("/todo").text


def test_the_list_has_buttons_to_run_pause_and_delete(bot, telegram, provider):
    make(telegram, provider)
    listed = telegram.ask("/routines")
    provider.say("Dal.")
    telegram.press(listed, "Run 1")
    assert telegram.reply().text.endswith("Dal.")

    paused = telegram.turn_page(listed, "Pause 1")
    assert "paused" in paused.text
    assert "reported, $0.000" in paused.text
    telegram.press(paused, "Delete 1")
    assert telegram.reply().text.startswith("Deleted")
    assert "no routines" in telegram.ask("/routines").text


def test_a_run_on_ollama_gives_way_to_the_owner(start, telegram, provider, clock):
    provider.service, provider.context_tokens = "ollama", 32_768
    provider.models = ["llama3"]
    start(model="ollama:llama3")
    make(telegram, provider)
    started, never = threading.Event(), threading.Event()
    provider.queue(lambda _: started.set() or Step("Too slow.", hold=never))
    provider.default = lambda request: Step("Dal." if "is a routine" in request.system else "Hi.")
    clock.advance(hours=1)
    assert started.wait(60)

    assert telegram.ask("hello").text.startswith("Hi.")
    assert telegram.reply().text.endswith("Dal.")
