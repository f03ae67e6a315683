"""Real servers, faulty ones, mcp.json, and the processes that are left behind."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from dormouse.connect import commands, servers
from tests.fakes.mcp_server import tool

pytestmark = pytest.mark.slow


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_the_real_time_and_git_servers(talk, provider, tmp_path):
    subprocess.run(["git", "init", "-q", repo := str(tmp_path / "repo")], check=True)
    (tmp_path / "repo" / "glazes.txt").touch()
    connected = talk.home.servers
    commands.add(connected, "time", sys.executable, "-m", "mcp_server_time")
    commands.add(connected, "git", sys.executable, "-m", "mcp_server_git", "--repository", repo)
    commands.allow(connected, "time", "get_current_time")

    provider.call("time_get_current_time", timezone="Asia/Tokyo")
    assert talk("wat time is it in tokyo").card is None
    assert "+09:00" in provider.requests[-1].last
    provider.call("git_git_status", repo_path=repo)
    assert talk("anything uncommited in my repo").card
    assert "git_git_status" in provider.requests[-1].tools
    talk("yes")
    assert "glazes.txt" in provider.requests[-1].last


def test_the_command_line(dormouse, mail, settings):
    assert dormouse("tools", "allow", "mail", "search").code == 0
    assert dormouse("tools", "--json").json == [
        {"server": "mail", "name": "search", "allowed": True},
        {"server": "mail", "name": "send", "allowed": False},
    ]
    assert dormouse("tools", "ask", "mail", "search").code == 0
    assert "always allowed" not in dormouse("tools", "test", "mail").out
    assert dormouse("tools", "allow", "mail", "serch").code == 1
    assert "no program" in dormouse("tools", "add", "x", "KEY=1", "no-such-program", "--flag").out
    assert dormouse("tools", "test", "x").code == 1
    assert dormouse("tools", "remove", "mail").code == 0
    assert json.loads((settings.home / "mcp.json").read_text())["mcpServers"] == {
        "x": {"command": "no-such-program", "args": ["--flag"], "env": {"KEY": "1"}}
    }


@pytest.mark.parametrize("text", ["{", "[]", '{"servers": {}}'])
def test_a_broken_file_is_named_and_left_alone(dormouse, settings, text):
    (settings.home / "mcp.json").write_text(text)
    refused = dormouse("tools", "add", "x", "y")
    assert (refused.code, "mcp.json" in refused.err) == (1, True)
    assert (settings.home / "mcp.json").read_text() == text


def test_a_server_gets_no_variable_of_ours(serve, home, monkeypatch):
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", "1:abc")
    monkeypatch.setenv("WANTED", "yes")
    server = serve("one", env={"KEY": "${WANTED}", "PORT": 80})
    home.servers.test("one")
    given = server.starts[0]["env"]
    assert (given.pop("KEY"), given.pop("PORT")) == ("yes", "80")
    assert set(given) <= {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LC_CTYPE"}


def test_a_listed_server_starts_only_to_be_called(mail, open_home):
    for _ in range(2):
        assert len(open_home().servers.tools()) == 2
    assert len(mail.starts) == 1


def test_faulty_servers_cost_only_their_own_tools_and_are_reported_once(
    serve, open_home, monkeypatch, capfd
):
    monkeypatch.setattr(servers, "WAIT_SECONDS", 0)
    monkeypatch.setattr(servers, "_WAIT_AGAIN_SECONDS", 0.2)
    serve("noisy", tool("a", "")).set(fault="noisy")
    serve("dead", tool("b", "")).set(fault="dies at initialize")
    serve("mistyped", args="--flag")
    (slow := serve("slow", tool("c", ""))).set(fault="hangs at initialize")
    open_home().servers.test("noisy")
    told = []
    for _ in range(2):
        home = open_home()
        assert [each.name for each in home.servers.tools()] == ["a"]
        for notice in home.state.notices.untold():
            told.append(notice.key)
            home.state.notices.told(notice)
        home.close()
    assert sorted(told) == ["server dead", "server mistyped", "server slow"]
    assert capfd.readouterr().err == ""
    assert not any(is_running(start["pid"]) for start in slow.starts)


def test_a_report_goes_with_its_entry(serve, home):
    serve("mistyped", args="--flag")
    assert home.servers.tools() == []
    assert "Correct its args in mcp.json" in home.state.notices.standing()[0].text
    home.servers.file.write_text("{}")
    assert home.servers.tools() == home.state.notices.standing() == []


@pytest.mark.parametrize("fault", ["dies at tools/call", "hangs at tools/call"])
def test_a_call_that_fails_is_not_sent_again_and_the_next_one_works(mail, home, monkeypatch, fault):
    search = home.servers.current("mail", "search")
    mail.set(fault=fault)
    with monkeypatch.context() as patch, pytest.raises(servers.ServerError):
        patch.setattr(servers, "CALL_SECONDS", 0.5)
        home.servers.call(search, {})
    mail.set(fault="refuses", result="No such folder.")
    assert home.servers.call(search, {}) == ("No such folder.", False)
    assert len(mail.calls) == 2


def test_a_server_that_died_while_idle_is_started_again(mail, home):
    home.servers.test("mail")
    os.kill(mail.starts[0]["pid"], signal.SIGKILL)
    assert len(home.servers.test("mail")) == 2


@pytest.mark.soak
def test_a_server_that_ignores_every_hint_does_not_outlive_a_killed_bot(mail, settings):
    mail.set(fault="stays")
    script = (
        "import os; from dormouse import home, settings;"
        "home.Home(settings.load()).servers.test('mail'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    deadline = time.monotonic() + 10
    while is_running(mail.starts[0]["pid"]):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_dead_servers_last_line_is_shown_without_its_keys(serve, home):
    words = "Starting\nAPI_TOKEN is missing for heron\n"
    serve("one", env={"KEY": "heron"}).set(fault="dies at initialize", last_words=words)
    with pytest.raises(servers.ServerError, match=r"API_TOKEN is missing for \[secret\]$"):
        commands.test(home.servers, "one")


def test_a_tool_goes_by_the_name_that_the_model_sees_too(mail, home):
    commands.allow(home.servers, "mail", "mail_search")
    assert home.servers.current("mail", "search").allowed
    commands.ask(home.servers, "mail", "mail_search")
    assert not home.servers.current("mail", "search").allowed
