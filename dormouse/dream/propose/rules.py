"""The rules proposer: plain statements become facts, with no model and at no cost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dormouse.dream.gather import Batch, SessionSlice
from dormouse.facts.check import Proposal
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.clauses import announces_a_paste, starts_a_game, takes_back
from dormouse.facts.grammar.instructions import correction
from dormouse.facts.grammar.parser import Reader, Recogniser
from dormouse.facts.grammar.patterns import mentions
from dormouse.facts.grammar.statements import Statement
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Message

_WORTH_KEEPING = "(?:quit|gave up|given up)(?! the| my| an?)|{pastime}|smoking|drinking|eating"


@dataclass(frozen=True)
class ParsedStatement:
    statement: Statement
    message: Message

    @property
    def proposal(self) -> Proposal:
        return Proposal(self.statement.text, self.statement.quote, self.message)


def read(
    batch: Batch, known: ExistingFacts, recognise: Recogniser | None = None
) -> list[ParsedStatement]:
    findings = []
    for stretch in batch.stretches:
        reader = Reader(known.cast, recognise)
        for message in sincere_messages(stretch):
            known.call_owner(message.speaker)
            for statement in reader.message(message.text):
                misaddressed = stretch.in_company and statement.relation.name == "instruction"
                if message not in stretch.earlier and not misaddressed:
                    findings.append(ParsedStatement(statement, message))
    return findings


def file(findings: Iterable[ParsedStatement], filing: StagedChanges) -> None:
    for finding in findings:
        statement = finding.statement
        if tells_alone(statement) or _ends_something(statement, filing.known):
            filing.propose(finding.proposal, statement)


def corrections(batch: Batch) -> list[Message]:
    """The messages in which the owner sets the assistant's manner right."""
    return [
        message
        for stretch in batch.stretches
        if not stretch.in_company
        for message in stretch.messages
        if message.origin == "owner" and correction(message.text)
    ]


def sincere_messages(stretch: SessionSlice) -> Iterator[Message]:
    """The owner's messages, less an announced paste, a game, and whatever they took back."""
    own = [message for message in stretch.earlier + stretch.messages if message.origin == "owner"]
    playing = False
    for before, message, after in zip([None, *own], own, [*own[1:], None], strict=False):
        playing = playing and not mentions("{leaves_role_play}", message.text[:200])
        pasted = before is not None and announces_a_paste(before.text)
        if not playing and not pasted and not (after and takes_back(after.text)):
            yield message
        playing = playing or starts_a_game(message.text)


def tells_alone(statement: Statement) -> bool:
    """ "I quit smoking" is worth keeping by itself. "I left Acme" only if Acme is on file."""
    name = statement.relation.name
    if statement.stance == "past" or name == "parting":
        return False
    if name == "giving_up":
        return mentions(_WORTH_KEEPING, statement.text)
    if statement.stance == "denied":
        return not statement.relation.single or name == "diet"
    return statement.stance == "holds" or name not in ("event", "possession")


def _ends_something(statement: Statement, known: ExistingFacts) -> bool:
    clash = known.clash(statement.text, [statement], known.place(statement))
    return bool(clash.replaces or clash.doubts)
