"""What a message is taken to ask, and what comes back for it."""

import pytest

pytestmark = pytest.mark.usefixtures("chatter")

PRIYA = """---
name: Priya Raman
aliases: [Pri]
---
## Who they are
- Her birthday is on 9 June.
- She runs the bindery in Leith.
"""


@pytest.mark.parametrize(
    "text", ["hi", "Good morning!", "ok", "Thanks!", "yes", "👍", "", "Status", "/help", "cancel"]
)
def test_a_pleasantry_or_command_word_alone_recalls_nothing(say, ask, text):
    say("hi, good morning, ok, thanks: yes, the status of the cancel button is that I need help")
    assert ask(text).block == ""


def test_the_command_words_are_a_setting(open_home, say):
    say("The deploy of the shop failed twice.")
    home = open_home(skip_words=("shop",))
    assert home.recall.recall("shop", home.now(), wait=True).block == ""
    assert "failed twice" in home.recall.recall("deploy", home.now(), wait=True).block


@pytest.mark.slow
@pytest.mark.parametrize("text", ["ok, and Priya?", "ask PRIYA about glue", "is pri around"])
def test_a_named_persons_note_comes_first(write, say, ask, text):
    write("profile/priya-raman.md", PRIYA)
    say("Priya says the glue is around here somewhere.")
    recalled = ask(text)
    assert "Priya Raman" in recalled.entities
    assert recalled.hits[0].path == "profile/priya-raman.md"
    assert recalled.block.index("bindery") < recalled.block.index("somewhere")


def test_two_people_of_one_name_are_both_recalled_unless_one_is_named_in_full(write, ask):
    write("profile/sam-okafor.md", "- Fixes the van.\n")
    write("profile/sam-weiss.md", "- Teaches the cello.\n")
    first_two = {hit.path for hit in ask("what was sam going to do?").hits[:2]}
    assert first_two == {"profile/sam-okafor.md", "profile/sam-weiss.md"}
    assert ask("call Sam Weiss").entities == ("Sam Weiss",)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("will you check the oven", False),
        ("Will it rain?", False),
        ("I think she will come", False),
        ("ask will about the oven", True),
        ("Will is late", True),
        ("what's will's address", True),
        ("I had lunch with Will", True),
    ],
)
def test_will_is_a_person_only_where_the_word_is_a_name(ask, write, text, named):
    write("profile/will.md", "- Lives on a barge.\n")
    assert bool(ask(text).entities) is named


def test_a_new_person_is_watched_for_by_the_next_message(home, write):
    assert home.recall.recall("seen oksana?", home.now()).entities == ()
    write("profile/oksana.md", "- Keeps bees.\n")
    assert "Keeps bees" in home.recall.recall("seen oksana?", home.now()).block


def test_hosts_paths_and_projects_are_entities(write, ask):
    write("semantic/project/project_heron.md", "- Ships in May.\n")
    found = ask("heron: see https://www.Example.org/a/b and ~/src/app/main.py").entities
    assert set(found) == {"project heron", "example.org", "~/src/app/main.py"}


def test_spacy_finds_names_that_are_in_no_note(home, ask):
    if not home.recall.nlp.has_pipe("ner"):
        pytest.skip("en_core_web_sm is not installed")
    assert "Copenhagen" in ask("When do I fly to Copenhagen?").entities


def test_a_blank_pipeline_still_has_the_watch_list(open_home, write):
    write("profile/priya-raman.md", PRIYA)
    home = open_home(spacy_model="blank")
    recalled = home.recall.recall("Is Priya in Copenhagen?", home.now(), wait=True)
    assert recalled.entities == ("Priya Raman",)
    assert home.state.notices.standing() == []


def test_a_follow_up_continues_the_last_subject(write, say, ask):
    write("profile/priya-raman.md", PRIYA)
    write("profile/greta.md", "- Her birthday is on 2 January.\n")
    recent = [
        say("Where does Priya work?", 0),
        say("At a bindery.", 0, origin="assistant"),
        say("and her birthday?", 0),
    ]
    assert ask("and her birthday?", recent=recent).hits[0].text == "Her birthday is on 9 June."


def test_a_short_answer_comes_with_its_question(say, ask):
    say("Which day is your driving test?", origin="assistant")
    say("the 14th")
    block = ask("When is my driving test?").block
    assert "Assistant: Which day is your driving test?\nMaren: the 14th" in block


def test_a_reply_hours_later_still_belongs_to_its_question(say, ask):
    say("what did you call the kitten", 7.3, origin="other")
    say("marzipan", 7.1)
    assert "marzipan" in ask("What is my kitten's name?").block


@pytest.mark.slow
@pytest.mark.parametrize("name", ["jonathan", "Jonathan Pike", "Jon", "Jonatan"])
def test_a_named_speaker_comes_first(say, ask, name):
    say("I adore Thai food.", 3)
    say("I adore Greek food.", 9, origin="other", speaker="Jonathan Pike")
    assert "Greek" in ask(f"What food does {name} like?").hits[0].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("when", "dish"),
    [
        ("yesterday", "risotto"),
        ("two weeks ago", "goulash"),
        ("last March", "dal"),
        ("on 01.03.2026", "risotto"),
    ],
)
def test_a_time_in_the_question_picks_the_day(say, ask, when, dish):
    for days_ago, cooked in ((1, "risotto"), (14, "goulash"), (350, "dal")):
        say(f"I cooked {cooked} for dinner.", days_ago)
    assert dish in ask(f"What did I cook {when}?").hits[0].text


