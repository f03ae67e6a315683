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
from dormouse.facts.judge import Judge
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.facts.support import LANDS, MOST_WORDS, REFUSED, Support, closed, objection
from dormouse.facts.updates import Update
from dormouse.lang import dates
from dormouse.lang.cues import Cues, cues_for, whole_words
from dormouse.lang.language import language_of
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import Fact, Place, layout, mask

_SURE = 0.9
_NO_TOPIC = "small chatter own now adds negation ending aversion"
_FOR_REVIEW = ("other roles", "other tense", "joke", "new detail", "corrected next")
_OPENING = re.compile(r"[\u3400-\u9fff]{2}|\w+")


def support_for(proposal: Proposal, names: KnownNames, judge: Judge) -> Support:
    if cues := _cues(proposal, judge):
        return MultilingualSupport(proposal, names, judge, cues)
    return Support(proposal, names, judge)


def update_for(proposal: Proposal, text: str, place: Place, known: ExistingFacts) -> Update:
    if cues := _cues(proposal, known.judge):
        return MultilingualUpdate(text, proposal.message.text, place, known, cues)
    return Update(text, proposal.quote, place, known)


def _cues(proposal: Proposal, judge: Judge) -> Cues | None:
    both = f"{proposal.quote} {proposal.text}"
    # The fact may be a translation, so the message's language counts first, if it has cues.
    said = cues_for(proposal.quote) and cues_for(proposal.message.text)
    if said and (said.data or not proposal.quote.isascii()) and language_of(proposal.quote):
        return said
    if cues := cues_for(both):
        return cues
    # What cannot be told is taken for English only if the owner writes nothing else.
    is_english = "en" in map(language_of, (proposal.message.text, both, proposal.text))
    return None if is_english or not judge.is_multilingual else Cues("")


