"""Keeping the bot running, as a systemd user unit or a launchd agent."""

import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from dormouse import settings as configuration
from dormouse.errors import DormouseError
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _
from dormouse.memory.files.tree import replace_file
from dormouse.settings import Settings

_UNIT = "dormouse.service"
_LABEL = "dormouse"
_RESTART_SECONDS = 30
_STOP_SECONDS = 120  # on SIGTERM the bot finishes the turn in hand
# Where programs and downloaded models are found.
_INHERITED = ("PATH", "HF_HOME", "HF_HUB_CACHE", "HF_ENDPOINT", "XDG_CACHE_HOME")
_UNIT_TEXT = """\
[Unit]
Description=Dormouse

[Service]
ExecStart={command}
Environment={environment}
Restart=on-failure
RestartSec={restart}
TimeoutStopSec={stop}
UMask=0077
NoNewPrivileges=yes

[Install]
WantedBy=default.target
"""


def is_running(settings: Settings) -> bool:
    """Whether a bot holds this home's lock, however it was started."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(settings.data_dir / "run.lock", blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a disk that cannot be written, on which no bot can start
        return False


def state(settings: Settings) -> str:
    if is_running(settings):
        return _("Running")
    return _(
        "Not running. Start it with `dormouse run`, or for good with `dormouse service install`."
    )


def install(settings: Settings) -> list[str]:
    """Write the service and start it, in place of any earlier one. Returns what to tell."""
    if not settings.telegram_bot_token:
        raise DormouseError(
            "The service runs the Telegram bot, which has no token. Run `dormouse init`."
        )
    file, lines = _file(), _keep_variables(settings)
    # With -P, a folder named dormouse in the working directory cannot hide the package.
    command = [sys.executable, "-P", "-m", "dormouse", "--home", str(settings.home), "run"]
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    if sys.platform == "darwin":
        log = _start_agent(file, command, environment)
    else:
        log = _start_unit(file, command, environment)
        try:
            _call("loginctl", "enable-linger")
        except DormouseError:
            lines.append(
                "It runs only while you are logged in. Run `sudo loginctl enable-linger $USER`."
            )
    lines.append(f"Wrote {file} and started the bot. Its log: {log}")
    if not settings.owner_id:
        lines.append("The bot is not paired yet. Open the link in its log.")
    return lines


def remove() -> list[str]:
    if not (file := _file()).exists():
        return ["No service is installed."]
    if sys.platform == "darwin":
        _stop_agent()
    else:
        _call("systemctl", "--user", "disable", "--now", _UNIT)
    file.unlink()
    return [f"Stopped the bot and deleted {file}."]


def _file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"
    folder = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(folder) / "systemd" / "user" / _UNIT


def _keep_variables(settings: Settings) -> list[str]:
    """A service does not see the shell's variables, so the settings among them are saved."""
    saved = configuration.load(settings.home, {})
    models = (settings.chat_model, settings.dreaming_model or "")
    unused = set(configuration.DEFAULT_MODELS) - {model.partition(":")[0] for model in models}
    # Another provider's key may be meant for another program, and once saved it would be chosen.
    keys = (key for key in configuration.FIELDS if key.partition("_")[0] not in unused)
    values = {k: getattr(settings, k) for k in keys if getattr(settings, k) != getattr(saved, k)}
    if not values:
        return []
    configuration.save(saved, **values)
    return [f"Saved from the environment to {settings.config_file}: {', '.join(values)}."]


def _start_unit(file: Path, command: list[str], environment: dict[str, str]) -> str:
    program, *arguments = command
    # systemd expands variables in arguments only.
    words = [program, *(argument.replace("$", "$$") for argument in arguments)]
    unit = _UNIT_TEXT.format(
        command=" ".join(map(_quoted, words)),
        environment=" ".join(_quoted(f"{name}={value}") for name, value in environment.items()),
        restart=_RESTART_SECONDS,
        stop=_STOP_SECONDS,
    )
    replace_file(file, os.fsencode(unit))
    for step in (["daemon-reload"], ["enable", _UNIT], ["restart", _UNIT]):
        _call("systemctl", "--user", *step)
    return f"`journalctl --user -u {_UNIT}`"


def _start_agent(file: Path, command: list[str], environment: dict[str, str]) -> str:
    log = Path.home() / "Library" / "Logs" / "dormouse.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    agent = {
        "Label": _LABEL,
        "ProgramArguments": command,
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": _RESTART_SECONDS,
        "ExitTimeOut": _STOP_SECONDS,
        "Umask": 0o077,
        "StandardOutPath": str(log),
        "StandardErrorPath": str(log),
    }
    replace_file(file, plistlib.dumps(agent))
    _stop_agent()
    _call("launchctl", "bootstrap", f"gui/{os.getuid()}", str(file))
    return str(log)


def _stop_agent() -> None:
    with suppress(DormouseError):  # it was not loaded
        _call("launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}")


def _quoted(word: str) -> str:
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("%", "%%"), ("\n", "\\n")):
        word = word.replace(special, escaped)
    return f'"{word}"'


def _call(*command: str) -> None:
    remedy = "Keep `dormouse run` going by other means, or try again from a login session."
    try:
        subprocess.run(command, capture_output=True, text=True, errors="replace", check=True)
    except FileNotFoundError:
        raise DormouseError(f"This machine has no {command[0]}. {remedy}") from None
    except subprocess.CalledProcessError as error:
        said = one_line(error.stderr).rstrip(".") or f"exit status {error.returncode}"
        raise DormouseError(f"`{' '.join(command)}` failed: {said}. {remedy}") from None
