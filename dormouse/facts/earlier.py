"""How a dream's fact bears on what was filed from the same message before, mostly in chat."""

from collections.abc import Iterator, Sequence
from math import inf
from pathlib import PurePosixPath

from dormouse.facts.check import UNSUPPORTED, absorbing
from dormouse.facts.evidence import claim_terms, is_quoted, is_same_claim
from dormouse.facts.grammar.patterns import mentions
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.lang.dates import occasion, without_dates
from dormouse.lang.translation import _
from dormouse.lang.words import spelling, terms
from dormouse.memory import Change, Draft, Fact, MemoryStore, Note, changes, layout

_IN_CHAT = ("assistant", "owner")
_JOINED = 2  # words from one name to the other in "Ana and Ben"


def reconciled(
    memory: MemoryStore, draft: Draft, proposal: Proposal, verdict: Change | Refusal
) -> Change | Refusal:
    """The verdict, unless the message gave that claim before, even if it was since undone.

    A rough save from chat does not stand in the way: the better fact takes its place.
    """
    message = proposal.message
    new = verdict if isinstance(verdict, Change) and verdict.facts else None
    rough: list[Fact] = []
    for record in memory.history.citing(message.id):
        change, in_chat = record.change, record.author in _IN_CHAT
        if any(_was_split(draft.fact(fact.id)) for fact in change.facts[:1]):
            continue
        if new and in_chat and _settles_it(change, new.facts[0], draft):
            return Refusal("repeat", _("That was dealt with in chat."))
        quoted = any(is_quoted(evidence.quote, message.text) for evidence in change.evidence)
        for saved in change.facts[:1]:
            on_file = draft.fact(saved.id)
            stands = [on_file] if on_file and on_file.status != "superseded" else []
            same = is_same_claim(proposal.text, saved.text)
            if in_chat and proposal.wording == "owner":  # the whole sentence that chat drew it from
                same = same or is_same_claim(without_dates(saved.text), proposal.text)
            theirs = draft.get(saved.path)
            if new and theirs and theirs.is_person and _is_for_another(new.facts[0], theirs):
                if in_chat and _is_misplaced(saved, theirs, new, message.text):
                    when = occasion(saved.text, saved.said)
                    if stands and when and when.rule:  # Its wording holds its rule, so it moves.
                        return _moved(stands[0], new, draft)
                    rough += stands
            elif new and in_chat and on_file and on_file.mark("review") == UNSUPPORTED:
                rough += stands if same else []
            elif same and quoted and memory.has_filed(change):
                return Refusal("repeat", _("It was filed from that message before."))
            elif new and in_chat and _is_same_event(proposal, new.facts[0], saved, change.kind):
                # Otherwise the dream would bring back the first time of an event that has moved.
                if not (stands and new.kind == "add" and _is_fuller(proposal, new.facts[0], saved)):
                    return Refusal("repeat", _("That event was dealt with in chat."))
                rough += stands
    return absorbing(new, rough) if new and new.kind == "add" and rough else verdict


def split_saves(memory: MemoryStore, draft: Draft, sound: Sequence[Proposal]) -> Iterator[Change]:
    """Retire each save of chat's that the proposals give in full, with a fact for each person."""
    for message in {proposal.message for proposal in sound}:
        parts = [proposal for proposal in sound if proposal.message == message]
        for record in memory.history.citing(message.id):
            is_save = record.author in _IN_CHAT and record.change.kind == "add"
            saved = draft.fact(record.change.facts[0].id) if is_save else None
            if not saved or saved.status != "current" or saved.done is not None:
                continue
            when = occasion(saved.text, saved.said)
            own = [part for part in parts if is_same_claim(part.text, saved.text)]
            covered = _topic(saved) <= claim_terms(" ".join(part.text for part in own))
            if covered and len({part.about for part in own}) > 1 and not (when and when.start):
                gone = changes.retire(saved, message.day).facts[0].marked(until=None, merged=True)
                yield changes.annotate(
                    saved, gone, reason=_("It held several facts."), verb="Split"
                )


def _was_split(fact: Fact | None) -> bool:
    return fact is not None and fact.has("merged") and fact.successor is None


def _settles_it(change: Change, fact: Fact, draft: Draft) -> bool:
    """Whether chat set the brief, or a repeating event, whose exact wording holds its rule."""
    for saved in change.facts:
        when, note = occasion(saved.text, saved.said), draft.get(saved.path)
        if note and note.type == "brief" and _topic(fact) & {*_topic(saved), "brief"}:
            return True
        theirs = note and note.is_person and _is_for_another(fact, note)
        if when and when.rule and not theirs and _is_on_topic(fact, saved):
            return True
    return False


def _is_for_another(fact: Fact, person: Note) -> bool:
    return fact.path != person.path and layout.type_of(fact.path) == layout.PERSON


def _is_misplaced(saved: Fact, person: Note, new: Change, said: str) -> bool:
    """Whether the message says it of the new fact's person, and not of this one as well."""
    fact = new.facts[0]
    mine, theirs = claim_terms(PurePosixPath(new.path).stem), claim_terms(" ".join(person.names))
    claim = _topic(saved) - theirs
    if not frozenset() < claim <= _topic(fact) or mentions("too|also|as well|both", said):
        return False
    words = [claim_terms(word.term) for word in spelling(said)]
    start = next((at for at, word in enumerate(words) if word & claim), 0)

    def distance(names: set[str]) -> float:
        return min((abs(at - start) for at, word in enumerate(words) if word & names), default=inf)

    return distance(mine) + _JOINED < distance(theirs)


def _moved(fact: Fact, better: Change, draft: Draft) -> Change:
    name = PurePosixPath(better.path).stem.title()
    place = note.place if (note := draft.get(better.path)) else layout.person(name)
    return changes.move(fact, place, reason=better.reason)


def _is_same_event(proposal: Proposal, fact: Fact, saved: Fact, kind: str) -> bool:
    when, known = occasion(fact.text, fact.said), occasion(saved.text, saved.said)
    if fact.done is not None or not known or (when and when.yearly != known.yearly):
        return False
    if when is None and kind == "add" and proposal.message.by_owner:
        return False
    # A new day, or the owner's own shorthand, may share no word with what chat saved.
    by_day = proposal.wording == "owner" or (
        kind == "supersede" and when and when.first == known.first
    )
    return bool(when and by_day) or _is_on_topic(fact, saved)


def _is_on_topic(fact: Fact, saved: Fact) -> bool:
    mine, theirs = _topic(fact), _topic(saved)
    return 2 * len(mine & theirs) >= min(len(mine), len(theirs))


def _is_fuller(proposal: Proposal, fact: Fact, saved: Fact) -> bool:
    """Whether a model gives the same day and hour in more words."""
    same_time = occasion(fact.text, fact.said) == occasion(saved.text, saved.said)
    return proposal.wording == "model" and same_time and bool(_topic(fact) - _topic(saved))


def _topic(fact: Fact) -> set[str]:
    return set(terms(without_dates(fact.text)))
