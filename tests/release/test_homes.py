"""Every home under homes/ must open whole, for good. Add one for a new format; never edit one."""

import json
import shutil
from pathlib import Path

import pytest

NOW = ("--now", "2026-03-20T09:00+01:00")


def has(found, recorded):
    """Later versions may add keys, but keep every recorded one."""
    if isinstance(recorded, dict):
        return all(key in found and has(found[key], value) for key, value in recorded.items())
    if isinstance(recorded, list):
        return len(found) == len(recorded) and all(map(has, found, recorded))
    return found == recorded


@pytest.mark.slow
def test_it_says_what_it_said_when_it_was_written(released, dormouse):
    for command, recorded in json.loads((released / "outputs.json").read_bytes()).items():
        assert has(dormouse(*command.split(), "--json").json, recorded), command


@pytest.mark.slow
def test_it_is_recalled_and_not_dreamt_again(released, dormouse):
    facts = dormouse("facts", "--json").json
    assert "flowerpot" in dormouse("recall", "where is the spare key?", *NOW).out
    dormouse("dream", "--force", *NOW)
    assert dormouse("facts", "--json").json == facts


@pytest.mark.slow
def test_what_it_forgot_stays_forgotten(released, dormouse, traces_of):
    assert dormouse("import", released / "imported.jsonl").code == 0
    assert traces_of("quillfeather") == []


@pytest.mark.slow
def test_its_changes_can_be_undone(released, dormouse):
    ids = [change["id"] for change in dormouse("history", "--json", "--limit", "0").json]
    assert dormouse("undo", *ids).code == 0
    assert [fact["text"] for fact in dormouse("facts", "--json").json] == ["Typed by hand"]


@pytest.mark.slow
def test_its_export_is_restored(released, dormouse, tmp_path):
    empty = ("--home", tmp_path / "empty")
    assert dormouse(*empty, "import", released / "export.zip").code == 0
    assert dormouse(*empty, "facts", "--json").json == dormouse("facts", "--json").json


@pytest.mark.slow
def test_the_demo_home_answers(dormouse, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "data", tmp_path / "home")
    assert "Tartu" in dormouse("recall", "where does my sister live?").out
    assert all(fact["source"] for fact in dormouse("facts", "--json").json if fact["said"])


def test_it_is_brought_to_the_current_format_and_backed_up(released, dormouse, tmp_path):
    config = tmp_path / "home/config.toml"
    config.write_text(f"# Mine\n{(settings := config.read_text())}Digest-Today = true\n")
    format = tmp_path / "home/memory/.dormouse/format"
    is_older = format.read_text() != "3\n"
    assert dormouse("facts").code == 0
    assert config.read_text() == f"# Mine\n{settings}"
    assert format.read_text() == "3\n"
    assert any(tmp_path.glob("home/backups/*.zip")) == is_older
