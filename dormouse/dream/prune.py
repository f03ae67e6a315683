"""The last phase: old months are summarised, and the indexes follow the notes."""

from collections.abc import Sequence

from dormouse.dream.output import memory_md as index
from dormouse.dream.output import summaries
from dormouse.dream.tidy import tidy
from dormouse.dream.writer import BatchWriter
from dormouse.llm import Allowance
from dormouse.memory import Message, layout


def prune(desk: BatchWriter, waiting: Sequence[Message], allowance: Allowance) -> None:
    """`waiting` is what the dream set out to read."""
    with desk.batch() as filing:
        if rescue := index.rescue(filing.draft, desk.dreamer.now.date()):
            filing.add(rescue)
        tidy(filing)
    if desk.dreamt:
        read = {message.id for message in desk.dreamt}
        summaries.summarise(desk, [m for m in waiting if m.id not in read], allowance)
    if not desk.holding:
        reindex(desk)


def reindex(desk: BatchWriter) -> None:
    memory = desk.dreamer.memory
    summaries.remember_summaries(desk)
    with memory.tree.lock():
        text, old = index.render(memory.notes.all()), memory.notes.get(layout.INDEX)
        unreadable = old is None and memory.tree.stamp(layout.INDEX) is not None
        unsaved = index.rescue(memory.notes, desk.dreamer.now.date()) is not None
        if not unreadable and not unsaved and (old is None or old.text != text):
            memory.tree.write(layout.INDEX, text.encode())
    desk.dreamer.recall.sync()
