import re
import subprocess
import sys
from datetime import date, datetime
from pathlib import Path

import pytest

from dormouse import DormouseError, Memory


@pytest.mark.slow
def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[1] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DORMOUSE_ENTAILMENT_MODEL", "none")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    recalled, listed = capsys.readouterr().out.splitlines()
    assert "berth 12" in recalled and "berth 12" in listed and "kiwi" in listed
    with Memory("my-home") as memory:
        assert [fact.source for fact in memory.facts()] == ["I am allergic to kiwi"]


def test_results_have_the_keys_of_the_json(tmp_path, dormouse):
    with Memory(tmp_path / "home", now=datetime(2026, 3, 3, 23, 50)) as memory:  # noqa: DTZ001
        memory.add("the canoe is at the mill", "other", speaker="Ilse")
        (change,) = memory.remember("Her viva is tomorrow", about="Anouk").changes
        (fact,), recalled = memory.facts(), memory.recall("where is my canoe?")
        assert (fact.text, fact.said) == ("Her viva is on 2026-03-04", date(2026, 3, 3))
        assert "Ilse: the canoe" in recalled.block and "viva" in recalled.always
        printed = dormouse("recall", "where is my canoe?", "--json").json
        pairs = [(printed, recalled), (printed["hits"][0], recalled.hits[0])]
        pairs.append((dormouse("facts", "--json").json[0], fact))
        assert [key for keys, result in pairs for key in keys if not hasattr(result, key)] == []
        memory.undo(change.id)
        assert memory.facts() == []


def test_a_wrong_type_is_refused_with_what_to_pass(tmp_path):
    with Memory(tmp_path) as memory:
        for call, remedy in [
            (lambda: Memory(tmp_path, now="2026-03-03"), "`now` .* Pass a datetime"),
            (lambda: Memory(7), "`home` .* Pass a folder"),
            (lambda: memory.add("hi", time="2026-03-03T10:00"), "`time` .* Pass a datetime"),
            (lambda: memory.recall("hi", now=date(2026, 3, 3)), "`now` .* Pass a datetime"),
            (lambda: memory.add(None), "`text` .* Pass a str"),
            (lambda: memory.remember(b"I row"), "`text` .* Pass a str"),
            (lambda: memory.search("hi", "3"), "`limit` .* Pass an int"),
            (lambda: memory.undo(["c1"]), "`ids` .* Pass a str"),
            (lambda: memory.forget(4471), "`text` .* Pass a str"),
        ]:
            with pytest.raises(DormouseError, match=remedy):
                call()


def test_errors_share_one_root(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DormouseError, match="Cannot use"):
        Memory(tmp_path / "file" / "home")
    with Memory(tmp_path / "home") as memory:
        with pytest.raises(DormouseError, match="not a role"):
            memory.add("hello", role="user")
        with pytest.raises(DormouseError, match="empty"):
            memory.add(" ")
    with pytest.raises(DormouseError, match="closed"):
        memory.facts()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["--help", "todo", "facts"])
def test_quick_commands_import_no_heavy_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "dormouse", command]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +(\w+)$", log, re.MULTILINE))
    assert "typer" in imported and not imported & {"numpy", "pydantic_ai", "httpx2", "rich"}
