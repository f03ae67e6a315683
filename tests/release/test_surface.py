"""What programs rely on. A line may be added to surface.txt, and none may ever be taken out."""

import shutil
from pathlib import Path

import pytest

from dormouse import settings
from tests.release import reference

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
NOW = "--now=2026-03-20T09:00+01:00"


@pytest.fixture(scope="module")
def tools():
    return reference.mcp_tools()


def pinned(*kinds):
    lines = (HERE / "surface.txt").read_text("utf-8").splitlines()
    return {line for line in lines if line.startswith(kinds)}


def names(tools):
    for name, command in reference.commands():
        yield f"command {name}"
        for parameter in command.params:
            yield f"command {name} {reference.usage(parameter)}"
    for key in settings.Settings.model_fields:
        yield f"setting {key} {settings.variable(key)}"
    for tool in tools:
        required = tool.input_schema.get("required", [])
        for name, schema in tool.input_schema["properties"].items():
            for value in schema.get("enum", [""]):
                argument = name if name in required else f"[{name}]"
                yield f"tool {tool.name} {argument} {value}".strip()


def keys(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(item, f"{path}.{key}")


def json_keys(dormouse, home):
    """Runs every command that has --json, on the first released home."""
    shutil.copytree(HERE / "homes/format-1/home", home)
    found = set()

    def run(name, *arguments, stdin=""):
        output = dormouse(*name.split(), *arguments, "--json", stdin=stdin).json
        found.update(f"json {name} {key}" for key in [*keys(output), "."])
        return output

    def fact(words):
        return next(
            f["id"] for f in run("facts") if words in f["text"] and f["status"] != "superseded"
        )

    for name in ("history", "pending", "reminders", "rules", "stats", "status", "todo", "why"):
        run(name)
    for name in ("agenda", "confirm", "me", "today", "usage"):
        run(name, NOW)
    for name in ("who", "context", "impact", "recall", "search", "agent recall"):
        run(name, "Anouk")
    for town in ("Tartu", "Oban"):
        run("check", f"Anouk lives in {town}")
    run("changes", stdin="--- a/profile/anouk.md\n+++ b/profile/anouk.md\n@@ -1 +1 @@\n-a\n+b\n")
    run("agent fetch", fact("Tartu"))
    run("agent rate", fact("Tartu"), "useful", "where is Anouk?")
    run("agent flag", fact("Tartu"), "She moved")
    run("agent exchange", "a question", "an answer")
    run("agent ingest", "-", "--title", "Log", stdin="Some text")
    for name in ("agent promote", "agent reject"):
        run("agent remember", f"Staged for {name}", "--staged")
        run(name, fact(f"Staged for {name}"))
    for name in ("approve", "reject"):
        run("flag", fact("kiwi"))
        run(name, fact("kiwi"))
    run("lessons add", "When it rains: take the tram")
    run("lessons")
    run("lessons outcome", fact("tram"), "success")
    run("lessons restore", fact("tram"))
    run("lessons remove", fact("tram"))
    run("procedures", "--propose", "moving house", "--step", "book a van", "--step", "pack")
    run("procedures")
    number = run("remind", "tomorrow at 9 to stretch")["id"]
    run("reminders move", number, "tomorrow at 10")
    run("reminders snooze", number, "1 hour")
    run("reminders done", number)
    run("reminders cancel", number)
    run("correct", fact("Tartu"), "Anouk lives in Oban")
    run("undo", run("remember", "I keep hens")["changes"][0]["id"])
    run("archive", "Atlas")
    run("todo", "buy stamps")
    chat = (
        '{"time": "2026-03-19T10:00Z", "speaker": "Ines", "role": "owner", "text": "I love jazz"}'
    )
    (home / "chat.jsonl").write_text(f"{chat}\n{{broken\n")
    run("import", home / "chat.jsonl")
    run("dream", "--force", NOW)
    run("export", home.parent / "export.zip")
    run("forget", "Anouk", "--dry-run")
    run("forget", "Anouk", "--yes")
    run("score-model")
    return found


def test_commands_flags_settings_and_mcp_tools_are_as_pinned(tools):
    assert set(names(tools)) == pinned("command", "setting", "tool")


def test_json_keys_are_as_pinned(dormouse, tmp_path):
    found = json_keys(dormouse, tmp_path / "home")
    assert found == pinned("json")
    for name, command in reference.commands():
        if any(parameter.name == "as_json" for parameter in command.params):
            assert f"json {name} ." in found


def test_the_reference_is_up_to_date(tools):
    written = (HERE.parents[1] / "docs/reference.md").read_text("utf-8")
    assert written == reference.reference(tools), "run `make reference`"