@dataclass(frozen=True)
class MultilingualSupport(Support):
    cues: Cues

    def disproof(self) -> Refusal | None:
        """A date is only doubted, since the words may give it in a way that code cannot read."""
        if not self._clause:
            return super().disproof()
        return (wrong := self._wrong_date()) and replace(wrong, ground="doubt")

    def fault(self) -> Refusal | None:
        if refusal := self.disproof():
            return refusal
        if len(Cues("en").found("small", self._text)) > 1 and not cues_for(self._text):
            return Refusal("meaning", _("It is not in the language that you used."))
        signals = self.signals()
        supported = self._chance(signals)
        if reason := objection(signals):
            # A plan is often said with "have to" or with no subject, and is too costly to lose.
            is_wrong = supported < REFUSED and not self._is_plan
            return Refusal("meaning" if is_wrong else "doubt", reason)
        if "entailed" not in signals:
            return Refusal("doubt", _("I could not check it in that language."))
        if supported < (LANDS if self.cues.data else _SURE) or any(map(signals.get, _FOR_REVIEW)):
            return Refusal("doubt", _("Your words may not say that."))
        return None

    def signals(self) -> dict[str, float]:
        assert self._clause
        cues, clause, text = self.cues, self._clause, self._text
        claim, said = _topic(text, cues), _topic(clause.quote, cues)
        near, inferred = _share(claim, said), self._inferred(clause)
        after = next((m.text for m in self.proposal.later if m.by_owner), "")

        def is_dropped(kinds: str, words: str = clause.quote) -> bool:
            return bool(cues.found(kinds, words)) and not cues.found(kinds, text)

        # In a long clause, the model knows better what a negation applies to.
        negated_elsewhere = _share(said, claim) < LANDS and inferred.get("entailed", 0) >= _SURE
        is_opposite = _is_negative(clause.quote, cues) != _is_negative(text, cues)
        is_opposite = is_opposite and (
            self._is_answer or self._is_plan or (near > MOST_WORDS and not negated_elsewhere)
        )
        # The fact may keep a hedge, but "I think" does not stand for "Ana says".
        is_kept = cues.found("unsure frames", text) and not is_dropped("reports", clause.sentence)
        supposed = clause.mood == "supposed" and not is_kept
        # As in "I just love Mondays. Not."
        last = self._clauses[-1]
        is_taken_back = last != clause and cues.pattern("negation").fullmatch(last.text)
        # "What grows in my garden?" states that there is a garden.
        owned = [_topic(rest, cues)[:1] for rest in cues.pattern("own").split(clause.quote)[1:]]
        presumed = len(said) > 2 and any(_share(claim, word) == near > 0 for word in owned)
        # As in "lucia is allergic", where no note has that name.
        may_be_named = self._opens_with_another_word(clause)
        is_named = may_be_named and bool(cues.found("someone", clause.text))
        return inferred | {
            "words of the clause": near,
            "other person": self._is_of_another(clause) or (is_named and near == 1),
            "other roles": self._has_other_roles(clause)
            or (may_be_named and (is_named or near == 1 or not cues.data)),
            "other polarity": is_opposite or (near == 1 and inferred.get("contradicted", 0)),
            "other tense": is_dropped("past") and not cues.found("now", clause.quote),
            "supposed": supposed or (self._is_answer and is_dropped("unsure", self._question)),
            "asked": clause.mood == "asked" and not presumed,
            "joke": clause.mood == "hedged" or bool(is_taken_back and not _is_negative(text, cues)),
            "new detail": self._has_new_detail(),
            "corrected next": bool(cues.found("corrects", after)),
        }

    def _chance(self, signals: dict[str, float]) -> float:
        if signals["other person"] and signals["words of the clause"] > MOST_WORDS:
            return 0
        return signals.get("entailed", 0 if objection(signals) else REFUSED)

    @cached_property
    def _text(self) -> str:
        text, data = self.proposal.text, self.cues.data
        own = [re.escape(name) for name, subjects in self.names.names.items() if OWNER in subjects]
        owner = data and whole_words(", ".join([data["owner"], *own])).match(text)
        return data["me"] + text[owner.end() :] if owner else text

    @cached_property
    def _is_plan(self) -> bool:
        return bool(dates.occasion(self._text, self.proposal.message.day))

    @cached_property
    def _clauses(self) -> list[Clause]:
        return clauses.split(self.proposal.message.text, self.cues)

    def _closeness(self, clause: Clause) -> tuple[float, int]:
        """What is said of a person finds the clause, since the name may be the wrong one."""
        claim = _topic(self._text.replace(self._person, ""), self.cues)
        share = _share(claim, _topic(clause.quote, self.cues))
        return share, evidence.is_quoted(clause.quote, self.proposal.quote)

    @cached_property
    def _person(self) -> str:
        """The name of whom the fact is about, if that is not the owner."""
        return placement.subject_of(self.proposal.about).name if self.proposal.about else ""

    @cached_property
    def _is_answer(self) -> bool:
        """Whether the clause completes the assistant's question, and the two give its words."""
        words = f"{self._question} {self.proposal.message.text}"
        share = _share(_topic(self._text, self.cues), _topic(words, self.cues))
        is_whole = self._clause and self.cues.found("first_person own", self._clause.quote)
        return bool(self._question) and share > MOST_WORDS and not is_whole

    def _opens_with_another_word(self, clause: Clause) -> bool:
        cues, about = self.cues, self.proposal.about
        if self._person or self._question or (about and about.path == layout.RULES.path):
            return False
        rest = cues.without(_NO_TOPIC, clause.quote).strip()
        has_subject = cues.found("first_person own others", clause.quote)
        is_shared = _share(_topic(rest, cues)[:1], _topic(self._text, cues))
        return bool(rest) and not (
            has_subject or is_shared or cues.pattern("no_name changes").match(rest)
        )

    def _is_of_another(self, clause: Clause) -> bool:
        """A clause with no subject has that of the last one that has any."""
        cues, text = self.cues, self._text
        if self._person or cues.found("others", text):
            named = self._person and evidence.has_name(self._person, clause.quote)
            has_them = named or cues.found("others pronouns", clause.quote)
            owners = [cues.found("first_person", one) for one in (clause.quote, text)]
            return bool(owners[0] and not owners[1] and not has_them)
        same_subject = {*_topic(text, cues)[:1]} & {*_topic(clause.quote, cues)}
        if same_subject and not cues.found("first_person own", text):
            return False
        before = [m.text for m in self._exchange if m != self.proposal.message][-1:]
        before += cues.found("others", self._question)
        before += [one.quote for one in self._clauses[: self._clauses.index(clause) + 1]]
        for words in reversed(before):
            if cues.found("first_person", words):
                return False
            people = self.names.named_in(words, "person", "pet")
            named = any(not evidence.has_name(one.name, text) for one in people)
            if named or cues.found("others pronouns", words):
                return True
        return False

    def _has_other_roles(self, clause: Clause) -> bool:
        """ "Ana owes me" is not "I owe Ana", and "my neighbour's cat" is not "my cat"."""
        cues, quote, text = self.cues, clause.quote.lower(), self._text.lower()
        if name := self._person[:3].lower():
            # The owner's pronoun has the same case, and stands on the same side of the name.
            said, claimed = (
                [cues.found("first_person", side) for side in one.split(name)]
                for one in (quote, text)
            )
            # "I am Ana's boss" is not "Ana is my boss".
            same_role = _share(cues.found("others", text), cues.found("others", quote))
            is_turned = bool(cues.found("own_role", quote)) != bool(cues.found("own_role", text))
            is_swapped = (any(claimed) and said != claimed) or bool(same_role and is_turned)
            return is_swapped or (name not in quote and self._may_mean_another(name, clause))
        kept = cues.found("others", text)
        dropped = [word for word in cues.pattern("others").finditer(quote) if word[0] not in text]
        if not dropped or not all(word in fold(quote) or word in quote for word in kept):
            return False
        # "I live with my gran in Hull" has said what is the owner's before she comes up.
        return bool(kept) or not _share(
            _topic(text, cues), _topic(quote[: dropped[0].start()], cues)
        )

    def _may_mean_another(self, name: str, clause: Clause) -> bool:
        """Whether the person is named only after the clause, or somebody else is named since."""
        before, _clause, after = clause.sentence.partition(clause.quote)
        if name not in before.lower():
            return name in after.lower()
        since = before[before.lower().rindex(name) :]
        capitalised = [] if self.cues.data.get("capitalises_nouns") else evidence.names_in(since)
        people = [one.name for one in self.names.named_in(since, "person")]
        people += filter(self.names.looks_like_a_name, capitalised)
        return any(not evidence.has_name(one, self._text) for one in people)

    def _has_new_detail(self) -> bool:
        text, cues = self._text, self.cues
        figures = evidence.unsupported_numbers(text, self._words, self.proposal.message)
        names = [] if cues.data.get("capitalises_nouns") else evidence.names_in(text)
        unsaid = (one for one in names if not _share(_topic(one, cues), _topic(self._words, cues)))
        return bool(figures - cues.numbers(self._words)) or not all(map(self.names.called, unsaid))

    def _has_the_clauses_days(self, clause: Clause) -> bool:
        said = self.proposal.message.time
        days = dates.days_in(self._text, said)
        return bool(days) and days == dates.days_in(clause.quote, said)

    def _inferred(self, clause: Clause) -> dict[str, float]:
        fact, part = closed(self._text), closed(clause.text or clause.quote)
        own = (clauses.own_sentences(mask(message.text)) for message in self._exchange)
        whole = " ".join(closed(sentence) for sentences in own for sentence in sentences)
        if re.search(r"\d{4}-", fact):
            whole = dates.absolute(whole, self.proposal.message.time)
        if not self.cues.data:
            pairs = [(part, fact), (fact, part)]
        elif self._is_answer:
            # The model takes the question's "you" for somebody else, so it is not shown that.
            pairs = [(fact, part)]
        elif self._is_plan and self._has_the_clauses_days(clause):
            pairs = [(whole, closed(dates.without_dates(self._text)))]  # The model cannot count.
        else:
            pairs = [(whole, fact), (whole, self.cues.data["at_present"].format(fact))]
        if (found := self.judge.infer(*pairs, in_english=False)) is None:
            return {}
        return {
            "entailed": min(one.entailment for one in found),
            "contradicted": min(one.contradiction for one in found) >= LANDS,
        }


