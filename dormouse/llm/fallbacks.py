"""Finding out by trial which optional parts of a request a server rejects.

Servers word their errors freely, so the text of one proves nothing. A rejected request is not
billed, so it is sent once more as it was, and then without each part until one form is accepted.
"""

from collections.abc import Callable, Collection
from itertools import combinations
from time import monotonic
from typing import Literal, TypeVar

from dormouse.llm.failures import Rejected, TooLarge
from dormouse.state import Notices

T = TypeVar("T")
Feature = Literal["stream", "long answers", "schema", "tools"]
Dropped = frozenset[Feature]

RETRY_SECONDS = 600
_INSTEAD: dict[Feature, str] = {
    "stream": "answers arrive whole instead of streamed",
    "long answers": "answers are limited to 1,024 tokens",
    "schema": "the answer's form is described in words",
    "tools": "tools are described in words, which is less reliable",
}


class Fallbacks:
    """What is dropped from one kind of request for now. `status` shows it as a notice."""

    def __init__(self, name: str, notice_key: str, notices: Notices | None) -> None:
        self._name = name
        self._notice_key = notice_key
        self._notices = notices
        self._dropped: Dropped = frozenset()
        self._until = 0.0

    def send(self, attempt: Callable[[Dropped], T], features: Collection[Feature]) -> T:
        """Call `attempt` with the features to drop, until it is not rejected."""
        usual = (self._dropped if monotonic() < self._until else frozenset()).intersection(features)
        subsets = (
            frozenset(subset)
            for size in range(len(features) + 1)
            for subset in combinations(features, size)
        )
        # The repeat of the first form tells a passing fault from a lasting one.
        forms = [usual, *dict.fromkeys([usual, self._dropped.intersection(features), *subsets])]
        rejections: list[Rejected] = []
        for dropped in forms:
            if rejections and not rejections[0].may_be_cured_by(dropped - usual):
                continue
            try:
                result = attempt(dropped)
            except Rejected as error:
                rejections.append(error)
                continue
            if rejections or not dropped:
                self._remember(dropped, rejections[0].detail if rejections else "")
            return result
        raise next((error for error in rejections if isinstance(error, TooLarge)), rejections[0])

    def _remember(self, dropped: Dropped, detail: str) -> None:
        self._dropped, self._until = dropped, monotonic() + RETRY_SECONDS
        if self._notices is None:
            return
        if not dropped:
            self._notices.clear(self._notice_key)
            return
        self._notices.post(
            self._notice_key,
            f"{self._name} rejected the usual request{f' ({detail})' if detail else ''}, so "
            f"{' and '.join(text for name, text in _INSTEAD.items() if name in dropped)}. "
            f"The usual request is tried again after {RETRY_SECONDS // 60} minutes.",
        )