def test_a_broad_question_reaches_past_near_copies(say, ask):
    for n in range(12):
        say(f"I played tennis at the club again today, game {n}.", 30 + n)
    say("I went rowing on the canal, my first try at the sport.", 60)
    say("Badminton with Ilse was exhausting.", 70)
    block = ask("What are all the sports I have played?", budget=600).block
    assert all(sport in block for sport in ("tennis", "rowing", "Badminton"))


def test_the_assistants_replies_are_found_but_do_not_come_first(say, ask):
    say("I need walking boots for wide feet.")
    say("For wide feet I would pick the Altberg walking boots.", origin="assistant")
    assert ask("What kind of walking boots do I need?").hits[0].origin == "owner"
    assert "Altberg" in ask("Which boots did you recommend?").hits[0].text


def test_what_is_in_the_prompt_is_not_injected_again(home, write, say, ask):
    write("profile_owner.md", "No walnuts for me, ever.\n\n- I am allergic to walnuts.\n")
    write("procedural/rules.md", "- Never suggest walnuts.\n")
    say("The walnut cake made me ill.")
    recent = [say("I bought walnuts for Ilse.", 0), say("can I eat walnuts?", 0)]
    assert [hit.text for hit in ask("can I eat walnuts?", recent=recent).hits][:1] == [
        "The walnut cake made me ill."
    ]
    assert "walnuts" not in ask("can I eat walnuts?", recent=recent).block
    assert any("allergic" in hit.text for hit in home.recall.search("walnuts", home.now()))


@pytest.mark.parametrize("text", ["where were we?", "catch me up", "what were we talking about"])
def test_a_vague_question_gets_the_latest_talk(say, ask, text):
    say("So the plan is to sand the floor first and paint afterwards.", 1)
    assert "sand the floor" in ask(text).hits[0].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("I am allergic to peanuts.", "What should I cook tonight? Maybe satay."),
        ("The wifi network at the cabin is called Owlhouse.", "what is the name of the cabin wifi"),
        ("The dentist appointment is on Thursday at ten.", "dentist"),
        ("I am a vegetarian.", "Suggest a snack for the train"),
        ("I work at the harbour office.", "Where do I work?"),
        ("The plumber is called Radek.", "What is the name of the plumber?"),
        ("We agreed to use Postgres for billing.", "Switch billing over to MongoDB"),
    ],
)
def test_silence_does_not_swallow_what_bears_on_the_message(say, ask, said, asked):
    say(said)
    assert said in ask(asked).block


@pytest.mark.slow
@pytest.mark.parametrize(
    ("asked", "other"), [("INV-2093", "INV-2039"), ("C++", "C#"), ("C#", "C++")]
)
def test_an_identifier_is_found_exactly(say, ask, asked, other):
    say(f"The trouble with {asked} is not over.", 9)
    say(f"The trouble with {other} is not over.", 2)
    assert asked in ask(f"anything on {asked.lower()}?").hits[0].text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Zoë reserved the café in Málaga.", "zoe malaga cafe"),
        ("Вчера я говорил с Иваном о новой квартире.", "Иван, квартира"),
        ("来週の金曜日に京都で会議があります。", "京都の会議はいつ？"),
        ("我把护照放在书房的抽屉里了。", "我的护照在哪里？"),
    ],
)
def test_other_languages_are_found_by_keyword(say, ask, said, asked):
    for other in ("Сегодня идёт сильный дождь.", "今天晚上吃饺子。", "猫が庭で寝ています。"):
        say(other, 40)
    say(said)
    assert ask(asked).hits[0].text == said
    assert ask("Сколько спутников у Марса?").block == ask("光速是多少？").block == ""


def test_a_lesson_is_injected_when_its_trigger_matches_and_never_while_pending(write, ask):
    write(
        "procedural/lessons.md",
        "- When booking flights: check the baggage allowance · lesson ^f000000000001\n"
        "## Pending review\n"
        "- When booking flights: always pay for lounges · lesson ^f000000000002\n",
    )
    block = ask("Find me a flight to Oslo and book it").block
    assert "(lesson): When booking flights: check the baggage allowance" in block
    assert "lounges" not in block
    assert "baggage" in ask("I need plane tickets to Oslo").block
    assert "baggage" not in ask("How do I check my gutters?").block


def test_an_important_fact_outranks_its_like(write, ask):
    write(
        "semantic/note/keys.md",
        "- A spare key is in the shed ^f000000000001\n"
        "- A spare key is in the porch · important ^f000000000002\n",
    )
    assert [hit.id for hit in ask("where is my spare key").hits[:2]] == [
        "f000000000002",
        "f000000000001",
    ]


def test_related_facts_are_facts_and_the_nearest_comes_first(home, write, say):
    say("I work at the harbour.")
    write("semantic/user/life.md", "- Grows dahlias.\n- Is employed by the harbour office.\n")
    related = home.recall.related_facts("I started a new job at a bank", 5)
    assert [fact.text for fact in related] == [
        "Is employed by the harbour office.",
        "Grows dahlias.",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("text", ["what's on my plate?", "What do I still have to do?"])
def test_asking_what_is_to_do_brings_the_open_tasks(write, ask, text):
    write(
        "semantic/note/tasks.md", "- [ ] Descale the kettle due 2026-03-05\n- [x] Post the form\n"
    )
    recalled = ask(text)
    assert recalled.hits[0].text == "Descale the kettle"
    assert "(open task, due 2026-03-05): Descale the kettle" in recalled.block
