"""Dreams: what was said becomes tidy, dated facts, each checked against its quote."""

from dormouse.dream.checker import Proposal, Refusal
from dormouse.dream.people import notice_people
from dormouse.dream.single import Placement, check, placement

__all__ = ["Placement", "Proposal", "Refusal", "check", "notice_people", "placement"]
