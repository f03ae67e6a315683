"""Stand-ins for systemctl, loginctl and launchctl are all that PATH holds."""

import plistlib
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from dormouse import settings as configuration

ANALYZE = shutil.which("systemd-analyze")
TOKEN = "123456:not-a-real-token"


@pytest.fixture
def calls(tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    (log := tmp_path / "calls").touch()
    for name in ("systemctl", "loginctl", "launchctl"):
        (programs / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{log}"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", TOKEN)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setattr(sys, "platform", "linux")
    return lambda: log.read_text().splitlines()


@pytest.fixture
def unit(tmp_path):
    return tmp_path / ".config/systemd/user/dormouse.service"


def test_the_unit_is_written_started_and_removed(dormouse, calls, unit, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another-program")
    assert dormouse("service", "install").code == 0

    assert f'"--home" "{settings.home}" "run"' in unit.read_text()
    assert calls() == [
        "systemctl --user daemon-reload",
        "systemctl --user enable dormouse.service",
        "systemctl --user restart dormouse.service",
        "loginctl enable-linger",
    ]
    seen_by_the_service = configuration.load(settings.home, {})
    assert seen_by_the_service.telegram_bot_token == TOKEN not in unit.read_text()
    assert (seen_by_the_service.model, seen_by_the_service.openai_api_key) == (None, None)

    assert dormouse("service", "remove").code == 0
    assert calls()[-1] == "systemctl --user disable --now dormouse.service"
    assert not unit.exists()


@pytest.mark.skipif(not ANALYZE, reason="systemd-analyze is not installed")
def test_systemd_accepts_the_unit_for_an_awkward_path(dormouse, calls, unit, tmp_path):
    assert dormouse("--home", tmp_path / 'my "100%" $home', "service", "install").code == 0
    assert r'my \"100%%\" $$home"' in unit.read_text()
    checked = subprocess.run([ANALYZE, "verify", "--man=no", unit], capture_output=True, check=True)
    assert b"dormouse.service" not in checked.stderr


def test_the_launchd_agent_is_written_and_started(dormouse, calls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert dormouse("service", "install").code == 0

    file = tmp_path / "Library/LaunchAgents/dormouse.plist"
    agent = plistlib.loads(file.read_bytes())
    assert (agent["ProgramArguments"][-1], agent["RunAtLoad"]) == ("run", True)
    assert [call.split()[1] for call in calls()] == ["bootout", "bootstrap"]
    assert calls()[-1].endswith(str(file))


def test_a_failure_to_install_names_its_cause(dormouse, calls, tmp_path, monkeypatch):
    (tmp_path / "bin/systemctl").write_text("#!/bin/sh\necho No bus. >&2\nexit 1\n")
    assert "daemon-reload` failed: No bus." in dormouse("service", "install").err
    (tmp_path / "bin/systemctl").unlink()
    assert "has no systemctl" in dormouse("service", "install").err
    monkeypatch.delenv("TELEGRAM_BOT_TOKEN")
    assert "no token" in dormouse("--home", tmp_path / "new", "service", "install").err


def test_status_says_whether_the_bot_is_running(dormouse, settings):
    assert dormouse("service", "status").out.startswith("Not running")
    with FileLock(settings.data_dir / "run.lock"):
        assert dormouse("service", "status").out == "Running\n"
