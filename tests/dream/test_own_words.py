"""With no model, the owner's own clauses are kept, and notes open with an overview."""

import pytest

from dormouse.facts.threads import open_threads
from dormouse.forget import forget
from dormouse.notes import dreams, facts, review

pytestmark = pytest.mark.slow


@pytest.fixture
def judged(live, settings):
    """As `life`, with the entailment model."""
    return live(dream_model="none", entailment_model=settings.entailment_model)


@pytest.mark.parametrize(
    ("said", "filed", "path"),
    [
        ("snack idea? no nuts tho im allergic to cashews", "I'm allergic to cashews", "profile_"),
        ("celery is revolting, i cant bear it", "Celery is revolting, i cant bear it", "prefer"),
        ("im a porter over at the infirmary lol", "Im a porter over at the infirmary", "work"),
        ("its for my niece amara shes mad about sharks", "Amara is mad about sharks", "amara"),
        ("my son kofi is six and cant have sesame", "Kofi cant have sesame", "kofi"),
        ("whats a good film, nothing sad my wife hates weepies", "My wife hates weepies", "people"),
        ("im on ramipril 5mg, ok to have a beer?", "I'm on ramipril 5mg", "health"),
        ("my daugther enya is a vet", "Enya is a vet", "enya"),
        ("my sistre enya lives in cork", "Enya lives in cork", "enya"),
        ("husband kofi is allergic to wool", "Kofi is allergic to wool", "kofi"),
        ("im on lamotrigine can i have a beer?", "Im on lamotrigine", "health"),
        (
            "whats a good pudding without kiwi it gives me hives",
            "Without kiwi it gives me hives",
            "health",
        ),
        ("what can mum eat, shes on warfarin", "My mother's on warfarin", "people"),
        ("the doctor put dad on digoxin", "The doctor put dad on digoxin", "people"),
        ("dads insulin needs checking daily", "Dads insulin needs checking daily", "people"),
        ("i see the physio thurs", "I see the physio on 2026-03-05", "calendar"),
        ("got pilates on thursday at 6", "Got pilates on 2026-03-05 at 6", "calendar"),
        (
            "were off to hull fri til sunday",
            "We're off to hull from 2026-03-06 to 2026-03-08",
            "calendar",
        ),
        (
            "eating eggs again so not vegan anymore",
            "Eating eggs again so not vegan anymore",
            "health",
        ),
        ("dont do headings btw, keep it plain", "Dont do headings btw, keep it plain", "rules"),
    ],
)
def test_a_lasting_clause_is_kept_under_its_person_or_topic(life, said, filed, path):
    life.say(said)
    life.dream()
    assert [path in fact.path for fact in life.facts() if fact.text == filed] == [True]


def test_passing_remarks_and_threats_in_jest_leave_nothing(life):
    life.say("tram was packed again", "had a lovely risotto", "I think that makes sense")
    life.say("im gonna live in a lighthouse and never answer anyone again")
    life.dream()
    assert life.texts() == []


@pytest.mark.parametrize(
    "later", [["got a daughter too", "shes mad about horses"], ["we have a dog", "hes deaf"]]
)
def test_a_pronoun_does_not_reach_past_somebody_else(life, later):
    life.say("Hugo is my son", "hes 10", *later)
    life.dream()
    assert [f.text for f in life.facts() if "hugo" in f.path and later[1][-4:] in f.text] == []


@pytest.mark.parametrize(
    ("said", "word", "path"),
    [
        (["my mate ifeoma is visiting", "cant wait", "shes a surveyor"], "surveyor", "ifeoma"),
        (["Hugo is my son", "hugos dyslexic"], "dyslexic", "hugo"),
        (["Enya is my wife", "doesnt drink at all"], "drink", "enya"),
        (["back from fencing, training is every monday at 7"], "fencing", "routines"),
        (["been on amitriptyline for it"], "amitriptyline", "health"),
        (["doc says im anaemic"], "anaemic", "health"),
    ],
)
def test_a_clause_is_read_with_the_words_around_it(life, said, word, path):
    life.say(*said)
    life.dream()
    assert [path in fact.path for fact in life.facts() if word in fact.text] == [True]


def test_a_short_answer_is_kept_with_its_question(life):
    life.say("Do you have any pets?", origin="assistant")
    life.say("yeah a whippet")
    life.dream()
    assert life.texts() == ["A whippet (asked “Do you have any pets?”)"]


