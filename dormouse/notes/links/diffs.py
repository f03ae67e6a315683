"""Reading a unified diff, as git, diff or a dream's preview writes one."""

import re
from dataclasses import dataclass

from dormouse.errors import UnreadableError
from dormouse.lang.translation import _

_FILE = re.compile(
    r"^--- (.+)\n\+\+\+ (.+)|^(?:rename|copy) from (.+)\n(?:rename|copy) to (.+)", re.MULTILINE
)
# Up to a line that has no mark, or to the "-- " before a mailed patch's signature.
_HUNK = re.compile(
    r"(?:\n@@(?: -(\d+)\S* \+(\d+))?.*|\A(?=\n[-+ ]))((?:\n(?!-- \n)(?:[-+ \\].*|(?=\n)))*)"
)
_INVISIBLE = re.compile(r"\A\ufeff|\x1b\[[0-9;]*m")  # a BOM, and the colours of `git diff --color`
_OCTAL = re.compile(rb"\\([0-3][0-7]{2})")


@dataclass(frozen=True)
class Hunk:
    starts: tuple[int, int]
    """Its first line before and after the change, as its header states them."""
    lines: list[str]

    def side(self, side: int) -> list[tuple[str, bool]]:
        """The lines before (0) or after (1) the change, and whether each is changed."""
        marks = ("", " ", "-+"[side])
        return [(line[1:], line[:1] == marks[2]) for line in self.lines if line[:1] in marks]


def read_hunks(diff: str) -> dict[tuple[str, str], list[Hunk]]:
    """By each file's name before and after. One that is added or deleted has an empty name.

    The counts in hunk headers are not relied on: a diff that was pasted often has them wrong.
    """
    text = _INVISIBLE.sub("", re.sub(r"\r\n?", "\n", diff)).rstrip("\n")
    files: dict[tuple[str, str], list[Hunk]] = {}
    parts = _FILE.split(text)[1:]
    for old, new, moved_from, moved_to, body in zip(*[iter(parts)] * 5, strict=True):
        hunks = files.setdefault((_name(old or moved_from), _name(new or moved_to)), [])
        for found in _HUNK.finditer(body):
            lines = [line.rstrip() for line in found[3].rstrip("\n").split("\n")[1:]]
            hunks.append(Hunk((int(found[1] or 1), int(found[2] or 1)), lines))
    if not files and diff.strip():
        raise UnreadableError(
            _(
                "That is not a unified diff: it has no `---` and `+++` lines. Give the output of "
                "`git diff` or `diff -ru`."
            )
        )
    return files


def moves(diff: str) -> set[tuple[str, str]]:
    """The files that git says were renamed or copied, by their names before and after."""
    found = _FILE.findall(_INVISIBLE.sub("", diff))
    return {(_name(old), _name(new)) for *_, old, new in found if old}


def read_diff(diff: str) -> dict[str, list[str]]:
    """Each file that it names, with the lines added and removed."""
    files: dict[str, list[str]] = {}
    for names, hunks in read_hunks(diff).items():
        edited = [line[1:] for hunk in hunks for line in hunk.lines if line[:1] in ("+", "-")]
        for name in filter(None, dict.fromkeys(names)):
            files.setdefault(name, []).extend(edited)
    return files


def _name(written: str) -> str:
    name = written.partition("\t")[0].strip()
    if len(name) > 1 and name[0] == name[-1] == '"':
        # Git quotes a name that is not ASCII, and writes its bytes in octal.
        escaped = name[1:-1].encode(errors="replace")
        name = _OCTAL.sub(lambda code: bytes([int(code[1], 8)]), escaped).decode(errors="replace")
    return re.sub(r"^[ab]/|^/dev/null$", "", name.replace("\\", "/"))
