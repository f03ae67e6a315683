"""Lessons: a trigger and advice, quarantined if following them fails too often."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from dormouse.errors import NotFoundError, RefusedError
from dormouse.facts.conflict import Comparison, compare_words, wording
from dormouse.facts.evidence import claim_terms
from dormouse.facts.placement import PROCEDURES
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.negation import is_negated
from dormouse.lang.translation import _, ngettext
from dormouse.lang.words import fold
from dormouse.memory import Change, Fact, changes, layout, mask
from dormouse.notes import facts
from dormouse.notes.authors import agent_of, author_of, vetted

_OUTCOMES_BEFORE_QUARANTINE = 5
_LONGEST = 600
_LONGEST_PROCEDURE = 1000
_OPENING = re.compile(r"(?:when(?:ever)?|if)\s+", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;.] | but ")


@dataclass(frozen=True)
class Lesson:
    id: str
    trigger: str
    advice: str
    status: Literal["current", "pending", "quarantined"]
    successes: int
    failures: int
    path: str
    agent: str | None
    """Who wrote it, unless the owner did."""

    def describe(self) -> str:
        counts = _("worked {successes}, failed {failures}").format_map(vars(self))
        details = [
            self.agent and _("from agent {agent}").format(agent=self.agent),
            {"pending": _("waits for review"), "quarantined": _("quarantined")}.get(self.status),
            counts if self.successes or self.failures else None,
        ]
        told = "; ".join(filter(None, details))
        return f"When {self.trigger}: {self.advice}" + (f" ({told})" if told else "")


@dataclass(frozen=True)
class Learned:
    """The result of adding, scoring, restoring or removing a lesson."""

    lesson: Lesson
    changes: tuple[Change, ...]
    remark: str

    def lines(self) -> list[str]:
        return [self.remark, self.lesson.describe()]


@dataclass(frozen=True)
class Procedure:
    id: str
    text: str
    status: str
    path: str
    agent: str | None

    def describe(self) -> str:
        waits = " (waits for review)" if self.status == "pending" else ""
        return self.text + (f" (from agent {self.agent})" if self.agent else "") + waits


def listed(home: Home) -> list[Lesson]:
    return [_lesson(fact) for fact in _lessons(home)]


def applying(home: Home, intent: str) -> list[Lesson]:
    """The lessons that recall would show the model for this intent."""
    current = {fact.id: fact for fact in _lessons(home) if fact.status == "current"}
    hits = (
        home.recall.recall(intent, home.now(), wait=home.index_nearly_ready()).hits
        if current
        else ()
    )
    return [_lesson(current[hit.id]) for hit in hits if hit.id in current]


def add(
    home: Home,
    text: str,
    *,
    trigger: str | None = None,
    agent: str | None = None,
    staged: bool = False,
) -> Learned:
    """`text` is "When <trigger>: <advice>", or the advice alone if `trigger` is given."""
    trigger, advice = (_situation(trigger), text.strip()) if trigger else _parts(text)
    if not trigger or not advice:
        raise RefusedError(
            _("A lesson needs a situation and advice. Word it as: When packing: take the charger.")
        )
    worded = vetted(f"When {trigger}: {advice}", "lesson", _LONGEST)
    place = layout.LESSONS if agent is None else layout.agent(agent, "lessons")
    with home.memory.tree.lock():
        # An agent's identical lesson must not block the owner's.
        known = [fact for fact in _lessons(home) if agent or not agent_of(fact.path)]
        if same := next((fact for fact in known if _same(fact.text, worded)), None):
            return Learned(_lesson(same), (), _("I have that lesson already."))
        change = changes.add(place, worded, said=home.now().date(), marks=["lesson"])
        remark = _("Lesson saved.")
        if other := conflicting(home, worded):
            change = changes.propose(change, "conflict", other)
            remark = _("It conflicts with “{lesson}”, so it waits for review.").format(
                lesson=mask(other.text)
            )
        elif staged:
            change, remark = changes.propose(change, "staged"), _("It waits for review.")
        return _learned(home, replace(change, reason=_("A new lesson.")), remark, agent)


def record(home: Home, id: str, *, success: bool, agent: str | None = None) -> Learned:
    """Count one outcome. With five or more, two thirds of them failures, it is quarantined."""
    with home.memory.tree.lock():
        fact = _find(home, id)
        if fact.status != "current":
            raise RefusedError(
                _("That lesson waits for review, so it is not in use. Restore it first.")
            )
        successes, failures = _counters(fact)
        successes, failures = successes + success, failures + (not success)
        scored = fact.marked(successes=successes or None, failures=failures or None)
        if not _failing(successes, failures):
            verb = "Counted a success of" if success else "Counted a failure of"
            change = changes.annotate(fact, scored, reason=_("An outcome was reported."), verb=verb)
            return _learned(home, change, _("Counted."), agent)
        n = successes + failures
        reason = ngettext(
            "It failed {failures} times in {n} outcome.",
            "It failed {failures} times in {n} outcomes.",
            n,
        ).format(failures=failures, n=n)
        held = changes.hold(scored, "quarantined").facts[0]
        change = changes.annotate(fact, held, reason=reason, verb="Quarantined")
        return _learned(
            home, change, f"{reason} " + _("It is out of use until it is restored."), agent
        )


def restore(home: Home, id: str) -> Learned:
    """Put a quarantined lesson back in use, with its counters at zero."""
    with home.memory.tree.lock():
        fact = _find(home, id)
        note = home.memory.notes.get(fact.path)
        if fact.status == "current" or note is None:
            return Learned(_lesson(fact), (), _("That lesson is in use already."))
        if fact.mark("review") != "quarantined":
            raise RefusedError(
                _("That lesson is not quarantined. Approve it among what is pending.")
            )
        fresh = changes.approve(fact, note).facts[0].marked(successes=None, failures=None)
        change = changes.annotate(fact, fresh, reason=_("Out of quarantine."), verb="Restored")
        return _learned(home, change, _("Restored, with its counters at zero."), None)


def remove(home: Home, id: str) -> Learned:
    """Move a lesson to History."""
    with home.memory.tree.lock():
        fact = _find(home, id)
        change = changes.retire(fact, home.now().date(), reason=_("The lesson was removed."))
        return Learned(_lesson(fact), facts.apply(home, [change], "owner"), _("Removed."))


def conflicting(home: Home, text: str) -> Fact | None:
    """A lesson in use that cannot be followed along with this one."""
    in_use = (fact for fact in _lessons(home) if fact.status == "current")
    return next((fact for fact in in_use if _conflict(fact.text, text)), None)


def procedures(home: Home) -> list[Procedure]:
    """Those proposed by a dream or an agent, and any other list under procedural/."""
    return [
        Procedure(fact.id, mask(fact.text), fact.status, fact.path, agent_of(fact.path))
        for note in home.memory.notes.all()
        if note.path not in (layout.RULES.path, layout.LESSONS.path)
        for fact in note.facts
        if note.type == "procedure" or fact.has("procedure")
        if fact.status != "superseded" and not fact.has("lesson")
    ]


def propose_procedure(
    home: Home, trigger: str, steps: Sequence[str], *, agent: str | None = None
) -> tuple[Change, ...]:
    """Steps for a situation. They wait for the owner, whoever proposes them."""
    steps = [step.strip().rstrip(".;") for step in steps if step.strip()]
    if not _situation(trigger) or not steps:
        raise RefusedError("A procedure needs a situation and at least one step. Give both.")
    text = vetted(
        f"When {_situation(trigger)}: {'; '.join(steps)}", "procedure", _LONGEST_PROCEDURE
    )
    place = PROCEDURES if agent is None else layout.agent(agent, "procedures")
    with home.memory.tree.lock():
        if any(_same(known.text, text) for known in procedures(home)):
            return ()
        new = changes.add(place, text, said=home.now().date(), marks=["procedure"])
        proposal = replace(
            changes.propose(new, "staged" if agent else "proposed"), reason="A new procedure."
        )
        return facts.apply(home, [proposal], author_of(agent))


def _lessons(home: Home) -> list[Fact]:
    known = home.memory.notes.facts()
    return [fact for fact in known if fact.has("lesson") and fact.status != "superseded"]


def _find(home: Home, id: str) -> Fact:
    if found := next((fact for fact in _lessons(home) if fact.id == id.strip()), None):
        return found
    raise NotFoundError(
        _("There is no lesson {id}. List the lessons for their ids.").format(id=shortened(id, 40))
    )


def _learned(home: Home, change: Change, remark: str, agent: str | None) -> Learned:
    return Learned(_lesson(change.facts[0]), facts.apply(home, [change], author_of(agent)), remark)


def _lesson(fact: Fact) -> Lesson:
    trigger, advice = _parts(mask(fact.text))
    waits: Literal["pending", "quarantined"] = (
        "quarantined" if fact.mark("review") == "quarantined" else "pending"
    )
    status = "current" if fact.status == "current" else waits
    return Lesson(
        fact.id, trigger, advice, status, *_counters(fact), fact.path, agent_of(fact.path)
    )


def _counters(fact: Fact) -> tuple[int, int]:
    marks = (fact.mark(name) or "" for name in ("successes", "failures"))
    successes, failures = (int(mark) if re.fullmatch("[0-9]{1,9}", mark) else 0 for mark in marks)
    # Failing but current means the owner restored it by hand or review. Reset the counters.
    restored = fact.status == "current" and _failing(successes, failures)
    return (0, 0) if restored else (successes, failures)


def _failing(successes: int, failures: int) -> bool:
    outcomes = successes + failures
    return outcomes >= _OUTCOMES_BEFORE_QUARANTINE and 3 * failures >= 2 * outcomes


def _parts(text: str) -> tuple[str, str]:
    parts = re.split(r":\s|：|\s(?:->|→)\s", text, maxsplit=1)
    if len(parts) == 1 and _OPENING.match(text.strip()):
        parts = text.split(", ", 1)
    return (_situation(parts[0]), parts[1].strip()) if len(parts) == 2 else ("", text.strip())


def _situation(trigger: str) -> str:
    """Without its "when", and without the colon that would end it early."""
    trigger = " ".join(trigger.split()).rstrip(":, ").replace(": ", ", ")
    return trigger[opening.end() :] if (opening := _OPENING.match(trigger)) else trigger


def _same(one: str, other: str) -> bool:
    return fold(one).rstrip(".!") == fold(other).rstrip(".!")


def _conflict(one: str, other: str) -> bool:
    """Whether two lessons for the same situation cannot both be followed."""
    (trigger, advice), (other_trigger, other_advice) = _parts(one), _parts(other)
    if not _alike(trigger, other_trigger) or is_negated(trigger) != is_negated(other_trigger):
        return False
    pairs = product(_CLAUSE_END.split(advice), _CLAUSE_END.split(other_advice))
    return any(_clauses_conflict(mine, theirs) for mine, theirs in pairs)


def _clauses_conflict(one: str, other: str) -> bool:
    shorter, longer = sorted((wording(one), wording(other)), key=len)
    denied = is_negated(one) != is_negated(other)
    if denied and _alike(one, other):  # Details that only one of them gives do not reconcile them.
        shorter = longer = [word for word in shorter if word in longer]
    both_forbid = is_negated(one) and not denied
    return not both_forbid and compare_words(shorter, longer, denied=denied) is Comparison.REPLACES


def _alike(one: str, other: str) -> bool:
    """Whether the longer text has two thirds of the shorter one's terms."""
    mine, theirs = claim_terms(one), claim_terms(other)
    if not mine or not theirs:
        return mine == theirs
    return 3 * len(mine & theirs) >= 2 * min(len(mine), len(theirs))
