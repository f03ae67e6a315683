"""What an import did, as running counts and a final summary."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from dormouse.assistant.format import counted
from dormouse.importers import Skipped

KNOWN = Skipped("already imported")
FORGOTTEN = Skipped("forgotten at your request")

_PLACES_KEPT = 100
_PLACES_SHOWN = 10


@dataclass(frozen=True)
class Omission:
    reason: str
    count: int
    places: tuple[str, ...]
    """The locations of the first hundred, if they are errors."""


@dataclass(frozen=True)
class Imported:
    format: str
    dry_run: bool
    messages: int = 0
    revised: int = 0
    notes: int = 0
    reminders: int = 0
    skipped: tuple[Omission, ...] = ()
    warnings: tuple[str, ...] = ()
    dream_cost_usd: float | None = None
    """An estimate for dreaming over the new messages, where that would cost anything."""
    remarks: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        """The whole account, warnings included."""
        return [*self.results(), *self.warnings]

    def results(self) -> list[str]:
        counts = {"message": self.messages, "note": self.notes, "reminder": self.reminders}
        added = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
        add, revise, skip = (
            ("would add", "Would revise", "Would skip")
            if self.dry_run
            else ("added", "Revised", "Skipped")
        )
        lines = [f"Read as {self.format}: {add} {added or 'nothing new'}."]
        if self.revised:
            lines.append(f"{revise} {counted(self.revised, 'message')}.")
        for omission in self.skipped:
            lines.append(f"{skip} {omission.count:,}: {omission.reason}.")
            lines += [f"  {place}" for place in omission.places[:_PLACES_SHOWN]]
            if len(omission.places) > _PLACES_SHOWN:
                lines.append(f"  and {omission.count - _PLACES_SHOWN:,} more")
        return [*lines, *self.remarks]


@dataclass
class Tally:
    dry_run: bool
    formats: list[str] = field(default_factory=list)
    messages: int = 0
    revised: int = 0
    notes: int = 0
    reminders: int = 0
    chars: int = 0
    """Of the new messages that a dream will read."""
    warnings: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    _skipped: Counter[str] = field(default_factory=Counter)
    _places: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def skip(self, skipped: Skipped, count: int = 1) -> None:
        if count:
            self._skipped[skipped.reason] += count
        if skipped.place and len(self._places[skipped.reason]) < _PLACES_KEPT:
            self._places[skipped.reason].append(skipped.place)

    def summary(self, dream_cost_usd: float | None = None) -> Imported:
        return Imported(
            " and ".join(dict.fromkeys(self.formats)),
            self.dry_run,
            self.messages,
            self.revised,
            self.notes,
            self.reminders,
            tuple(Omission(why, n, tuple(self._places[why])) for why, n in self._skipped.items()),
            tuple(self.warnings),
            dream_cost_usd,
            tuple(self.remarks),
        )
