"""The rules proposer: plain statements become facts, with no model and at no cost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dormouse.dream.gather import Batch, SessionSlice
from dormouse.facts.check import Proposal
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.clauses import announces_a_paste, starts_a_game, takes_back
from dormouse.facts.grammar.instructions import correction
from dormouse.facts.grammar.parser import Parser, Recogniser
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
    for part in batch.slices:
        parser = Parser(known.names, recognise)
        for message in sincere_messages(part):
            known.add_owner_name(message.speaker)
            for statement in parser.message(message.text):
                misaddressed = part.has_other_people and statement.relation.name == "instruction"
                if message not in part.earlier and not misaddressed:
                    findings.append(ParsedStatement(statement, message))
    return findings


def file(findings: Iterable[ParsedStatement], staged: StagedChanges) -> None:
    for finding in findings:
        statement = finding.statement
        if is_worth_filing(statement) or _ends_something(statement, staged.known):
            staged.propose(finding.proposal, statement)


def corrections(batch: Batch) -> list[Message]:
    """The messages in which the owner corrects how the assistant answers."""
    return [
        message
        for part in batch.slices
        if not part.has_other_people
        for message in part.messages
        if message.origin == "owner" and correction(message.text)
    ]


def sincere_messages(part: SessionSlice) -> Iterator[Message]:
    """The owner's messages, less an announced paste, a game, and whatever they took back."""
    own = [message for message in part.earlier + part.messages if message.origin == "owner"]
    playing = False
    for before, message, after in zip([None, *own], own, [*own[1:], None], strict=False):
        playing = playing and not mentions("{leaves_role_play}", message.text[:200])
        pasted = before is not None and announces_a_paste(before.text)
        if not playing and not pasted and not (after and takes_back(after.text)):
            yield message
        playing = playing or starts_a_game(message.text)


def is_worth_filing(statement: Statement) -> bool:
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
    conflicts = known.conflicts(statement.text, [statement], known.place(statement))
    return bool(conflicts.replaces or conflicts.doubts)
