"""How single sentences are understood, seen through where `placement` would put them."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dormouse.errors import RefusedError
from dormouse.facts.existing import ExistingFacts

PROFILE = "profile_owner.md"


def placement(memory, text, about=None):
    return ExistingFacts(memory.notes).placement(text, about)


def conflicts(memory, text, about=None):
    known, place = ExistingFacts(memory.notes), placement(memory, text, about).place
    return known.conflicts(text, known.read(text, place if about else None), place)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("I'm a nurse at St Brendan's", PROFILE),
        ("im working at fernway now", PROFILE),
        ("We're living in Galway", PROFILE),
        ("I've had a walnut allergy since childhood", PROFILE),
        ("Soy alérgica a las nueces", PROFILE),
        ("我住在上海", PROFILE),
        ("I take 20mg of atorvastatin", "semantic/user/health.md"),
        ("I prefer aisle seats", "semantic/user/preferences.md"),
        ("We have a beagle named Toast", "semantic/user/pets.md"),
        ("My passport expires in March 2031", "semantic/user/calendar.md"),
        ("My mum lives in Cork", "semantic/user/people.md"),
        ("My brother-in-law Dmitri is a plumber", "profile/dmitri.md"),
        ("Thandiwe is a vet", "profile/thandiwe.md"),
        ("I report to Gwen", "profile/gwen.md"),
        ("For the Wren app we picked Flutter over Kotlin", "semantic/project/wren.md"),
        ("Please use metric units from now on", "procedural/rules.md"),
        ("The boiler code is on the fridge", "semantic/user/miscellany.md"),
    ],
)
def test_a_sentence_is_placed_by_what_it_says(memory, text, path):
    assert placement(memory, text).place.path == path


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I work at Acme", "I joined Hooli last week"),
        ("I work at Acme", "I no longer work at Acme"),
        ("I work at Acme", "I quit my job"),
        ("I live in Derby", "Ich wohne jetzt in Köln"),
        ("I work at Acme", "Big day: I began at Hooli on Monday"),
        ("I live in Derby", "We finally made the move to Delft"),
        ("I have a Pixel 9", "Replaced my Pixel with an iPhone 17"),
        ("I'm gluten-free", "I eat gluten again"),
        ("My dentist is Dr Wu", "I changed dentists to Dr Mbeki"),
        ("My accountant is Anna", "Got a new accountant: Joris Klaver"),
        ("My farrier is Anna", "Hugo is my farrier now"),
        ("I'm vegan", "I eat meat again"),
        ("I play squash every Thursday", "I've stopped playing squash"),
        ("I love olives", "I hate olives"),
        ("I drive a Volvo V60", "I don't have the Volvo anymore"),
        ("I take sertraline", "I came off sertraline"),
        ("I have a dog called Rex", "My dog Rex died"),
        ("My favourite colour is green", "My favorite color is teal"),
        ("My flight to Rome is on 2026-05-02", "My flight to Rome has been moved to 2026-05-09"),
        ("Always answer in German", "Always reply in French"),
    ],
)
def test_a_change_contradicts_the_fact_that_it_ends(memory, write, old, new):
    write(PROFILE, f"- 2026-01-05: {old}\n")
    assert [fact.text for fact in conflicts(memory, new).replaces] == [old]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I work at Acme", "I joined the Derby Chamber Choir"),
        ("I work at Acme", "I also work at the market"),
        ("I work at Acme", "Marta works at Hooli"),
        ("I live in Derby", "I moved to Linux"),
        ("I live in Derby", "I live in a small flat"),
        ("I live in Derby", "I live on Friar Street"),
        ("I love ska", "I love opera"),
        ("I'm vegan", "I'm gluten-free"),
        ("I'm allergic to kiwi", "I'm allergic to latex"),
        ("I drive a Volvo", "I sold my guitar"),
    ],
)
def test_what_can_be_true_as_well_contradicts_nothing(memory, write, old, new):
    write(PROFILE, f"- 2026-01-05: {old}\n")
    found = conflicts(memory, new)
    assert (found.replaces, found.doubts, found.repeats) == ((), (), ())


def test_other_words_for_the_same_fact_repeat_it(memory, write):
    write(PROFILE, "- I have a latex allergy\n")
    assert placement(memory, "I'm allergic to latex").repeats


def test_a_bullet_with_no_subject_is_about_its_note(memory, write):
    write("profile/marta.md", "- 2026-01-05: Works at Acme\n- 2026-01-05: Birthday: 4 May\n")
    assert conflicts(memory, "Works at Hooli", about="marta").replaces
    assert conflicts(memory, "Marta's birthday is 4 June").doubts


def test_a_name_that_two_people_share_must_be_spelt_out(memory, write):
    write("profile/sam-reed.md", "- Plays oboe\n")
    write("profile/sam-ito.md", "- Plays go\n")
    with pytest.raises(RefusedError, match="sam ito or sam reed"):
        placement(memory, "Likes figs", about="Sam")


@pytest.mark.slow
def test_placing_a_sentence_loads_no_model(settings):
    script = (
        "import sys; from dormouse import settings; from dormouse.home import Home;"
        "from dormouse.notes.facts import placement;"
        "placement(Home(settings.load()), 'Zbigniew hates surprises');"
        "sys.exit(bool({'spacy', 'torch', 'onnxruntime'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.slow
def test_any_text_can_be_read(memory):
    words = "I my Ana she 's is not and , : \" ( sister called dog works at 9 ? \n 我 project \\1"

    @settings(max_examples=300)
    @given(st.lists(st.sampled_from(words.split(" ")) | st.text(max_size=3), max_size=12))
    def check(parts):
        assert all(one.text for one in ExistingFacts(memory.notes).read(" ".join(parts)))

    check()
