"""What comes up when a message does not ask for it, and what stays out."""

import base64
import re

import pytest

from dormouse.forget import forget
from dormouse.memory import Evidence, changes, layout
from dormouse.notes.documents import file_document

pytestmark = pytest.mark.usefixtures("chatter")


@pytest.fixture
def family(write):
    people = {
        "sverre": "Sverre is my husband",
        "tuva": "Tuva is our youngest, nearly two",
        "eirik": "My son Eirik goes to the village school",
        "gunn": "She's my line manager at the harbour office",
        "aslaug": "Mother-in-law, lives in Voss",
        "berit": "My mother is called Berit",
        "odd": "Odd is my sister's husband",
        "runa": "Runa is my new osteopath",
        "leif": "My sister introduced us",
    }
    for name, fact in people.items():
        write(f"profile/{name}.md", f"- {fact}\n")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("hubby is off sick", {"Sverre"}),
        ("gift for my other half?", {"Sverre"}),
        ("the little one wont sleep", {"Tuva"}),
        ("taking the kids out", {"Tuva", "Eirik"}),
        ("my boss wants a word", {"Gunn"}),
        ("mother in law is visiting", {"Aslaug"}),
        ("motherinlaw is visiting", {"Aslaug"}),
        ("mother inlaws birthday", {"Aslaug"}),
        ("the step mum rang", {"Berit"}),
        ("tuvas shoes are too small", {"Tuva"}),
        ("going to eiriks", {"Eirik"}),
        ("what are the odds", set()),
        ("mum's coming over", {"Berit"}),
        ("when did i last see the osteopath", {"Runa"}),
        ("my manager is away", {"Gunn"}),
        ("package manager keeps crashing", set()),
        ("my sister rang", set()),
        ("ilse says her husband snores", set()),
        ("what is a baby swan called", set()),
    ],
)
def test_people_are_found_by_what_they_are_to_the_owner(family, ask, text, meant):
    assert set(ask(text).entities) == meant


@pytest.mark.parametrize("filed", ["under his name", "without his name", "not at all"])
def test_a_relatives_allergy_comes_up_with_their_medicine(write, say, ask, filed):
    if filed == "under his name":
        habits = "".join(f"- Sverre has a model boat, number {n}\n" for n in range(15))
        write("profile/sverre.md", f"- Sverre is my husband\n{habits}- Is allergic to penicillin\n")
    elif filed == "without his name":
        write("semantic/user/health.md", "- My husband is allergic to penicillin\n")
    else:
        say("turns out my husband is allergic to penicillin", 200)
    assert (
        "penicillin" in ask("hubbys got an ear infection, gp says co-amoxiclav", budget=500).block
    )


def test_a_taste_said_in_passing_comes_up_with_a_plan(say, ask):
    say(
        "The report went off to the auditors this afternoon, all ninety pages of it. "
        "Honestly I loathe getting up at dawn. "
        "Could you tidy up the covering letter and make the second paragraph a good deal shorter?",
        120,
    )
    block = ask("train at 5.40am or travel the evening before?").block
    assert "Tastes, constraints and goals:\n- 2025-11-02: Honestly I loathe getting up" in block
    assert "auditors" not in block
    assert ask("what is the chemical symbol for tin").block == ""


def test_an_event_or_a_request_is_not_listed_as_a_taste(write, say, ask):
    write("semantic/user/diary.md", "- Dinner at the Thai place on 2026-03-06\n")
    say("I adore Thai food and I cannot stand coriander.", 60)
    for days_ago, dish in enumerate(("curry", "noodle", "soup"), 40):
        say(f"can you find me a quiet {dish} restaurant", days_ago)
    block = ask("where shall we eat out next month").block
    tastes = re.search(r"goals:\n(- .*\n)+", block)
    assert "Thai place" in block and "adore" in block
    assert not tastes or not re.search("restaurant|Thai place", tastes[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("who owes me money right now?", True),
        ("what am I waiting on?", True),
        ("is there anybody i should be chasing", True),
        ("any bills ppl havent settled yet", True),
        ("waiting for the kettle to boil", False),
        ("how much money is there in the world", False),
    ],
)
def test_asking_what_is_outstanding_lists_every_open_thread(home, say, ask, text, listed):
    threads = ["Fjord Ltd has invoice 88", "Asked the council about the tree", "Ilse has my 40"]
    for number, thread in enumerate(threads):
        said = [Evidence.of(say(thread, 30 + number))]
        new = changes.add(layout.topic("user", "Open"), thread, said, marks=["open"])
        home.memory.apply([new], "dream", home.now())
    block = ask(text, always=home.recall.always(4000, home.now(), wait=True)).block
    assert ("Open threads, 3 in all" in block) == listed
    assert all(thread in block for thread in threads) == listed


