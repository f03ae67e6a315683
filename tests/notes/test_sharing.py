"""What reaches another agent, and what never does."""

import json

import pytest

from dormouse.errors import DormouseError
from dormouse.mcp.reading import AgentReadTools
from dormouse.memory import Evidence, changes, layout
from dormouse.notes import agents, always, facts, lessons, why
from dormouse.notes.messages import hear


def file(home, place, text, message):
    change = changes.add(place, text, [Evidence.of(message)])
    home.memory.apply([change], "dream", home.now())
    return change.facts[0]


def everything_read(home, ids, queries):
    tools = AgentReadTools(home)
    calls = [(agents.index, home), (tools.memory_links, "context", "Ines")]
    calls += [(tools.memory_fetch, [id]) for id in ids]
    calls += [(agents.flag, home, "helper", id, "no") for id in ids[:1]]
    calls += [(tools.memory_list, what) for what in ("pending", "history", "lessons", "stats")]
    for query in queries:
        calls += [(tools.memory_recall, query), (tools.memory_search, query)]
        calls += [(tools.memory_check, query), (tools.memory_links, "context", query)]
        calls += [(agents.recall_for_prompt, home, query, 4000)]
    told = []
    for call, *arguments in calls:
        try:
            told.append(str(call(*arguments)))
        except DormouseError:
            told.append("")
    return "\n".join(told).lower()


@pytest.mark.slow
def test_what_is_kept_out_reaches_an_agent_by_no_route(home, write, clock):
    told = hear(home, "ines has leukaemia, found out at the clinic. she still plays the cello")
    first = hear(home, "That is hard news, and a frightening diagnosis.", origin="assistant")
    old = file(home, layout.person("Ines"), "Ines has leukaemia", told)
    cello = file(home, layout.person("Ines"), "Ines plays the cello", told)
    clock.advance(days=3)
    facts.correct(home, old.id, "Ines is in remission and takes Glivec")
    (new,) = [fact for fact in home.memory.notes.facts() if "Glivec" in fact.text]
    asked = hear(home, "what shall i cook for ines")
    reworded = hear(home, "Skip grapefruit, given her oncology tablets.", origin="assistant")
    why.record(home, reworded.id, asked, [new.id])
    hear(home, "and a present?")
    later = hear(home, "Now that remission has come, a concert.", origin="assistant")
    write("semantic/project/glivec.md", "- Collect it on Mondays\n")
    write("plans.md", "The shed needs paint.\n\n## Care\n\nDrive Ines to get her glivec.\n")
    ids = [new.id, old.id, cello.id, told.id, first.id, reworded.id, later.id]
    queries = ["Ines", "Ines is ill", "hard news", "what to cook for ines", "a concert", "Mondays"]
    private = ["leukaemia", "clinic", "diagnosis", "remission", "glivec", "oncology"]
    before = everything_read(home, ids[1:], queries)
    assert [word for word in private if word not in before] == []

    always.choose(home, new.id, "keep out")
    after = everything_read(home, ids, queries)
    assert [word for word in private if word in after] == []
    assert "ines plays the cello" in after and "what shall i cook" in after
    assert "Glivec" in home.recall.recall("what does ines take?", home.now(), wait=True).block


def test_a_fact_that_is_allowed_again_is_shared_whatever_it_replaced(home):
    (old,) = facts.remember(home, "I rent a flat in Bergen").changes[0].facts
    always.choose(home, old.id, "keep out")
    new = facts.correct(home, old.id, "I own a flat in Bergen").changes[0].facts[0]
    assert "Bergen" not in agents.index(home)
    always.choose(home, new.id, "auto")
    assert "Bergen" in agents.index(home)


@pytest.fixture
def work_and_life(home, write):
    hear(home, "my biopsy came back positive")
    write("profile_owner.md", "- I am hepatitis B positive\n- I live in Bergen\n")
    write("profile/ines.md", "- Ines runs the ledger team\n")
    write("semantic/project/ledger.md", "- The ledger uses Postgres\n- I take warfarin daily\n")
    agents.remember(home, "helper", "The staging server is called marmot")
    lessons.add(home, "When publishing a package: bump the version first")


def hooked(dormouse, prompt):
    run = dormouse("agent", "hook", stdin=json.dumps({"prompt": prompt}))
    assert run.code == 0, run.err
    return run.out


@pytest.mark.slow
def test_the_hook_adds_work_notes_and_nothing_personal(work_and_life, dormouse):
    assert "marmot" in hooked(dormouse, "what is the staging server called?")
    assert "bump the version" in hooked(dormouse, "publish the package")
    assert hooked(dormouse, "make the value positive") == ""
    told = hooked(dormouse, "ask ines which database the ledger uses, and where I live")
    assert "Postgres" in told
    assert not [word for word in ("team", "Bergen", "warfarin") if word in told]


def test_a_recall_for_work_brings_no_profile(work_and_life, home):
    for query in (
        "make the value positive",
        "rename this, any ideas?",
        "what do you know about me?",
    ):
        assert "hepatitis" not in AgentReadTools(home).memory_recall(query)
    assert "Bergen" in AgentReadTools(home).memory_recall("where do I live?")


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("<task-notification>\n<summary>staging server up</summary>\n</task-notification>", False),
        ('A note:\n<teammate-message from="ci">the staging server</teammate-message>', False),
        ("<local-command-stdout>staging server</local-command-stdout>", False),
        ("Stop hook feedback: check the staging server", False),
        ("<system-reminder>the staging server</system-reminder>", False),
        ("<ide_opened_file>a.py</ide_opened_file>\nrestart the staging server", True),
        ("why does the staging server send a <task-notification>?", True),
    ],
)
def test_the_hook_answers_only_what_the_user_typed(home, prompt, typed):
    agents.remember(home, "helper", "The staging server is called marmot")
    assert ("marmot" in agents.recall_for_prompt(home, prompt, 4000)) == typed


@pytest.fixture
def downloads(monkeypatch):
    """Models that are not on disk, and a hub whose downloads fail as its own do in hf_xet."""
    asked = []

    def fail(name, *_, **details):
        if details.get("local_files_only"):
            raise FileNotFoundError(name)
        asked.append(name)
        raise RuntimeError("CAS service error")

    monkeypatch.setenv("DORMOUSE_EMBEDDER", "nobody/absent")
    monkeypatch.setenv("DORMOUSE_SPACY_MODEL", "absent")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    return asked


def test_the_hook_downloads_nothing_and_answers_by_keyword(work_and_life, dormouse, downloads):
    assert "marmot" in hooked(dormouse, "restart the staging server")
    assert (downloads, dormouse("facts").err) == ([], "")


@pytest.mark.parametrize(
    "command",
    ["recall ledger", "search ledger", "check ledger", "context ledger", "me", "who ines"],
)
def test_a_failed_download_ends_no_command_that_reads(work_and_life, dormouse, downloads, command):
    run = dormouse(*command.split())
    assert (run.code, bool(run.out)) == (0, True), run.err


@pytest.mark.slow
def test_shared_words_do_not_hand_an_agent_a_personal_fact(home):
    for text in (
        "I take sertraline every morning",
        "I am getting divorced",
        "I prefer tabs in python",
    ):
        facts.remember(home, text)
    tools = AgentReadTools(home)
    for read in (tools.memory_recall, tools.memory_search):
        assert "sertraline" not in read("run the job every morning")
        assert "divorced" not in read("get the divorced branches merged")
        assert "tabs" in read("python indentation style")
        told = read("what medication does the user take")
        assert "sertraline" in told and "divorced" not in told
