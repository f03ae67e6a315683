"""Proposals with no language model: each clause is read by the grammar, or else classified."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from dormouse.dream.gather import Batch, SessionSlice
from dormouse.dream.propose.own_words import (
    OwnClause,
    depends_on_the_last,
    joined,
    non_english_clause,
    own_clause,
)
from dormouse.dream.propose.pronouns import Listener
from dormouse.facts import placement
from dormouse.facts.classifier import rarity
from dormouse.facts.evidence import claim_terms
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar import clauses
from dormouse.facts.grammar.clauses import Clause
from dormouse.facts.grammar.instructions import correction
from dormouse.facts.grammar.parser import Parser
from dormouse.facts.grammar.patterns import mentions, pattern
from dormouse.facts.grammar.statements import Statement, worded
from dormouse.facts.grammar.subjects import OWNER, Subject
from dormouse.facts.multilingual import update_for
from dormouse.facts.proposal import Proposal
from dormouse.facts.staging import StagedChanges
from dormouse.facts.threads import OPEN
from dormouse.facts.updates import corrected, with_new_figure
from dormouse.lang.dates import occasion, without_dates
from dormouse.lang.glossary import in_english
from dormouse.lang.negation import is_negated
from dormouse.memory import Message, Place

_LONGEST_REVISION = 120
_REMINDER = "(?:remind|nag|nudge|ping) me|set a reminder"
_AROUND = 10  # earlier messages, which may show that a word of this one is a secret
_WORTH_KEEPING = "(?:quit|gave up|given up)(?! the| my| an?)|{pastime}|smoking|drinking|eating"


@dataclass(frozen=True)
class Candidate:
    """Words of the owner's that may be a fact. With no reading, they may revise an earlier one."""

    proposal: Proposal
    reading: Statement | OwnClause | None


def read(batch: Batch, known: ExistingFacts, *, classify: bool) -> list[Candidate]:
    """Without `classify`, only what the grammar can parse."""
    found: list[Candidate] = []
    for part in batch.slices:
        parser, session = Parser(known.names), part.earlier + part.messages
        listener = Listener(parser, known)
        places = {message: at for at, message in enumerate(session)}
        for message in sincere_messages(part):
            known.add_owner_name(message.speaker)
            around = session[max(0, places[message] - _AROUND) : places[message] + 1]
            candidates = [
                Candidate(replace(one.proposal, session=around), one.reading)
                for one in _read_message(
                    message, around[-2:-1], parser, listener if classify else None
                )
            ]
            if message not in part.earlier:
                found += (c for c in candidates if not (part.has_other_people and is_rule(c)))
    return found


def file(candidates: Iterable[Candidate], staged: StagedChanges) -> None:
    known = staged.known
    revised: set[Message] = set()
    for candidate in candidates:
        proposal, reading = candidate.proposal, candidate.reading
        if proposal.message in revised:
            continue
        if reading is None:
            if revision := _revision(proposal, known):
                staged.propose(revision)
                revised.add(proposal.message)
            continue
        if _is_no_event(proposal, reading):
            continue
        statement = reading if isinstance(reading, Statement) else None
        place = _place(reading, known)
        update = update_for(proposal, proposal.text, place, known)
        ended = update.ended()
        if isinstance(reading, OwnClause):
            marks = {"thread": (OPEN,), "decision": ("decision",)}.get(reading.kind, ())
            if not reading.is_lasting and ended and all(old.has(OPEN) for old in ended):
                place = placement.outcome(place)
            proposal = replace(proposal, about=place, marks=() if ended else marks)
            proposal = replace(proposal, may_replace=update.in_question())
        if ended or is_worth_filing(reading) or (statement and _ends_something(statement, known)):
            staged.propose(replace(proposal, replaces=ended), statement)


def corrections(batch: Batch) -> list[Message]:
    """The messages in which the owner corrects how the assistant answers."""
    return [
        message
        for part in batch.slices
        if not part.has_other_people
        for message in part.messages
        if message.by_owner and correction(message.text)
    ]


