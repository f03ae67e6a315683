"""Dreams with no model."""

from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from dormouse.admin.scoring import Story, score_model
from dormouse.dream import notice_people
from dormouse.notes import dreams, review

pytestmark = pytest.mark.slow

NOT_FACTS = [
    "I'm shattered today",
    "I have a headache",
    "My boss is driving me up the wall",
    "I love that idea",
    "I hate Mondays",
    "am i allergic to nuts",
    "I live in Bath?",
    "I think I'm allergic to dust",
    "I'd love to live in Rome",
    "I almost bought a Tesla",
    "Imagine I'm a pilot. I live in Dubai.",
    "In my dream I work at NASA",
    "Tom thinks I work at Initech",
    "I own a kayak lol jk",
    "Draft an email saying I have moved to Paris",
    "Fix the grammar: I live in Madrid and I work at Zara",
    "My friend wrote: I live in Oslo",
    "Tom: I live in Perth",
    '"I work at Tesla," he said.',
    "Dear Ms Holt,\nI am a licensed electrician.\nKind regards,\nSam",
    "> I live in Bath",
    "```\nI work at Initech\n```",
    "Nobody lives in Pripyat",
    "Curry is vegan",
    "Kyoto is a strong contender",
    "Coffee is my lifesaver",
    "Marta says hi",
    "I'm with Tom, a nurse at St Mary's",
    "First day at Disneyland was great",
    "I see her on Tuesdays",
    "Never mind",
    "My password is hunter2",
    "Marta's address is 4 Mill Lane, LS6 2AB",
    "Wenn ich in Köln wohne, bin ich froh",
    "我可能对猫过敏",
]


def test_questions_moods_suppositions_drafts_and_pastes_leave_no_fact(life):
    for text in NOT_FACTS:
        life.clock.advance(minutes=31)
        life.say(text)
    life.dream()
    assert life.texts() == life.texts("pending") == []


@pytest.mark.parametrize(
    "messages",
    [
        ["Can you proofread this?", "I work at Initech"],
        ["I live in Buckingham Palace", "just kidding"],
        ["Let's role-play. You are a customs officer", "ok", "I live in Lima"],
    ],
)
def test_a_neighbouring_message_can_show_that_one_is_not_meant(life, messages):
    life.say(*messages)
    life.dream()
    assert life.texts() == []


@pytest.mark.parametrize(
    ("said", "filed"),
    [
        ("btw Noor and I got married in 2019", ["Noor and I got married in 2019"]),
        ("My wife and I live in Ghent", ["My wife and I live in Ghent"]),
        (
            "my wife Noor and I live in Ghent",
            ["My wife Noor and I live in Ghent", "Noor is my wife"],
        ),
        ("Thanks and I live in York", ["I live in York"]),
        (
            "I'm Dev, 34, a nurse at St Mary's, based in Cork",
            ["I am 34", "I am a nurse at St Mary's", "I am based in Cork"],
        ),
    ],
)
def test_each_clause_keeps_its_whole_subject(life, said, filed):
    life.say(said)
    life.dream()
    assert sorted(life.texts()) == filed


def test_of_a_pasted_log_and_an_allergy_only_the_allergy_is_filed(life):
    life.say("make: *** [all] Error 2\nERROR: I have a test tomorrow\nWARN I live in /tmp/build")
    life.say("oh and I'm allergic to sesame")
    life.dream()
    assert life.texts() == ["I'm allergic to sesame"]


def test_a_birthday_said_once_is_a_fact_after_the_first_dream(life):
    said = life.say("My aunt Odile's birthday is 17 January")
    life.dream()
    (birthday,) = [fact for fact in life.facts() if "17 January" in fact.text]
    assert birthday.path == "profile/odile.md"
    assert life.home.memory.source(birthday) == said


def test_what_the_assistant_repeats_or_invents_adds_nothing(life):
    said = life.say("I'm allergic to sesame")
    life.say(*["I'm allergic to sesame"] * 50, "I own a yacht", origin="assistant")
    life.dream()
    assert [(fact.text, [s.id for s in fact.sources]) for fact in life.facts()] == [
        ("I'm allergic to sesame", [said.id])
    ]


def test_a_pronoun_becomes_the_name_that_it_stands_for(life):
    life.say("Rafael is my neighbour", "he keeps bees and hates leaf blowers")
    life.dream()
    assert life.texts() == [
        "Rafael hates leaf blowers",
        "Rafael is my neighbour",
        "Rafael keeps bees",
    ]


def test_a_pronoun_with_two_candidates_is_not_guessed(life):
    life.say("Rafael is my neighbour", "Hugo is my cousin", "saw Hugo with Rafael. He lives in Pau")
    life.dream()
    assert not [text for text in life.texts() if "Pau" in text]


def test_two_people_with_one_name_get_a_note_each(life):
    life.say("My brother Sam lives in Oslo", "My colleague Sam lives in Bergen")
    life.dream()
    life.say("My colleague Sam moved to Tromsø")
    life.dream()
    homes = {fact.path: fact.text for fact in life.facts() if " is my " not in fact.text}
    assert homes == {
        "profile/sam.md": "Sam lives in Oslo",
        "profile/sam-colleague.md": "Sam moved to Tromsø",
    }


def test_joining_a_choir_does_not_retire_a_job(life):
    life.say("I work at Acme")
    life.dream()
    life.say("I joined a gospel choir")
    life.dream()
    assert life.texts() == ["I joined a gospel choir", "I work at Acme"]


