"""What a phrase to forget also stands for: its inflections, a person's first name and aliases."""

import regex

from dormouse.assistant.home import Home
from dormouse.facts.grammar.patterns import given_names
from dormouse.memory import Phrases, Target, subjects
from dormouse.recall import WatchList, short_forms
from dormouse.text.words import FUNCTION_WORDS, fold, is_latin

# First names that are everyday words too, so that a mention is never certainly the person.
_ALSO_WORDS = FUNCTION_WORDS | frozenset(
    """
    amber april art august autumn basil bill bob brook buck bud carol chase cherry chip chuck clay
    cliff crystal daisy dawn dean dot drew earl faith fern frank gene ginger grace grant guy harry
    hazel heather holly honey hope hunter iris ivy jack jade jasmine jean joy june lance lily mark
    mason matt max may melody miles nick olive page pat pearl penny pierce poppy ray reed rich river
    rob robin rose ruby sage sandy skip sky storm sue summer terry victor violet wade willow
    """.split()  # noqa: SIM905
)
_SURNAME = regex.compile(r" +\p{Lu}\p{Ll}[\p{L}\p{M}-]*")
_LONGEST_NAME = 4


def target_for(home: Home, phrase: str) -> Target:
    people = home.memory.notes.people()
    meant = subjects(people, Phrases([phrase]))
    names = [phrase, *(name for note in meant for name in note.names)]
    full = meant[0].name if meant else phrase
    _, *parts = short_forms(full)
    first = parts[0] if parts else full
    is_given_name = fold(first) in given_names() | (_ALSO_WORDS - FUNCTION_WORDS)
    if not meant and len(phrase.split()) == 1 and is_given_name:
        return Target(_as_names([phrase]), maybe=Phrases([], [phrase]))
    if not meant and not 1 < len(phrase.split()) <= _LONGEST_NAME:
        return Target(Phrases([], [phrase]))

    mentions = _mentions(home, first)
    capitalised = phrase.istitle() or any(
        text[start:end].istitle()
        for text in mentions
        for start, end in Phrases([phrase]).spans(text)
    )
    if not (meant or is_given_name or capitalised):
        return Target(Phrases([], [phrase]))
    others = [home.owner, *(name for note in people if note not in meant for name in note.names)]
    others += _namesakes(mentions, first, names)
    is_person = bool(meant) or (is_given_name and capitalised)
    certain = [
        name
        for name in (*names[1:], *([first] if is_person else []))
        if fold(name) not in _ALSO_WORDS and not any(map(Phrases([name]), others))
    ]
    doubtful = [*names, *(parts if is_person else [first])]
    possible, full_names = Phrases([], doubtful), Phrases(name for name in others if " " in name)
    watched = WatchList((name, name) for name in doubtful if fold(name) in FUNCTION_WORDS)
    plain = Phrases([], [name for name in doubtful if fold(name) not in FUNCTION_WORDS])

    def maybe(text: str) -> bool:
        if not possible(text):
            return False
        rest = full_names.removed(text)
        return plain(rest) or bool(watched.named_in(rest))

    phrases = _as_names([phrase, *certain]) if is_person else Phrases([], [phrase])
    return Target(phrases, maybe=maybe)


def _as_names(names: list[str]) -> Phrases:
    """An English stemmer would find Bill in "billing", so Latin names take only a bare -s."""
    possessives = [f"{name}s" for name in names if len(name) > 2]
    return Phrases([*names, *possessives], [name for name in names if not is_latin(name)])


def _mentions(home: Home, name: str) -> list[str]:
    memory, named = home.memory, Phrases([name])
    said = (text for m in memory.journal.messages() for text in (m.speaker, m.text))
    written = (line for note in memory.notes.all() for line in note.text.splitlines())
    return [*filter(named, said), *filter(named, written)]


def _namesakes(mentions: list[str], first: str, own_names: list[str]) -> set[str]:
    """Other full names that begin with this first name, such as a Zoë Brandt without a note."""
    named, own = Phrases([first]), Phrases([], [word for n in own_names for word in n.split()])
    return {
        text[start : surname.end()]
        for text in mentions
        for start, end in named.spans(text)
        if (surname := _SURNAME.match(text, end)) and not own(surname[0])
        if fold(surname[0]) not in FUNCTION_WORDS
    }
