"""`me` and `who` show what was said today, before any dream."""

import pytest

from dormouse.errors import NotFoundError
from dormouse.notes import always, facts, people
from dormouse.notes.messages import hear


def test_me_shows_what_was_stated_today_and_is_not_filed(home, clock):
    hear(home, "i keep bees")
    clock.advance(days=2)
    facts.remember(home, "I live in Bergen")
    hear(home, "im allergic to walnuts btw. whats the weather like?")
    hear(home, "thanks")
    hear(home, "I am a vegan", origin="forwarded")
    hear(home, "i work at the harbour office")
    said = [remark.text for remark in always.about_owner(home).lately]
    assert said == ["im allergic to walnuts btw.", "i work at the harbour office"]


def test_who_shows_what_was_said_of_them_with_or_without_a_note(home, write):
    write("profile/ollie.md", "- Ollie is my son\n")
    for text in ("ollies got a new teacher", "my son hates peas", "radek is our new lodger"):
        hear(home, text)
    (ollie,), (radek,) = people.who(home, "ollie"), people.who(home, "Radek")
    assert ollie.lately == ("ollies got a new teacher", "my son hates peas")
    assert "• radek is our new lodger" in radek.lines()
    with pytest.raises(NotFoundError):
        people.who(home, "Ollie Bakker")


@pytest.mark.parametrize("name", ["mother in law", "my mother-in-law", "aslaugs"])
def test_who_takes_a_relation_or_a_possessive(home, write, name):
    write("profile/aslaug.md", "- Aslaug is my mother in law\n")
    write("profile/berit.md", "- Berit is my mother\n")
    assert [card.name for card in people.who(home, name)] == ["Aslaug"]
