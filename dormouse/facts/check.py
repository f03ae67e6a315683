"""The checker: whoever proposes a fact, this decides whether and how it is filed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from dormouse.facts import evidence, placement
from dormouse.facts.existing import Conflicts, ExistingFacts
from dormouse.facts.grammar.patterns import mentions, stems
from dormouse.facts.grammar.statements import Statement
from dormouse.facts.multilingual import support_for, update_for
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.facts.updates import Update
from dormouse.lang import dates
from dormouse.lang.cues import is_understood
from dormouse.lang.encoding import one_line
from dormouse.lang.negation import is_negated
from dormouse.lang.translation import _
from dormouse.memory import (
    Change,
    Evidence,
    Fact,
    MemoryStore,
    Message,
    NoteLookup,
    Place,
    changes,
    contact_detail,
    has_secret,
    mask,
)
from dormouse.memory.changes import FactEdit
from dormouse.memory.secrets import MASK, PLACEHOLDER, Secrets

CONTRADICTION = "contradiction"
UNSUPPORTED = "unsupported"

_LONGEST_FACT = 400
_LONGEST_DICTATED = 4000
_MOST_ENDED_AT_ONCE = 3


class Checker:
    def __init__(self, memory: MemoryStore, known: ExistingFacts, today: date) -> None:
        self._memory = memory
        self._known = known
        self._today = today

    def fact(self, proposal: Proposal, read: Statement | None = None) -> Change | Refusal:
        """The change that files a proposal. `read` is its parse, where the grammar proposed it.

        One that is in doubt is held for review, and so is one from a forward or a document.
        """
        message = proposal.message
        text = dates.absolute(one_line(proposal.text), message.time).removesuffix(".")
        statements = [read] if read else self._known.read(text, proposal.about)
        place = self._known.choose(text, statements, proposal.about)
        when = dates.occasion(text, message.day)
        asked_for = proposal.about and proposal.wording == "dictated"
        if when and not (when.yearly or when.rule or asked_for or mentions("{often}", text)):
            place = placement.for_one_day(place)
        fault = self.fault(proposal, place)
        if fault and fault.ground != "doubt":
            return fault
        marks = dict.fromkeys([*proposal.marks, *placement.marks_of(statements)])
        reason = fault.reason if fault else _("Said on {day}").format(day=message.day)
        new = changes.add(place, text, self._evidence(proposal), marks=list(marks), reason=reason)
        if not message.by_owner:
            return changes.propose(new, message.origin)
        found = self._known.conflicts(text, statements, place, lambda f: self._after(f, message))
        if fault and not found.repeats:
            return changes.propose(new, UNSUPPORTED, next(iter(proposal.replaces), None))
        update = update_for(proposal, text, place, self._known)
        change = _settled(new, self._with_claims(found, proposal, update))
        return change if isinstance(change, Refusal) else self.protected(change) or change

    def fault(self, proposal: Proposal, place: Place | None = None) -> Refusal | None:
        """What is wrong with the proposal itself, whatever is on file."""
        place = place or proposal.about or placement.MISCELLANY
        if refusal := self._forbidden(proposal, place):
            return refusal
        if proposal.wording != "model" or not proposal.message.by_owner:
            return Refusal("doubt", proposal.doubt) if proposal.doubt else None
        return support_for(proposal, self._known.names, self._known.judge).fault()

    def merge(self, kept: Fact, repeats: Sequence[Fact]) -> Change | Refusal:
        """Fold repeats into one fact, provided that it says all that they do."""
        # In a language with no cues, a negation would go unseen.
        covered = is_understood(kept.text) and all(
            fact != kept
            and self._known.subject_of(fact) == self._known.subject_of(kept)
            and evidence.is_same_claim(fact.text, kept.text)
            and all(evidence.has_name(name, kept.text) for name in evidence.names_in(fact.text))
            and evidence.numbers_in(fact.text) <= evidence.numbers_in(kept.text)
            and is_negated(fact.text) == is_negated(kept.text)
            for fact in repeats
        )
        if not repeats or not covered:
            reason = _("It was not merged with others, because they do not say the same thing.")
            return Refusal("meaning", reason, mask(kept.text))
        change = changes.merge(kept, repeats, reason=_("They say the same thing"))
        return self.protected(change) or change

    def protected(self, change: Change) -> Refusal | None:
        for path in sorted(change.paths):
            if (note := self._known.lookup.get(path)) and note.pinned:
                reason = _("{path} is pinned. Edit it by hand, or unpin it.")
                return Refusal("pinned", reason.format(path=path))
        return None

    def _evidence(self, proposal: Proposal) -> list[Evidence]:
        if proposal.wording == "model" and proposal.message.by_owner:
            return support_for(proposal, self._known.names, self._known.judge).evidence()
        return evidence.cited([(proposal.message, proposal.quote), *proposal.more_quotes])

    def _forbidden(self, proposal: Proposal, place: Place) -> Refusal | None:
        text, message, dictated = proposal.text, proposal.message, proposal.wording == "dictated"
        quotes = [(message, proposal.quote), *proposal.more_quotes]
        if any(part.startswith(".") or not part for part in place.path.split("/")):
            reason = _("{path} is a hidden path. Name an ordinary note.")
            return Refusal("path", reason.format(path=place.path))
        stands_for_one = MASK in text or (not dictated and PLACEHOLDER.search(text))
        repeats_one = self._known.secrets.mask_known(text) != text
        if has_secret(text) or stands_for_one or repeats_one or _gives_away(proposal):
            return Refusal("secret", _("That looks like a secret. Keep it in a password manager."))
        if not text.strip() or len(text) > (_LONGEST_DICTATED if dictated else _LONGEST_FACT):
            return Refusal("length", _("That is too long or too short for a fact. Use a sentence."))
        if not dictated and not all(evidence.is_quoted(quote, m.text) for m, quote in quotes):
            return Refusal("quote", _("The quote is not in that message. Quote its very words."))
        hearsay = message.is_passed_on
        if not message.by_owner and (not hearsay or place.path.startswith("procedural/")):
            return Refusal(
                "speaker", _("Those are not your own words. Tell me yourself to save it.")
            )
        personal = placement.subject_of(place).kind == "person"
        somebodys = personal or (not dictated and self._known.names.named_in(text, "person"))
        if somebodys and (detail := contact_detail(text)):
            # Translators: {detail} is "a phone number", "an email address" or "a postcode".
            reason = _("That holds {detail}. Check it, then save it as a verified contact detail.")
            return Refusal("contact", reason.format(detail=detail))
        if hearsay and proposal.wording == "model" and not _is_from(text, message):
            return Refusal("meaning", _("The forwarded text does not say that."))
        return None

    def _with_claims(self, found: Conflicts, proposal: Proposal, update: Update) -> Conflicts:
        """Add the facts that the proposer says are replaced, as far as that is borne out."""
        replaces, outdated_by = list(found.replaces), list(found.outdated_by)
        unproven = list(proposal.may_replace)
        for old in proposal.replaces:
            if old in (*replaces, *outdated_by, *found.repeats, *found.extends):
                continue
            if proposal.wording != "model" or update.ends(old):
                (outdated_by if self._after(old, proposal.message) else replaces).append(old)
            else:
                unproven.append(old)
        doubts = [fact for fact in found.doubts if fact not in replaces]
        if proposal.wording != "dictated":
            update = replace(update, words=proposal.message.text)
            unproven += [old for old in replaces if update.is_in_doubt(old)]
            replaces = [old for old in replaces if old not in unproven]
        if not proposal.certain or (
            len(replaces) > _MOST_ENDED_AT_ONCE and proposal.wording != "dictated"
        ):
            replaces, doubts = [], replaces + doubts
        return replace(
            found,
            replaces=tuple(replaces),
            outdated_by=tuple(outdated_by),
            doubts=tuple(doubts),
            unproven=tuple(unproven),
        )

    def _after(self, fact: Fact, message: Message) -> bool:
        """Whether a fact was said later than a message. A day past today is a clock's error."""
        if fact.said != message.day:
            return fact.said is not None and message.day < fact.said <= self._today
        source = self._memory.source(fact)
        return source is not None and source.time.timestamp() > message.time.timestamp()


