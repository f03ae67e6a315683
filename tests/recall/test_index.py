"""The index follows the tree, mends itself, and is never what a reply waits for."""

import random
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from dormouse.errors import StorageError
from dormouse.models.onnx_bert import Bert
from dormouse.notes.messages import new_message
from dormouse.recall import Stage

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def embedded(home, monkeypatch):
    """The texts that reach the embedder from now on."""
    home.recall.embed(["loaded"])
    texts, encode = [], Bert.encode
    monkeypatch.setattr(Bert, "encode", lambda self, some: texts.extend(some) or encode(self, some))
    return texts


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def remove_index(settings):
    for file in settings.data_dir.glob("index.sqlite*"):
        file.unlink()


def test_an_edit_embeds_only_the_text_that_changed(home, write, say, embedded):
    write("garden.md", "- Roses by the wall.\n- Leeks in the far bed.\n")
    say("The frost took the beans.")
    home.recall.sync()
    embedded.clear()
    write("garden.md", "- A pond is planned.\n- Roses by the wall.\n- Leeks in the far bed.\n")
    say("Sowed them again.")
    home.recall.sync()
    assert sorted(embedded) == [
        "passage: A pond is planned.",
        "passage: Maren: Sowed them again.",
        "passage: garden: A pond is planned.",
    ]


def test_only_what_is_in_the_prompt_may_wait_to_be_indexed(home, say, monkeypatch):
    monkeypatch.setattr(home.recall, "start", lambda: None)  # nothing catches up in the background

    def block(*recent):
        return home.recall.recall("which tyres do I have", home.now(), recent=recent).block

    first = say("My tyres are from Vredestein.", 0)
    assert "Vredestein" in block()
    second = say("My spare tyres are from Nokian.", 0)
    assert "Nokian" not in block(second)
    assert "Nokian" in block()
    say("My bicycle tyres are from Schwalbe.", 0)
    assert "Schwalbe" in block(say("Tyres again.", 0))
    day = home.settings.memory_dir / first.path
    day.write_text(day.read_text().replace("Vredestein", "Pirelli"))
    assert "Pirelli" in block(say("And tyres once more.", 0))


def test_a_hand_edit_is_searchable_by_the_next_message(home, write):
    file = write("car.md", "- The tyres are from Vredestein.\n")
    home.recall.sync()
    write("car.md", "- The tyres are from Nokian.\n")
    block = home.recall.recall("which tyres do I have", home.now()).block
    assert "Nokian" in block
    assert "Vredestein" not in block
    file.unlink()
    assert home.recall.recall("which tyres do I have", home.now()).block == ""


def test_a_turn_reads_no_file_that_has_not_changed(home, write, say, monkeypatch):
    write("car.md", "- The tyres are from Nokian.\n")
    say("I washed the car.")
    home.recall.recall("my car", home.now(), wait=True)
    read, read_bytes = [], home.memory.tree.read_bytes
    monkeypatch.setattr(home.memory.tree, "read_bytes", lambda p: read.append(p) or read_bytes(p))
    assert "Nokian" in home.recall.recall("my tyres", home.now()).block
    assert read == []


def test_only_the_latest_revision_of_a_message_is_recalled(home, say, ask):
    message = say("My flight is on Tuesday.")
    ask("my flight")
    home.memory.journal.revise(message, "My flight is on Thursday.", home.now())
    assert [hit.text for hit in ask("my flight").hits] == ["My flight is on Thursday."]


def test_private_files_and_the_generated_index_are_not_searched(home, write):
    write(".private/diary.md", "- The emerald is in the teapot.\n")
    write("MEMORY.md", "- The emerald is in the teapot.\n")
    assert home.recall.search("emerald teapot", home.now(), wait=True) == []


def test_a_remark_typed_into_the_journal_is_found(home, write):
    write("episodic/2026-02-01.md", "# 2026-02-01\n\nSaw an otter by the weir.\n")
    (hit,) = home.recall.search("otter", home.now(), wait=True)
    assert (hit.text, str(hit.day)) == ("Saw an otter by the weir.", "2026-02-01")