@pytest.mark.slow
def test_a_fact_is_found_by_a_situation_that_is_never_shown(home, say, ask, traces_of):
    said = say("they found a factor V Leiden mutation", 90)
    new = changes.add(layout.topic("user", "Tests"), "Has factor V Leiden", [Evidence.of(said)])
    home.recall.note_situations(new.facts[0], ["long-haul flights", "choosing contraception"])
    home.memory.apply([new], "dream", home.now())
    block = ask("booking a flight to santiago, what should i pack").block
    assert "Leiden" in block
    assert "long-haul" not in block
    forget.forget(home, "contraception")
    assert traces_of("contracept") == []
    forget.forget(home, "leiden")
    assert traces_of("haul") == []


@pytest.mark.slow
@pytest.mark.parametrize("follow_up", ["OK, what do you recommend?", "any ideas then"])
def test_a_follow_up_keeps_what_was_recalled_for_its_subject(say, ask, follow_up):
    say("Last time in Trondheim the hotel by the fish market was awfully noisy.", 200)
    recent = [say("off to trondheim on friday", 0), say("Lovely!", 0, origin="assistant")]
    assert "fish market" in ask(follow_up, recent=[*recent, say(follow_up, 0)]).block
    assert "fish market" not in ask("who lent me the ladder", recent=recent).block


def test_each_thing_is_shown_once_and_filler_not_at_all(home, write, say, ask):
    write("semantic/note/tasks.md", "- [x] Buy paracetamol\n- [x] Buy oat milk\n")
    say("Did you sleep well?", 30, origin="assistant")
    say("not really", 30)
    for text, fact in [
        ("red wine gives me headaches", "Red wine gives me headaches"),
        (
            "screens give me a headache after dark, the optician blamed my old lenses",
            "Screens give me a headache",
        ),
    ]:
        new = changes.add(layout.topic("user", "Health"), fact, [Evidence.of(say(text, 50))])
        home.memory.apply([new], "dream", home.now())
    block = ask("why do i have a headache again").block.lower()
    assert (block.count("red wine"), block.count("screens"), block.count("optician")) == (1, 1, 1)
    assert not any(filler in block for filler in ("paracetamol", "oat milk", "not really"))
    assert "paracetamol" in ask("did i buy paracetamol").block


def test_a_document_is_recalled_once_and_its_frontmatter_never(home, ask):
    file_document(home, b"The boiler warranty runs for seven years.", "boiler.txt")
    block = ask("how long is my boiler warranty").block
    assert block.count("seven years") == 1
    assert block.count("\n- ") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Ilse lent me her harpsichord.", "who has a harpsicord"),
        ("We are on KL 1186 out of Bergen.", "kl1186"),
        ("We are on KL1186 out of Bergen.", "KL 1186"),
        ("The policy is number 7730158842.", "the one ending 8842"),
        ("הסולם נמצא במרתף", "מרתף"),
        ("יש לנו מרתף קטן", "מה במרתף"),
        ("المفتاح بالمطبخ", "مطبخ"),
        ("열쇠는 차에 있어요", "차"),
    ],
)
def test_a_word_is_found_however_it_is_typed(say, ask, said, asked):
    say(said)
    assert said in ask(asked).block


@pytest.mark.slow
def test_a_row_of_a_long_table_comes_with_its_header(write, ask):
    rows = "".join(f"| Shelf {n} | crate {n} | {1900 + n} |\n" for n in range(100))
    rows = rows.replace("crate 71", "sextant")
    write("store.md", f"What is where.\n\n| Place | Thing | Bought |\n|---|---|---|\n{rows}")
    block = ask("where is my sextant", budget=400).block
    assert "| Place | Thing | Bought |" in block
    assert "| Shelf 71 | sextant | 1971 |" in block


@pytest.mark.slow
@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_a_pasted_picture_is_not_indexed(home, write, ask, encode):
    picture = encode(bytes(range(256)) * 40).decode()
    write("shed.md", f"The shed has a turf roof.\n\n![](data:image/png;base64,{picture})\n")
    hits = [hit.text for hit in ask("my shed roof").hits if hit.path == "shed.md"]
    assert [text[:25] for text in hits if len(text) < 40] == ["The shed has a turf roof."]
    assert home.recall.health().passages == 8