def check_now(memory: MemoryStore, proposal: Proposal, owner_name: str | None) -> Change | Refusal:
    """Check a save made outside a dream. It writes nothing and loads no model."""
    known = ExistingFacts(memory.notes, owner_name)
    return Checker(memory, known, proposal.message.day).fact(proposal)


def awaiting_review(notes: NoteLookup) -> list[Fact]:
    """The pending facts, and the current ones that may replace another that is still current."""
    facts = notes.facts()
    current = {fact.id for fact in facts if fact.status == "current"}
    return [
        fact
        for fact in facts
        if fact.status == "pending" or (fact.id in current and fact.mark("replaces") in current)
    ]


def is_implausible(retired: int, known: int) -> bool:
    """Whether a dream would retire so many facts that its model must be at fault."""
    return (retired > 5 and 2 * retired > known) or (retired > 25 and 5 * retired > known)


def _settled(new: Change, found: Conflicts) -> Change | Refusal:
    fact = new.facts[0]
    if found.outdated_by:
        return changes.outdated(new, found.outdated_by[0])
    if found.replaces:
        return changes.supersede(found.replaces, new, _ending_day(fact, found.replaces))
    if found.repeats:
        return Refusal(
            "repeat", _("I already know that: “{fact}”.").format(fact=found.repeats[0].text)
        )
    if found.doubts:
        asked = changes.propose(new, CONTRADICTION, found.doubts[0])
        return replace(asked, summary=question(fact, found.doubts[0]))
    if found.unproven:
        # Both stay current until the owner says otherwise.
        (edit,) = new.edits
        assert isinstance(edit, FactEdit)
        marked = fact.marked(review=CONTRADICTION, replaces=found.unproven[0].id)
        summary = _("{change}. Does it replace “{old}”?").format(
            change=new.summary, old=found.unproven[0].text
        )
        return replace(new, summary=summary, edits=(replace(edit, after=marked),))
    return absorbing(new, found.extends) if found.extends else new


