"""The model proposer: its answer for a batch, turned into proposals and filed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

from pydantic import BaseModel, model_validator

from dormouse.dream.gather import Batch
from dormouse.dream.propose.records import FoundRecord
from dormouse.dream.propose.request import Briefing, line
from dormouse.dream.propose.rules import sincere_messages
from dormouse.facts import placement
from dormouse.facts.check import Checker
from dormouse.facts.earlier import split_saves
from dormouse.facts.evidence import claim_terms, has_name
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar import clauses
from dormouse.facts.grammar.patterns import is_a, stems
from dormouse.facts.grammar.subjects import Subject, capitalised
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.facts.staging import StagedChanges
from dormouse.facts.threads import OPEN
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import Change, Fact, Message, Place, changes, layout, mask

_LONGEST_NAME = 60
# Other wording could mend these. It could not mend a secret, or somebody else's words.
_WORTH_ASKING_AGAIN = ("quote", "meaning", "doubt", "path", "length")
_ASK_AGAIN = """# Proposals that were not accepted
"You" is the owner. Answer with only these, corrected, or without those that were not said."""


class Quote(BaseModel):
    message: str
    quote: str


class FoundFact(BaseModel):
    text: str
    message: str
    quote: str
    about: Literal["profile", "owner", "person", "project", "rule", "reference"]
    name: str = ""
    more: list[Quote] = []
    aliases: list[str] = []
    replaces: list[str] = []
    certain: bool = True
    decision: bool = False
    open: bool = False
    matters_when: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        """Models often write null for a field that they mean to leave out."""
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class Merge(BaseModel):
    keep: str
    repeats: list[str]


class Findings(BaseModel):
    facts: list[FoundFact] = []
    merges: list[Merge] = []
    corrections: list[str] = []
    records: list[FoundRecord] = []

    def retiring(self, briefing: Briefing) -> set[str]:
        """The ids of all the facts that it would move to History."""
        named = [id for fact in self.facts for id in fact.replaces]
        return {briefing.facts[id].id for id in named if id in briefing.facts}


@dataclass(frozen=True)
class BatchReading:
    """A batch as the model was shown it, which gives its answers their meaning."""

    batch: Batch
    briefing: Briefing
    known: ExistingFacts

    def faults(self, findings: Findings, checker: Checker) -> list[tuple[FoundFact, Refusal]]:
        """The proposals to send back, each with the reason."""
        checked = ((found, self._fault(found, checker)) for found in findings.facts)
        return [(found, f) for found, f in checked if f and f.ground in _WORTH_ASKING_AGAIN]

    def second_request(self, faults: Sequence[tuple[FoundFact, Refusal]]) -> str:
        lines = (line(fact=f.text, message=f.message, problem=why.reason) for f, why in faults)
        return "\n".join([self.briefing.text, "", _ASK_AGAIN, *lines])

    def file(
        self, findings: Findings, revised: Findings, staged: StagedChanges
    ) -> Iterator[tuple[Fact, FoundFact]]:
        """File the first answer, with corrections from the second. Yields each new fact."""
        final = list(self._with_revisions(findings, revised, staged))
        sound = (self._proposal(found) for found in final if not self._fault(found, staged.checker))
        proposals = [one for one in sound if isinstance(one, Proposal)]
        for change in list(split_saves(staged.memory, staged.draft, proposals)):
            staged.add(change)
        for found in final:
            proposal = self._proposal(found)
            if isinstance(proposal, Refusal):
                self.refuse(found, proposal, staged)
            elif isinstance(filed := staged.propose(proposal), Change):
                yield filed.facts[0], found
                if proposal.message.by_owner and filed.kind != "propose":
                    _add_aliases(found.aliases, filed.path, proposal.message, staged)
        for merge in findings.merges:
            if kept := _still_current([merge.keep], self.briefing, self.known):
                repeats = _still_current(merge.repeats, self.briefing, self.known)
                staged.add(staged.checker.merge(kept[0], repeats))

    def refuse(self, found: FoundFact, refusal: Refusal, staged: StagedChanges) -> None:
        """Record it with its message. Its quote may be unchecked for secrets, so is left out."""
        staged.refuse(found.text, refusal, message=self.briefing.messages.get(found.message))

    def _with_revisions(
        self, findings: Findings, revised: Findings, staged: StagedChanges
    ) -> Iterator[FoundFact]:
        """A sound revision takes the place of the faulty proposal that it resembles."""
        fresh = [found for found in revised.facts if found not in findings.facts]
        sound = [found for found in fresh if not self._fault(found, staged.checker)]
        for found in findings.facts:
            fault = self._fault(found, staged.checker) if sound else None
            said = claim_terms(found.text)
            better = [one for one in sound if fault and said & claim_terms(one.text)]
            better = [one for one in better if one.message == found.message] or better[:1]
            if fault and better:
                self.refuse(
                    found,
                    replace(
                        fault, reason=_("{reason} It was reworded.").format(reason=fault.reason)
                    ),
                    staged,
                )
            fresh = [one for one in fresh if one not in better]
            sound = [one for one in sound if one not in better]
            yield from better or [found]
        proposed = {found.text for found in findings.facts}
        for found in (one for one in fresh if one.text not in proposed):
            if fault := self._fault(found, staged.checker):
                self.refuse(found, fault, staged)
            else:
                yield found

    def _fault(self, found: FoundFact, checker: Checker) -> Refusal | None:
        proposal = self._proposal(found)
        return proposal if isinstance(proposal, Refusal) else checker.fault(proposal)

    def _proposal(self, found: FoundFact) -> Proposal | Refusal:
        cited = self.briefing.messages
        if (message := cited.get(found.message)) is None:
            return Refusal("quote", _("It cites no message of yours."))
        part = next(part for part in self.batch.slices if message in part.messages)
        sincere = set(sincere_messages(part))
        if message.by_owner and message not in sincere:
            return Refusal("speaker", _("That was a paste or a game, or you took it back."))
        session = tuple(m for m in part.earlier + part.messages if not m.by_owner or m in sincere)
        more = [(cited[one.message], one.quote) for one in found.more if one.message in cited]
        if any(other.by_owner != message.by_owner for other, _ in more):
            return Refusal("speaker", _("It mixes your words with forwarded ones."))
        words = [m.text for m in session if m.by_owner or m == message]
        place = _place(
            found,
            " ".join([*words, clauses.question_in(session[: session.index(message)])]),
            self.known,
        )
        if isinstance(place, Refusal):
            return place
        return Proposal(
            found.text,
            found.quote,
            message,
            about=place,
            replaces=_still_current(found.replaces, self.briefing, self.known),
            marks=tuple(compress(("decision", OPEN), (found.decision, found.open))),
            certain=found.certain,
            more_quotes=tuple(more),
            session=session,
        )


def _place(found: FoundFact, words: str, known: ExistingFacts) -> Place | Refusal | None:
    name = one_line(found.name)
    if found.about == "profile":
        return known.profile
    if found.about == "rule":
        return layout.RULES
    if name.startswith(".") or "/" in name or "\\" in name or len(name) > _LONGEST_NAME:
        return Refusal("path", _("It names a path, not a note."))
    if not stems(name):
        return placement.by_kind("thread", None) if found.open else None
    if found.about in ("owner", "reference"):
        topic = layout.topic("user" if found.about == "owner" else "reference", capitalised(name))
        same = [
            n for n in known.notes.values() if n.type == topic.type and fold(n.name) == fold(name)
        ]
        return same[0].place if same else topic
    subjects = known.names.called(name)
    if len(subjects) > 1:
        return Refusal("path", _("Two people go by that name. Give the name of the note."))
    if subjects:
        return None if subjects[0].kind == "owner" else known.place_of(subjects[0])
    if not has_name(name.partition(" (")[0], words):
        return Refusal("quote", _("It is about somebody whom you did not name."))
    return placement.new_place(Subject.titled(found.about, capitalised(name)))


def _still_current(
    ids: Sequence[str], briefing: Briefing, known: ExistingFacts
) -> tuple[Fact, ...]:
    """The facts behind the model's ids, less any that were edited while it was thinking."""
    shown = (briefing.facts[id] for id in dict.fromkeys(ids) if id in briefing.facts)
    now = ((old, known.notes[old.path].fact(old.id)) for old in shown if old.path in known.notes)
    return tuple(
        fact for old, fact in now if fact and replace(fact, line=0) == replace(old, line=0)
    )


def _add_aliases(
    aliases: Sequence[str], path: str, message: Message, staged: StagedChanges
) -> None:
    note = staged.known.notes[path]
    new = [
        alias
        for alias in dict.fromkeys(map(one_line, aliases))
        if stems(alias) and "," not in alias and len(alias) <= _LONGEST_NAME
        if fold(alias) in fold(mask(message.text))
        if not staged.known.names.called(alias) and not is_a("common", alias)
    ]
    if new and (note.is_person or note.is_project):
        reason = _("Said on {day}").format(day=message.day)
        staged.add(changes.set_field(note, "aliases", (*note.aliases, *new), reason=reason))
