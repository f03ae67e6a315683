"""Finding out by trial which optional parts of a request a server rejects.

Servers word their errors freely, so the text of one proves nothing. A rejected request is not
billed, so it is sent once more as it was, and then without each part until one form is accepted.
"""

from collections.abc import Awaitable, Callable, Collection
from itertools import combinations
from time import monotonic
from typing import Literal, TypeVar

from dormouse.lang.format import spoken_list
from dormouse.lang.translation import N_, _
from dormouse.llm.errors import CutOff, ModelError
from dormouse.state import Notices

T = TypeVar("T")
Feature = Literal["stream", "long answers", "schema", "tools", "sampling"]
Dropped = frozenset[Feature]

RETRY_SECONDS = 600
_INSTEAD: dict[Feature, str] = {
    "stream": N_("answers arrive whole instead of streamed"),
    "long answers": N_("answers are limited to 1,024 tokens"),
    "schema": N_("the answer's form is described in words"),
    "tools": N_("tools are described in words, which is less reliable"),
    "sampling": N_("its own temperature is used"),
}


class Rejected(ModelError):
    """The server refused the request as it was. If given, only dropping one of `cures` can help."""

    def __init__(self, message: str, said: str, *cures: Feature) -> None:
        super().__init__(message)
        self.said = said
        self.cures = [{cure} for cure in cures]


class TooLarge(Rejected, CutOff):
    """Many servers count the answer's limit as well, so the prompt may not be at fault."""


class Fallbacks:
    """What is dropped from each kind of request for now. `status` shows it as a notice."""

    def __init__(self, name: str, notices: Notices | None) -> None:
        self._name = name
        self._notices = notices
        self._dropped: dict[str, tuple[Dropped, float]] = {}

    async def send(
        self, kind: str, attempt: Callable[[Dropped], Awaitable[T]], features: Collection[Feature]
    ) -> T:
        """Call `attempt` with the features to drop, until it is not rejected."""
        known, until = self._dropped.get(kind, (frozenset(), 0))
        known = known.intersection(features)
        usual = known if monotonic() < until else frozenset()
        subsets = (
            frozenset(subset)
            for size in range(len(features) + 1)
            for subset in combinations(features, size)
        )
        rejections: list[Rejected] = []
        # The repeat of the first form tells a passing fault from a lasting one.
        for dropped in [usual, *dict.fromkeys([usual, known, *subsets])]:
            if rejections and rejections[0].cures and dropped - usual not in rejections[0].cures:
                continue
            try:
                result = await attempt(dropped)
            except Rejected as error:
                rejections.append(error)
                continue
            if rejections or not dropped:
                self._dropped[kind] = (dropped, monotonic() + RETRY_SECONDS)
                self._tell(f"model {kind}", dropped, rejections[0].said if rejections else "")
            return result
        raise next((error for error in rejections if isinstance(error, TooLarge)), rejections[0])

    def _tell(self, key: str, dropped: Dropped, said: str) -> None:
        if self._notices and dropped:
            instead = spoken_list(_(text) for name, text in _INSTEAD.items() if name in dropped)
            self._notices.post(
                key,
                _(
                    "{name} rejected the usual request{said}, so {instead}. The usual request is "
                    "tried again after {n} minutes."
                ).format(name=self._name, said=said, instead=instead, n=RETRY_SECONDS // 60),
            )
        elif self._notices:
            self._notices.clear(key)
