"""What an import did, counted as it goes."""

from dataclasses import dataclass, field

from dormouse.lang.format import counted
from dormouse.transfer.importers.records import Skipped

KNOWN = Skipped("already imported")
FORGOTTEN = Skipped("forgotten at your request")

_PLACES_KEPT = 100
_PLACES_SHOWN = 10


@dataclass
class Omission:
    reason: str
    count: int = 0
    places: tuple[str, ...] = ()
    """Of the first hundred that have one."""


@dataclass
class Tally:
    dry_run: bool
    formats: list[str] = field(default_factory=list)
    messages: int = 0
    revised: int = 0
    notes: int = 0
    reminders: int = 0
    skipped: list[Omission] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    dream_cost_usd: float | None = None
    """An estimate for dreaming over the new messages, where that would cost anything."""
    remarks: list[str] = field(default_factory=list)
    chars: int = 0
    """Of the new messages that a dream will read."""

    @property
    def format(self) -> str:
        return " and ".join(dict.fromkeys(self.formats))

    def skip(self, skipped: Skipped, count: int = 1) -> None:
        if not count:
            return
        omission = next((each for each in self.skipped if each.reason == skipped.reason), None)
        if omission is None:
            self.skipped.append(omission := Omission(skipped.reason))
        omission.count += count
        if skipped.place and len(omission.places) < _PLACES_KEPT:
            omission.places += (skipped.place,)

    def as_json(self) -> dict[str, object]:
        shown = {key: value for key, value in vars(self).items() if key not in ("formats", "chars")}
        return {"format": self.format, **shown}

    def lines(self) -> list[str]:
        """The whole account but for the warnings."""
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