@pytest.mark.parametrize(
    ("old", "later", "current"),
    [
        ("I've been really into Sibelius", "I used to like Sibelius", "I used to like Sibelius"),
        ("i take ramipril 5mg", "doc upped me to 10", "I take ramipril 10mg"),
        ("I'm allergic to leeks", "I meant beets, not leeks", "I'm allergic to beets"),
        ("i live in Pau", "we moved!! in dax now", "We moved!! in dax now"),
        ("cant stand figs", "turns out i like figs now??", "I like figs now"),
        ("i live in hull", "finally moved, in derby now", "Moved, in derby now"),
        ("i work at tesco", "changed jobs, at lidl now", "Changed jobs, at lidl now"),
        ("i love ramen", "not that into ramen these days", "Not that into ramen these days"),
        ("waiting to hear if i got the job at lidl", "got the job!", "Got the job"),
        ("im over in walthamstow", "we moved to Margate", "We moved to Margate"),
        ("i take lansoprazole for reflux", "off the lansoprazole", "Off the lansoprazole"),
        ("optician on 5 march", "optician rang, moved to 9 march", "Optician moved to 2026-03-09"),
    ],
)
def test_a_later_clause_ends_an_earlier_one(judged, old, later, current):
    life = judged
    life.say(old, later)
    life.dream()
    assert (life.texts(), len(life.facts("superseded"))) == ([current], 1)


@pytest.mark.parametrize(
    ("old", "later"),
    [
        ("I'm allergic to mango", "i stopped buying mango"),
        ("I really enjoy novels about the sea", "I used to like novels about spies"),
        ("i live in hull", "moved the sofa to the spare room"),
        ("i live in hull", "settled in nicely in the new flat"),
        ("i work at tesco", "got promoted at work"),
        ("waiting to hear if i got the job at lidl", "quit my job"),
        ("My friend Joop lives in Assen", "My neighbour Joop lives in Venlo"),
    ],
)
def test_a_change_to_something_else_ends_nothing(judged, old, later):
    life = judged
    life.say(old, later)
    life.dream()
    assert life.facts()
    assert life.facts("superseded") == []


def test_leaving_a_job_in_words_that_the_grammar_lacks_becomes_a_question(life):
    life.say("I work at Acme", "handed my notice in, start at the depot soon")
    life.dream()
    assert [item.replaces for item in review.pending(life.home)] == ["I work at Acme"]


def test_a_fact_dated_in_the_future_does_not_win(life):
    life.clock.advance(days=3650)
    facts.remember(life.home, "I live in Pau")
    life.clock.advance(days=-3650)
    life.say("I moved to Dax")
    life.dream()
    assert life.texts() == ["I moved to Dax"]
    facts.remember(life.home, "I live in Agen")
    assert life.texts() == ["I live in Agen"]


def test_what_is_awaited_is_an_open_thread_until_a_message_closes_it(life):
    life.say("still waiting to hear about the planning permit")
    life.dream()
    assert len(open_threads(life.home.memory.notes)) == 1
    life.say("planning permit came through!")
    life.dream()
    assert open_threads(life.home.memory.notes) == []


@pytest.fixture
def hugo(life, settings):
    life.say("Hugo is my cousin", "Hugo is allergic to wool", "Hugo lives in Pau")
    life.made = life.dream().changes
    return settings.memory_dir / "profile/hugo.md"


def overview(note):
    return [line for line in note.read_text().splitlines() if line.startswith("> ")]


def test_a_persons_note_opens_with_lines_that_cite_its_facts(life, hugo):
    cousin, home, wool = (f"{fact.text} [↓](#^{fact.id})" for fact in life.facts())
    assert (
        f"# Hugo\n> **In short:** {cousin}; {home}\n> **Take care:** {wool}\n" in hugo.read_text()
    )
    note = life.home.memory.notes.get("profile/hugo.md")
    assert ([h.text for h in note.headings], note.prose) == (
        ["Hugo", "Who they are", "Sensitivities"],
        [],
    )


def test_the_overview_follows_changes_hand_edits_and_undo(life, hugo):
    review.flag(life.home, life.facts()[-1].id)
    assert "wool" not in "".join(overview(hugo))
    hugo.write_text(hugo.read_text().replace("02: Hugo lives in Pau", "02: Rows"))
    life.dream()
    assert "Pau" not in hugo.read_text()


def test_undoing_its_facts_removes_the_note_with_its_overview(life, hugo):
    life.home.memory.undo([change.id for change in life.made])
    assert not hugo.exists()


def test_forget_reaches_the_overview(life, hugo, traces_of):
    forget.forget(life.home, "wool")
    assert traces_of("wool") == []


def test_the_digest_leads_with_health(life):
    life.sessions(5)
    life.say("I love ska", "Hugo is my cousin", "I own a kayak", "Hugo is allergic to wool")
    life.clock.now = life.clock.now.replace(hour=3)
    life.dream(if_due=True)
    life.clock.advance(hours=6)
    assert dreams.digest(life.home).sentences[1] == "Added “Hugo is allergic to wool”."
