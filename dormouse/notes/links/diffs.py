"""Reading a unified diff, as git, diff or a dream's preview writes one."""

import re

from dormouse.errors import UnreadableError
from dormouse.lang.translation import _

_RENAME = re.compile(r"(?:rename|copy) (?:from|to) (.+)")
_INVISIBLE = re.compile(r"\A\ufeff|\x1b\[[0-9;]*m")  # a BOM, and the colours of `git diff --color`
_OCTAL = re.compile(rb"\\([0-3][0-7]{2})")


def read_diff(diff: str) -> dict[str, list[str]]:
    """Each file that it names, with the lines added and removed.

    The counts in hunk headers are not relied on: a diff that was pasted often has them wrong.
    """
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", _INVISIBLE.sub("", diff))]
    files: dict[str, list[str]] = {}
    edited: list[str] = []
    at = 0
    while at < len(lines):
        line, following = lines[at], "".join(lines[at + 1 : at + 2])
        if line.startswith("--- ") and following.startswith("+++ "):
            edited = []
            for name in (_name(line[4:]), _name(following[4:])):
                if name != "/dev/null":
                    edited = files[name] = files.get(name, edited)
            at += 1
        elif renamed := _RENAME.fullmatch(line):
            files.setdefault(_name(renamed[1]), [])
        elif line.startswith(("+", "-")):
            edited.append(line[1:])
        at += 1
    if not files and diff.strip():
        raise UnreadableError(
            _(
                "That is not a unified diff: it has no `---` and `+++` lines. Give the output of "
                "`git diff` or `diff -ru`."
            )
        )
    return files


def _name(written: str) -> str:
    name = written.partition("\t")[0].strip()
    if len(name) > 1 and name[0] == name[-1] == '"':
        # Git quotes a name that is not ASCII, and writes its bytes in octal.
        escaped = name[1:-1].encode(errors="replace")
        name = _OCTAL.sub(lambda code: bytes([int(code[1], 8)]), escaped).decode(errors="replace")
    return re.sub(r"^[ab]/", "", name.replace("\\", "/"))
