"""What a phrase to forget also stands for: its inflections, a person's first name and aliases."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import regex

from dormouse.facts.grammar.patterns import given_names
from dormouse.home import Home
from dormouse.lang.words import FUNCTION_WORDS, fold, is_latin
from dormouse.memory import Note, Phrases
from dormouse.memory.erasing.erasure import Erasure, Target
from dormouse.memory.erasing.forgetting import subjects
from dormouse.recall import WatchList, short_forms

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
# A hashtag, a user name or an e-mail address: words are run together in these.
_HANDLE = regex.compile(r"[#@][\w/.-]+|\b\w++(?:(?=@)|(?<=\p{L}\d+))")
_SHORTEST_IN_HANDLE = 5
_SHORTEST_JOINED = 9  # a shorter full name may spell another word, as Al Bert and Rose Mary do
_LEFT = "forget.left "
# The relations by which a word says which Priya is meant: "my cousin Priya", "priya from work".
_DESCRIBING = ("amod", "appos", "compound", "det", "nmod", "poss", "prep", "relcl")


def target_for(home: Home, phrase: str) -> Target:
    target, joined = _named(home, phrase), _run_together([phrase])
    left = (home.state.value(_LEFT + hashed) or "" for hashed in Phrases([phrase]).hashes())
    return replace(
        target,
        maybe=lambda text: target.maybe(text) or joined(text),
        offered=frozenset(" ".join(left).split()),
    )


def record_left(home: Home, erasure: Erasure) -> None:
    """Once a person's note is erased, nothing else links their surname or nickname to them."""
    for hashed in erasure.target.phrases.hashes():
        home.state.set_value(_LEFT + hashed, " ".join(erasure.uncertain) or None)


def _named(home: Home, phrase: str) -> Target:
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
    if is_person and len(parts) == 2 and _may_be_another(home, first, full, meant):
        others.append(first)
    shared = [name for name in (*names[1:], first) if any(map(Phrases([name]), others))]
    certain = [
        name
        for name in (*names[1:], *([first] if is_person else []))
        if fold(name) not in _ALSO_WORDS and name not in shared
    ]
    if is_person and len(parts) == 2:
        certain += _rearranged(full, parts, mentions, others)
    # Owners type names in lower case too, so a first name that is no word offers the surname.
    may_be_person = is_person or (is_given_name and fold(first) not in _ALSO_WORDS)
    doubtful = [*names, *(parts if may_be_person else [first])]
    possible, full_names = Phrases([], doubtful), Phrases(name for name in others if " " in name)
    watched = WatchList((name, name) for name in doubtful if fold(name) in FUNCTION_WORDS)
    plain = Phrases([], [name for name in doubtful if fold(name) not in FUNCTION_WORDS])
    surnames = [*parts[1:], " ".join(parts), " ".join(parts[::-1])] if may_be_person else []
    joined = _run_together([*names, *surnames], unless=[name for name in others if " " in name])

    def maybe(text: str) -> bool:
        if not possible(text):
            return joined(text)
        rest = full_names.removed(text)
        return plain(rest) or bool(watched.named_in(rest)) or joined(rest)

    phrases = _as_names([phrase, *certain]) if is_person else Phrases([], [phrase])
    return Target(phrases, maybe=maybe, shared=_as_names(shared))


def _rearranged(full: str, parts: list[str], mentions: list[str], others: list[str]) -> list[str]:
    """The surname first, and the name as one word, where these can mean nobody else."""
    backwards = " ".join(parts[::-1])
    inverted, other_names = Phrases([backwards]), Phrases(name for name in others if " " in name)
    # "Marc Roy, Zoë Brandt" is not a mention of Zoë Roy.
    in_a_list = any(inverted(text) and not inverted(other_names.removed(text)) for text in mentions)
    words = {_joined(name) for name in (full, " ".join(parts), backwards)}
    words -= {_joined(name) for name in others}
    joined = [word for word in words if len(word) >= _SHORTEST_JOINED]
    return joined if in_a_list else [backwards, *joined]


def _run_together(phrases: list[str], unless: Sequence[str] = ()) -> Callable[[str], bool]:
    """Finds a phrase written as one word, or inside a handle that does not spell an `unless`."""
    whole = Phrases(_joined(phrase) for phrase in phrases if " " in phrase)
    inner = {word for word in map(_joined, phrases) if len(word) >= _SHORTEST_IN_HANDLE}
    excluded = set(filter(None, map(_joined, unless)))

    def found(text: str) -> bool:
        handles = map(_joined, _HANDLE.findall(text))
        return whole(text) or any(
            any(word in handle for word in inner) and not any(name in handle for name in excluded)
            for handle in handles
        )

    return found


def _joined(name: str) -> str:
    return regex.sub(r"[\W_]", "", fold(name))


def _as_names(names: list[str]) -> Phrases:
    """An English stemmer would find Bill in "billing", so Latin names take only a bare -s."""
    possessives = [f"{name}s" for name in names if len(name) > 2]
    return Phrases([*names, *possessives], [name for name in names if not is_latin(name)])


def _mentions(home: Home, name: str) -> list[str]:
    memory, named = home.memory, Phrases([name])
    said = (text for m in memory.journal.messages() for text in (m.speaker, m.text))
    written = (line for note in memory.notes.all() for line in note.text.splitlines())
    return [*filter(named, said), *filter(named, written)]


def _may_be_another(home: Home, first: str, full: str, meant: list[Note]) -> bool:
    """Whether the first name, without the surname, is ever used to introduce somebody.

    That may well be the same person. It costs only a question, where a wrong guess costs messages.
    """
    named, whole = Phrases([first]), Phrases([full])
    memory = home.memory
    messages = [message for message in memory.journal.messages() if not message.by_assistant]
    speakers = {message.speaker for message in messages}
    if any(map(named.whole, speakers)) and any(map(whole, speakers)):
        return True
    notes = [note for note in memory.notes.all() if not note.generated]
    texts = [message.text for message in messages] + [fact.text for fact in memory.notes.facts()]
    texts += [line for note in notes for line in note.prose]
    bare = [line for text in texts if named(text) for line in text.split("\n") if not whole(line)]
    # "Priya is my dentist" in her own note introduces nobody else.
    own = Phrases(fact.text for note in meant for fact in note.facts)
    for text in bare:
        for start, end in named.spans(text):
            # The parser was trained on capitalised names.
            parsed = home.recall.nlp(text[:start] + text[start:end].title() + text[end:])
            name = parsed.char_span(start, end, alignment_mode="expand")
            if name is None or not parsed.has_annotation("DEP"):
                return True
            word = name.root
            if any(each.dep_ in _DESCRIBING for each in word.children):
                return True
            if word.dep_ in ("appos", "compound", "nmod", "oprd"):
                return True
            equated = word.dep_ == "nsubj" and any(c.dep_ == "attr" for c in word.head.children)
            if (equated or word.dep_ == "attr") and not own(text):
                return True
    return False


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
