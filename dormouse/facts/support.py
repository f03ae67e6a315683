"""Whether the exchange says what a model claims that it says.

Code refuses what it can disprove, such as a name or a number that was never given. The rest is
weighed by a judge fitted on labelled proposals, over the signals that are gathered here.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from dormouse.facts import evidence
from dormouse.facts.conflict import wording
from dormouse.facts.evidence import claim_terms, has_name, matched, numbers_in
from dormouse.facts.grammar import clauses
from dormouse.facts.grammar.clauses import Clause
from dormouse.facts.grammar.parser import Parser
from dormouse.facts.grammar.patterns import is_a, mentions, pattern
from dormouse.facts.grammar.subjects import OWNER, KnownNames, Subject, role_key
from dormouse.facts.judge import Judge, chance, log_odds
from dormouse.facts.proposal import Ground, Proposal, Refusal
from dormouse.facts.updates import revision
from dormouse.lang import dates
from dormouse.lang.negation import is_negated
from dormouse.lang.translation import N_, _
from dormouse.lang.words import words
from dormouse.memory import Evidence, Message, layout, mask

LANDS = 0.5
_LANDS_BY_WORDS = 0.3  # with no entailment model, and no objection
REFUSED = 0.2  # below this, and with an objection to name, it is not worth the owner's review
MOST_WORDS = 0.6
_EARLIER = 3
_NEGATION_REACH = 4  # words before the first that the fact shares
_CONJUNCTION = r",|\b(?:and|but)\b"
_UNSURE = "might|maybe|perhaps|possibly|not sure|thinking (?:of|about)|considering|wants? to"
_SECOND_PERSON = {"are you": "am I", "were you": "was I", "you": "I", "your": "my", "u": "I"}
_PAST = (
    r"used to|was|were|had|ex|former|late|until|ago|back (?:in|when)|as an?(?= \w+$)|[a-z]{3,}ed"
)
_MISREAD = N_("Your words do not say that.")
_OBJECTIONS = {
    "other person": N_("You said that of somebody else."),
    "other polarity": N_("You said the opposite."),
    "supposed": N_("You only supposed or considered that."),
    "asked": N_("You asked that, and did not state it."),
    "no shared words": _MISREAD,
}


@dataclass(frozen=True)
class Support:
    """One proposal, beside the messages that it could rest on."""

    proposal: Proposal
    names: KnownNames
    judge: Judge

    def evidence(self) -> list[Evidence]:
        """Its quotes, the earlier messages that give its names and numbers, and the question."""
        answers = self._question and self._claim & claim_terms(self._question) - self._said_terms
        asked = [(self.proposal.earlier[-1], self._question)] if answers else []
        return evidence.cited([*self._quotes, *asked])

    def disproof(self) -> Refusal | None:
        """What code alone can show to be wrong."""
        if self._clause is None:
            return Refusal("speaker", _("Those words were quoted, pasted or taken back."))
        if pattern("{feeling}").fullmatch(self._clause.text):
            return Refusal("meaning", _("That was how you felt at the time, not a lasting fact."))
        if self._is_only_asked(self._clause):
            return Refusal("meaning", _(_OBJECTIONS["asked"]))
        return self._wrong_detail()

    def fault(self) -> Refusal | None:
        if refusal := self.disproof():
            return refusal
        if self._is_revision():
            return None
        signals = self.signals()
        supported, reason = self._chance(signals), objection(signals)
        inferred = "entailed" in signals
        # The same words about somebody else never land, whatever the model makes of them.
        same_words = signals["other person"] and signals["words of the clause"] > MOST_WORDS
        is_wrong = reason and (supported < REFUSED or not inferred)
        # With no entailment model, a fact that has only the clause's own words is taken as said.
        by_words = supported >= _LANDS_BY_WORDS or signals["words of the clause"] == 1
        if not is_wrong and not same_words and (supported >= LANDS if inferred else by_words):
            return None
        ground: Ground = "meaning" if is_wrong else "doubt"
        return Refusal(ground, reason or _("Your words may not say that."))

    def misreading(self) -> str | None:
        """Why a fact that the owner has seen and let stand is most likely wrong, if it is.

        Its names and numbers are not checked, because chat may have had them from memory.
        """
        if self._clause is None or self._chance(signals := self.signals()) >= REFUSED:
            return None
        return objection(signals) or (_(_MISREAD) if signals.get("contradicted", 0) > 0 else None)

    def signals(self) -> dict[str, float]:
        """What the fitted judge weighs. Those that need a model are left out without it."""
        assert self._clause
        clause, text, message = self._clause, self._text, self.proposal.message
        after = next((m.text for m in self.proposal.later if m.by_owner), "")
        asked = self.proposal.earlier[-1].text if self._question else ""
        near = len(matched(self._claim, claim_terms(clause.text))) / (len(self._claim) or 1)
        besides = claim_terms(clause.text) - self._claim
        supposed = clause.mood == "supposed" or mentions(_UNSURE, self._span(clause))
        signals: dict[str, float] = {
            "shared words": len(self._shared) / (len(self._claim) or 1),
            "no shared words": not self._shared,
            "words of the clause": near,
            "other person": self._is_of_another(clause),
            "other polarity": near > MOST_WORDS
            and is_negated(self._span(clause)) != is_negated(text),
            "other tense": mentions(_PAST, f"{self._question} {clause.text}")
            and not mentions(f"{_PAST}|since|for", text),
            "supposed": (supposed or mentions("{supposes}|would your?", asked))
            and not mentions(f"{{supposes}}|{_UNSURE}", text),
            "replaces": bool(self.proposal.replaces),
            "words left out": min(len(besides), 4) / 4,
            "grammar agrees": self._is_parsed(clause),
            "corrected next": bool(
                pattern("{corrects}|{retracts}").match(after) or mentions("sorry", after)
            ),
        }
        whole, part = map(self.judge.classify, (clause.sentence, clause.text))
        if whole:
            signals |= {
                "joke": max(whole.joke, (part or whole).joke),
                "lasting": whole.lasting,
                "alike": self.judge.similarities([text, f"{self._question} {message.text}"])[0][1],
            }
        return signals | self._inferred(clause)

    def _chance(self, signals: dict[str, float]) -> float:
        return chance("support", signals)

    @cached_property
    def _text(self) -> str:
        """The fact in the first person, as the messages are."""
        own = [name for name, subjects in self.names.names.items() if OWNER in subjects]
        owner = "|".join(map(re.escape, ["the user", "the owner", *sorted(own, reverse=True)]))
        text = re.sub(rf"(?i)\b(?:{owner})['’]s\b", "my", self.proposal.text)
        if mentions("i|my|me", text):
            return text
        return re.sub(rf"(?i)^(?:{owner})\b", "I", text)

    @cached_property
    def _claim(self) -> set[str]:
        return claim_terms(dates.without_dates(self._text))

    @cached_property
    def _question(self) -> str:
        return clauses.question_in(self.proposal.earlier)

    @cached_property
    def _quotes(self) -> list[tuple[Message, str]]:
        proposal = self.proposal
        quotes = [(proposal.message, proposal.quote), *proposal.more_quotes]
        names = [name for name in evidence.names_in(f"- {self._text}") if not is_a("common", name)]
        details: list[str | float] = [*names, *numbers_in(dates.without_dates(self._text))]
        for detail in details:
            if not any(_has(detail, message.text) for message, _ in quotes):
                earlier = (m for m in reversed(proposal.earlier) if m.by_owner)
                found = ((m, c.quote) for m in earlier for c in clauses.split(m.text))
                quotes += next(([(m, q)] for m, q in found if _has(detail, q)), [])
        return quotes

    @cached_property
    def _said_terms(self) -> set[str]:
        return claim_terms(" ".join(message.text for message, _ in self._quotes))

    @cached_property
    def _words(self) -> str:
        """All that it may draw on. Not the assistant's replies, which may be made up."""
        replaced = (fact.text for fact in self.proposal.replaces)
        return "\n".join([*(m.text for m in self._exchange), self._question, *replaced])

    @cached_property
    def _exchange(self) -> list[Message]:
        recent = [m for m in self.proposal.earlier if m.by_owner][-_EARLIER:]
        messages = {*recent, *(message for message, _ in self._quotes)}
        return sorted(messages, key=lambda message: message.time.timestamp())

    @cached_property
    def _shared(self) -> set[str]:
        return matched(self._claim, claim_terms(self._words))

    @cached_property
    def _clause(self) -> Clause | None:
        """The clause of the quote that is closest to the fact, if the owner wrote it."""
        quote = self.proposal.quote
        own = [
            clause
            for clause in self._clauses
            if evidence.is_quoted(quote, clause.sentence) or evidence.is_quoted(clause.quote, quote)
        ]
        return max(own, key=self._closeness, default=None)

    @cached_property
    def _clauses(self) -> list[Clause]:
        return clauses.split(self.proposal.message.text)

    def _closeness(self, clause: Clause) -> tuple[float, int]:
        said, quoted = claim_terms(clause.quote), claim_terms(self.proposal.quote)
        return len(matched(self._claim, said)) + len(quoted & said), -len(said)

    def _wrong_detail(self) -> Refusal | None:
        for name in evidence.names_in(self._text):
            if not has_name(name, self._words) and not self.names.called(name):
                return Refusal("meaning", _("You did not mention {name}.").format(name=name))
        wrong = evidence.unsupported_numbers(self._text, self._words, self.proposal.message)
        reason = _("You did not give the number {number:g}.")
        return self._wrong_date() or (
            Refusal("meaning", reason.format(number=min(wrong))) if wrong else None
        )

    def _wrong_date(self) -> Refusal | None:
        when = dates.unsupported(self._text, self._words, self.proposal.message.time)
        # "For six years" in the message gives "six years ago".
        counted = when and when.endswith(" ago") and claim_terms(when[:-4]) <= self._said_terms
        if when and not counted:
            return Refusal("meaning", _("It has a date or a time that you did not give."))
        return None

    def _is_only_asked(self, clause: Clause) -> bool:
        """ "Why does my dog sleep" tells of a dog, but "is my van taxed" tells of no tax."""
        besides = claim_terms(pattern("{question_tag}").sub("", clause.text)) - self._claim
        asks = clause.mood == "asked" or pattern(r"(?:is|does|did) ").match(clause.sentence)
        most = 0 if pattern(r"wh|how").match(clause.text) else 1
        return bool(asks and self._claim & claim_terms(clause.text)) and len(besides) <= most

    def _is_revision(self) -> bool:
        """Whether it is a fact on file as "upped me to 75" or "I meant pears" leaves it."""
        if not (clause := self._clause) or clause.mood != "plain" or self._is_of_another(clause):
            return False
        words = self.proposal.message.text
        revised = filter(None, (revision(old.text, words) for old in self.proposal.replaces))
        return any(
            evidence.is_same_claim(self._text, text) and is_negated(text) == is_negated(self._text)
            for text in revised
        )

    def _is_parsed(self, clause: Clause) -> bool:
        """Whether the grammar finds the same statement in the clause."""
        parser = Parser(KnownNames(looks_like_a_name=self.names.looks_like_a_name))
        found = parser.clause(clause, self.proposal.message.text)
        return any(
            wording(one.text) == wording(self._text)
            and is_negated(one.text) == is_negated(self._text)
            for one in found
        )

    def _span(self, clause: Clause) -> str:
        """The part of a clause that has the fact's words, with those that could negate them."""
        text = clause.text
        found = [word for word in words(text) if matched([word.term], self._claim)]
        if not found:
            return text
        before = pattern(_CONJUNCTION).split(text[: found[0].start])[-1].split()[-_NEGATION_REACH:]
        ending = text[found[-1].end :].partition(" ")[0]
        return " ".join([*before, text[found[0].start : found[-1].end] + ending])

    def _is_of_another(self, clause: Clause) -> bool:
        said, claimed = (self._subject(text) for text in (clause.text, self._text))
        if said is None or claimed is None or said == claimed:
            return False
        if claimed == OWNER:
            named = said.kind == "person" and has_name(said.name, self._text)
            return not named and not mentions("me|my|i|we|us|our", clause.text.partition(" ")[2])
        # A name and a role may be one person, if the exchange has both.
        unsure = said != OWNER and "unnamed" in (said.kind, claimed.kind)
        roles = self.names.roles_of(claimed)
        if roles and is_a("kin", said.name) and all(is_a("kin", role) for role in roles):
            unsure = said.name in roles  # The husband on file is not "my brother".
        return not has_name(claimed.name, self._words if unsure else clause.text)

    def _subject(self, text: str) -> Subject | None:
        """As `KnownNames.subject_of`, or else any word that stands where a name would."""
        word = pattern(r"(\w+) (?:{adverb} )?(?:is|has|doesn'?t|\w+[^s\W]s)\b").match(text)
        unknown = word and not is_a("common", word[1]) and Subject("person", word[1].title())
        return self.names.subject_of(text) or unknown or None

    def _inferred(self, clause: Clause) -> dict[str, float]:
        """What the entailment model makes of the message, the exchange, and the reverse."""
        message = self.proposal.message
        # Code has checked the dates, and the model cannot count days.
        undated, dated = closed(dates.without_dates(self._text)), closed(self._text)
        narrow, wide = self._premise([message]), self._premise(self._exchange)
        if self.proposal.about and self.proposal.about.path == layout.RULES.path:
            narrow, wide, undated, dated = (
                f"I told you: {text}" for text in (narrow, wide, undated, dated)
            )
        with_dates = dates.absolute(wide, message.time) if re.search(r"\d{4}-", dated) else wide
        found = self.judge.infer(
            (narrow, undated),
            (wide, undated),
            (with_dates, dated),
            (with_dates, f"Right now, {dated}"),
            (with_dates, f"It is not true that {dated}"),
            (undated, closed(clause.text)),
        )
        if found is None:
            return {}
        *readings, now, denial, back = found
        return {
            "entailed": log_odds(max(one.entailment for one in readings)),
            "contradicted": log_odds(min(one.contradiction for one in readings)),
            "entailed now": log_odds(now.entailment),
            "contradicted now": log_odds(now.contradiction),
            "denial contradicted": log_odds(denial.contradiction),
            "entails back": log_odds(back.entailment),
        }

    def _premise(self, messages: list[Message]) -> str:
        """The sentences that bear on the fact, with the question put as the owner would."""
        question = pattern(rf"\b(?:{'|'.join(_SECOND_PERSON)})\b").sub(
            lambda found: _SECOND_PERSON[found[0].lower()], self._question
        )
        parts = []
        for message in messages:
            own = clauses.own_sentences(mask(message.text))
            if len(own) > _EARLIER:
                near = [n for n, one in enumerate(own) if matched(self._claim, claim_terms(one))]
                own = [one for n, one in enumerate(own) if n in near or n + 1 in near] or own
            parts += [question, *own] if message == self.proposal.message else own
        if len(parts) > 1 and pattern("{corrects}").match(parts[-1]):
            parts = _with_corrected_number([part for part in parts if part])
        premise = clauses.with_roles_mended(" ".join(map(closed, filter(None, parts))))
        premise = pattern(r"\b(?:my|our) (?P<role>{role})\b").sub(self._named_role, premise)
        for day in pattern(r"\b(?=\w+day){weekday}s?\b").findall(self._text):
            premise = re.sub(rf"(?i)\b{day[:3]}(?:s|rs?)?\b", day, premise)  # "weds"
        return premise

    def _named_role(self, tie: re.Match[str]) -> str:
        """ "My husband" with his name, if the notes give it and the fact uses it."""
        holder = self.names.holder(role_key(tie["role"]))
        known = holder.kind != "unnamed" and has_name(holder.name, self._text)
        bare = not has_name(holder.name, tie.string) and tie.string[tie.end() :][:1] not in "'’"
        return f"{tie[0]} {holder.name}" if known and bare else tie[0]


def objection(signals: dict[str, float]) -> str | None:
    return next((_(text) for name, text in _OBJECTIONS.items() if signals.get(name)), None)


def _has(detail: str | float, text: str) -> bool:
    return has_name(detail, text) if isinstance(detail, str) else detail in numbers_in(text)


def _with_corrected_number(parts: list[str]) -> list[str]:
    """ "rent is 950", then "sorry 980", as "rent is 980"."""
    figures = [re.findall(r"\d[\d.,]*\d|\d", part) for part in parts[-2:]]
    if [len(found) for found in figures] != [1, 1] or len(claim_terms(parts[-1])) > 3:
        return parts
    return [*parts[:-2], parts[-2].replace(figures[0][0], figures[1][0])]


def closed(sentence: str) -> str:
    return sentence if sentence.endswith(tuple(".?!。？！")) else f"{sentence}."