@pytest.mark.slow
def test_an_incremental_index_equals_a_fresh_one(home, open_home, write, say):
    dice, said = random.Random(7), []
    things = ["kayak", "violin", "boiler", "passport", "kiln"]
    for step in range(40):
        text = f"The {dice.choice(things)} needs {dice.choice(['paint', 'money', 'a cover'])}."
        if (roll := dice.random()) < 0.5 or not said:
            said.append(say(text, dice.randrange(4), origin=dice.choice(["owner", "other"])))
        elif roll < 0.65:
            home.memory.journal.revise(dice.choice(said), text, home.now())
        elif roll < 0.9:
            write(f"{dice.choice(things)}.md", f"- {text}\n- Step {step}.\n")
        else:
            write(f"{dice.choice(things)}.md", "").unlink()
        home.recall.recall("my kayak", home.now(), wait=True)

    def answers(of):
        recalled = (of.recall.recall(f"my {thing}", of.now(), wait=True) for thing in things)
        return [(r.block, {hit.id: round(hit.score, 1) for hit in r.hits}) for r in recalled]

    incremental = answers(home)
    remove_index(home.settings)
    assert answers(open_home()) == incremental


@pytest.mark.parametrize("damage", ["garbage", "cut short", "pages overwritten"])
def test_a_damaged_index_is_rebuilt_while_recall_goes_on(home, open_home, say, damage):
    say("The spare key is with Radek.")
    home.recall.sync()
    home.recall.close()
    file = home.settings.data_dir / "index.sqlite"
    whole = file.read_bytes()
    file.write_bytes(
        {
            "garbage": b"not a database" * 500,
            "cut short": whole[:5000],
            "pages overwritten": whole[:8192] + b"\xa5" * (len(whole) - 8192),
        }[damage]
    )
    again = open_home()
    assert "Radek" in again.recall.recall("who has my spare key", again.now()).block
    assert ["rebuilt" in notice.text for notice in again.state.notices.untold()] == [True]


def test_an_index_deleted_under_a_running_program_comes_back(home, say, ask):
    say("The spare key is with Radek.")
    ask("my spare key")
    remove_index(home.settings)
    assert "Radek" in ask("my spare key").block
    assert home.recall.health().embedded == 1


@pytest.mark.slow
def test_another_embedder_of_the_same_width_never_sees_the_old_vectors(home, open_home, say):
    say("The spare key is with Radek.")
    home.recall.sync()
    changed = open_home(embedder=MINILM)
    assert changed.recall.health().embedded == 0
    assert "Radek" in changed.recall.recall("who has my spare key", changed.now()).block
    changed.recall.sync()
    assert changed.recall.health().embedded == 1


@pytest.mark.slow
def test_when_the_embedder_hangs_keywords_answer(open_home, say, monkeypatch):
    say("The spare key is with Radek.")
    home = open_home(recall_deadline=0.3)
    home.recall.sync()
    released, encode = threading.Event(), Bert.encode
    monkeypatch.setattr(Bert, "encode", lambda *given: released.wait(60) and encode(*given))
    try:
        earlier = [new_message(home, "I locked myself out")]
        assert "Radek" in home.recall.recall("and the spare key?", home.now(), recent=earlier).block
        assert not home.state.notices.untold()
        assert "Radek" in home.recall.recall("with whom did I leave the key?", home.now()).block
        assert ["stalled" in notice.text for notice in home.state.notices.untold()] == [True]
    finally:
        released.set()


def test_with_no_embedder_keywords_answer_and_the_owner_is_told_once(without_embedder, say):
    home = without_embedder
    say("我下个月要去上海出差。")
    say("新しいiPhoneを買った", 9)
    say("The spare key is with Radek.", 11)
    for question, found in (("上海", "出差"), ("iphone", "買った"), ("who has the keys?", "Radek")):
        (hit,) = home.recall.recall(question, home.now(), wait=True).hits
        assert found in hit.text
    assert home.recall.recall("Who invented the telephone?", home.now()).block == ""
    assert ["keywords alone" in notice.text for notice in home.state.notices.untold()] == [True]


@pytest.mark.slow
def test_everything_has_keywords_before_anything_is_embedded(home, without_embedder, say):
    for n in range(60):
        say(f"Crate number {n} went to the depot.", 60 - n)
    say("The zeppelin model is in the loft.", 300)
    found = []
    other = without_embedder.recall
    home.recall.sync(lambda *_: found.append(other.health()))
    assert found[0].passages == 61
    assert len(found) > 1


