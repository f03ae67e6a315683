"""Which of the recorded things some words mean: "food" means lunch, and "lunch" not dinner."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

from dormouse.lang.glossary import in_english
from dormouse.lang.words import terms
from dormouse.models.classifier import Classifier, stored
from dormouse.models.embedder import Embedder
from dormouse.tallies.amounts import DATA, WORDS

_FREEDOM = 100.0
_SURE = 0.6
_TYPO = 0.82  # how alike two spellings of one word are

Terms = frozenset[str]


class Topics:
    def __init__(self, embedder: Embedder, name: str) -> None:
        def fit() -> Classifier:
            things = _listed()
            vectors = [embedder.vector(thing) for thing in things]
            return Classifier.fit(vectors, list(things.values()), _FREEDOM)

        self._embedder = embedder
        self._classifier = stored("tally-topics", (name, _listed()), fit)
        self.names_of = cache(self._names_of)

    def _names_of(self, thing: str) -> set[Terms]:
        """The wider names that a thing which is not listed goes by."""
        if not self._embedder.understands(thing):
            return set()
        chances = self._classifier(self._embedder.vector(thing))
        return {
            name
            for name in wider_names()
            if sum(chances[n] for n, names in enumerate(_headings()) if name in names) > _SURE
        }


@cache
def listed_names(thing: str) -> set[Terms] | None:
    """The wider names of a thing that has a listed one in it. These need no embedder."""
    inside = [known for known in _known() if known <= terms_of(thing)]
    if not inside:  # it may be a wider name itself
        above = [names for names in _headings() if terms_of(thing) in names and terms_of(thing)]
        return set.intersection(*above) if above else None
    # The longest match decides: "gas bill" is a bill, whatever "gas" is.
    longest = [known for known in inside if not any(known < other for other in inside)]
    return {name for known in longest for name in _headings()[_known()[known]]}


def is_activity(words: str) -> bool:
    names = listed_names(words) or set()
    return any(terms_of(name) in names for name in WORDS["activities"])


def terms_of(text: str) -> Terms:
    """In English, so that a word in one language selects records in another."""
    return frozenset(terms(in_english(text)))


def respelled(wanted: Terms, known: Iterable[str]) -> Terms:
    """With each unknown term taken as a typo of a known one, if it is close to any."""
    spellings = {*known, *(term for name in (*wider_names(), *_known()) for term in name)}

    def closest(term: str) -> str:
        alike = [other for other in spellings if other[:2] == term[:2]]
        return next(iter(get_close_matches(term, alike, 1, _TYPO)), term)

    return frozenset(map(closest, wanted))


@cache
def wider_names() -> set[Terms]:
    return {name for names in _headings() for name in names}


@cache
def _sections() -> list[list[str]]:
    sections = (DATA / "topics.txt").read_text("utf-8").split("\n#")[1:]
    return [section.splitlines() for section in sections]


@cache
def _headings() -> list[set[Terms]]:
    return [{terms_of(name) for name in s[0].split(",") if name} for s in _sections()]


@cache
def _listed() -> dict[str, int]:
    return {thing: n for n, section in enumerate(_sections()) for thing in section[1].split(", ")}


@cache
def _known() -> dict[Terms, int]:
    return {terms_of(thing): topic for thing, topic in _listed().items()}
