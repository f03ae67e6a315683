"""What a forget would erase and what it has erased, as the owner reads them."""

from dataclasses import dataclass

from dormouse.lang.format import shortened, spoken_number
from dormouse.lang.translation import N_, _, ngettext
from dormouse.memory import mask
from dormouse.memory.erasing.erasure import Erasure, Match, MatchKind

LISTED = 8
"""How many matches of each kind a preview lists, unless it is asked for all."""

# Each kind of match, with its field in a preview and a receipt, and its name for the owner.
_KINDS: dict[MatchKind, tuple[str, str]] = {
    "note": ("notes", N_("note")),
    "fact": ("facts", N_("fact")),
    "message": ("messages", N_("message")),
    "line": ("other_lines", N_("line")),
    "reminder": ("reminders", N_("reminder")),
    "change": ("changes", N_("change")),
    "name": ("file_names", N_("name")),
    "backup": ("backups", N_("backup")),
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
        for kind in _KINDS:
            items = [("•", match) for match in self.matches if match.kind == kind]
            n = len(items)
            whole = ngettext("{n} whole note", "{n} whole notes", n).format(n=n)
            lines += _listed(f"{whole if kind == 'note' else _counted(kind, n)}:", items, limit)
        names = {kind: _(named[1]) for kind, named in _KINDS.items()} | {"part": _("line")}
        numbered = [(f"{n}. ({names[m.kind]})", m) for n, m in enumerate(self.uncertain, 1)]
        title = _("{n} that may be about someone or something else, kept unless chosen:").format(
            n=spoken_number(len(numbered))
        )
        return [*lines, *_listed(title, numbered, limit)] or [_("Nothing matches.")]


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
        counts = {kind: getattr(self, named[0]) for kind, named in _KINDS.items()}
        erased = ", ".join(_counted(kind, n) for kind, n in counts.items() if n)
        nothing = (
            _("Nothing was erased.") if self.uncertain or self.newer else _("Nothing matched.")
        )
        lines = [_("Erased {erased}.").format(erased=erased) if erased else nothing]
        if self.uncertain:
            lines.append(
                ngettext(
                    "Left {n} possible mention that may be about someone or something else.",
                    "Left {n} possible mentions that may be about someone or something else.",
                    self.uncertain,
                ).format(n=self.uncertain)
                + " "
                + _(
                    "To erase them, forget the same words again and choose them, or "
                    "add --also all to `dormouse forget`."
                )
            )
        if self.newer:
            told = _("Left {newer} that came after the preview. Forget it again for those.")
            lines.append(told.format(newer=spoken_number(self.newer)))
        return [*lines, _("Out of my reach: {names}.").format(names="; ".join(self.out_of_reach))]


def _counted(kind: MatchKind, n: int) -> str:
    return {
        "note": ngettext("{n} note", "{n} notes", n),
        "fact": ngettext("{n} fact", "{n} facts", n),
        "message": ngettext("{n} message", "{n} messages", n),
        "line": ngettext("{n} other line", "{n} other lines", n),
        "reminder": ngettext("{n} reminder", "{n} reminders", n),
        "change": ngettext("{n} past change", "{n} past changes", n),
        "name": ngettext("{n} file name", "{n} file names", n),
        "backup": ngettext("{n} backed-up file", "{n} backed-up files", n),
    }[kind].format(n=spoken_number(n))


def _listed(title: str, items: list[tuple[str, Match]], limit: int | None) -> list[str]:
    """Each item is a label, such as its number, and a match."""
    listed = [
        shortened(mask(f"{label} {match.text}"), 122)
        + (f" ({shortened(mask(match.path), 122)})" if match.path not in ("", match.text) else "")
        for label, match in items[:limit]
    ]
    if len(items) > len(listed):
        listed.append(_("… and {n} more").format(n=spoken_number(len(items) - len(listed))))
    return [title, *listed] if items else []
