"""A dream's report, built from its changes and never from a model's account of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dormouse.dream.runs import DreamRun
from dormouse.errors import storage_error
from dormouse.facts.grammar.patterns import mentions
from dormouse.facts.proposal import Refusal
from dormouse.lang import cues
from dormouse.lang.encoding import one_line
from dormouse.lang.format import spoken_list, spoken_money, spoken_number
from dormouse.lang.translation import _, ngettext
from dormouse.memory import Change, escape

_FOLDER = "dream-runs"
_KINDS = ("add", "approve", "supersede", "retire", "merge", "propose", "record", "create")
_COUNTED_AS = {kind: kind for kind in _KINDS} | {"hold": "propose"}
_HEALTH = r"\w*allerg\w*|intoleran\w*|{condition}|{medicine}"


@dataclass(frozen=True)
class ReportedChange:
    """One change, as the owner sees it."""

    id: str
    kind: str
    path: str
    summary: str
    asks: bool = field(default=False, repr=False)
    """Whether the new fact replaces an old one is for the owner to say."""

    @classmethod
    def of(cls, change: Change) -> "ReportedChange":
        asks = any(fact.has("replaces") for fact in change.new_facts)
        return cls(change.id, change.kind, change.path, change.summary, asks)


@dataclass(frozen=True)
class DreamResult:
    ran: bool
    reason: str = ""
    """Why it did not run, or stopped early."""
    cost_usd: float = 0.0
    changes: tuple[ReportedChange, ...] = ()
    diff: str = ""
    plan: int | None = None
    """Set if the changes are not made yet, and wait for approval under this number."""
    resting: bool = False
    failed: bool = False
    run: int | None = None
    left_out: tuple[str, ...] = ()
    """The proposals that were refused, each with the reason."""

    def sentences(self) -> list[str]:
        if not self.ran and self.plan is None:
            return [self.reason]
        told = headline(self.changes, planned=self.plan is not None)
        n = len(self.left_out)
        refused = ngettext("I left out {n} proposal.", "I left out {n} proposals.", n).format(n=n)
        return [told, *filter(None, [refused if n else "", self.reason]), cost(self.cost_usd)]


def headline(changes: Sequence[ReportedChange], *, planned: bool = False) -> str:
    if not (n := len(changes)):
        return _("I found nothing to change.")
    if planned:
        return ngettext("I would make {n} change.", "I would make {n} changes.", n).format(n=n)
    counts = Counter(_COUNTED_AS.get(change.kind, "tidy") for change in changes)
    deeds = (_deed(kind, n).format(n=spoken_number(n)) for kind, n in counts.most_common())
    # Translators: {deeds} lists phrases such as "filed 2 new facts". Word them to fit each other.
    return _("I {deeds}.").format(deeds=spoken_list(deeds))


def _deed(kind: str, n: int) -> str:
    return {
        "add": ngettext("filed {n} new fact", "filed {n} new facts", n),
        "approve": ngettext("confirmed {n} noticed fact", "confirmed {n} noticed facts", n),
        "supersede": ngettext("updated {n} fact", "updated {n} facts", n),
        "retire": ngettext("retired {n} fact", "retired {n} facts", n),
        "merge": ngettext("merged {n} repeat", "merged {n} repeats", n),
        "propose": ngettext("asked about {n} point", "asked about {n} points", n),
        "record": ngettext("counted {n} report", "counted {n} reports", n),
        "create": ngettext("wrote {n} note", "wrote {n} notes", n),
    }.get(kind) or ngettext("tidied {n} line", "tidied {n} lines", n)


def left_out(refusals: Sequence[Refusal]) -> list[str]:
    """What the owner may miss. A repeat is in the report alone."""
    return [*dict.fromkeys(_refused(one) for one in refusals if one.ground != "repeat")]


def _refused(refusal: Refusal) -> str:
    return one_line(f"“{refusal.text}”: {refusal.reason}")


def _with_source(refusal: Refusal) -> str:
    quote = f" It quoted “{refusal.quote}”." if refusal.quote else ""
    source = f" Source: the message of {refusal.source}." if refusal.source else ""
    return one_line(_refused(refusal) + quote + source)


def by_importance(changes: Sequence[ReportedChange]) -> list[ReportedChange]:
    """Health first, then questions, updates, the profile and rules, other facts, and tidying."""

    def rank(change: ReportedChange) -> tuple[bool, ...]:
        return (
            change.kind in ("add", "approve", "supersede", "retire", "propose", "hold"),
            change.path.endswith("/health.md") or _is_about_health(change.summary),
            change.asks,
            change.kind != "add",
            change.path.startswith(("profile_", "procedural/")),
        )

    return sorted(changes, key=rank, reverse=True)


def _is_about_health(text: str) -> bool:
    return mentions(_HEALTH, text) or any(each.found("health", text) for each in cues.every())


def cost(usd: float) -> str:
    if usd == 0:
        return _("It cost nothing.")
    priced = _("It cost less than a cent.") if usd < 0.01 else _("It cost {amount}.")
    return priced.format(amount=spoken_money(usd))


def write(
    data_dir: Path, run: DreamRun, changes: Sequence[Change], refusals: Sequence[Refusal]
) -> None:
    lines = [f"# Dream of {run.started:%Y-%m-%d %H:%M}", ""]
    lines += filter(
        None, [headline(list(map(ReportedChange.of, changes))), run.reason, cost(run.cost_usd)]
    )
    if changes:
        lines += ["", "## Changes", "", "`dormouse undo ID` takes one back.", ""]
        lines += (f"- `{c.id}` {escape(one_line(f'{c.path}: {c.summary}'))}" for c in changes)
    if refusals:
        lines += ["", "## Refused", ""]
        lines += dict.fromkeys(f"- {escape(_with_source(one))}" for one in refusals)
    file = data_dir / _FOLDER / f"{run.started:%Y%m%dT%H%M%S}-{run.id:04}" / "changes.md"
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise storage_error(file, error) from error


def headlines(data_dir: Path, limit: int) -> tuple[str, ...]:
    """The opening of each of the latest reports, oldest first."""
    files = sorted((data_dir / _FOLDER).glob("*/changes.md"))[-limit:]
    texts = (file.read_text(encoding="utf-8", errors="replace") for file in files)
    return tuple(one_line(" ".join(text.splitlines()[:3]).lstrip("# ")) for text in texts)
