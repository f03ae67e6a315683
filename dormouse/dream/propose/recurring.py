"""Proposes a rule from repeated corrections, and a procedure from related lessons."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain
from typing import TypeVar

from dormouse.dream.inputs import DreamContext
from dormouse.dream.writer import BatchWriter
from dormouse.facts import placement
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.instructions import as_rule, correction, gist
from dormouse.facts.grammar.patterns import stems
from dormouse.lang.translation import ngettext
from dormouse.memory import Change, Evidence, Message, changes, has_secret, layout
from dormouse.state import State

Item = TypeVar("Item")

CORRECTIONS = 3
LESSONS = 5

_REMEMBERED = 200
_SAME_CORRECTION = 0.7
_RELATED_LESSON = 0.4


def notice(state: State, corrections: Iterable[Message]) -> None:
    """Keep count across dreams. Only ids are kept: the words stay in the journal."""
    if rows := [(m.id, m.day.isoformat()) for m in corrections if m.by_owner]:
        with state.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO dream_corrections VALUES (?, ?)", rows)


def propose(context: DreamContext, writer: BatchWriter) -> None:
    proposals = [*_rules(context, writer.known), *_procedures(context, writer.known)]
    if proposals:
        with writer.batch() as staged:
            for change in proposals:
                staged.add(change)


def _rules(context: DreamContext, known: ExistingFacts) -> Iterator[Change]:
    rules = known.notes.get(layout.RULES.path)
    stated = [gist(f.text) for f in (rules.facts if rules else ()) if f.status != "superseded"]
    said = [(m, correction(m.text) or m.text) for m in _unused_corrections(context)]
    said = [(m, words) for m, words in said if gist(words) not in stated and not has_secret(words)]
    for group in _groups(said, lambda pair: pair[1], gist, context, _SAME_CORRECTION, CORRECTIONS):
        evidence = [Evidence.of(message, words) for message, words in group]
        reason = ngettext(
            "You corrected this {n} time", "You corrected this {n} times", len(group)
        ).format(n=len(group))
        rule = changes.add(
            layout.RULES, as_rule([words for _, words in group]), evidence, reason=reason
        )
        yield changes.propose(rule, "rule")


def _unused_corrections(context: DreamContext) -> list[Message]:
    """Newest first, less those that have led to a proposal, whatever became of it."""
    memory = context.memory
    rows = context.state.rows(
        "SELECT * FROM dream_corrections ORDER BY day DESC, rowid DESC LIMIT ?", (_REMEMBERED,)
    )
    unused = (row for row in rows if not memory.history.citing(row["message"]))
    found = (memory.journal.get(row["message"], date.fromisoformat(row["day"])) for row in unused)
    return [message for message in found if message and len(message.text) <= 300]


def _procedures(context: DreamContext, known: ExistingFacts) -> Iterator[Change]:
    place = placement.PROCEDURES
    facts = [fact for note in known.everything for fact in note.facts]
    lessons = [f.text for f in facts if f.has("lesson") and f.status == "current" and ":" in f.text]
    if len(lessons) < LESSONS:
        return
    proposed = (record.change.new_facts for record in context.memory.history.touching(place.path))
    earlier = [fact.text for fact in chain(facts, *proposed) if fact.path == place.path]
    fresh = [one for one in lessons if not any(_advice(one) in text for text in earlier)]
    for group in _groups(fresh, str, _trigger, context, _RELATED_LESSON, LESSONS):
        broadest = min((lesson.partition(":")[0] for lesson in group), key=len)
        text = f"{broadest}: {'; '.join(dict.fromkeys(map(_advice, group)))}"
        reason = ngettext(
            "{n} lesson is about the same thing", "{n} lessons are about the same thing", len(group)
        ).format(n=len(group))
        procedure = changes.add(place, text, said=context.now.date(), reason=reason)
        yield changes.propose(procedure, "procedure")


def _trigger(lesson: str) -> frozenset[str]:
    return stems(lesson.partition(":")[0]) - stems("when")


def _advice(lesson: str) -> str:
    return lesson.partition(":")[2].strip(" .")


def _groups(
    items: Sequence[Item],
    text: Callable[[Item], str],
    words: Callable[[str], frozenset[str]],
    context: DreamContext,
    alike: float,
    least: int,
) -> Iterator[list[Item]]:
    """Groups of at least `least` items that share most of their words, or their meaning."""
    if len(items) < least:
        return
    texts = [text(item) for item in items]
    scores, keys = context.judge.similarities(texts), [words(one) for one in texts]
    left = list(range(len(items)))
    for first in range(len(items)):
        group = [
            other
            for other in left
            if scores[first][other] >= alike
            or 2 * len(keys[first] & keys[other]) > max(len(keys[first]), len(keys[other]))
        ]
        if first in left and len(group) >= least:
            left = [other for other in left if other not in group]
            yield [items[other] for other in group]
