"""Adding the hooks and skills to Claude Code's configuration, and taking them out again."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from dormouse.code.gate import EDITING_TOOLS, command
from dormouse.errors import UnreadableError

_SKILLS = Path(__file__).with_name("skills")
_OURS = re.compile(r"dormouse\b.* (?:code gate|agent hook)$")


def install(home: Path, folder: Path) -> list[str]:
    """`folder` is a .claude folder. Doing it again changes nothing."""
    settings = _without_ours(folder / "settings.json")
    for event, matcher, arguments in (
        ("PreToolUse", {"matcher": "|".join(EDITING_TOOLS)}, ["code", "gate"]),
        ("UserPromptSubmit", {}, ["agent", "hook"]),
    ):
        line = shlex.join([*command(), "--home", str(home), *arguments])
        group = {**matcher, "hooks": [{"type": "command", "command": line, "timeout": 30}]}
        settings.setdefault("hooks", {}).setdefault(event, []).append(group)
    folder.mkdir(parents=True, exist_ok=True)
    _save(folder / "settings.json", settings)
    for skill, file in _skills(folder):
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(skill.read_bytes())
    server = shlex.join([*command(), "--home", str(home), "mcp", "--agent", "claude-code"])
    return [
        f"Installed two hooks and four skills in {folder}.",
        f"If Claude Code lacks the server, run: claude mcp add --scope user dormouse -- {server}",
    ]


def uninstall(folder: Path) -> list[str]:
    """A skill that the user has edited is kept."""
    file, lines = folder / "settings.json", [f"Removed the hooks and skills from {folder}."]
    if (settings := _without_ours(file)) or file.is_symlink():
        _save(file, settings)
    else:
        file.unlink(missing_ok=True)
    for skill, file in _skills(folder):
        if file.exists() and file.read_bytes() != skill.read_bytes():
            lines.append(f"Kept {file}, which has been edited.")
            continue
        with suppress(OSError):  # it is not there, or a folder holds something else
            file.unlink()
            file.parent.rmdir()
            file.parents[1].rmdir()
    return lines


def _skills(folder: Path) -> list[tuple[Path, Path]]:
    return [
        (s, folder / "skills" / f"dormouse-{s.stem}" / "SKILL.md") for s in _SKILLS.glob("*.md")
    ]


def _without_ours(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text("utf-8-sig") if file.exists() else ""
        settings: dict[str, Any] = json.loads(text.strip() or "{}")
        hooks = settings.get("hooks", {})
        for event, groups in list(hooks.items()):
            for group in list(groups):
                for hook in [
                    h for h in group.get("hooks", ()) if _OURS.search(h.get("command", ""))
                ]:
                    group["hooks"].remove(hook)
                    if not group["hooks"]:
                        groups.remove(group)
                    if not groups:
                        del hooks[event]
                    if not hooks:
                        del settings["hooks"]
    except (ValueError, AttributeError, TypeError) as error:
        raise UnreadableError(
            f"{file} is not a settings file that I can read, so nothing was changed. Correct it."
        ) from error
    return settings


def _save(file: Path, settings: dict[str, Any]) -> None:
    """Through a link, and with the file's permissions, since it may hold keys."""
    file = file.resolve()
    scratch = file.with_name(f".{file.name}.new")
    scratch.touch(file.stat().st_mode if file.exists() else 0o600)
    scratch.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", "utf-8")
    scratch.replace(file)
