import json
import re
import shlex
import subprocess
import sys
import time

import pytest

from dormouse.code import gate
from dormouse.mcp.code import AgentCodeTools
from dormouse.mcp.reading import AgentReadTools
from dormouse.notes import agents, lessons


def event(file, session="one", **more):
    edit = {"file_path": str(file), **more}
    return {"session_id": session, "tool_name": "Edit", "tool_input": edit}


@pytest.fixture
def edit(shop, settings):
    def decided(path="src/shop/prices.py", **more):
        return gate.decide(event(shop.root / path, **more), settings.home)

    return decided


@pytest.fixture
def strict(monkeypatch):
    monkeypatch.setenv("DORMOUSE_EDIT_GATE", "strict")


def is_denied(answer):
    return answer.get("permissionDecision") == "deny"


def test_a_nudge_gives_callers_and_new_lessons_and_grants_nothing(edit, home):
    assert "cart.py:9 shop.cart.Cart.total calls apply_discount" in edit()["additionalContext"]
    lessons.add(home, "When changing apply_discount: round only once")
    assert [*edit()] == ["additionalContext"] and "round only once" in edit()["additionalContext"]


def test_strict_waits_for_the_call_that_it_names_in_each_session(edit, strict, home):
    reason = edit()["permissionDecisionReason"]
    AgentCodeTools(home).memory_impact("checkout")
    assert is_denied(edit())
    AgentCodeTools(home).memory_impact(re.search(r'memory_impact\(fqn="(.*?)"\)', reason)[1])
    assert not is_denied(edit()) and not is_denied(edit())
    AgentCodeTools(home).memory_impact("prices.py")
    assert not is_denied(edit()) and is_denied(edit(session="two"))


def test_a_question_counts_in_a_repository_inside_the_one_asked(edit, strict, shop, dormouse):
    dormouse("code", "index", shop.root / "src")
    assert is_denied(edit())
    shop.ask("impact", "prices.py")
    assert not is_denied(edit())


@pytest.mark.slow
def test_the_agents_own_recall_counts_and_the_prompt_hooks_does_not(edit, strict, home):
    agents.recall_for_prompt(home, "change apply_discount in prices.py", 2000)
    AgentReadTools(home).memory_recall("what is the weather like")
    assert is_denied(edit())
    AgentReadTools(home).memory_recall("how does apply_discount work")
    assert not is_denied(edit())


def test_strict_locks_nobody_out(edit, strict, shop, dormouse, monkeypatch):
    shop.write({"README.md": "x"})
    for path in ("new.py", "README.md", "../outside.py"):
        assert not is_denied(edit(path))
    words = shlex.split(re.search("run: (.*)", edit()["permissionDecisionReason"])[1])
    assert dormouse(*words[words.index("--home") :]).code == 0 and not is_denied(edit())
    assert is_denied(edit(session="with no tools"))
    later = time.time() + 301
    monkeypatch.setattr(time, "time", lambda: later)
    assert not is_denied(edit(session="with no tools"))


def test_the_environment_wins_over_the_settings_file(edit, settings, monkeypatch):
    settings.config_file.write_text('Edit-Gate = "Strict"\n')
    assert is_denied(edit())
    monkeypatch.setenv("DORMOUSE_EDIT_GATE", "off")
    assert edit() == {}


def test_the_process_imports_little_and_no_fault_blocks(shop, strict, settings, monkeypatch):
    def run(given):
        options = ["-X", "importtime", "-m", "dormouse", "--home", settings.home, "code", "gate"]
        done = subprocess.run(
            [sys.executable, *options], input=given, capture_output=True, check=True
        )
        assert not re.search(rb"typer|tree_sitter|dataclasses|dormouse\.home", done.stderr)
        return done.stdout

    monkeypatch.setenv("DORMOUSE_HOME", "/nowhere")
    editing = json.dumps(event(shop.root / "src/shop/prices.py")).encode()
    answer = json.loads(run(editing))["hookSpecificOutput"]
    assert answer["hookEventName"] == "PreToolUse" and is_denied(answer)
    next(settings.data_dir.glob("code/*.sqlite")).write_bytes(b"damaged" * 500)
    assert [run(given) for given in (editing, b"\xff", b"[]")] == [b""] * 3


