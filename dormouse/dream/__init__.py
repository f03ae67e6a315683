"""Dreams: what was said becomes tidy, dated facts, each checked against its quote."""

from dormouse.dream.consolidate import likely_cost
from dormouse.dream.inputs import DreamContext, Progress
from dormouse.dream.output.digest import Digest, StaleNote
from dormouse.dream.output.memory_md import render
from dormouse.dream.output.report import DreamResult, ReportedChange
from dormouse.dream.propose.people import notice_people
from dormouse.dream.runs import DreamRun, RunLog

__all__ = [
    "Digest",
    "DreamContext",
    "DreamResult",
    "DreamRun",
    "Progress",
    "ReportedChange",
    "RunLog",
    "StaleNote",
    "likely_cost",
    "notice_people",
    "render",
]
