import subprocess
import sys

import pytest


@pytest.fixture
def hosted(provider, monkeypatch):
    for name, value in provider.environment().items():
        monkeypatch.setenv(name, value)
    return provider


@pytest.mark.slow
def test_with_no_token_it_says_how_to_set_one_and_chats(dormouse, hosted):
    hosted.say("One,\n\nin two paragraphs.")
    hosted.say("Two \x1b[2J")
    run = dormouse(stdin="first\n\nsecond\n")
    assert (run.code, run.out) == (0, "One, in two paragraphs.\nTwo \ufffd[2J\n")
    assert "TELEGRAM_BOT_TOKEN" in run.err


@pytest.mark.slow
def test_commands_work_inside_the_chat(dormouse, hosted):
    run = dormouse(
        "chat", stdin="/remember Anouk keeps bees --about Anouk\n/who anouk\n/etc/hosts?\n"
    )
    assert "• Anouk keeps bees" in run.out
    assert [request.last.splitlines()[-1] for request in hosted.requests] == ["/etc/hosts?"]


@pytest.mark.slow
def test_a_providers_failure_is_one_line_and_the_chat_goes_on(dormouse, hosted):
    hosted.fail(401)
    run = dormouse("chat", stdin="first\nsecond\n")
    assert (run.code, run.out, len(run.err.splitlines())) == (1, "Noted.\n", 1)


def test_facts_has_the_keys_that_programs_rely_on(dormouse):
    dormouse("remember", "Her viva is tomorrow", "--about", "Anouk", "--now", "2026-03-03T23:50")
    (fact,) = dormouse("facts", "--json").json
    assert fact == {
        "id": fact["id"],
        "text": "Her viva is on 2026-03-04",
        "path": "profile/anouk.md",
        "status": "current",
        "said": "2026-03-03",
        "source": "Her viva is tomorrow",
    }


def test_a_fact_is_flagged_approved_and_undone_by_id(dormouse):
    (added,) = dormouse("remember", "I play the cello", "--json").json["changes"]
    (fact,) = dormouse("facts", "--json").json
    dormouse("flag", fact["id"])
    assert [item["id"] for item in dormouse("pending", "--json").json] == [fact["id"]]
    assert dormouse("approve", "--all", "--json").json["changes"]
    assert dormouse("undo", added["id"], "--json").json == {"undone": [added["id"]]}
    assert dormouse("facts", "--json").json == []


def test_forget_erases_nothing_without_a_yes(dormouse):
    dormouse("remember", "I play the cello")
    run = dormouse("forget", "cello")
    assert (run.code, "--yes" in run.err) == (1, True)
    assert "cello" in dormouse("facts").out


@pytest.mark.parametrize(
    ("variable", "value", "command", "named"),
    [
        ("DORMOUSE_TIMEZONE", "Mars/Olympus", "facts", "time zone"),
        ("DORMOUSE_MODEL", "anthropic:claude-sonnet-4-6", "status", "ANTHROPIC_API_KEY"),
        ("DORMOUSE_MODEL", "anthropic:claude-sonnet-4-6", "chat", "ANTHROPIC_API_KEY"),
        ("TELEGRAM_BOT_TOKEN", "", "run", "TELEGRAM_BOT_TOKEN"),
    ],
)
def test_a_bad_setting_is_one_line(dormouse, monkeypatch, variable, value, command, named):
    monkeypatch.setenv(variable, value)
    run = dormouse(command, stdin="hello\n")
    (line,) = run.err.splitlines()
    assert (run.code, named in line) == (1, True)


@pytest.mark.parametrize("arguments", [["nonsense"], ["undo"], ["remember", "x", "--now", "soon"]])
def test_wrong_usage_exits_with_two(dormouse, arguments):
    assert dormouse(*arguments).code == 2


def test_status_names_a_file_that_it_cannot_read(dormouse, write):
    write("scan.md", b"\x89PNG\0\0\0\r" + bytes(range(256)))
    checks = dormouse("status", "--json").json
    assert [check["name"] for check in checks if not check["ok"]] == ["File"]
    assert "scan.md" in checks[-1]["detail"]


@pytest.mark.slow
def test_commands_that_need_no_model_load_none():
    script = """
import contextlib, sys
from dormouse.cli import main
for command in ("--help", "remember I-row", "facts", "status", "today", "forget row --yes"):
    with contextlib.suppress(SystemExit):
        main(command.split())
print("loaded:", *{"torch", "spacy", "transformers", "onnxruntime"} & set(sys.modules))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "Erased 1 fact" in run.stdout
    assert run.stdout.splitlines()[-1] == "loaded:"