def test_chinese_and_russian_facts_keep_their_language(life):
    life.say("我对花生过敏", "Я живу в Казани")
    life.dream()
    assert life.texts() == ["Я живу в Казани", "我对花生过敏"]


def test_tomorrow_counts_from_the_local_day_on_which_it_was_said(life):
    life.say("I have an eye test tomorrow", at=datetime.fromisoformat("2026-03-03T23:50-08:00"))
    life.clock.advance(days=2)
    life.dream()
    assert life.texts() == ["I have an eye test on 2026-03-04"]


def test_a_superseded_fact_moves_to_history_with_its_end_and_successor(life):
    life.say("I work at Acme")
    life.dream()
    life.say("I've accepted a job at Hooli")
    life.dream()
    (old,), (new,) = life.facts("superseded"), life.facts()
    assert (old.text, old.section, old.until) == ("I work at Acme", "History", date(2026, 3, 3))
    assert old.successor.id == new.id


def test_a_fact_ends_on_the_day_that_its_successor_names(life):
    life.say("I live in Pau")
    life.clock.advance(days=9)
    life.say("We moved to Dax yesterday")
    life.dream()
    assert life.facts("superseded")[0].until == date(2026, 3, 10)


def test_an_older_fact_that_arrives_later_goes_straight_to_history(life):
    life.say("I live in Ghent")
    life.dream()
    life.say("I live in Lille", at=life.home.now() - timedelta(days=20))
    life.dream()
    assert (life.texts(), life.texts("superseded")) == (["I live in Ghent"], ["I live in Lille"])


def test_an_uncertain_contradiction_becomes_a_question(life):
    life.say("My birthday is 4 May")
    life.dream()
    life.say("My birthday is 4 June")
    (change,) = life.dream().changes
    assert change.summary == "Does “My birthday is 4 June” replace “My birthday is 4 May”?"
    assert life.texts() == ["My birthday is 4 May"]
    review.approve(life.home, [fact.id for fact in life.facts("pending")])
    assert life.texts() == ["My birthday is 4 June"]


def test_a_fuller_fact_absorbs_the_one_that_it_repeats(life):
    life.say("I work at Acme", "I work at Acme as a welder")
    life.dream()
    (fact,) = life.facts()
    assert (fact.text, len(fact.sources)) == ("I work at Acme as a welder", 2)


def test_a_fact_whose_value_is_a_number_is_filed_once(life):
    for _ in range(2):
        life.say("I own a 911")
        life.dream()
        life.clock.advance(days=1)
    assert life.texts() == ["I own a 911"]


def test_a_paraphrase_of_a_typed_note_is_not_filed_again(life, write):
    write("profile_owner.md", "- Sesame allergy, allergic since childhood\n")
    life.say("I'm allergic to sesame")
    assert life.dream().changes == ()


def test_a_pinned_note_is_left_alone(life, write):
    text = "---\npinned: true\n---\n- 2026-01-05: Lives in Pau, moving tomorrow\n"
    note = write("profile/hugo.md", text)
    life.say("Hugo moved to Nantes")
    assert life.dream().changes == ()
    assert note.read_text() == text


def test_typed_bullets_get_absolute_dates_only_if_their_day_is_known(life, write):
    write("semantic/note/car.md", "- 2026-02-10: Tyres arrive tomorrow\n- MOT is tomorrow\n")
    life.dream()
    assert life.texts() == ["MOT is tomorrow", "Tyres arrive on 2026-02-11"]


def test_a_line_that_the_owner_deleted_does_not_come_back_with_an_edit(life, settings):
    said = life.say("I love ska")
    life.dream()
    (settings.memory_dir / life.facts()[0].path).write_text("")
    life.home.memory.journal.revise(said, "I love ska. I live in Pau", life.home.now())
    life.dream()
    assert life.texts() == ["I live in Pau"]


def test_what_is_noticed_about_people_waits_until_a_dream_settles_it(life):
    session = [life.say("Marta works at Acme"), life.say("I live in Pau")]
    session.append(life.say("Marta got a job at Hooli"))
    for _ in range(2):
        notice_people(life.home.memory, session, life.home.now())
    assert (life.texts(), len(life.texts("pending"))) == ([], 2)
    life.dream()
    assert life.texts() == ["I live in Pau", "Marta got a job at Hooli"]
    assert (life.texts("superseded"), life.texts("pending")) == (["Marta works at Acme"], [])


def test_a_noticed_fact_that_was_rejected_is_not_dreamt_up_again(life):
    notice_people(life.home.memory, [life.say("Marta works at Acme")], life.home.now())
    review.reject(life.home, [fact.id for fact in life.facts("pending")])
    life.dream()
    assert life.texts() == []


def test_a_name_that_no_list_has_is_recognised(life):
    life.say("Winston Abernathy plays the cello", "Spotify plays the cello")
    dreams.dream(life.home)
    assert life.texts() == ["Winston Abernathy plays the cello"]


@pytest.mark.parametrize("name", ["spring", "lowercase", "wordy", "trades"])
def test_rules_get_three_quarters_of_a_story_right_with_no_junk(life, name):
    folder = None if name == "spring" else Path(__file__).parent / "stories"
    score = score_model(life.home, Story.read(name, folder))
    assert score.right >= 0.75 * score.of
    assert (score.junk, score.settled) == (0, True)


def test_rules_meet_the_reference_story(life, shared):
    score = score_model(life.home, Story.read("month", shared / "dream"))
    assert score.right >= 19
    assert (score.junk, score.settled) == (0, True)
