"""The third phase: each batch is read by a proposer, checked and filed."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.dream.context import DreamContext
from dormouse.dream.gather import Batch, size
from dormouse.dream.orient import Overview
from dormouse.dream.propose import model as findings
from dormouse.dream.propose import people, rules
from dormouse.dream.propose import recurring as habits
from dormouse.dream.propose.briefing import CITABLE, brief, instructions
from dormouse.dream.writer import BatchWriter
from dormouse.facts.check import is_implausible
from dormouse.llm import Allowance, CutOff, Model, ModelError, OverBudget
from dormouse.memory import Message

_RULES_BATCH = 100_000  # characters
_MODEL_BATCH = 12_000
_NOTES = 9_000
_FRAMING = 2_500  # the schema and headings of one request
_ANSWER_SHARE = 0.15
# One bad batch must not hold up the rest, and a provider that is down must not be asked all night.
_FAILURES_IN_A_ROW = 2
# Rules file what a model missed, but leave these to one that has shown some judgement.
_MATTERS_OF_TASTE = ("preferences", "routines", "tools")


@dataclass(frozen=True)
class Stop:
    """Why some messages are left for the next dream."""

    reason: str
    failed: bool


def batch_room(model: Model | None) -> int:
    return min(_MODEL_BATCH, _free_room(model) // 2) if model else _RULES_BATCH


def likely_cost(model: Model | None, messages: Sequence[Message]) -> float:
    if model is None or not messages:
        return 0.0
    said = size(messages)
    requests = -(-said // batch_room(model))
    each = len(instructions("consolidate")) + _FRAMING + _NOTES // 2
    return model.estimate(said + requests * each, int(said * _ANSWER_SHARE))


def consolidate(
    batches: Sequence[Batch], desk: BatchWriter, bearings: Overview, allowance: Allowance
) -> Stop | None:
    dreamer = desk.dreamer
    people.settle(desk)
    stop, failures = None, 0
    try:
        for done, batch in enumerate(_in_order(batches, dreamer, allowance)):
            dreamer.progress(done, len(batches))
            try:
                _read(batch, desk, bearings, allowance)
                failures = 0
            except OverBudget:
                raise
            except ModelError as error:
                stop, failures = Stop(str(error), failed=True), failures + 1
                if failures == _FAILURES_IN_A_ROW:
                    break
    except ModelError as error:
        stop = stop or Stop(str(error), failed=not isinstance(error, OverBudget))
    habits.propose(desk)
    return stop


def _in_order(
    batches: Sequence[Batch], dreamer: DreamContext, allowance: Allowance
) -> Sequence[Batch]:
    """Newest first where the money will not reach, so that what is known is at least up to date."""
    messages = [message for batch in batches for message in batch.messages]
    return batches[::-1] if likely_cost(dreamer.model, messages) > allowance.left else batches


def _read(batch: Batch, desk: BatchWriter, bearings: Overview, allowance: Allowance) -> None:
    model = desk.dreamer.model
    if model is None or not any(message.origin in CITABLE for message in batch.messages):
        found = rules.read(batch, desk.known, desk.dreamer.people_named)
        habits.notice(desk.dreamer.state, rules.corrections(batch))
        with desk.batch(batch.messages) as filing:
            rules.file(found, filing)
        return
    try:
        _ask(model, batch, desk, bearings, allowance)
    except (CutOff, OverBudget):
        if len(batch.messages) == 1:
            raise
        for half in batch.halves():
            _read(half, desk, bearings, allowance)


def _ask(
    model: Model, batch: Batch, desk: BatchWriter, bearings: Overview, allowance: Allowance
) -> None:
    said = size(batch.messages)
    briefing = brief(
        batch, desk, bearings, min(_NOTES, _NOTES // 2 + said, _free_room(model) - said)
    )
    answer = model.extract(instructions("consolidate"), briefing.text, findings.Findings, allowance)
    retired, known = desk.retired_share(answer.retiring(briefing))
    if is_implausible(retired, known):
        desk.refusals.append(f"{model.name} would have retired {retired} of {known} facts.")
        desk.dreamer.state.notices.post(
            f"dream refused {desk.dreamer.now.date()}",
            f"In a dream, {model.name} proposed retiring {retired} of {known} facts. I refused, "
            "and used rules alone for those messages. If it recurs, change DORMOUSE_DREAM_MODEL.",
        )
        answer = findings.Findings()
    plain = [] if desk.dreamer.unaided else rules.read(batch, desk.known)
    cited = filter(None, map(briefing.messages.get, answer.corrections))
    habits.notice(desk.dreamer.state, [*rules.corrections(batch), *cited])
    with desk.batch(batch.messages) as filing:
        findings.file(answer, briefing, batch, filing)
        missed = [finding for finding in plain if not filing.has_quoted(finding.proposal)]
        if filing.changes:
            missed = [
                one for one in missed if one.statement.relation.shelf not in _MATTERS_OF_TASTE
            ]
        rules.file(missed, filing)


def _free_room(model: Model) -> int:
    return max(1000, model.context_chars - len(instructions("consolidate")) - _FRAMING)
