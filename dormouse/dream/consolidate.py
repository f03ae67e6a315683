"""The third phase: each batch is read by a proposer, checked and filed."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.dream.context import DreamContext
from dormouse.dream.gather import Batch, size
from dormouse.dream.orient import Overview
from dormouse.dream.propose import people, recurring, rules
from dormouse.dream.propose.model import CITABLE, Findings, brief, file_findings, instructions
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
# The rules add what a model missed, except in these notes once the model has filed something.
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
    context: DreamContext,
    writer: BatchWriter,
    batches: Sequence[Batch],
    overview: Overview,
    allowance: Allowance,
) -> Stop | None:
    people.settle(writer)
    stop, failures = None, 0
    try:
        for done, batch in enumerate(_in_order(batches, context, allowance)):
            context.progress(done, len(batches))
            try:
                _read(batch, context, writer, overview, allowance)
                failures = 0
            except OverBudget:
                raise
            except ModelError as error:
                stop, failures = Stop(str(error), failed=True), failures + 1
                if failures == _FAILURES_IN_A_ROW:
                    break
    except ModelError as error:
        stop = stop or Stop(str(error), failed=not isinstance(error, OverBudget))
    recurring.propose(context, writer)
    return stop


def _in_order(
    batches: Sequence[Batch], context: DreamContext, allowance: Allowance
) -> Sequence[Batch]:
    """Newest first if the cap will not cover every batch, so that the facts filed are current."""
    messages = [message for batch in batches for message in batch.messages]
    return batches[::-1] if likely_cost(context.model, messages) > allowance.left else batches


def _read(
    batch: Batch,
    context: DreamContext,
    writer: BatchWriter,
    overview: Overview,
    allowance: Allowance,
) -> None:
    model = context.model
    if model is None or not any(message.origin in CITABLE for message in batch.messages):
        found = rules.read(batch, writer.known, context.people_named)
        recurring.notice(context.state, rules.corrections(batch))
        with writer.batch(batch.messages) as staged:
            rules.file(found, staged)
        return
    try:
        _ask(model, batch, context, writer, overview, allowance)
    except (CutOff, OverBudget):
        if len(batch.messages) == 1:
            raise
        for half in batch.halves():
            _read(half, context, writer, overview, allowance)


def _ask(
    model: Model,
    batch: Batch,
    context: DreamContext,
    writer: BatchWriter,
    overview: Overview,
    allowance: Allowance,
) -> None:
    said = size(batch.messages)
    briefing = brief(
        batch,
        context,
        writer.known,
        writer.changes,
        overview,
        min(_NOTES, _NOTES // 2 + said, _free_room(model) - said),
    )
    answer = model.extract(instructions("consolidate"), briefing.text, Findings, allowance)
    retired, known = writer.retired_share(answer.retiring(briefing))
    if is_implausible(retired, known):
        writer.refusals.append(f"{model.name} would have retired {retired} of {known} facts.")
        context.state.notices.post(
            f"dream refused {context.now.date()}",
            f"In a dream, {model.name} proposed retiring {retired} of {known} facts. I refused, "
            "and used rules alone for those messages. If it recurs, change DORMOUSE_DREAM_MODEL.",
        )
        answer = Findings()
    plain = [] if context.unaided else rules.read(batch, writer.known)
    cited = filter(None, map(briefing.messages.get, answer.corrections))
    recurring.notice(context.state, [*rules.corrections(batch), *cited])
    with writer.batch(batch.messages) as staged:
        file_findings(answer, briefing, batch, staged)
        missed = [finding for finding in plain if not staged.has_quoted(finding.proposal)]
        if staged.changes:
            missed = [one for one in missed if one.statement.relation.note not in _MATTERS_OF_TASTE]
        rules.file(missed, staged)


def _free_room(model: Model) -> int:
    return max(1000, model.context_chars - len(instructions("consolidate")) - _FRAMING)
