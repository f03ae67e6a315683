"""A month of the journal, summarised once. The journal itself is never touched."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from pydantic import BaseModel

from dormouse.dream.inputs import DreamContext
from dormouse.dream.propose.request import instructions, line, within
from dormouse.dream.writer import BatchWriter
from dormouse.facts.check import Checker
from dormouse.facts.proposal import Proposal
from dormouse.lang import dates
from dormouse.lang.encoding import one_line
from dormouse.lang.format import spoken_date
from dormouse.lang.translation import _
from dormouse.llm import Allowance, ModelError
from dormouse.memory import (
    Change,
    Evidence,
    MemoryStore,
    Message,
    Place,
    Register,
    changes,
    escape,
    mask,
    sessions,
)

FOLDER = "semantic/journal"

_AFTER = timedelta(days=30)
_FACTS = 25
_HIGHLIGHTS = 12
_SUBJECTS = 8
_SHOWN = 300  # characters of one message
_ROOM = 24_000


class Highlight(BaseModel):
    text: str
    message: str
    quote: str


class Highlights(BaseModel):
    highlights: list[Highlight] = []


def summarise(
    context: DreamContext, writer: BatchWriter, unread: Sequence[Message], allowance: Allowance
) -> None:
    """Write the summaries that are due. A month with `unread` messages waits until it is dreamt."""
    memory = context.memory
    checker = Checker(memory, writer.known, context.now.date())
    done = Register(memory.tree, "summarised").ids() | {f"{m.day:%Y-%m}" for m in unread}
    for first in sorted({day.replace(day=1) for day in memory.journal.days()}):
        last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
        path = f"{FOLDER}/{first:%Y-%m}.md"
        if f"{first:%Y-%m}" in done or context.now.date() - last < _AFTER:
            continue
        if writer.known.lookup.get(path) or memory.history.touching(path):
            continue
        if messages := list(memory.journal.messages(first, last)):
            highlights = _highlights(context, messages, allowance, checker)
            text = _page(path, first, messages, highlights, writer)
            summary = _("Summarised {month}").format(month=spoken_date(first, "yMMMM"))
            with writer.batch() as staged:
                staged.add(changes.create(path, text, summary, [e for _text, e in highlights]))


def record_summarised(memory: MemoryStore, made: Sequence[Change]) -> None:
    """So that a summary which the owner deletes is not written again, even from a copy."""
    paths = (change.path for change in made if change.path.startswith(f"{FOLDER}/"))
    if months := [path.removeprefix(f"{FOLDER}/").removesuffix(".md") for path in paths]:
        Register(memory.tree, "summarised").add(months)


def _page(
    path: str,
    month: date,
    messages: Sequence[Message],
    highlights: Sequence[tuple[str, Evidence]],
    writer: BatchWriter,
) -> str:
    days = Counter(message.day for message in messages)
    named = Counter(
        subject.title
        for message in messages
        if message.by_owner
        for subject in writer.known.names.named_in(message.text, "person", "project", "pet")
    )
    sections = {
        "Highlights": [_cited(text, e.source.day, e.source.id) for text, e in highlights],
        "Filed": [] if highlights else list(_filed(month, writer)),
        "Most mentioned": [f"- {escape(name)} ({n})" for name, n in named.most_common(_SUBJECTS)],
        "Busiest days": [
            f"- [{day}](../../episodic/{day}.md) ({n})" for day, n in sorted(days.most_common(5))
        ],
    }
    counts = f"Messages: {len(messages)}. Sessions: {len(sessions(messages))}. Days: {len(days)}.\n"
    body = "".join(
        f"\n## {title}\n" + "\n".join(lines) + "\n" for title, lines in sections.items() if lines
    )
    return Place(path, f"{month:%B %Y}", "summary").skeleton(generated=True) + f"\n{counts}{body}"


def _filed(month: date, writer: BatchWriter) -> Iterator[str]:
    facts = [
        fact
        for note in writer.known.notes.values()
        for fact in note.facts
        if fact.sources and fact.status != "pending" and fact.sources[0].day.replace(day=1) == month
    ]
    for fact in sorted(facts, key=lambda fact: fact.sources[0].day)[:_FACTS]:
        yield _cited(fact.text, fact.sources[0].day, fact.sources[0].id)
    if len(facts) > _FACTS:
        yield f"- And {len(facts) - _FACTS} more, in the notes."


def _cited(text: str, day: date, message: str) -> str:
    return f"- {day}: {escape(mask(one_line(text)))} ([source](../../episodic/{day}.md#^{message}))"


def _highlights(
    context: DreamContext, messages: Sequence[Message], allowance: Allowance, checker: Checker
) -> list[tuple[str, Evidence]]:
    model = context.model
    own = [m for m in messages if m.by_owner and len(m.text.split()) > 3]
    if model is None or not own:
        return []
    room = min(_ROOM, model.context_chars // 2)
    # A busy month is sampled evenly, so that its end is covered too.
    step = -(-sum(min(len(m.text), _SHOWN) + 50 for m in own) // room)
    shown = {f"m{n}": message for n, message in enumerate(own[::step], 1)}
    masked = dict(zip(messages, context.recall.secrets().mask_messages(messages), strict=True))
    lines = (line(id=id, day=str(m.day), text=masked[m][:_SHOWN]) for id, m in shown.items())
    try:
        answer = model.extract(
            instructions("summarise"), "\n".join(within(room, lines)), Highlights, allowance
        )
    except ModelError:  # The month is still summarised, by its facts.
        return []
    return [
        (dates.absolute(one.text, message.time), Evidence.of(message, one.quote))
        for one in answer.highlights[:_HIGHLIGHTS]
        if (message := shown.get(one.message))
        and not checker.fault(Proposal(one.text, one.quote, message))
    ]