def absorbing(new: Change, lesser: Sequence[Fact]) -> Change:
    """The new fact takes the place, and the sources, of facts that say less."""
    merged = changes.merge(new.facts[0], lesser)
    return replace(new, kind="merge", summary=merged.summary, edits=new.edits + merged.edits)


def question(new: Fact, old: Fact) -> str:
    return _("Does “{new}” replace “{old}”?").format(new=new.text, old=old.text)


def _ending_day(new: Fact, old: Sequence[Fact]) -> date | None:
    """The day that the new fact names for the change, or failing that the day it was said."""
    since = max(fact.said or date.min for fact in old)
    named = dates.days_in(new.text, None)
    return named[0] if new.said and len(named) == 1 and since <= named[0] <= new.said else new.said


def _gives_away(proposal: Proposal) -> bool:
    """Whether the fact or a quote has a secret of the messages around it."""
    around = [*proposal.earlier[-10:], proposal.message]
    masked = zip(around, Secrets().mask_messages(around), strict=True)
    hidden = {stem for message, text in masked for stem in stems(message.text) - stems(text)}
    quotes = [proposal.quote, *(quote for _, quote in proposal.more_quotes)]
    return any(map(has_secret, quotes)) or not hidden.isdisjoint(stems(proposal.text))


def _is_from(text: str, message: Message) -> bool:
    claimed = evidence.claim_terms(text)
    said = evidence.claim_terms(f"{message.speaker} {message.text}")
    return 2 * len(evidence.matched(claimed, said)) >= len(claimed)
