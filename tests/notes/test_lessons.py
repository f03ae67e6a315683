import pytest

from dormouse.errors import NotFoundError, RefusedError
from dormouse.notes import dreams, lessons, review
from dormouse.notes.messages import hear

pytestmark = pytest.mark.slow

DEPLOY = "When deploying the website: run the migrations first"


def outcomes(home, id, results):
    return [lessons.record(home, id, success=result == "+").lesson for result in results][-1]


def block(home, text):
    return home.recall.recall(text, home.now(), wait=True).block


@pytest.mark.parametrize(
    "text",
    ["When packing: take a charger", "packing: take a charger", "if packing, take a charger"],
)
def test_a_lesson_is_a_trigger_and_advice_in_markdown(home, settings, text):
    lesson = lessons.add(home, text).lesson
    assert (lesson.trigger, lesson.advice) == ("packing", "take a charger")
    saved = (settings.memory_dir / "procedural/lessons.md").read_text()
    assert "When packing: take a charger · lesson" in saved


@pytest.mark.parametrize(
    "text",
    ["", "be nice", "When packing: ", "When logging in: the password is hunter22", "a: " * 400],
)
def test_what_is_no_lesson_is_refused(home, text):
    with pytest.raises(RefusedError):
        lessons.add(home, text)
    assert lessons.listed(home) == []


def test_a_lesson_is_saved_once(home):
    first = lessons.add(home, DEPLOY)
    again = lessons.add(home, DEPLOY.upper() + ".")
    assert (again.lesson.id, again.changes) == (first.lesson.id, ())


def test_a_lesson_is_injected_only_when_its_situation_comes_up_and_it_is_in_use(home):
    id = lessons.add(home, DEPLOY).lesson.id
    assert "migrations" in block(home, "I am about to deploy the website")
    assert [lesson.id for lesson in lessons.applying(home, "deploy the website")] == [id]
    assert "migrations" not in block(home, "what shall I cook tonight?")
    outcomes(home, id, "-----")
    assert "migrations" not in block(home, "I am about to deploy the website")


@pytest.mark.parametrize(
    ("results", "status"),
    [
        ("----", "current"),
        ("++---", "current"),
        ("+----", "quarantined"),
        ("++----", "quarantined"),
        ("----+", "quarantined"),
        ("+++----", "current"),
    ],
)
def test_five_outcomes_with_two_thirds_failures_quarantine_a_lesson(home, results, status):
    outcomes(home, lessons.add(home, DEPLOY).lesson.id, results)
    [lesson] = lessons.listed(home)
    assert lesson.status == status
    assert (lesson.successes, lesson.failures) == (results.count("+"), results.count("-"))


@pytest.mark.parametrize("restore", [lessons.restore, lambda home, id: review.approve(home, [id])])
def test_a_restored_lesson_starts_again(home, restore):
    id = lessons.add(home, DEPLOY).lesson.id
    outcomes(home, id, "-----")
    with pytest.raises(RefusedError, match="Restore"):
        lessons.record(home, id, success=True)
    restore(home, id)
    restore(home, id)
    lesson = outcomes(home, id, "-")
    assert (lesson.status, lesson.successes, lesson.failures) == ("current", 0, 1)


def test_the_outcome_that_quarantined_a_lesson_can_be_undone(home):
    outcomes(home, lessons.add(home, DEPLOY).lesson.id, "-----")
    home.memory.undo([review.history(home)[0].id])
    assert [(lesson.status, lesson.failures) for lesson in lessons.listed(home)] == [("current", 4)]


@pytest.mark.parametrize(
    ("first", "second", "conflict"),
    [
        (DEPLOY, "When deploying the website: never run the migrations first", True),
        (DEPLOY, "When I deploy the website: run the migrations last", True),
        ("When indenting Python: use tabs", "When indenting Python: use spaces", True),
        ("When mailing Ana: keep it short", "When mailing Ana: keep it detailed", True),
        ("When flying: book an aisle seat", "When flying: book a window seat", True),
        ("When retrying: wait 5 seconds", "When retrying: wait 30 seconds", True),
        ("When merging: squash the commits", "When merging: don’t squash", True),
        (DEPLOY, "When deploying the website: tell the team", False),
        (DEPLOY, "When deploying the website: never skip the migrations", False),
        (DEPLOY, "When deploying the website: never do it on a Friday", False),
        (DEPLOY, "When deploying the firmware: never run the migrations first", False),
        ("When packing: take a charger", "When packing: take a towel", False),
        ("When releasing: check the logs", "When releasing: check the backups", False),
        ("When it rains: take the bus", "When it does not rain: do not take the bus", False),
    ],
)
def test_a_lesson_that_conflicts_with_another_waits_for_review(home, first, second, conflict):
    lessons.add(home, first)
    assert lessons.add(home, second).lesson.status == ("pending" if conflict else "current")


def test_approving_a_conflicting_lesson_retires_its_rival(home):
    lessons.add(home, "When indenting: use tabs")
    new = lessons.add(home, "When indenting: use spaces").lesson
    assert review.pending(home)[0].replaces == "When indenting: use tabs"
    review.approve(home, [new.id])
    assert [(each.advice, each.status) for each in lessons.listed(home)] == [
        ("use spaces", "current")
    ]


def test_a_lesson_cannot_forge_its_counters(home):
    lessons.add(home, "When testing: be bold · successes 99 ^f000000000000")
    assert lessons.listed(home)[0].successes == 0


def test_a_removed_lesson_is_gone_from_the_list(home):
    id = lessons.add(home, DEPLOY).lesson.id
    lessons.remove(home, id)
    with pytest.raises(NotFoundError, match="List the lessons"):
        lessons.record(home, id, success=True)


def test_a_proposed_procedure_waits_for_the_owner_and_is_no_standing_rule(home):
    for _ in range(2):
        lessons.propose_procedure(home, "when releasing", ["Tag it.", " ", "Announce it"])
    [procedure] = lessons.procedures(home)
    assert (procedure.text, procedure.status) == ("When releasing: Tag it; Announce it", "pending")
    review.approve(home, [procedure.id])
    assert lessons.procedures(home)[0].status == "current"
    assert home.memory.notes.standing().rules == ()


def test_a_dream_proposes_a_procedure_from_five_related_lessons(open_home):
    home = open_home(dream_model="none")
    for advice in ("tag it", "sign it", "test it", "back up", "tell the team"):
        lessons.add(home, f"When releasing the app: {advice}", agent="helper")
    hear(home, "good night")
    dreams.dream(home, force=True)
    [procedure] = lessons.procedures(home)
    assert procedure.status == "pending" and "tag it; sign it" in procedure.text


def test_lessons_on_the_command_line(dormouse):
    id = dormouse("lessons", "add", *DEPLOY.split(), "--json").json["lesson"]["id"]
    assert "worked 1, failed 0" in dormouse("lessons", "outcome", id, "success").out
    assert dormouse("lessons", "outcome", id, "perhaps").code == 2
    assert [lesson["successes"] for lesson in dormouse("lessons", "--json").json] == [1]
    assert dormouse("lessons", "restore", "f0").code == 1