def sincere_messages(part: SessionSlice) -> Iterator[Message]:
    """The owner's messages, less an announced paste, a game, and whatever they took back."""
    session = part.earlier + part.messages
    own = [message for message in session if message.by_owner]
    answers = {b for a, b in pairwise(session) if clauses.question_in([a])}
    playing = False
    for before, message, after in zip([None, *own], own, [*own[1:], None], strict=False):
        playing = playing and not mentions("{leaves_role_play}", message.text[:200])
        pasted = before is not None and clauses.announces_a_paste(before.text)
        retracted = after and clauses.takes_back(after.text, is_answer=after in answers)
        if not playing and not pasted and not retracted:
            yield message
        playing = playing or clauses.starts_a_game(message.text)


def is_worth_filing(reading: Statement | OwnClause) -> bool:
    """ "I quit smoking" is worth keeping by itself. "I left Acme" only if Acme is on file."""
    if isinstance(reading, OwnClause):
        return reading.is_lasting
    name = reading.relation.name
    if reading.stance == "past" or name == "parting":
        return False
    if name == "giving_up":
        return mentions(_WORTH_KEEPING, reading.text)
    if reading.stance == "denied":
        return not reading.relation.single or name == "diet"
    return reading.stance == "holds" or name not in ("event", "possession")


def is_rule(candidate: Candidate) -> bool:
    if isinstance(reading := candidate.reading, Statement):
        return reading.relation.name == "instruction"
    return reading is not None and reading.kind == "rule"


def _read_message(
    message: Message, asking: Sequence[Message], parser: Parser, listener: Listener | None
) -> Iterator[Candidate]:
    split, known = clauses.split(message.text), listener.known if listener else None
    plain = all(one.mood == "plain" for one in split) and not is_negated(message.text)
    revises = "{meant}|{new_figure}" if plain else "{meant}"
    if split and len(message.text) <= _LONGEST_REVISION and mentions(revises, message.text):
        yield _candidate(message, message.text, message.text, None)
    unparsed: list[tuple[list[Clause], Subject | None]] = []
    endings: list[Statement] = []
    group: list[Clause] = []
    if listener:
        listener.hear_question(clauses.question_in(asking))
    for at, typed in enumerate(split):
        clause = split[at] = listener.hear(typed) if listener else typed
        antecedent = parser.antecedent
        statements = parser.clause(clause, message.text)
        follows = bool(group) and group[0].sentence == clause.sentence
        if follows and _has_no_topic(statements):
            group.append(clause)
            continue
        facts = [one for one in statements if is_worth_filing(one)]
        endings += (one for one in statements if one not in facts)
        yield from (_candidate(message, one.text, one.quote, one) for one in facts)
        if clause.cues and known and not statements:
            before = "\n".join([message.text.partition(clause.quote)[0], *(m.text for m in asking)])
            if own := non_english_clause(clause, before.strip(), message.day, known):
                said = Proposal(own.text, clause.quote, message, wording="owner", doubt=own.doubt)
                yield Candidate(said, own)
        if clause.cues or _say_it_all(facts, clause):
            group = []
        elif follows and depends_on_the_last(clause, antecedent):
            group.append(clause)
        elif not follows or " " in clause.text:  # not the "lately" of "but lately, I..."
            unparsed.append((group := [clause], antecedent))
    passed_over: Sequence[Clause] = ()
    for group, antecedent in unparsed:
        earlier = split[: split.index(group[0])]
        lead = earlier[-1] if earlier and earlier[-1] in passed_over else None
        asked = () if earlier else asking
        if found := known and _classified(message, group, lead, antecedent, asked, known):
            yield found
        passed_over = () if found else group
    # Last, since these are filed only if the fact that they end is still current.
    yield from (_candidate(message, one.text, one.quote, one) for one in endings)


