"""The bot speaks its owner's language, and none of its own words stays English."""

import re

import pytest

from dormouse.bot import handlers
from dormouse.lang import translation
from dormouse.notes import dreams
from dormouse.notes.messages import hear
from tests.fakes.telegram import OWNER, user
from tests.release import messages

CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопярстувшжыз")
# Commands, paths, file names, settings and ids are the same in every language.
NO_WORDS = re.compile(r"\S*(?:/|_|\d|\.md)\S*")
NAMES = "Dormouse Telegram Markdown kB compatible:fake Noted Owner Miscellany Morning brief"
# Facts are shown as they are stored, and code reads these again.
STORED = re.compile(r"Put \{bees\} in the brief[^”]*|judo every Tuesday.*")
TYPED = [
    "/remember I keep {bees}",
    "/remember Zora is my sister",
    "/remember always answer briefly",
    "/remind tomorrow at 9 to feed {bees}",
    "/remind every friday at 17:00 to feed {bees}",
    "/remind blah",
    "/event judo tuesdays 5pm",
    "/event regatta today 23:00",
    "/todo buy {twine} by friday",
    "/todo done blah",
    "/lessons When I pack: weigh {twine}",
    "/brief leave out blah",
    "/brief put {bees} in my brief on thursdays",
    "/timezone blah",
    "/who Zora",
    "/context Zora",
    "/impact Zora",
    "/archive blah",
    "/search {bees}",
    "/me {bees}",
    "/tally lunch",
    "/blah",
]


class Pseudo:
    """Stands in for a catalogue: each marked message in Cyrillic letters, but for its fields."""

    def __init__(self):
        ids = (message.id for message in messages.template())
        self._marked = {id if isinstance(id, str) else id[1] for id in ids}

    def gettext(self, message):
        if message not in self._marked:
            return message
        parts = re.split(r"(\{.*?\})", message)
        return "".join(p if p.startswith("{") else p.lower().translate(CYRILLIC) for p in parts)

    def ngettext(self, _singular, plural, _number):
        return self.gettext(plural)

    def pgettext(self, _context, message):
        return self.gettext(message)


@pytest.fixture(scope="module")
def pseudo():
    real, russian = translation.catalogue, Pseudo()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(translation, "catalogue", lambda c: russian if c == "ru" else real(c))
        yield russian.gettext


def words(text):
    return set(re.findall("[a-z]{2,}", text.lower()))


def menu(telegram):
    calls = telegram.called("setMyCommands")
    return calls and calls[-1].params["commands"][0]["description"]


@pytest.mark.slow
def test_nothing_that_the_bot_says_is_left_unmarked(start, telegram, provider, clock, pseudo):
    bot, said = start(language="ru", dream_model="none"), [NAMES]
    pressed, seen = set(), []

    def send(text, *calls, forwarded=False):
        for tool, arguments in calls:
            provider.call(tool, **arguments)
        said.extend([text, *(str(value) for _tool, given in calls for value in given.values())])
        telegram.forward(text, "Zora") if forwarded else telegram.say(text)
        bot.settled(telegram)

    def press_each_kind_of_button():
        for shown in telegram.shown:  # which grows meanwhile
            for label in shown.buttons:
                if (kind := re.sub(r"\d", "", label)) not in pressed and label in shown.buttons:
                    pressed.add(kind)
                    seen.append(shown.text)
                    telegram.press(shown, label)
                    bot.settled(telegram)

    for text in ("walrus", "walrus", "walrus", "walrus", "I am allergic to walnuts."):
        said.append(hear(bot.home, text).text)
        clock.advance(hours=1)
    send("/brief 7:30")
    clock.now = clock.now.replace(day=4, hour=3)
    telegram.wait(lambda: (last := dreams.last_dream(bot.home)) and last.status != "running")
    clock.now = clock.now.replace(hour=8)
    telegram.wait(lambda: any(pseudo("Overnight") in shown.text for shown in telegram.shown))

    send("lunch 9.50")
    send("walrus", ("add_task", {"text": "{twine}", "list_name": "Boat", "due": "2026-03-09"}))
    send("walrus", ("add_routine", {"when": "every friday at 17:00", "text": "count {bees}"}))
    for text in TYPED:
        send(text)
    gala = ("save_event", {"what": "{gala}", "day": "2026-03-05"})
    send("{gala} walrus", gala, ("remember", {"fact": "Zora rows"}), forwarded=True)
    send("forget Zora", ("preview_forget", {"phrase": "Zora"}))
    for name in handlers.COMMANDS:
        send(f"/{name}")
    press_each_kind_of_button()
    for text in ("/incognito", "walrus", "/remind", "/incognito off"):
        send(text)

    seen += (text for shown in telegram.shown for text in (shown.text, *shown.buttons))
    own = words(" ".join(text for text in said if not re.fullmatch(r"/\w+", text)))
    lines = {line for text in seen for line in text.splitlines()}
    english = sorted(line for line in lines if words(NO_WORDS.sub("", STORED.sub("", line))) - own)
    assert not english, "\n".join(english)
    assert any("{twine}" in line for line in lines)


@pytest.mark.slow
def test_telegrams_language_is_spoken_until_the_owner_asks_for_another(
    bot, telegram, provider, pseudo
):
    english = telegram.wait(lambda: menu(telegram))
    russian = {"from": {**user(OWNER), "language_code": "ru"}}
    assert telegram.ask("/pending", **russian).text == pseudo("No fact is waiting.")
    telegram.wait(lambda: menu(telegram) == pseudo(english))

    provider.call("set_language", code="en")
    assert "I will speak English" in telegram.ask("english pls", **russian).text
    telegram.wait(lambda: menu(telegram) == english)
    telegram.ask("ok", **russian)
    assert "Answer in English." in provider.requests[-1].system


@pytest.mark.slow
def test_the_brief_speaks_it_and_other_commands_stay_english(dormouse, monkeypatch, pseudo):
    monkeypatch.setenv("DORMOUSE_LANGUAGE", "ru")
    assert dormouse("brief", "off").out.strip() == pseudo("The morning brief is off.")
    assert "No open task matches" in dormouse("todo", "--done", "oars").err
