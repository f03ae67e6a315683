"""What recurs is proposed to the owner: corrections as a rule, lessons as a procedure."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain
from typing import TypeVar

from dormouse.dream.context import DreamContext
from dormouse.dream.writer import BatchWriter
from dormouse.facts import placement as shelves
from dormouse.facts.grammar.instructions import as_rule, correction, gist
from dormouse.facts.grammar.patterns import stems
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
    if rows := [(m.id, m.day.isoformat()) for m in corrections if m.origin == "owner"]:
        with state.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO dream_corrections VALUES (?, ?)", rows)


def propose(desk: BatchWriter) -> None:
    proposals = [*_rules(desk), *_procedures(desk)]
    if proposals:
        with desk.batch() as filing:
            for change in proposals:
                filing.add(change)


def _rules(desk: BatchWriter) -> Iterator[Change]:
    dreamer, rules = desk.dreamer, desk.known.notes.get(layout.RULES.path)
    stated = [gist(f.text) for f in (rules.facts if rules else ()) if f.status != "superseded"]
    said = [(m, correction(m.text) or m.text) for m in _unused_corrections(dreamer)]
    said = [(m, words) for m, words in said if gist(words) not in stated and not has_secret(words)]
    for group in _groups(said, lambda pair: pair[1], gist, dreamer, _SAME_CORRECTION, CORRECTIONS):
        evidence = [Evidence.of(message, words) for message, words in group]
        reason = f"You corrected this {len(group)} times"
        rule = changes.add(
            layout.RULES, as_rule([words for _, words in group]), evidence, reason=reason
        )
        yield changes.propose(rule, "rule")


def _unused_corrections(dreamer: DreamContext) -> list[Message]:
    """Newest first, less those that have led to a proposal, whatever became of it."""
    memory = dreamer.memory
    rows = dreamer.state.rows(
        "SELECT * FROM dream_corrections ORDER BY day DESC, rowid DESC LIMIT ?", (_REMEMBERED,)
    )
    unused = (row for row in rows if not memory.history.citing(row["message"]))
    found = (memory.journal.get(row["message"], date.fromisoformat(row["day"])) for row in unused)
    return [message for message in found if message and len(message.text) <= 300]


def _procedures(desk: BatchWriter) -> Iterator[Change]:
    dreamer, place = desk.dreamer, shelves.PROCEDURES
    facts = [fact for note in desk.known.everything for fact in note.facts]
    lessons = [f.text for f in facts if f.has("lesson") and f.status == "current" and ":" in f.text]
    if len(lessons) < LESSONS:
        return
    proposed = (record.change.new_facts for record in dreamer.memory.history.touching(place.path))
    earlier = [fact.text for fact in chain(facts, *proposed) if fact.path == place.path]
    fresh = [one for one in lessons if not any(_advice(one) in text for text in earlier)]
    for group in _groups(fresh, str, _trigger, dreamer, _RELATED_LESSON, LESSONS):
        broadest = min((lesson.partition(":")[0] for lesson in group), key=len)
        text = f"{broadest}: {'; '.join(dict.fromkeys(map(_advice, group)))}"
        reason = f"{len(group)} lessons are about the same thing"
        procedure = changes.add(place, text, said=dreamer.now.date(), reason=reason)
        yield changes.propose(procedure, "procedure")


def _trigger(lesson: str) -> frozenset[str]:
    return stems(lesson.partition(":")[0]) - stems("when")


def _advice(lesson: str) -> str:
    return lesson.partition(":")[2].strip(" .")


def _groups(
    items: Sequence[Item],
    text: Callable[[Item], str],
    words: Callable[[str], frozenset[str]],
    dreamer: DreamContext,
    alike: float,
    least: int,
) -> Iterator[list[Item]]:
    """Groups of at least `least` items that share most of their words, or their meaning."""
    if len(items) < least:
        return
    texts = [text(item) for item in items]
    scores, keys = dreamer.likenesses(texts), [words(one) for one in texts]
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
