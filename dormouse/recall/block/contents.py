"""What has gone into a block, so that the prompt has each thing once."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from dormouse.lang.words import fold, terms
from dormouse.memory import Fact
from dormouse.recall.block.render import Block
from dormouse.recall.index.passages import Passage


class Contents:
    """Passages are keyed by their position among the candidates.

    A fact and the message that it was taken from count as one thing. The message is shown if it
    says all that the fact does and more, and otherwise the fact.
    """

    def __init__(
        self, block: Block, always: Sequence[Fact], sources: Mapping[str, Collection[str]]
    ) -> None:
        self._block = block
        self._sources = sources
        self._always = {fact.id for fact in always}
        self._always_by_source: dict[str, list[str]] = defaultdict(list)
        for fact in always:
            for source in fact.sources:
                self._always_by_source[source.id].append(fact.text)
        self._keys: set[tuple[str, str, object]] = set()
        self.shown: dict[int, Passage] = {}
        self.in_always: dict[int, Passage] = {}
        """Those that were offered, but are in the system prompt."""

    def offer(self, at: int, passage: Passage, title: str = "", *, repeat: bool = False) -> bool:
        """Add it unless the prompt has it already or it does not fit. Says whether it was added.

        With a `title` it is a line of that list. With `repeat`, the system prompt is no bar.
        """
        if passage.source in self._always and not repeat and at not in self.shown:
            self.in_always[at] = passage
            return False
        if at in self.shown or _duplicate_key(passage) in self._keys:
            return False
        related = self._same_claim(passage)
        if self._is_redundant(passage, [self.shown[other] for other in related]):
            return False
        if not (self._block.add_line(passage, title) if title else self._block.add(passage)):
            return False
        for other in related:
            if self._is_redundant(self.shown[other], [passage]):
                self._block.remove(self.shown.pop(other))
        self.shown[at] = passage
        self._keys.add(_duplicate_key(passage))
        return True

    def _is_redundant(self, passage: Passage, related: list[Passage]) -> bool:
        if passage.kind == "fact":
            return any(_stands_for(message, passage) for message in related)
        facts = [fact.text for fact in related if not _stands_for(passage, fact)]
        facts += self._always_by_source.get(passage.source, ())
        return bool(facts) and not _adds_to(passage.text, " ".join(facts))

    def _same_claim(self, passage: Passage) -> list[int]:
        """Of what is shown, a fact's sources, or the facts taken from a message."""
        cited = self._sources.get(passage.source, ())
        return [
            at
            for at, shown in self.shown.items()
            if shown.source in cited or passage.source in self._sources.get(shown.source, ())
        ]


def _duplicate_key(passage: Passage) -> tuple[str, str, object]:
    """A short text can answer different questions, so it is a duplicate only within its turn."""
    context = passage.turn if len(passage.text) < 20 else passage.marks
    return passage.text, passage.speaker or passage.path, context


def _stands_for(message: Passage, fact: Passage) -> bool:
    """Whether a message says all that a fact does and more, and no status would be lost."""
    if message.marks or not set(fact.marks) <= {"person", "important"}:
        return False
    if fold(fact.text).rstrip(".") in fold(message.text):
        return len(message.text.split()) > len(fact.text.split()) + 1
    claim = set(terms(fact.text)) - set(terms(fact.heading))
    return claim <= set(terms(message.text)) and _adds_to(message.text, fact.text)


def _adds_to(message: str, facts: str) -> bool:
    """A fact that rewords its source leaves more of its terms unmatched than one that quotes it."""
    said, filed = set(terms(message)), set(terms(facts))
    reworded = len(filed - said) > 1
    return len(said - filed) > (max(3, len(said) // 2) if reworded else 1)