def test_installing_keeps_other_settings_and_can_be_undone(dormouse, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder := tmp_path / "claude"))
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]}
    before = {"model": "é", "hooks": {"PreToolUse": [theirs], "Stop": []}}
    folder.mkdir()
    (file := folder / "settings.json").write_text(json.dumps(before))
    dormouse("code", "install")
    once = file.read_text()
    dormouse("code", "install")
    kept, ours = json.loads(once)["hooks"]["PreToolUse"]
    assert file.read_text() == once and kept == theirs and "agent hook" in once
    assert ours["hooks"][0]["command"].endswith(f"--home {tmp_path / 'home'} code gate")
    assert len([*folder.glob("skills/dormouse-*/SKILL.md")]) == 4
    dormouse("code", "install", "--undo")
    assert json.loads(file.read_text()) == before and [*folder.iterdir()] == [file]


@pytest.mark.parametrize(("indent", "ending"), [(4, "\r\n"), ("\t", "\n")])
def test_undo_restores_the_layout_and_the_users_own_prompt_hook(dormouse, tmp_path, indent, ending):
    own = {"hooks": [{"type": "command", "command": "/bin/dormouse agent hook"}]}
    before = json.dumps({"hooks": {"UserPromptSubmit": [own]}}, indent=indent).replace("\n", ending)
    (file := tmp_path / ".claude/settings.local.json").parent.mkdir()
    file.write_bytes(before.encode())
    dormouse("code", "install", "--project", tmp_path)
    assert (file.read_text().count("agent hook"), file.read_text().count("code gate")) == (1, 1)
    dormouse("code", "install", "--project", tmp_path, "--undo")
    assert file.read_bytes() == before.encode()


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b'\n{\n// mine\n"a": 1}', "line 3"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b'{"hooks": {"PreToolUse": {}}}', "form"),
    ],
)
def test_unreadable_settings_are_kept_and_the_cause_is_given(dormouse, tmp_path, saved, cause):
    (file := tmp_path / ".claude/settings.local.json").parent.mkdir()
    file.write_bytes(saved)
    done = dormouse("code", "install", "--project", tmp_path)
    assert done.code == 1 and cause in done.err and file.read_bytes() == saved


def test_a_nudge_names_each_caller_of_what_is_replaced_once(edit):
    edits = [{"old_string": "return cart.total()"}, {"old_string": "class Cart(Basket):"}]
    _, caller = edit("src/shop/cart.py", edits=edits)["additionalContext"].splitlines()
    assert "tests/test_cart.py:4" in caller


def test_a_nudge_follows_lines_that_moved_and_gives_a_constants_users(edit, shop):
    def callers(old):
        return re.findall(r"\w+ (?:calls|uses) \w+", edit(old_string=old)["additionalContext"])

    assert callers("= 20") == ["apply_discount uses VAT_RATE"]
    shop.replace("src/shop/prices.py", "import decimal", "import decimal\nimport math")
    assert callers("round(amount, 2)") == ["apply_discount calls round_cents"]
    file = shop.root / "src/shop/prices.py"
    file.write_text("\n\n".join(reversed(file.read_text().strip().split("\n\n"))))
    assert "total calls apply_discount" in callers("amount * VAT_RATE")


def test_strict_still_waits_after_forget_drops_the_graph(edit, strict, home, settings):
    next(settings.data_dir.glob("code/*.sqlite")).unlink()
    assert is_denied(edit()) and is_denied(edit("src/shop/__init__.py"))
    AgentCodeTools(home).memory_impact("prices.py")
    assert not is_denied(edit())
