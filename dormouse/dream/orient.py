"""The first phase: the overview of memory that a model gets with each batch."""

from dataclasses import dataclass

from dormouse.dream.inputs import DreamContext
from dormouse.dream.output import report
from dormouse.dream.output.memory_md import summary_line
from dormouse.facts.existing import ExistingFacts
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


def orient(context: DreamContext, known: ExistingFacts) -> Overview:
    if context.model is None:
        return Overview((), (), ())  # The rules need only the known names, already loaded.
    notes = sorted(known.notes.values(), key=lambda n: not (n.is_person or n.is_project))
    return Overview(
        tuple(map(summary_line, notes)),
        context.memory.notes.standing().facts,
        report.headlines(context.settings.data_dir, _REPORTS),
    )
