"""A secret reaches no hosted model, and the owner still gets it back."""

import re

import pytest

from dormouse import Memory
from dormouse.agenda import events, export
from dormouse.forget import forget
from dormouse.memory.secrets import PLACEHOLDER, Secrets, has_secret, reveal
from dormouse.notes import agents, facts
from dormouse.notes.messages import hear, new_message

VALUE = "Tr0ut*pond_77"


def sent(provider):
    return "\n".join(str(request.body) for request in provider.requests)


def placeholder(provider):
    return PLACEHOLDER.search(str(provider.requests[-1].body))[0]


@pytest.mark.slow
def test_it_is_not_sent_in_its_own_turn_nor_when_it_is_repeated(talk, provider):
    talk(f"wifi password is {VALUE} btw")
    provider.call("read_journal", first_day="2026-03-02", last_day="2026-03-02")
    talk(f"hm {VALUE.lower()} isnt working")
    assert "pond_77" not in sent(provider)


@pytest.mark.slow
def test_the_owner_is_shown_it_weeks_later_until_it_is_forgotten(talk, provider, clock):
    talk(f"wifi password is {VALUE} btw")
    mark = placeholder(provider)
    clock.advance(days=30)
    provider.say(f"It is {mark}.")
    answer = talk("whats the wifi pw again")
    assert mark in provider.requests[-1].last
    assert (answer.text, answer.message.text) == (f"It is {VALUE}.", f"It is {mark}.")

    talk("thanks", reply_to=answer.message.id)
    assert "pond_77" not in sent(provider)
    forget.forget(talk.home, "btw")
    assert reveal(mark, talk.home.memory) == "[secret]"


@pytest.mark.slow
@pytest.mark.parametrize("line", ["- The wifi password is {}", "The wifi password is {}"])
def test_one_that_a_note_already_holds_is_masked_and_can_be_shown(talk, provider, write, line):
    write("profile_owner.md", f"# Owner\n\n{line.format(VALUE)}\n")
    talk.home.recall.sync()
    talk("whats the wifi password")
    assert "pond_77" not in sent(provider)
    assert reveal(placeholder(provider), talk.home.memory) == VALUE


@pytest.mark.slow
def test_a_saved_fact_holds_the_placeholder_and_not_the_value(talk, provider):
    said = hear(talk.home, f"remember the wifi password is {VALUE}")
    provider.call("remember", fact=f"The wifi password is [secret:{said.id}:1]")
    assert talk("go on").receipt == (f"Saved “The wifi password is {VALUE}”",)
    (fact,) = facts.listed(talk.home)
    assert reveal(fact.text, talk.home.memory) == f"The wifi password is {VALUE}"


def test_a_known_value_is_masked_as_a_whole_word_only(home):
    texts = ["my pin is 2026", "lovely day", "2026 again, on bus 12026 on 2026-03-02"]
    first, _, last = Secrets().mask_messages([new_message(home, text) for text in texts])
    assert last == f"{first.split()[-1]} again, on bus 12026 on 2026-03-02"


@pytest.mark.slow
def test_a_value_repeated_on_a_later_day_reaches_no_model_agent_or_calendar(talk, provider, clock):
    home = talk.home
    talk("key safe code is 7391")
    talk("my bitwarden passphrase is velvet otter marches north")
    clock.advance(days=4)
    bare = talk("locksmith tuesday 3pm about 7391").message
    talk("is velvet otter marches north long enough")
    clock.advance(days=1)
    provider.call("read_journal", first_day=str(bare.day), last_day=str(bare.day))
    provider.say("Was it 7391?")
    assert talk("what was the locksmith about").text == "Was it 7391?"
    (hit, *_) = Memory(home).search("locksmith tuesday", for_agent=True)
    told = [hit, agents.fetch(home, hit.id), Memory(home).recall("locksmith", for_agent=True)]
    for text in (sent(provider), *map(str, told), export.as_ical(home).decode()):
        assert "ocksmith" in text and "velvet" not in text
        assert not re.search(r"\b7391\b", text)
    forget.forget(home, "key safe")
    assert home.recall.secrets().mask_known("7391") == "7391"


@pytest.mark.parametrize(
    ("text", "origin", "later"),
    [
        ("laptop password is pineapple", "owner", "allergic to pineapple"),
        ("my pin is 1984", "owner", "born in 1984"),
        ("door code is 1200", "owner", "rent is 1200"),
        ("the passphrase is severe nut allergy alert", "forwarded", "severe nut allergy alert"),
    ],
)
def test_a_plain_value_is_not_masked_in_unrelated_texts(home, text, origin, later):
    assert has_secret(hear(home, text, origin=origin).text)
    assert home.recall.secrets().mask_known(later) == later


def test_a_command_saves_a_placeholder_and_opening_it_shows_the_value(dormouse, home):
    assert "is [secret]" in dormouse("remember", "the shed padlock code is 3391").out
    dormouse("todo", f"change router password to {VALUE}")
    assert "password to [secret]" in dormouse("todo").out
    fact = next(f for f in dormouse("facts", "--json").json if "padlock" in f["text"])
    assert PLACEHOLDER.search(fact["text"]) and "3391" in fact["source"]
    assert "code is 3391" in dormouse("search", "--open", fact["id"]).out
    assert dormouse("agent", "remember", "the gate code is 4417").code


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("amex is 3782 822463 10005 expires 03/28", []),
        ("new card is good until 04/29", []),
        ("pick up the card on 03/28", ["Pick up the card"]),
        ("airbnb check in saturday 3pm", ["Airbnb check in"]),
        ("essay hand in on friday at 9am", ["Essay hand in"]),
    ],
)
def test_a_cards_expiry_is_no_event_and_a_verb_keeps_its_particle(talk, text, titles):
    talk(text)
    assert [event.title for event in events.upcoming(talk.home)] == titles


def test_a_code_in_a_reminder_is_no_hour(dormouse):
    assert "gate code 4417" in dormouse("remind", "tomorrow at 9 text sam the gate code 4417").out
