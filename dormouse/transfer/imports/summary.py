"""What an import did, counted as it goes."""

from dataclasses import dataclass, field

from dormouse.lang.format import counted, spoken_list, spoken_number
from dormouse.lang.translation import N_, _, ngettext
from dormouse.transfer.importers.records import Skipped

KNOWN = Skipped(N_("already imported"))
FORGOTTEN = Skipped(N_("forgotten at your request"))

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
        return spoken_list(dict.fromkeys(self.formats))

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
        counts = (
            (ngettext("{n} message", "{n} messages", self.messages), self.messages),
            (ngettext("{n} note", "{n} notes", self.notes), self.notes),
            (ngettext("{n} reminder", "{n} reminders", self.reminders), self.reminders),
        )
        added = ", ".join(text.format(n=spoken_number(n)) for text, n in counts if n)
        read, skip = _("Read as {format}: added {things}."), _("Skipped {n}: {reason}.")
        revise = ngettext("Revised {n} message.", "Revised {n} messages.", self.revised)
        if self.dry_run:  # only on the command line
            read, skip = ("Read as {format}: would add {things}."), ("Would skip {n}: {reason}.")
            revise = f"Would revise {counted(self.revised, 'message')}."
        lines = [read.format(format=self.format, things=added or _("nothing new"))]
        if self.revised:
            lines.append(revise.format(n=spoken_number(self.revised)))
        for omission in self.skipped:
            lines.append(skip.format(n=spoken_number(omission.count), reason=_(omission.reason)))
            lines += [f"  {place}" for place in omission.places[:_PLACES_SHOWN]]
            if len(omission.places) > _PLACES_SHOWN:
                more = spoken_number(omission.count - _PLACES_SHOWN)
                lines.append("  " + _("and {n} more").format(n=more))
        return [*lines, *self.remarks]
