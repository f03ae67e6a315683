"""Dates as people say them: made absolute in facts, and found in questions and messages."""

from dormouse.dates.periods import Period
from dormouse.dates.reading import absolute, days_in, periods_in

__all__ = ["Period", "absolute", "days_in", "periods_in"]
