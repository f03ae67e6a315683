"""Dreams: what was said becomes tidy, dated facts, each checked against its quote."""

from dormouse.dream import start as night
from dormouse.dream.consolidate import likely_cost
from dormouse.dream.context import Dreamer, Progress
from dormouse.dream.output import digest, report
from dormouse.dream.output.digest import Digest, Question
from dormouse.dream.output.memory_md import render
from dormouse.dream.output.report import Entry, Outcome
from dormouse.dream.propose.people import notice_people
from dormouse.dream.runs import Log, Run, discard_plans

__all__ = [
    "Digest",
    "Dreamer",
    "Entry",
    "Log",
    "Outcome",
    "Progress",
    "Question",
    "Run",
    "digest",
    "discard_plans",
    "likely_cost",
    "night",
    "notice_people",
    "render",
    "report",
]