def _classified(
    message: Message,
    group: Sequence[Clause],
    lead: Clause | None,
    antecedent: Subject | None,
    asking: Sequence[Message],
    known: ExistingFacts,
) -> Candidate | None:
    """The clauses as one fact or, failing that, a part of them.

    `lead` is the clause before them, if it was not kept.
    """
    question = clauses.question_in(asking)
    first = group[0]
    parts = [[replace(first, quote=p, text=clauses.trim(p))] for p in first.quote.split(", ")]
    for some in filter(None, dict.fromkeys(map(tuple, (group, group[1:], group[:1], *parts)))):
        if own := own_clause(some, antecedent, question, known):
            asked = ((asking[0], question),) if own.is_answer else ()
            quote = joined(some)
            if own.is_fragment:
                # "Practice is on Mondays" does not say what is practised, but the words before do.
                start = lead if lead and quote.startswith(first.quote) else first
                if start.mood == "plain" and start.sentence == first.sentence:
                    quote = joined([start, *some])
                    own = replace(own, text=worded(clauses.trim(quote)))
            return Candidate(
                Proposal(own.text, quote, message, wording="owner", more_quotes=asked), own
            )
    return None


def _candidate(message: Message, text: str, quote: str, reading: Statement | None) -> Candidate:
    return Candidate(Proposal(text, quote, message, wording="owner"), reading)


def _is_no_event(proposal: Proposal, reading: Statement | OwnClause) -> bool:
    """A plan that only says what a reminder is for, or whose day does not exist."""
    kind = reading.relation.name if isinstance(reading, Statement) else reading.kind
    said = proposal.message.text
    reminds = mentions(_REMINDER if (english := in_english(said)) == said else "remind", english)
    if kind in ("event", "routine", "thread") and reminds:
        return True
    days = pattern(r"\b3\d(?:st|nd|th)? (?:of )?{month}\b").findall(proposal.text)
    return any(not occasion(f"on {day}", proposal.message.day) for day in days)


def _has_no_topic(statements: Sequence[Statement]) -> bool:
    """ "I go every Saturday" needs the clause before it to say where."""
    bare = pattern(r"\w+ (?:go(?:es)?|plays?) (?:on )?{often}")
    return any(bare.match(one.text) for one in statements)


def _say_it_all(statements: Sequence[Statement], clause: Clause) -> bool:
    """Whether the grammar has got what the clause says, and not only who is who."""
    if any(one.relation.name != "role" for one in statements):
        return True
    rest = claim_terms(clause.text) - claim_terms(" ".join(one.text for one in statements))
    return any(one.relation.name == "role" for one in statements) and len(rest) < 2


def _place(reading: Statement | OwnClause, known: ExistingFacts) -> Place:
    if isinstance(reading, Statement):
        return known.place(reading)
    theirs = None if reading.subject == OWNER else known.place_of(reading.subject)
    return placement.by_kind(reading.kind, theirs)


def _revision(proposal: Proposal, known: ExistingFacts) -> Proposal | None:
    """A fact on file as "I meant pears, not peas" or "moved to weds 20th" leaves it."""
    words, subject = proposal.text, known.names.subject_of(proposal.text)
    near = known.sharing_words(words)
    found = [(old, text) for old in near if (text := corrected(old.text, words))]
    if not found:
        topic = {
            term
            for term in claim_terms(without_dates(words))
            if term.isalpha() and rarity(term) > 0.5
        }
        near = [old for old in near if topic & claim_terms(old.text)]
        if not near and (kind := known.judge.classify(words)) and kind.kind == "health":
            # A dose is named by its figure alone.
            near = [
                old for old in known.sharing_words("take mg mcg") if known.subject_of(old) == OWNER
            ]
            near = near if mentions("me|my", words) else []
        found = [(old, text) for old in near if (text := with_new_figure(old.text, words))]
        found = [(old, text) for old, text in found if subject in (None, known.subject_of(old))]
    if not found:
        return None
    old, text = max(found, key=lambda pair: pair[0].said or date.min)
    place = replace(known.notes[old.path].place, section=old.section)
    return replace(proposal, text=text, about=place, replaces=(old,), certain=len(found) == 1)


def _ends_something(statement: Statement, known: ExistingFacts) -> bool:
    conflicts = known.conflicts(statement.text, [statement], known.place(statement))
    return bool(conflicts.replaces or conflicts.doubts)
