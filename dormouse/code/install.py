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
_OURS = re.compile(r"dormouse\b.* --home .* (?:code gate|agent hook)$")


def install(home: Path, file: Path) -> list[str]:
    """`file` is the settings file in a .claude folder. Doing it again changes nothing."""
    settings, folder = _without_ours(file), file.parent
    for event, matcher, arguments in (
        ("PreToolUse", {"matcher": "|".join(EDITING_TOOLS)}, ["code", "gate"]),
        ("UserPromptSubmit", {}, ["agent", "hook"]),
    ):
        line = shlex.join([*command(), "--home", str(home), *arguments])
        group = {**matcher, "hooks": [{"type": "command", "command": line, "timeout": 30}]}
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        if f"dormouse {' '.join(arguments)}" not in str(groups):  # the user's own would run too
            groups.append(group)
    folder.mkdir(parents=True, exist_ok=True)
    _save(file, settings)
    for skill, copy in _skills(folder):
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(skill.read_bytes())
    server = shlex.join([*command(), "--home", str(home), "mcp", "--agent", "claude-code"])
    return [
        f"Installed two hooks and four skills in {folder}.",
        f"If Claude Code lacks the server, run: claude mcp add --scope user dormouse -- {server}",
    ]


def uninstall(file: Path) -> list[str]:
    """A skill that the user has edited is kept."""
    lines = [f"Removed the hooks and skills from {file.parent}."]
    if (settings := _without_ours(file)) or file.is_symlink():
        _save(file, settings)
    else:
        file.unlink(missing_ok=True)
    for skill, copy in _skills(file.parent):
        if copy.exists() and copy.read_bytes() != skill.read_bytes():
            lines.append(f"Kept {copy}, which has been edited.")
            continue
        with suppress(OSError):  # it is not there, or a folder holds something else
            copy.unlink()
            copy.parent.rmdir()
            copy.parents[1].rmdir()
    return lines


def _skills(folder: Path) -> list[tuple[Path, Path]]:
    return [
        (s, folder / "skills" / f"dormouse-{s.stem}" / "SKILL.md") for s in _SKILLS.glob("*.md")
    ]


def _without_ours(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text("utf-8-sig") if file.exists() else ""
        settings: dict[str, Any] = json.loads(text.rstrip() or "{}")
        hooks = settings.get("hooks", {})
        for event, groups in list(hooks.items()):
            for group in groups[:]:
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
    except (ValueError, AttributeError, TypeError, KeyError) as error:
        cause = {
            UnicodeDecodeError: "is not UTF-8",
            json.JSONDecodeError: f"is not plain JSON ({error})",
        }.get(type(error), 'should have the form {"hooks": {"EVENT": [{"hooks": [{…}]}]}}')
        raise UnreadableError(f"{file} {cause}, so nothing was changed. Correct it.") from error
    return settings


def _save(file: Path, settings: dict[str, Any]) -> None:
    """Through a link, in the file's layout, and with its permissions, since it may hold keys."""
    file = file.resolve()
    old = file.read_bytes().decode() if file.exists() else "\n"
    indent = next(iter(re.findall(r'^([ \t]+)"', old, re.MULTILINE)), "  ")
    text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n" * old.endswith("\n")
    scratch = file.with_name(f".{file.name}.new")
    scratch.touch(file.stat().st_mode if file.exists() else 0o600)
    scratch.write_text(text, "utf-8", newline="\r\n" if "\r\n" in old else "\n")
    scratch.replace(file)
