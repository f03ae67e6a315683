"""The first phase: what a proposer should have in mind before it reads anything new."""

from dataclasses import dataclass

from dormouse.dream.output import report
from dormouse.dream.output.memory_md import summary_line
from dormouse.dream.writer import BatchWriter
from dormouse.memory import Fact

_REPORTS = 5


@dataclass(frozen=True)
class Overview:
    index: tuple[str, ...]
    """A line for each note."""
    standing: tuple[Fact, ...]
    """The profile and the standing rules."""
    reports: tuple[str, ...]
    """The headline of each of the last dreams."""


def orient(desk: BatchWriter) -> Overview:
    if desk.dreamer.model is None:
        return Overview((), (), ())  # The rules need only the cast, which the desk has read.
    notes = sorted(desk.known.notes.values(), key=lambda n: not (n.is_person or n.is_project))
    return Overview(
        tuple(map(summary_line, notes)),
        desk.dreamer.memory.notes.standing().facts,
        report.headlines(desk.dreamer.settings.data_dir, _REPORTS),
    )