@pytest.mark.parametrize(
    "text", ['"', "a AND (b OR", "NEAR(x y) col:* ^z", "\0 \ud800 key", "x" * 99_999]
)
def test_no_message_is_search_syntax(say, ask, text):
    say("The spare key is with Radek.")
    assert "Radek" in ask(f"{text} my spare key").block


def test_a_purge_leaves_no_byte_of_what_has_gone(home, write, ask, traces_of):
    write("stays.md", "- Something that stays.\n")
    file = write("goes.md", "- Quillfeather owes me money.\n")
    home.recall.rate("who owes me", ask("who owes me").hits[0].id, True, [])
    file.unlink()
    home.recall.purge()
    assert traces_of("quillfeath") == []
    assert not (home.settings.memory_dir / ".dormouse/feedback.jsonl").exists()
    assert "stays" in ask("something that stays").block


@pytest.mark.slow
def test_processes_share_one_index(home, say, ask, write):
    for n in range(30):
        say(f"Crate number {n} went to the depot.", n)
    ask("my crates")
    write("loft.md", "- The zeppelin model is in the loft.\n")
    say("The zeppelin needs glue.", 99)
    command = [sys.executable, "-m", "dormouse", "search", "zeppelin"]
    others = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert all("needs glue" in other.communicate()[0] for other in others)
    assert ask("my zeppelin").block.count("zeppelin") == 2
    health = home.recall.health()
    assert (health.passages, health.embedded) == (33, 33)


@pytest.mark.slow
def test_indexing_goes_on_after_the_embedder_raises(home, say, monkeypatch):
    home.recall.embed(["loaded"])
    say("The spare key is with Radek.")
    told, encode = threading.Event(), Bert.encode
    monkeypatch.setattr(Bert, "encode", lambda *given: encode(*given) if told.is_set() else 1 / 0)
    home.recall.start()
    wait_until(lambda: any("Indexing failed" in n.text for n in home.state.notices.standing()))
    told.set()
    wait_until(lambda: home.recall.health().embedded == 1)
    wait_until(lambda: not any("Indexing" in n.text for n in home.state.notices.standing()))


def test_a_failed_query_does_not_cost_the_index(home, say, ask, monkeypatch):
    say("The spare key is with Radek.")
    ask("my spare key")
    with monkeypatch.context() as patched:
        patched.setattr("dormouse.recall.index.queries.PASSAGE_COLUMNS", "no_such_column")
        with pytest.raises(StorageError, match="no_such_column"):
            ask("my spare key")
    assert home.recall.health().embedded == 1


def test_an_older_index_is_rebuilt_in_silence_and_keeps_its_vectors(home, open_home, say):
    say("The spare key is with Radek.")
    home.recall.sync()
    home.recall.close()
    with closing(sqlite3.connect(home.settings.data_dir / "index.sqlite")) as db:
        db.execute("PRAGMA user_version = 1")
    again = open_home()
    assert again.recall.health().embedded == 1
    assert again.state.notices.untold() == []


def test_an_earlier_releases_index_leaves_no_text_behind(home, open_home, say):
    say("The spare key is with Radek.")
    home.recall.sync(through=Stage.KEYWORDS)
    home.close()
    data = home.settings.data_dir
    with closing(sqlite3.connect(data / "index.sqlite", isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("UPDATE passages SET text = ?", ("unmasked " * 9000,))
        db.execute("UPDATE passages SET text = 'unmasked'")
        db.execute("PRAGMA user_version = 2")
    assert open_home().recall.health().passages == 1
    assert not [file for file in data.glob("index.*") if b"unmasked" in file.read_bytes()]


def test_search_works_when_the_index_cannot_be_written(home, say):
    say("The spare key is with Radek.")
    (home.settings.data_dir / "index.sqlite").mkdir()
    assert "Radek" in home.recall.search("spare key", home.now(), wait=True)[0].text
    assert any("kept in memory" in notice.text for notice in home.state.notices.untold())
    with pytest.raises(StorageError):
        home.recall.purge()