@dataclass(frozen=True)
class MultilingualUpdate(Update):
    """The model must find the two facts contradictory, and the words must show what changed."""

    cues: Cues

    def ended(self) -> tuple[Fact, ...]:
        return tuple(filter(self.ends, self.known.sharing_words(self.text, self._subject)))

    def in_question(self) -> tuple[Fact, ...]:
        return ()

    def is_in_doubt(self, old: Fact) -> bool:
        return not self.ends(old)

    def ends(self, old: Fact) -> bool:
        if not (self.could_end(old) and self._tells_of_the_end(old)):
            return False
        new, before = closed(self.text), closed(old.text)
        found = self.known.judge.infer((new, before), (before, new), in_english=False)
        return any(one.contradiction >= LANDS for one in found or ())

    def could_end(self, old: Fact) -> bool:
        texts, subject = (self.text, old.text), self.known.subject_of(old)
        if OWNER not in (subject, self._subject):
            return subject == self._subject
        if len({frozenset(self.cues.found("others", text)) for text in texts}) > 1:
            return False
        opens_alike = len({tuple(_OPENING.findall(fold(text))[:1]) for text in texts}) == 1
        own = subject == self._subject and all(
            self.cues.found("first_person own", t) for t in texts
        )
        return opens_alike or own or Comparison.REPLACES in self._parsed(old)

    def _tells_of_the_end(self, old: Fact) -> bool:
        cues, both = self.cues, f"{self.words}\n{self.text}"
        if cues.found("adds", self.words) or not cues.found("now ending changes", both):
            return False
        if Comparison.REPLACES in self._parsed(old):
            return True
        new, before, said = (
            [word for word in _topic(cues.without("changes", text), cues) if not word.isdigit()]
            for text in (self.text, old.text, self.words)
        )
        other_polarity = _is_negative(self.text, cues) != _is_negative(old.text, cues)
        other_figure = evidence.numbers_in(self.text) != evidence.numbers_in(old.text)
        if _share(new, before) == 1 and (other_polarity or other_figure):
            return True
        # "Swapped the Golf for a Corolla" names what is given up.
        given_up = [word for word in before if not _share([word], new)]
        # Two medicines share their verb and unit, and are taken side by side.
        alike = 0 if cues.found("health", old.text) else _share(new, before)
        is_on_topic = max(_share(given_up, said), alike) >= MOST_WORDS
        return is_on_topic and bool(cues.found("changes", both))


def _is_negative(text: str, cues: Cues) -> bool:
    return bool(cues.found("negation ending aversion", text))


def _topic(text: str, cues: Cues) -> list[str]:
    """Its words in order, less the small ones."""
    return WORD.findall(fold(cues.without(_NO_TOPIC, text)))


def _share(wanted: list[str], among: list[str]) -> float:
    """Of the wanted words, those among the others, allowing for typos, endings and compounds."""

    def is_alike(one: str, other: str) -> bool:
        if min(len(one), len(other)) < 4 or not one.isalpha():
            return one == other
        stem = min(one, other, key=len)[:-1][:4]
        return (stem in one and stem in other) or SequenceMatcher(None, one, other).ratio() > 0.7

    return sum(any(is_alike(word, one) for one in among) for word in wanted) / (len(wanted) or 1)
