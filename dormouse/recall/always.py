"""The facts that every system prompt carries, chosen by how much it would cost to miss them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from dormouse.lang.dates import occasion
from dormouse.lang.words import fold
from dormouse.memory import Fact, Note, layout, mask
from dormouse.memory.formats.fact import KEPT_OUT, PINNED
from dormouse.models.classifier import Kind
from dormouse.recall.index.passages import FIRST_PERSON
from dormouse.recall.query.names import Names
from dormouse.recall.query.relations import Relations, is_family
from dormouse.recall.query.watchlist import with_subject

# The most that the profile, and then who is who, may take before health has had its turn.
_OPENING_SHARE = 0.3
_DATED_FROM = 4000  # characters. A smaller budget is better spent on facts than on their dates.
_LIKELY, _SURE = 0.5, 0.75
_OWNER, _FAMILY, _IMPORTANT = 0.2, 0.1, 0.2  # added to a probability when ordering


@dataclass(frozen=True)
class Always:
    """What every system prompt says about the owner, and the facts in it."""

    text: str = ""
    facts: tuple[Fact, ...] = ()
    introduction: str = ""
    """As much as fits of what the profile says outside its bullets."""


@dataclass(frozen=True, eq=False)
class _Candidate:
    fact: Fact
    note: Note
    kinds: list[float] | None
    dated: bool

    @cached_property
    def line(self) -> str:
        fact, note = self.fact, self.note
        text = mask(fact.text, fact.id)
        text = with_subject(text, mask(note.name)) if note.is_person or note.is_project else text
        return f"- {text} (said {fact.said})" if self.dated and fact.said else f"- {text}"

    @property
    def in_profile(self) -> bool:
        return layout.type_of(self.note.path) == "profile"

    def likelihood(self, *kinds: Kind) -> float:
        if self.kinds:
            return sum(self.kinds[kind] for kind in kinds)
        # Not embedded yet, or there is no embedder: go by where it was filed.
        sensitive = self.fact.section == layout.SENSITIVITIES or "health" in fold(self.note.name)
        return _LIKELY if sensitive and Kind.HEALTH in kinds else 0

    def bonus(self, relations: Relations) -> float:
        family = _FAMILY if self.note.path in relations.family else 0
        important = _IMPORTANT if self.fact.has("important") else 0
        return (family if self.note.is_person else _OWNER) + important

    def is_past_event(self, now: datetime) -> bool:
        """ "On insulin since 2026-03-01" has a day too, but is still true after it."""
        if self.fact.has(PINNED) or self.likelihood(Kind.HEALTH) >= _SURE:
            return False
        event = occasion(self.fact.text, self.fact.said)
        return bool(event and event.is_past(now))


def choose(names: Names, kinds: Mapping[str, list[float]], budget: int, now: datetime) -> Always:
    """`kinds` has each embedded fact's probabilities, by id. A budget of 0 means the profile."""
    candidates = [
        _Candidate(fact, note, kinds.get(fact.id), dated=not 0 < budget < _DATED_FROM)
        for note in sorted(names.notes, key=lambda note: (not note.is_person, note.path))
        if budget or layout.type_of(note.path) == "profile"
        for fact in note.facts
        if _is_eligible(fact, note)
    ]
    candidates.sort(key=lambda candidate: not candidate.in_profile)
    introduction = mask(names.standing.introduction)
    if budget:
        introduction = introduction[: int(_OPENING_SHARE * budget)]
        chosen = _by_priority(candidates, names.relations, budget - len(introduction), now)
    else:
        profile = (c for c in candidates if c.fact in names.standing.profile)
        chosen = {c for c in profile if not c.is_past_event(now)}
    # In the notes' order, so that the text changes only where a fact does.
    shown = [candidate for candidate in candidates if candidate in chosen]
    text = "\n".join(filter(None, [introduction, *(candidate.line for candidate in shown)]))
    return Always(text, tuple(candidate.fact for candidate in shown), introduction)


def _by_priority(
    candidates: list[_Candidate], relations: Relations, budget: int, now: datetime
) -> set[_Candidate]:
    by_line: dict[str, _Candidate] = {}
    room = budget

    def take(tier: Iterable[_Candidate], share: float = 1.0) -> None:
        nonlocal room
        floor = max(0, room - share * budget)
        for c in tier:
            fits = len(c.fact.text) < room - floor and len(c.line) < room - floor
            if fits and c.line not in by_line and not c.is_past_event(now):
                by_line[c.line] = c
                room -= len(c.line) + 1

    def likeliest(*kinds: Kind, least: float = _LIKELY) -> list[_Candidate]:
        tier = [c for c in reversed(candidates) if c.likelihood(*kinds) >= least]
        return sorted(tier, key=lambda c: -c.likelihood(*kinds) - c.bonus(relations))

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
    return set(by_line.values())


def _is_eligible(fact: Fact, note: Note) -> bool:
    """A current fact about the owner's life: not a task, a rule, or a line of a recipe."""
    if fact.status != "current" or fact.has(KEPT_OUT) or fact.has("quarantined"):
        return False
    if not note.by_owner or note.generated or note.path.startswith("procedural/"):
        return False
    personal = note.is_profile or note.type == "user" or fact.sources or fact.has("important")
    personal = personal or bool(FIRST_PERSON.search(fact.text.lower()))
    return fact.has(PINNED) or (bool(personal) and fact.done is None and not note.archived)
