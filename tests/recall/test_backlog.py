"""A large import is embedded in order of worth, and can be stopped and taken up again."""

import pytest

from dormouse.models.onnx_bert import Bert
from dormouse.progress import StageProgress
from dormouse.recall import Stage, recall
from dormouse.recall.index import backlog
from dormouse.recall.index.background import IndexingLock


class InterruptedHereError(Exception):
    pass


@pytest.fixture
def embedded(home, monkeypatch):
    """The texts that reach the embedder from now on, one passage at a time."""
    home.recall.embed(["loaded"])
    texts, encode = [], Bert.encode
    monkeypatch.setattr(backlog, "_MOST_ROWS", 1)
    monkeypatch.setattr(Bert, "encode", lambda self, some: texts.extend(some) or encode(self, some))
    return texts


def test_notes_come_first_then_the_owner_newest_first_and_long_replies_last(
    home, say, write, embedded
):
    say("lengthy " * 50, 1, origin="assistant")
    say("brief reply", 2, origin="assistant")
    say("hers", 3, origin="other")
    say("older words", 400)
    say("newer words", 30)
    write("garden.md", "- roses by the wall\n")
    home.recall.sync()

    marks = ("roses", "newer", "older", "hers", "brief", "lengthy")
    order = [mark for text in embedded for mark in marks if mark in text]
    assert tuple(dict.fromkeys(order)) == marks


def test_keywords_need_no_embedding_and_the_owners_words_no_reply(home, say, embedded):
    say("the canoe is at the mill")
    say("I have noted the canoe.", origin="assistant")
    home.recall.sync(through=Stage.KEYWORDS)
    assert (embedded, home.recall.health().passages) == ([], 2)

    home.recall.sync(through=Stage.OWN_WORDS)
    assert embedded == ["passage: Maren: the canoe is at the mill"]


def test_after_a_stop_and_a_restart_nothing_is_embedded_twice(home, open_home, say, embedded):
    for number in range(6):
        say(f"message number {number}", number)

    def stop_half_way(done, total):
        if 2 * done >= total:
            raise InterruptedHereError

    with pytest.raises(InterruptedHereError):
        home.recall.sync(stop_half_way, Stage.OWN_WORDS)
    assert home.recall.health().embedded == 3
    restarted = open_home().recall
    restarted.sync()
    assert len(embedded) == len(set(embedded)) == restarted.health().embedded == 6


def test_while_a_backlog_is_postponed_new_messages_are_still_embedded(home, say, embedded):
    say("an old message", 400, origin="other")
    home.recall.sync(through=Stage.OWN_WORDS)
    home.recall.postpone_backlog()
    say("a new message", 0)
    home.recall.sync()
    assert embedded == ["passage: Maren: a new message"]

    home.recall.resume_backlog()
    home.recall.sync()
    assert embedded[1:] == ["passage: Ilse: an old message"]


@pytest.mark.parametrize(("command", "limit"), [("search", "SHORT_WAIT"), ("recall", "LONG_WAIT")])
def test_a_long_backlog_is_named_and_not_waited_for(
    say, dormouse, embedded, monkeypatch, command, limit
):
    for name in {"SHORT_WAIT", limit}:
        monkeypatch.setattr(recall, name, 10)
    say("my canoe is at the mill")
    found = dormouse(command, "where is my canoe")

    assert "at the mill" in found.out
    assert "still reading 1 of 1 passages" in found.err
    assert not [text for text in embedded if "mill" in text]


def test_the_indexing_lock_is_seen_by_others_until_it_is_released(tmp_path):
    mine, theirs = IndexingLock(tmp_path / "lock"), IndexingLock(tmp_path / "lock")
    with mine.held():
        assert theirs.is_held()
    assert not theirs.is_held()


@pytest.mark.parametrize(
    ("seconds", "line"),
    [
        (0.1, "Reading: 60%"),
        (2, "Reading: 60%, under a minute left"),
        (60, "Reading: 60%, about 4 minutes left"),
        (640, "Reading: 60%, about 45 minutes left"),
        (3600, "Reading: 60%, about 4 hours left"),
    ],
)
def test_the_time_left_comes_from_the_rate_since_the_first_report(seconds, line):
    stage = StageProgress("Reading", iter([0, seconds]).__next__)
    stage.tell(500, 1000)
    stage.tell(600, 1000)
    assert stage.line() == line
