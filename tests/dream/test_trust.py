"""Preview, review, the digest and undo."""

from datetime import date

import pytest

from dormouse.errors import NotFoundError
from dormouse.forget import forget
from dormouse.notes import dreams
from tests.dream.life import finds

SKIFF = {"text": "I built a skiff", "quote": "built a skiff"}


def overnight(life, *said):
    life.sessions(5)
    life.say(*said)
    life.clock.now = life.clock.now.replace(hour=3)
    return life.dream(if_due=True)


def test_a_preview_shows_the_true_diff_and_touches_no_memory(life, write):
    write("profile_owner.md", "- 2026-01-05: I live in Pau\n")
    life.say("We moved to Nantes", "I love ska")
    before = life.tree()
    preview = dreams.preview(life.home)
    assert life.tree() == before
    assert "-- 2026-01-05: I live in Pau" in preview.diff

    assert dreams.approve(life.home, preview.plan).changes == preview.changes
    added = {line[1:] for line in preview.diff.splitlines() if line[:1] == "+" != line[1:2]}
    assert added == {line for note in life.notes().values() for line in note.decode().splitlines()}
    assert life.waiting() == []


@pytest.mark.slow
@pytest.mark.parametrize("approving", [True, False])
def test_a_previewed_plan_is_not_paid_for_again(modelled, provider, approving):
    modelled.say("built a skiff over the winter")
    provider.queue(finds(SKIFF))
    preview = dreams.preview(modelled.home)
    assert dreams.preview(modelled.home).changes == preview.changes
    plan = dreams.held(modelled.home).plan
    done = dreams.approve(modelled.home, plan) if approving else modelled.dream()
    assert (done.changes, done.cost_usd, len(provider.requests)) == (preview.changes, 0, 1)
    assert modelled.texts() == ["I built a skiff"]
    assert not dreams.approve(modelled.home, plan).ran


def test_a_hand_edit_after_a_preview_wins_and_the_message_is_read_again(life, write):
    write("profile_owner.md", "- 2026-01-05: I live in Pau\n")
    life.say("We moved to Nantes", "I love ska")
    plan = dreams.preview(life.home).plan
    write("profile_owner.md", "- 2026-01-05: I live in Pau, by the river\n")
    assert "no longer fit" in dreams.approve(life.home, plan).reason
    assert life.texts() == ["I live in Pau, by the river", "I love ska"]
    assert life.waiting() == ["We moved to Nantes"]


def test_a_message_edited_after_a_preview_is_not_filed_as_it_was(life):
    said = life.say("I live in Pau")
    plan = dreams.preview(life.home).plan
    life.home.memory.journal.revise(said, "I live in Dax", life.home.now())
    dreams.approve(life.home, plan)
    life.dream()
    assert (life.texts(), life.texts("superseded")) == (["I live in Dax"], [])


def test_review_mode_holds_a_dream_until_it_is_approved(live):
    life = live(dream_model="none", dream_review=True)
    held = overnight(life, "I love ska")
    assert life.texts() == []
    life.clock.advance(hours=6)
    assert dreams.digest(life.home).plan == held.plan
    assert not life.dream(force=True).ran
    dreams.approve(life.home, held.plan)
    assert life.texts() == ["I love ska"]


def test_a_rejected_dream_is_not_proposed_again(live):
    life = live(dream_model="none", dream_review=True)
    life.say("I love ska")
    plan = life.dream().plan
    assert dreams.reject(life.home, plan)
    assert not dreams.reject(life.home, plan)
    assert (life.dream().plan, life.texts()) == (None, [])


def test_in_review_mode_a_dream_that_finds_nothing_needs_no_approval(live):
    life = live(dream_model="none", dream_review=True)
    life.say("hello")
    assert (life.dream().plan, life.waiting()) == (None, [])


def test_the_digest_comes_in_the_morning_once_with_the_cost(life):
    outcome = overnight(life, "I love ska")
    assert dreams.digest(life.home) is None
    life.clock.advance(hours=5)
    digest = dreams.digest(life.home)
    assert digest.sentences == ("I filed 1 new fact.", "Added “I love ska”.", "It cost nothing.")
    assert dreams.changes_of(life.home, digest.run) == outcome.changes
    dreams.digest_sent(life.home, digest)
    assert dreams.digest(life.home) is None


@pytest.mark.slow
@pytest.mark.parametrize(("said", "switched_on"), [("hello", True), ("I love ska", False)])
def test_no_digest_after_a_quiet_night_or_when_switched_off(live, said, switched_on):
    life = live(dream_model="none", digest=switched_on)
    assert overnight(life, said).ran
    life.clock.advance(hours=6)
    assert dreams.digest(life.home) is None


def test_stale_notes_are_asked_about_a_few_at_a_time_until_confirmed(life, write):
    for name in "abcde":
        write(f"semantic/note/{name}.md", f"---\nttl_days: 30\n---\n- 2025-06-01: Shed {name}\n")
    overnight(life, "I love ska")
    life.clock.advance(hours=6)
    digest = dreams.digest(life.home)
    assert [question.path[-4] for question in digest.questions] == ["a", "b", "c"]
    dreams.digest_sent(life.home, digest)
    assert [question.path[-4] for question in dreams.questions(life.home)] == ["d", "e"]

    dreams.confirm(life.home, "semantic/note/d.md")
    assert life.home.memory.notes.get("semantic/note/d.md").last_verified == date(2026, 3, 3)
    assert [question.path[-4] for question in dreams.questions(life.home)] == ["e"]
    with pytest.raises(NotFoundError):
        dreams.confirm(life.home, ".private/x.md")


def test_undoing_one_change_keeps_later_ones_and_hand_edits_and_is_not_redone(life, settings):
    life.say("I love ska", "I love figs")
    first, _ = life.dream().changes
    note = settings.memory_dir / first.path
    note.write_text(note.read_text() + "- I love rain\n")
    life.home.memory.undo([first.id])
    life.dream()
    assert life.texts() == ["I love figs", "I love rain"]


def test_forget_reaches_reports_the_index_and_a_waiting_plan(life, traces_of):
    life.say("I work at Quillon")
    life.dream()
    life.say("My brother Hugo works at Quillon")
    dreams.preview(life.home)
    forget.forget(life.home, "Quillon")
    life.dream()
    assert traces_of("Quillon") == []


def test_the_command_previews_approves_and_rests(life, dormouse):
    life.say("I love ska")
    now = ("--now", "2026-03-03T03:00:00+01:00")
    assert "+- 2026-03-02: I love ska" in dormouse("dream", "--dry-run", *now).out
    done = dormouse("dream", "--approve", "--json", *now).json
    assert (done["ran"], done["reason"], done["cost_usd"]) == (True, None, 0)
    assert [set(change) for change in done["changes"]] == [{"id", "kind", "path", "summary"}]
    assert "resting" in dormouse("dream", "--json", *now).json["reason"]
    assert dormouse("dream", "--approve").code == 1
    assert dormouse("dream", "--approve", "--dry-run").code == 2


def test_the_command_fails_in_one_line_when_the_provider_does(
    life, dormouse, provider, monkeypatch
):
    for name, value in provider.environment().items():
        monkeypatch.setenv(name, value)
    life.say("I love ska")
    provider.fail(401)
    run = dormouse("dream")
    assert (run.code, len(run.err.splitlines())) == (1, 1)
