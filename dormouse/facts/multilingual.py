"""Support and updates in a language other than English.

The multilingual entailment model reads "my sister is allergic" as "I am allergic", and "I used to"
as "I do". So a language's cues may object to a fact whatever the model says. A language with no
cues has only the model, and there a fact lands only if it and the clause imply each other.
"""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from dormouse.facts import evidence, placement
from dormouse.facts.conflict import WORD, Comparison
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar import clauses
from dormouse.facts.grammar.clauses import Clause
from dormouse.facts.grammar.subjects import OWNER, KnownNames
from dormouse.facts.judge import Judge, chance, log_odds
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.facts.support import LANDS, MOST_WORDS, REFUSED, Support, closed, objection
from dormouse.facts.updates import Update
from dormouse.lang import dates
from dormouse.lang.cues import Cues, cues_for, whole_words
from dormouse.lang.language import language_of
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import Fact, Place, mask

_SURE = log_odds(0.9)
_NEGATIVE = "negation ending aversion"
_NO_TOPIC = f"small chatter first_person own now adds {_NEGATIVE}"
_FOR_REVIEW = ("other tense", "new detail", "corrected next")
_OPENING = re.compile(r"[\u3400-\u9fff]{2}|\w+")


def support_for(proposal: Proposal, names: KnownNames, judge: Judge) -> Support:
    cues = _cues(proposal, judge)
    return MultilingualSupport(proposal, names, judge, cues) if cues else Support(proposal, names, judge)


def update_for(proposal: Proposal, text: str, place: Place, known: ExistingFacts) -> Update:
    if cues := _cues(proposal, known.judge):
        return MultilingualUpdate(text, proposal.message.text, place, known, cues)
    return Update(text, proposal.quote, place, known)


def _cues(proposal: Proposal, judge: Judge) -> Cues | None:
    """English rules apply to what cannot be told only if the owner writes nothing else."""
    both = f"{proposal.quote} {proposal.text}"
    told = [language_of(text) for text in (both, proposal.text, proposal.message.text)]
    if code := next(filter(None, told), ""):
        # A fact in English may be a translation.
        return cues_for(proposal.message.text) and cues_for(proposal.quote) if code == "en" else Cues(code)
    return cues_for(both) or (Cues("") if judge.is_multilingual else None)


