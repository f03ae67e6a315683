"""What the next dream does with what chat has saved."""

import pytest

from dormouse.memory import Evidence, changes, layout
from dormouse.notes import facts
from tests.dream.life import finds

pytestmark = pytest.mark.slow

CALENDAR, MONEY = layout.topic("user", "Calendar"), layout.topic("user", "Money")


@pytest.fixture
def judged(live, model_settings, settings):
    return live(**model_settings, entailment_model=settings.entailment_model)


def save(life, place, text, message, replaces=(), author="assistant"):
    change = changes.add(place, text, [Evidence.of(message)])
    facts.apply(life.home, [changes.supersede(replaces, change) if replaces else change], author)


def test_a_misreading_goes_to_review(judged):
    said = judged.say("note that i lent Imke my trailer")
    save(judged, MONEY, "Imke lent me a trailer", said)
    judged.dream()
    assert judged.texts("pending") == ["Imke lent me a trailer"]


def test_the_dreams_right_reading_takes_the_place_of_a_misreading(judged, provider):
    said = judged.say("note that i lent Imke my trailer")
    save(judged, MONEY, "Imke lent me a trailer", said)
    provider.default = finds({"text": "I lent Imke my trailer", "quote": "i lent Imke my trailer"})
    judged.dream()
    assert (judged.texts(), judged.texts("pending")) == (["I lent Imke my trailer"], [])


def test_events_corrections_and_what_was_agreed_to_stay(judged):
    save(judged, CALENDAR, "Eye test on 2026-03-06 at 14:30", judged.say("optician fri half 2"))
    series = "Judo every Tuesday at 16:30, starting 2026-03-03"
    save(judged, CALENDAR, series, judged.say("kids club tues 4.30"))
    old = facts.remember(judged.home, "The tiles cost 72.50").changes[0].facts
    save(judged, MONEY, "The tiles cost 27.50", judged.say("other way round, 27 not 72"), old)
    judged.say("Shall I note that the holiday budget is 900?", origin="assistant")
    save(judged, MONEY, "The holiday budget is 900", judged.say("go on then, put that down"))
    save(judged, MONEY, "The fence is Arno's to pay for", judged.say("yes"))
    before = judged.texts()
    judged.dream()
    assert (judged.texts(), judged.texts("pending")) == (before, [])


HOCKEY = {"text": "Wim plays hockey", "quote": "hockey", "about": "person", "name": "Wim"}


@pytest.mark.parametrize(
    ("said", "current"),
    [
        ("lotte has ballet after school and wim plays hockey", ["Wim plays hockey"]),
        ("lotte and wim play hockey", ["Lotte plays hockey", "Wim plays hockey"]),
    ],
)
def test_a_save_in_the_wrong_childs_note_gives_way(modelled, provider, said, current):
    save(modelled, layout.person("Lotte"), "Lotte plays hockey", modelled.say(said))
    provider.default = finds(HOCKEY)
    modelled.dream()
    assert (modelled.texts(), modelled.texts("pending")) == (current, [])


@pytest.mark.parametrize(("name", "path"), [("Lotte", "profile/wim.md"), ("", CALENDAR.path)])
def test_a_repeating_event_keeps_its_wording(modelled, provider, name, path):
    said = modelled.say("lotte has ballet after school and wim plays hockey saturdays at 9")
    series = "Hockey every Saturday at 09:00, starting 2026-03-07"
    save(modelled, layout.person(name) if name else CALENDAR, series, said)
    provider.default = finds(HOCKEY | {"text": "Wim plays hockey on Saturdays at 9"})
    modelled.dream()
    assert [(fact.text, fact.path) for fact in modelled.facts()] == [(series, path)]


def test_an_event_approved_from_a_forward_is_not_proposed_again(modelled, provider):
    letter = modelled.say("Sports day is on 20 March at the top field", origin="forwarded")
    save(modelled, CALENDAR, "Sports day on 2026-03-20", letter, author="owner")
    claim = "The school says sports day is on 20 March at the top field"
    provider.default = finds({"text": claim, "quote": "Sports day is on 20 March"})
    modelled.dream()
    assert (len(modelled.facts()), modelled.facts("pending")) == (1, [])


def test_another_claim_in_words_that_chat_has_saved_is_still_filed(modelled, provider):
    said = modelled.say("remember my cousin Ilse is allergic to wool")
    claims = ["Ilse is allergic to wool", "Ilse is my cousin"]
    save(modelled, layout.person("Ilse"), claims[0], said)
    about = {"about": "person", "name": "Ilse", "quote": said.text}
    provider.default = finds(*(about | {"text": claim} for claim in claims))
    modelled.dream()
    assert modelled.texts() == claims


@pytest.mark.parametrize("with_model", [True, False])
def test_a_secret_is_neither_sent_nor_filed(live, model_settings, provider, with_model):
    life = live(**model_settings) if with_model else live(dream_model="none")
    life.say("What is your wifi password?", origin="assistant")
    life.say("tulip77grove")
    life.dream()
    life.say("i use tulip77grove at the allotment", "my bike lock code is 5823")
    fact = {"text": "I use tulip77grove at the allotment", "quote": "at the allotment"}
    provider.default = finds(fact)
    life.clock.advance(days=70)  # so that the month is summarised too
    life.dream()
    written = [*(request.last for request in provider.requests), str(life.notes())]
    assert bool(provider.requests) == with_model
    assert not [text for text in written if "tulip77grove" in text.lower() or "5823" in text]


def test_a_save_about_two_children_becomes_a_fact_for_each(modelled, provider):
    said = modelled.say("wim plays hockey on sundays and lotte does ballet")
    save(
        modelled, layout.person("Lotte"), "Wim plays hockey on Sundays and Lotte does ballet", said
    )
    ballet = {"text": "Lotte does ballet", "quote": "ballet", "about": "person", "name": "Lotte"}
    provider.default = finds(HOCKEY | {"text": "Wim plays hockey on Sundays"}, ballet)
    modelled.dream()
    assert {fact.path: fact.text for fact in modelled.facts()} == {
        "profile/lotte.md": "Lotte does ballet",
        "profile/wim.md": "Wim plays hockey on Sundays",
    }


@pytest.mark.parametrize("place", [layout.RULES, layout.topic("note", "Packing")])
def test_a_rule_or_a_line_added_to_a_note_is_not_rechecked(life, place):
    save(life, place, "Spare socks", life.say("stick that other thing in too"))
    life.dream()
    assert life.texts() == ["Spare socks"]


def test_the_rules_file_nothing_that_chat_has_dealt_with_or_refused(life):
    said = life.say("got the physio on thursday at 4")
    save(life, CALENDAR, "Physiotherapy appointment on 2026-03-05 at 16:00", said)
    life.say("dentist on friday at 3, remind me an hour before", "optician 31 april")
    life.say("whos not replied to me yet")
    life.dream()
    assert life.texts() == ["Physiotherapy appointment on 2026-03-05 at 16:00"]
