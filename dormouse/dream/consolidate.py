"""The third phase: each batch is read by a proposer, checked and filed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from dormouse.dream.gather import Batch, is_citable, size
from dormouse.dream.inputs import DreamContext
from dormouse.dream.orient import Overview
from dormouse.dream.propose import people, records, recurring, rules
from dormouse.dream.propose.model import BatchReading, Findings
from dormouse.dream.propose.request import brief, instructions
from dormouse.dream.recheck import recheck_saves
from dormouse.dream.writer import BatchWriter
from dormouse.facts.check import Checker, is_implausible
from dormouse.facts.grammar.statements import Statement
from dormouse.facts.proposal import Refusal
from dormouse.facts.staging import StagedChanges
from dormouse.lang.translation import _
from dormouse.llm import Allowance, CutOff, Model, ModelError, OverBudget, TooSlow
from dormouse.memory import Message

_RULES_BATCH = 100_000  # characters
_MODEL_BATCH = 12_000
_NOTES = 9_000
_FRAMING = 2_500  # the schema and headings of one request
_ANSWER_SHARE = 0.15
# One bad batch must not hold up the rest, and a provider that is down must not be asked all night.
_FAILURES_IN_A_ROW = 2
# Once a model has found something in a batch, its silence on these notes is taken as a judgement.
_LEFT_TO_THE_MODEL = ("rules", "preferences", "routines", "tools")
_SMALLER = 0.75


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
    people.settle(writer, context.now.date())
    reader = _BatchReader(context, writer, overview, allowance)
    stop, failures = None, 0
    try:
        for done, batch in enumerate(_in_order(batches, context, allowance)):
            context.progress(done, len(batches))
            try:
                reader.read(batch)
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


class _BatchReader:
    """Reads batches with the dream's proposer, and files what the checker accepts."""

    def __init__(
        self, context: DreamContext, writer: BatchWriter, overview: Overview, allowance: Allowance
    ) -> None:
        self._context = context
        self._writer = writer
        self._overview = overview
        self._allowance = allowance
        self._secrets = writer.known.secrets = context.recall.secrets()
        # Once a batch has been too slow, no later one waits out the same deadline.
        self._too_large = float("inf")

    def read(self, batch: Batch) -> None:
        model, messages = self._context.model, batch.messages
        if model is None or not any(map(is_citable, messages)):
            self._read_by_rules(batch)
        elif len(messages) == 1:
            self._read_one(model, batch)
        else:
            for half in self._unread_halves(model, batch):
                self.read(half)

    def _unread_halves(self, model: Model, batch: Batch) -> Sequence[Batch]:
        """Try the batch whole. If the money is short, its newer half comes first."""
        if (said := size(batch.messages)) >= self._too_large:
            return batch.halves()
        try:
            self._ask(model, batch)
        except OverBudget:
            return batch.halves()[::-1]
        except CutOff as error:
            self._too_large = said * _SMALLER if isinstance(error, TooSlow) else self._too_large
            return batch.halves()
        return ()

    def _read_one(self, model: Model, batch: Batch) -> None:
        """A message that the model cannot finish would otherwise fail in every dream."""
        try:
            self._ask(model, batch)
        except CutOff:
            reason = _("{model} could not finish it, so I read it without the model.")
            message = _("The message of {time}").format(
                time=f"{batch.messages[0].time:%Y-%m-%d %H:%M}"
            )
            self._writer.refusals.append(
                Refusal("length", reason.format(model=model.name), message)
            )
            self._read_by_rules(batch)

    def _read_by_rules(self, batch: Batch) -> None:
        found = rules.read(batch, self._writer.known, classify=True)
        found = [one for one in found if not records.covers(self._context, one.proposal)]
        recurring.notice(self._context.state, rules.corrections(batch))
        with self._writer.batch(batch.messages) as staged:
            recheck_saves(batch, staged)
            rules.file(found, staged)
            records.file(self._context, staged, batch.messages)

    def _ask(self, model: Model, batch: Batch) -> None:
        context, writer, said = self._context, self._writer, size(batch.messages)
        room = min(_NOTES, _NOTES // 2 + said, _free_room(model) - said)
        briefing = brief(
            batch, context, writer.known, writer.changes, self._overview, room, self._secrets
        )
        reading = BatchReading(batch, briefing, writer.known)
        for message in batch.messages:
            writer.known.add_owner_name(message.speaker if message.by_owner else None)
        answer, revised = self._extract(model, briefing.text), Findings()
        checker = Checker(context.memory, writer.known, context.now.date())
        if faults := reading.faults(answer, checker):
            # With no second answer, what is in doubt goes to review.
            with suppress(ModelError):
                revised = self._extract(model, reading.second_request(faults))
        if self._retires_too_much(model, answer.retiring(briefing) | revised.retiring(briefing)):
            refusal = Refusal("meaning", _("The model's answer would have retired too many facts."))
            with writer.batch() as staged:
                for found in (*answer.facts, *revised.facts):
                    reading.refuse(found, refusal, staged)
            self._read_by_rules(batch)
            return
        cited = filter(None, map(briefing.messages.get, answer.corrections))
        recurring.notice(context.state, [*rules.corrections(batch), *cited])
        with writer.batch(batch.messages) as staged:
            recheck_saves(batch, staged)
            filed = list(reading.file(answer, revised, staged))
            records.file(context, staged, batch.messages, answer.records, briefing.messages)
            if not context.unaided:
                used = [briefing.messages.get(found.message) for found in answer.facts]
                _file_what_was_missed(context, batch, used, staged)
        for fact, found in filed:
            context.recall.note_situations(fact, found.matters_when)

    def _extract(self, model: Model, request: str) -> Findings:
        request = self._secrets.mask_known(request)  # in the list of notes and the reports too
        return model.extract(instructions("consolidate"), request, Findings, self._allowance)

    def _retires_too_much(self, model: Model, retiring: set[str]) -> bool:
        retired, known = self._writer.retired_share(retiring)
        if implausible := is_implausible(retired, known):
            self._context.state.notices.post(
                f"dream refused {self._context.now.date()}",
                _(
                    "In a dream, {model} proposed retiring {retired} of {known} facts. I"
                    " refused, and read those messages without it. If it recurs, change"
                    " DORMOUSE_DREAM_MODEL."
                ).format(model=model.name, retired=retired, known=known),
            )
        return implausible


def _file_what_was_missed(
    context: DreamContext, batch: Batch, cited: Sequence[Message | None], staged: StagedChanges
) -> None:
    """Add plain facts from messages that the model passed over. None is a rule or retires one."""
    skipped = _LEFT_TO_THE_MODEL if any(cited) else ("rules",)
    for one in rules.read(batch, staged.known, classify=False):
        if not isinstance(said := one.reading, Statement) or one.proposal.message in cited:
            continue
        if records.covers(context, one.proposal):
            continue
        if said.relation.note not in skipped and rules.is_worth_filing(said):
            staged.propose(replace(one.proposal, certain=False), said)


def _free_room(model: Model) -> int:
    return max(1000, model.context_chars - len(instructions("consolidate")) - _FRAMING)
