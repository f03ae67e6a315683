"""Dreams: what was said becomes tidy, dated facts, each checked against its quote."""

from dormouse.dream import digest, night, report
from dormouse.dream.checker import Proposal, Refusal
from dormouse.dream.conflicts import Bearing, bearing
from dormouse.dream.consolidate import likely_cost
from dormouse.dream.digest import Digest, Question
from dormouse.dream.dreamer import Dreamer, Progress
from dormouse.dream.index import render
from dormouse.dream.known import Known
from dormouse.dream.log import Log, Run, discard_plans
from dormouse.dream.people import notice_people
from dormouse.dream.report import Entry, Outcome
from dormouse.dream.single import Placement, check, placement
from dormouse.dream.story import Story

__all__ = [
    "Bearing",
    "Digest",
    "Dreamer",
    "Entry",
    "Known",
    "Log",
    "Outcome",
    "Placement",
    "Progress",
    "Proposal",
    "Question",
    "Refusal",
    "Run",
    "Story",
    "bearing",
    "check",
    "digest",
    "discard_plans",
    "likely_cost",
    "night",
    "notice_people",
    "placement",
    "render",
    "report",
]