@dataclass(frozen=True)
class MultilingualSupport(Support):
    cues: Cues

    def disproof(self) -> Refusal | None:
        return self._wrong_date() if self._clause else super().disproof()

    def fault(self) -> Refusal | None:
        if refusal := self.disproof():
            return refusal
        if language_of(self._text) == "en" and self.cues.code:
            return Refusal("doubt", _("It is not in the language that you used."))
        signals = self.signals()
        supported, inferred = self._chance(signals), "entailed" in signals
        if reason := objection(signals):
            same_words = signals["other person"] and signals["words of the clause"] > MOST_WORDS
            return Refusal("meaning" if same_words or supported < REFUSED else "doubt", reason)
        if not inferred:
            return Refusal("doubt", _("I could not check it in that language."))
        if supported < LANDS or any(signals[name] for name in _FOR_REVIEW):
            return Refusal("doubt", _("Your words may not say that."))
        return None

    def signals(self) -> dict[str, float]:
        assert self._clause
        cues, clause, text = self.cues, self._clause, self._text
        claim, said = _topic(text, cues), _topic(clause.quote, cues)
        near = _share(claim, said)
        after = next((m.text for m in self.proposal.later if m.by_owner), "")

        def is_dropped(kinds: str, words: str = clause.quote) -> bool:
            return bool(cues.found(kinds, words)) and not cues.found(kinds, text)

        # "Lucia is allergic": a word stands before the fact's, and the owner is not the subject.
        strange = bool(said) and not _share(said[:1], claim)
        signals: dict[str, float] = {
            "shared words": _share(claim, _topic(self._words, cues)),
            "words of the clause": near,
            "other person": self._is_of_another(clause),
            "unknown subject": strange and not cues.found("first_person own", clause.quote),
            "other polarity": near > MOST_WORDS
            and bool(cues.found(_NEGATIVE, clause.quote)) != bool(cues.found(_NEGATIVE, text)),
            "other tense": is_dropped("past") and not cues.found("now", clause.quote),
            "supposed": clause.mood == "supposed" and not cues.found("unsure frames", text),
            "asked": clause.mood == "asked",
            "joke": is_dropped("joke", clause.sentence) or bool(re.search("[🙄🙃😂🤣🤡]|\\)\\)", clause.sentence)),
            "new detail": self._has_new_detail(),
            "corrected next": bool(cues.found("corrects", after)),
            "answers": bool(self._question),
        }
        return signals | self._inferred(clause)

    def _chance(self, signals: dict[str, float]) -> float:
        if "entailed" not in signals:
            return 0 if objection(signals) else REFUSED
        if self.cues.data:
            return chance("multilingual", signals)
        mutual = min(signals["entailed now"], signals["entails back"]) >= _SURE
        return float(mutual and not signals["unknown subject"])

    @cached_property
    def _text(self) -> str:
        text, data = super()._text, self.cues.data
        own = [re.escape(name) for name, subjects in self.names.names.items() if OWNER in subjects]
        owner = whole_words(", ".join([data.get("owner", "I"), "I", *own])).match(text)
        return data.get("me", "I") + text[owner.end() :] if owner else text

    @cached_property
    def _clauses(self) -> list[Clause]:
        return clauses.split(self.proposal.message.text, self.cues)

    @cached_property
    def _clause(self) -> Clause | None:
        quote, claim = self.proposal.quote, _topic(self._text, self.cues)
        own = [
            clause
            for clause in self._clauses
            if evidence.is_quoted(quote, clause.sentence) or evidence.is_quoted(clause.quote, quote)
        ]

        def closeness(clause: Clause) -> tuple[float, bool]:
            share = _share(claim, _topic(clause.quote, self.cues))
            return share, evidence.is_quoted(clause.quote, quote)

        return max(own, key=closeness, default=None)

    def _is_of_another(self, clause: Clause) -> bool:
        """A clause with no subject has that of the last one that has any."""
        cues, about = self.cues, self.proposal.about
        if cues.found("others", self._text) or (about and placement.subject_of(about) != OWNER):
            return False
        before = [m.text for m in self._exchange if m != self.proposal.message][-1:]
        before += [one.quote for one in self._clauses[: self._clauses.index(clause) + 1]]
        for words in reversed(before):
            mine, theirs = (cues.pattern(who).search(words) for who in ("first_person", "others pronouns"))
            if mine or theirs:
                return not mine or bool(theirs and theirs.start() < mine.start() and not self._opens_alike(words))
        return False

    def _opens_alike(self, words: str) -> bool:
        """ "With my sister I swim": the fact's own "I" or "swim" is there as well."""
        return bool({*self.cues.found("first_person", self._text)} & {*self.cues.found("first_person", words)})

    def _has_new_detail(self) -> bool:
        text, words = self._text, self._words
        figures = evidence.unsupported_numbers(text, words, self.proposal.message)
        names = [] if self.cues.data.get("capitalises_nouns") else evidence.names_in(text)
        said = _topic(words, self.cues)
        unsaid = (one for one in names if not _share(_topic(one, self.cues), said))
        return bool(figures - self.cues.numbers(words)) or not all(map(self.names.called, unsaid))

    def _inferred(self, clause: Clause) -> dict[str, float]:
        fact, message = closed(self._text), self.proposal.message
        narrow = closed(f"{self._question} {' '.join(clauses.own_sentences(mask(message.text)))}".strip())
        earlier = [closed(mask(m.text)) for m in self._exchange if m != message]
        wide = " ".join([*earlier, narrow])
        if re.search(r"\d{4}-", fact):
            wide = dates.absolute(wide, message.time)
        found = self.judge.infer(
            (wide, fact),
            (closed(clause.quote), fact),
            (wide, self.cues.data.get("at_present", "At present, {}").format(fact)),
            (wide, f"It is not true that {fact}"),
            (fact, closed(clause.quote)),
            in_english=False,
        )
        if found is None:
            return {}
        whole, part, now, denial, back = found
        return {
            "entailed": log_odds(whole.entailment),
            "contradicted": log_odds(whole.contradiction),
            "entailed by the clause": log_odds(part.entailment),
            "entailed now": log_odds(now.entailment),
            "denial contradicted": log_odds(denial.contradiction),
            "entails back": log_odds(back.entailment),
            "contradicts back": log_odds(back.contradiction),
        }


