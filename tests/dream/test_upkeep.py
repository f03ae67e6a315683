"""Rules and procedures that are proposed, monthly summaries, and MEMORY.md."""

import re
from datetime import datetime

import pytest

from dormouse.notes import review

DEPLOYS = [
    "When deploying the shop: run the migrations first",
    "When deploying on a Friday: tell support",
    "When a deploy fails: roll back before debugging",
    "When deploying a hotfix: tag the commit",
    "When deploying to production: watch the error rate",
]


def correct(life, words):
    life.say("Here you are.", origin="assistant")
    life.say(words)
    life.dream()


@pytest.mark.slow
def test_a_correction_made_three_times_is_proposed_as_a_rule_once(life):
    for words in ("no, use kilometres", "stop apologising", "In kilometres please"):
        correct(life, words)
    assert life.texts("pending") == []
    correct(life, "I said use kilometres")
    (rule,) = life.facts("pending")
    assert (rule.text, rule.path, len(rule.sources)) == ("Use kilometres", "procedural/rules.md", 3)
    assert life.texts() == []

    review.reject(life.home, [rule.id])
    correct(life, "no, use kilometres")
    assert life.texts("pending") == []


@pytest.mark.slow
def test_five_related_lessons_are_proposed_as_one_procedure(life, write):
    def learn(lessons):
        lines = (f"- {text} · lesson ^f{number:012}\n" for number, text in enumerate(lessons))
        write("procedural/lessons.md", "".join(lines))
        life.dream()

    learn(["When baking bread: weigh the water", *DEPLOYS[:4]])
    assert life.texts("pending") == []
    for _ in range(2):
        learn(["When baking bread: weigh the water", *DEPLOYS])
    (procedure,) = life.facts("pending")
    assert all(lesson.partition(": ")[2] in procedure.text for lesson in DEPLOYS)
    assert "water" not in procedure.text


@pytest.mark.slow
def test_a_month_is_summarised_once_in_a_dream_with_news_30_days_after_it(life, settings):
    said = life.say("I love ska", at=datetime.fromisoformat("2026-02-10T12:00+01:00"))
    summary, journal = settings.memory_dir / "semantic/journal/2026-02.md", life.tree()[said.path]
    life.clock.advance(days=26)
    life.dream()
    life.dream()
    assert not summary.exists()

    life.say("hello")
    life.dream()
    (link,) = re.findall(r"I love ska \(\[source\]\((.*)#\^" + said.id, summary.read_text())
    assert (summary.parent / link).read_bytes() == journal
    assert life.texts() == ["I love ska"]

    summary.unlink()
    life.say("hello again")
    life.dream()
    assert not summary.exists()


@pytest.mark.slow
def test_the_index_keeps_its_limits_shares_them_and_says_what_it_left_out(life, write):
    for number in range(260):
        write(f"semantic/note/заметка-{number}.md", f"- {'очень длинная строка ' * 9}\n")
    write("profile/hugo.md", "- Restores clocks\n")
    write("semantic/project/wren.md", "- Uses Flutter\n")
    life.home.recall.sync = lambda through: None  # Embedding 260 notes is not what is tested.
    life.dream()
    index = life.tree()["MEMORY.md"]
    assert len(index) <= 25_000
    assert len(index.splitlines()) <= 200
    assert b"(profile/hugo.md)" in index
    assert b"(semantic/project/wren.md)" in index
    left_out = int(re.search(rb"Left out: (\d+)", index)[1])
    assert left_out + index.count(b"(semantic/note/") == 260


def test_what_somebody_wrote_in_the_index_is_moved_to_a_note(life, write):
    index = write("MEMORY.md", "# Mine\n- The stopcock is under the stairs\n")
    life.dream()
    index.write_text(index.read_text() + "- The fuse box is in the porch\n")
    life.dream()
    assert life.texts() == ["The fuse box is in the porch", "The stopcock is under the stairs"]
    assert life.dream().changes == ()


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_are_dreamt_over_like_any_other(life, write, encoding):
    def resave(path, text):
        write(path, text.replace("\n", "\r\n").encode(encoding))

    resave("profile/zoe.md", "# Zoë\n- 2026-01-05: Lives in Besançon\n")
    life.dream()
    resave("MEMORY.md", life.tree()["MEMORY.md"].decode())
    life.say("zoe moved to Nîmes")
    assert [change.kind for change in life.dream().changes] == ["supersede"]
    assert life.texts() == ["Zoë moved to Nîmes"]
