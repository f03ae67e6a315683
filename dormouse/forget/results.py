"""What a forget would erase and what it has erased, as the owner reads them."""

from dataclasses import dataclass

from dormouse.lang.format import counted, shortened
from dormouse.memory import mask
from dormouse.memory.erasing.erasure import Erasure, Match, MatchKind

LISTED = 8
"""How many matches of each kind a preview lists, unless it is asked for all."""

# Each kind of match, with its field in a preview and a receipt, and its name for the owner.
_KINDS: dict[MatchKind, tuple[str, str]] = {
    "note": ("notes", "whole note"),
    "fact": ("facts", "fact"),
    "message": ("messages", "message"),
    "line": ("other_lines", "other line"),
    "reminder": ("reminders", "reminder"),
    "change": ("changes", "past change"),
    "name": ("file_names", "file name"),
    "backup": ("backups", "backed-up file"),
}


@dataclass(frozen=True)
class Preview:
    notes: tuple[str, ...]
    facts: tuple[str, ...]
    messages: tuple[str, ...]
    other_lines: tuple[str, ...]
    reminders: tuple[str, ...]
    changes: tuple[str, ...]
    file_names: tuple[str, ...]
    backups: tuple[str, ...]
    """Listed only if nothing else matches. A forget always reaches them all."""
    matches: tuple[Match, ...]
    """All of the above, each with the note that has it."""
    uncertain: tuple[Match, ...]
    """These may be about someone or something else. Each stays unless its key is in `also`."""
    shown: tuple[str, ...]
    """The keys of all that will be erased. Given to `forget`, it erases nothing else."""

    @classmethod
    def of(cls, erasure: Erasure) -> "Preview":
        return cls(
            **{field: erasure.texts(kind) for kind, (field, _) in _KINDS.items()},
            matches=tuple(match for match in erasure.matches.values() if match.kind in _KINDS),
            uncertain=tuple(erasure.uncertain.values()),
            shown=tuple(erasure.matches),
        )

    @property
    def found(self) -> bool:
        return bool(self.shown or self.uncertain)

    def lines(self, limit: int | None = LISTED) -> list[str]:
        lines = []
        for kind, (_, noun) in _KINDS.items():
            items = [("•", match) for match in self.matches if match.kind == kind]
            lines += _listed(f"{counted(len(items), noun)}:", items, limit)
        numbered = [(f"{n}. ({m.kind})", m) for n, m in enumerate(self.uncertain, 1)]
        title = (
            f"{len(numbered):,} that may be about someone or something else, kept unless chosen:"
        )
        return [*lines, *_listed(title, numbered, limit)] or ["Nothing matches."]


@dataclass(frozen=True)
class Receipt:
    """Counts only: a receipt that repeated the words would be one more copy of them."""

    notes: int
    facts: int
    messages: int
    other_lines: int
    reminders: int
    changes: int
    file_names: int
    backups: int
    uncertain: int
    """Possible mentions that were not chosen, and are still there."""
    newer: int
    """Matches that came after the preview, and are still there."""
    out_of_reach: tuple[str, ...]

    @classmethod
    def of(cls, erasure: Erasure, out_of_reach: tuple[str, ...]) -> "Receipt":
        return cls(
            **{field: len(erasure.texts(kind)) for kind, (field, _) in _KINDS.items()},
            uncertain=len(erasure.uncertain),
            newer=len(erasure.unshown),
            out_of_reach=out_of_reach,
        )

    def lines(self) -> list[str]:
        nouns = [(noun, getattr(self, field)) for field, noun in _KINDS.values()]
        erased = ", ".join(counted(n, noun.removeprefix("whole ")) for noun, n in nouns if n)
        nothing = "Nothing was erased." if self.uncertain or self.newer else "Nothing matched."
        lines = [f"Erased {erased}." if erased else nothing]
        if self.uncertain:
            lines.append(
                f"Left {counted(self.uncertain, 'possible mention')} that may be about someone or "
                "something else. To erase them, forget the same words again and choose them, or "
                "add --also all to `dormouse forget`."
            )
        if self.newer:
            lines.append(
                f"Left {self.newer:,} that came after the preview. Forget it again for those."
            )
        return [*lines, f"Out of my reach: {'; '.join(self.out_of_reach)}."]


def _listed(title: str, items: list[tuple[str, Match]], limit: int | None) -> list[str]:
    """Each item is a label, such as its number, and a match."""
    listed = [
        shortened(mask(f"{label} {match.text}"), 122)
        + (f" ({shortened(mask(match.path), 122)})" if match.path not in ("", match.text) else "")
        for label, match in items[:limit]
    ]
    if len(items) > len(listed):
        listed.append(f"… and {len(items) - len(listed):,} more")
    return [title, *listed] if items else []