@dataclass(frozen=True)
class MultilingualUpdate(Update):
    """The model must find the two facts contradictory, and the words must show what changed."""

    cues: Cues

    def ended(self) -> tuple[Fact, ...]:
        if not self.cues.found("now changes ending", self.words):
            return ()
        return tuple(filter(self.ends, self.known.sharing_words(self.text, self._subject)))

    def in_question(self) -> tuple[Fact, ...]:
        return ()

    def ends(self, old: Fact) -> bool:
        if not (self.could_end(old) and self._tells_of_the_end(old)):
            return False
        new, before = closed(self.text), closed(old.text)
        found = self.known.judge.infer((new, before), (before, new), in_english=False)
        return any(one.contradiction >= LANDS for one in found or ())

    def is_in_doubt(self, old: Fact) -> bool:
        return not self.ends(old)

    def could_end(self, old: Fact) -> bool:
        texts = self.text, old.text
        mine, theirs = ({*self.cues.found("others", text)} for text in texts)
        subject = self.known.subject_of(old)
        if OWNER not in (subject, self._subject):
            return subject == self._subject
        openings = {tuple(_OPENING.findall(fold(text))[:1]) for text in texts}
        own = all(self.cues.found("first_person own", text) for text in texts)
        return mine == theirs and (len(openings) == 1 or (own and subject == self._subject) or Comparison.REPLACES in self._parsed(old))

    def _tells_of_the_end(self, old: Fact) -> bool:
        cues, both = self.cues, f"{self.words}\n{self.text}"
        if cues.found("adds", self.words):
            return False
        if Comparison.REPLACES in self._parsed(old):
            return not cues.found("passing", self.text)
        new, before, said = (
            [word for word in _topic(cues.without("changes", text), cues) if not word.isdigit()]
            for text in (self.text, old.text, self.words)
        )
        changed = bool(cues.found("changes", both))
        other_polarity = bool(cues.found(_NEGATIVE, self.text)) != bool(cues.found(_NEGATIVE, old.text))
        other_figure = evidence.numbers_in(self.text) != evidence.numbers_in(old.text)
        if _share(new, before) == 1 and (other_polarity or other_figure):
            return changed or bool(cues.found("now ending", both))
        # "Swapped the Golf for a Corolla" names what is given up.
        given_up = [word for word in before if not _share([word], new)]
        return changed and (_share(given_up, said) > MOST_WORDS or _share(new, before) >= MOST_WORDS)


def _topic(text: str, cues: Cues) -> list[str]:
    """Its words in order, less the small ones. A verb such as "vivo" stays."""
    own = [word for word in cues.found("first_person", text) if len(word) > 3]
    return WORD.findall(fold(" ".join([*own, cues.without(_NO_TOPIC, text)])))


def _share(wanted: list[str], among: list[str]) -> float:
    """Allowing for typos, endings and compounds."""

    def is_alike(one: str, other: str) -> bool:
        if min(len(one), len(other)) < 4 or not one.isalpha():
            return one == other
        return one[:4] in other or other[:4] in one or SequenceMatcher(None, one, other).ratio() > 0.7

    return sum(any(is_alike(word, other) for other in among) for word in wanted) / (len(wanted) or 1)
