"""Names to watch for, in any letter case: people, projects and speakers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from dormouse.lang.words import FUNCTION_WORDS, Word, fold, name_forms

Named = TypeVar("Named")

_VERBS_TOO = FUNCTION_WORDS | {"may", "might", "must", "shall"}
# Words that appear next to the name Will, but not next to the verb "will".
_BEFORE_A_NAME = frozenset(
    "about ask asked call called did does email for from has is meet met of ping remind saw "  # noqa: SIM905
    "see tell text to told was with".split()
)
_AFTER_A_NAME = frozenset("and asked called has is likes s said says told wants was".split())  # noqa: SIM905
_SUBJECTS = frozenset(
    "a an any he her his i it my our she that the their there these they this we you your".split()  # noqa: SIM905
)
_DETERMINERS = frozenset("a all any her his my no our some the their these those your".split())  # noqa: SIM905
_SENTENCE_START = re.compile(r"(^|[.!?\n])\W*$")


@dataclass(frozen=True)
class Mention(Generic[Named]):
    named: tuple[Named, ...]
    """More than one where a name is shared."""
    start: int
    end: int


class WatchList(Generic[Named]):
    def __init__(self, names: Iterable[tuple[str, Named]], *, any_spacing: bool = False) -> None:
        """With `any_spacing`, "step mum" is "stepmum". That would make Bea of "be a"."""
        self._gap = "" if any_spacing else " "
        self._named: dict[str, list[Named]] = defaultdict(list)
        self._longest = 0
        for name, named in names:
            parts = [word.term for word in name_forms(name)]
            self._longest = max(self._longest, len(parts) + any_spacing)
            if parts and named not in self._named[key := self._gap.join(parts)]:
                self._named[key].append(named)
        self._initials = {key[0] for key in self._named}

    def mentions(self, text: str) -> list[Mention[Named]]:
        """The longest name wins, so that "Sam Okafor" is not also the other Sam."""
        said, found, at = name_forms(text) if self._named else [], [], 0
        while at < len(said):
            length, named = self._match_at(said, at)
            if length > 1 or (length and _is_a_name(text, said, at)):
                found.append(Mention(tuple(named), said[at].start, said[at + length - 1].end))
            at += length or 1
        return found

    def named_in(self, text: str) -> list[Named]:
        return list(dict.fromkeys(n for mention in self.mentions(text) for n in mention.named))

    def _match_at(self, said: list[Word], at: int) -> tuple[int, list[Named]]:
        """How many words make a name, and whose. "Ollies" is Ollie's; "the bills" not Bill's."""
        if said[at].term[:1] not in self._initials:
            return 0, []
        ahead = [word.term for word in said[at : at + self._longest]]
        may_own = not self._gap or not at or said[at - 1].term not in _DETERMINERS
        for length in range(len(ahead), 0, -1):
            key = self._gap.join(ahead[:length])
            if length > 1 and ahead[length - 1] == "s" and not self._gap:
                continue  # "kid's" is not "kids"
            if key in self._named:
                return length, self._named[key]
            if may_own and key.endswith("s") and len(key) > 3 and key[:-1] in self._named:
                return length, self._named[key[:-1]]
        return 0, []


def short_forms(name: str) -> list[str]:
    """A person's whole name, and the first and last words of it."""
    parts = re.split(r"[\s_-]+", re.sub(r"\(.*?\)", "", name).strip())
    if len(parts) > 1 and parts[0].lower().rstrip(".") in ("dr", "mr", "mrs", "ms", "prof"):
        del parts[0]
    short = [part for part in (parts[0], parts[-1]) if len(part) > 1 and not part.isdigit()]
    return [name, *short]


def _is_a_name(text: str, said: list[Word], at: int) -> bool:
    word = said[at]
    if word.term not in _VERBS_TOO:
        return True
    before = said[at - 1].term if at else ""
    after = said[at + 1].term if at + 1 < len(said) else ""
    opens = _SENTENCE_START.search(text[max(0, word.start - 20) : word.start])
    if text[word.start : word.end].istitle() and word.end - word.start > 1 and not opens:
        return True
    if word.term not in ("will", "may", "can", "don") or after == "t":
        return len(said) == 1
    if after in _SUBJECTS and before not in _BEFORE_A_NAME:
        return False
    return (
        before in _BEFORE_A_NAME or after in _AFTER_A_NAME or (not after and before in ("", "and"))
    )


def with_subject(text: str, name: str) -> str:
    """A line from the note called `name`, made to stand alone."""
    named = any(fold(form) in fold(text) for form in short_forms(name))
    return text if named else f"{name}: {text}"
