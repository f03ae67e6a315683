"""The facts that every system prompt carries, chosen by how much it would cost to miss them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from dormouse.dates import occasion
from dormouse.memory import Fact, Note, layout, mask
from dormouse.memory.fact import KEPT_OUT, PINNED
from dormouse.recall.arrays import Floats
from dormouse.recall.embedding.classifier import Kind
from dormouse.recall.index.passages import FIRST_PERSON
from dormouse.recall.query.names import Names
from dormouse.recall.query.relations import Relations, is_family
from dormouse.recall.query.watchlist import with_subject
from dormouse.text.words import fold

# The most that the profile, and then who is who, may take before health has had its turn.
_OPENING_SHARE = 0.3
_DATED_FROM = 4000  # characters. A smaller budget is better spent on facts than on their dates.
_LIKELY, _SURE = 0.5, 0.75
_OWNER, _FAMILY, _IMPORTANT = 0.2, 0.1, 0.2  # added to a probability when ordering


@dataclass(frozen=True)
class Always:
    text: str = ""
    facts: tuple[Fact, ...] = ()
    introduction: str = ""
    """As much as fits of what the profile says outside its bullets."""


@dataclass(frozen=True)
class _Candidate:
    fact: Fact
    line: str
    in_profile: bool
    kinds: Floats
    bonus: float

    def likelihood(self, *kinds: Kind) -> float:
        return float(self.kinds[list(kinds)].sum())


def choose(
    names: Names,
    kinds: Mapping[str, Floats],
    budget: int,
    now: datetime,
) -> Always:
    """`kinds` has each embedded fact's probabilities, by id. A budget of 0 means the profile."""
    notes, standing, relations = names.notes, names.standing, names.relations
    dated = not 0 < budget < _DATED_FROM
    candidates = [
        _candidate(fact, note, relations, kinds.get(fact.id), dated)
        for note in sorted(notes, key=lambda note: (not note.is_person, note.path))
        for fact in note.facts
        if _is_eligible(fact, note)
    ]
    candidates = [c for c in candidates if not _is_past_event(c, now)]
    candidates.sort(key=lambda candidate: not candidate.in_profile)
    introduction = mask(standing.introduction)
    if budget:
        introduction = introduction[: int(_OPENING_SHARE * budget)]
        chosen = _by_priority(candidates, relations, budget - len(introduction))
    else:
        chosen = {fact.id for fact in standing.profile}
    # In the notes' order, so that the text changes only where a fact does.
    shown = list({c.fact.id: c for c in candidates if c.fact.id in chosen}.values())
    text = "\n".join(filter(None, [introduction, *(candidate.line for candidate in shown)]))
    return Always(text, tuple(candidate.fact for candidate in shown), introduction)


def _by_priority(candidates: list[_Candidate], relations: Relations, budget: int) -> set[str]:
    chosen: set[str] = set()
    lines: set[str] = set()
    room = budget

    def take(tier: Iterable[_Candidate], share: float = 1.0) -> None:
        nonlocal room
        floor = max(0, room - share * budget)
        for candidate in tier:
            cost = len(candidate.line) + 1
            if room - cost >= floor and candidate.line not in lines:
                room -= cost
                chosen.add(candidate.fact.id)
                lines.add(candidate.line)

    def likeliest(*kinds: Kind, least: float = _LIKELY) -> list[_Candidate]:
        tier = [c for c in reversed(candidates) if c.likelihood(*kinds) >= least]
        return sorted(tier, key=lambda c: -c.likelihood(*kinds) - c.bonus)

    by_worth = likeliest(*list(Kind)[: Kind.DETAIL], least=0)
    profile = [c for c in by_worth if c.in_profile]
    who = sorted(
        (c for c in candidates if c.fact.id in relations.facts),
        key=lambda c: not is_family(relations.facts[c.fact.id]),
    )
    take(c for c in candidates if c.fact.has(PINNED))
    take(profile, _OPENING_SHARE)
    take(who, _OPENING_SHARE)
    take(likeliest(Kind.HEALTH))
    take([*profile, *who])
    take(likeliest(Kind.LIMIT, Kind.DISLIKE))
    take(by_worth)
    return chosen


def _is_eligible(fact: Fact, note: Note) -> bool:
    """A current fact about the owner's life: not a task, a rule, or a line of a recipe."""
    if fact.status != "current" or fact.has(KEPT_OUT) or fact.has("quarantined"):
        return False
    if note.origin != "owner" or note.generated or note.path.startswith("procedural/"):
        return False
    personal = note.is_profile or note.type == "user" or fact.sources or fact.has("important")
    personal = personal or FIRST_PERSON.search(fact.text.lower())
    return fact.has(PINNED) or (bool(personal) and fact.done is None and not note.archived)


def _is_past_event(candidate: _Candidate, now: datetime) -> bool:
    """ "On insulin since 2026-03-01" has a day too, but is still true after it."""
    fact = candidate.fact
    event = occasion(fact.text, fact.said)
    lasting = fact.has(PINNED) or candidate.likelihood(Kind.HEALTH) >= _SURE
    return bool(event and event.is_past(now)) and not lasting


def _candidate(
    fact: Fact, note: Note, relations: Relations, kinds: Floats | None, dated: bool
) -> _Candidate:
    if kinds is None:
        # Not embedded yet, or there is no embedder: go by where it was filed.
        sensitive = fact.section == layout.SENSITIVITIES or "health" in fold(note.name)
        kinds = _LIKELY * np.eye(len(Kind))[Kind.HEALTH if sensitive else Kind.DETAIL]
    bonus = _FAMILY * (note.path in relations.family) if note.is_person else _OWNER
    named = note.is_person or note.is_project
    line = f"- {with_subject(fact.text, note.name) if named else fact.text}"
    line += f" (said {fact.said})" if dated and fact.said else ""
    in_profile = layout.type_of(note.path) == "profile"
    return _Candidate(
        fact, mask(line), in_profile, kinds, bonus + _IMPORTANT * fact.has("important")
    )
