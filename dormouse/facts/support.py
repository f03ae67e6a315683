"""Whether the exchange says what a model claims that it says.

Code compares the wording, and the entailment model judges the meaning. A fact that both fault is
refused; one that only one of them faults is in doubt.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from dormouse import dates
from dormouse.facts import evidence
from dormouse.facts.classifier import rarity
from dormouse.facts.evidence import claim_terms, has_name, matched, numbers_in
from dormouse.facts.grammar import clauses
from dormouse.facts.grammar.clauses import Clause
from dormouse.facts.grammar.patterns import is_a, mentions, pattern
from dormouse.facts.grammar.subjects import OWNER, KnownNames, Subject, role_key
from dormouse.facts.judge import Judge
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.facts.updates import corrected
from dormouse.memory import Evidence, Message, layout, mask
from dormouse.text.negation import is_negated
from dormouse.text.words import is_latin, words

_ENTAILED = 0.5
_SURE = 0.9
_JOKE = 0.6
_EARLIER = 3
_NEGATION_REACH = 4  # words before the first that the fact shares
_CONJUNCTION = r",|\b(?:and|but|und|aber|et|mais|y|pero|и|но)\b"
_OF_UPDATES = "increased decreased raised lowered reduced changed moved rescheduled dose now"
_UNSURE = "might|maybe|perhaps|possibly|not sure|thinking (?:of|about)|considering|wants? to"
_SECOND_PERSON = {"are you": "am I", "were you": "was I", "you": "I", "your": "my", "u": "I"}
PARAPHRASE = Refusal("doubt", "That is far from the words that you used.")
_MISREAD = "Your words do not say that."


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

    def fault(self) -> Refusal | None:
        if self._clause is None:
            return Refusal("speaker", "Those words were quoted, pasted or taken back.")
        if refusal := self._wrong_detail() or self._not_asserted(self._clause):
            return refusal
        if self._is_plain_update(self._clause):
            return None
        if self._is_whole_message():
            return self._unless_joking(self._clause)
        other_person = self._other_person(self._clause)
        if other_person and self._has_same_words(self._clause):
            return Refusal("meaning", other_person)
        objection = self._other_polarity(self._clause) or other_person
        if (scores := self._inferred()) is None:
            return self._by_words_alone(objection)
        entailment, contradiction = scores
        if entailment >= _SURE and other_person:
            return Refusal("doubt", "You may have said that of somebody else.")
        if entailment >= (_SURE if objection else _ENTAILED):
            return self._unless_joking(self._clause)
        # The model often takes a fact about somebody else for a contradiction.
        contradicted = contradiction >= _SURE and self._subject(self._text) in (None, OWNER)
        if objection or contradicted or not self._shared:
            return Refusal("meaning", objection or _MISREAD)
        if contradiction < _ENTAILED and self._is_close_enough(self._clause):
            return None
        return Refusal("doubt", "Your words may not say that.")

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
                earlier = (m for m in reversed(proposal.earlier) if m.origin == "owner")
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
        recent = [m for m in self.proposal.earlier if m.origin == "owner"][-_EARLIER:]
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
            for clause in clauses.split(self.proposal.message.text)
            if evidence.is_quoted(quote, clause.sentence) or evidence.is_quoted(clause.quote, quote)
        ]
        quoted = claim_terms(quote)

        def closeness(clause: Clause) -> tuple[int, int]:
            said = claim_terms(clause.quote)
            return len(matched(self._claim, said)) + len(quoted & said), -len(said)

        return max(own, key=closeness, default=None)

    def _wrong_detail(self) -> Refusal | None:
        message = self.proposal.message
        if is_latin(self._text) != is_latin(message.text) and not self._shared:
            return Refusal("meaning", "It is not in the language that you used.")
        for name in evidence.names_in(self._text):
            if not has_name(name, self._words) and not self.names.called(name):
                return Refusal("meaning", f"You did not mention {name}.")
        when = dates.unsupported(self._text, self._words, message.time)
        # "For six years" in the message gives "six years ago".
        counted = when and when.endswith(" ago") and claim_terms(when[:-4]) <= self._said_terms
        if when and not counted:
            return Refusal("meaning", "It has a date or a time that you did not give.")
        if wrong := evidence.unsupported_numbers(self._text, self._words, message):
            return Refusal("meaning", f"You did not give the number {min(wrong):g}.")
        after = next((m.text for m in self.proposal.later if m.origin == "owner"), "")
        mine, theirs = numbers_in(self._text), numbers_in(after)
        if mine and theirs and not mine & theirs and pattern("{corrects}").match(after):
            return Refusal("doubt", "Your next message may correct that number.")
        return None

    def _not_asserted(self, clause: Clause) -> Refusal | None:
        if pattern("{feeling}").fullmatch(clause.text):
            return Refusal("meaning", "That was how you felt at the time, not a lasting fact.")
        besides = claim_terms(pattern("{question_tag}").sub("", clause.text)) - self._claim
        if clause.mood == "asked" and len(besides) <= 1:
            return Refusal("meaning", "You asked that, and did not state it.")
        if mentions(f"{{supposes}}|{_UNSURE}", self._text):
            return None
        if mentions(_UNSURE, self._span(clause)) or clause.mood == "supposed":
            sure = self._claim <= self._shared and not self._is_entailed()
            return Refusal("meaning" if sure else "doubt", "You only supposed or considered that.")
        if mentions("{supposes}|would your", self._question):
            return Refusal("doubt", "That answered a question about something imagined.")
        return None

    def _is_whole_message(self) -> bool:
        """Whether the fact is the message itself, give or take an opening "I" or "my"."""
        message = self.proposal.message
        fact, said = (
            evidence.plain(dates.absolute(text, message.time)).rstrip(".!")
            for text in (self._text, message.text)
        )
        return fact == said or (not self.proposal.earlier and fact in (f"i {said}", f"my {said}"))

    def _is_plain_update(self, clause: Clause) -> bool:
        """Whether it is a fact on file with a new figure or date: "gp upped me to 75"."""
        if len(self.proposal.replaces) != 1 or clause.mood != "plain":
            return False
        (old,) = self.proposal.replaces
        if right := corrected(old.text, self.proposal.message.text):
            return self._claim == claim_terms(right) and is_negated(right) == is_negated(self._text)
        to = pattern(r"\b(?:to|now)\b.*\d.*|.*\d.* now$").search(clause.text)
        if (
            not to
            or is_negated(clause.text)
            or self._other_person(clause)
            or is_negated(old.text) != is_negated(self._text)
        ):
            return False
        figures = numbers_in(dates.without_dates(self._text)) - numbers_in(old.text)
        if not figures <= numbers_in(to[0], implied=True) and not dates.days_in(self._text, None):
            return False
        wording = {term for term in self._claim - claim_terms(_OF_UPDATES) if term.isalpha()}
        same_wording = wording <= matched(wording, claim_terms(self._words))
        new, before = (self.judge.classify(text) for text in (clause.text, old.text))
        related = claim_terms(old.text) & self._said_terms or not (new and before)
        return same_wording and bool(related or (new and before and new.kind == before.kind))

    def _span(self, clause: Clause) -> str:
        """The part of a clause that has the fact's words, with those that could negate them."""
        text = clause.text
        found = [word for word in words(text) if matched([word.term], self._claim)]
        if not found:
            return text
        before = pattern(_CONJUNCTION).split(text[: found[0].start])[-1].split()[-_NEGATION_REACH:]
        # German, French and Dutch negate after the verb.
        after = re.match(r"\S*(?: (?:nicht|pas|niet)\b)?", text[found[-1].end :])
        return " ".join(
            [*before, text[found[0].start : found[-1].end] + (after[0] if after else "")]
        )

    def _has_same_words(self, clause: Clause) -> bool:
        shared = matched(self._claim, claim_terms(clause.text))
        return bool(shared) and 3 * len(shared) >= 2 * len(self._claim)

    def _other_polarity(self, clause: Clause) -> str:
        differs = is_negated(self._span(clause)) != is_negated(self._text)
        opposite = differs and self._has_same_words(clause) and not self._of_another(clause)
        return "You said the opposite." if opposite else ""

    def _of_another(self, clause: Clause) -> bool:
        """Whether the fact and the clause have different subjects."""
        said, claimed = (self._subject(text) for text in (clause.text, self._text))
        return (
            said is not None
            and claimed is not None
            and OWNER in (said, claimed)
            and said != claimed
        )

    def _other_person(self, clause: Clause) -> str:
        said, claimed = (self._subject(text) for text in (clause.text, self._text))
        if said is None or claimed is None or said == claimed:
            return ""
        if claimed == OWNER:
            involved = mentions("me|my|i|we|us|our", clause.text.partition(" ")[2])
        else:
            # A name and a role may be one person, if the exchange has both.
            unsure = said != OWNER and "unnamed" in (said.kind, claimed.kind)
            roles = self.names.roles_of(claimed)
            if roles and is_a("kin", said.name) and all(is_a("kin", role) for role in roles):
                unsure = said.name in roles  # The husband on file is not "my brother".
            involved = has_name(claimed.name, self._words if unsure else clause.text)
        same_thing = said.kind == "person" and has_name(said.name, self._text) and claimed == OWNER
        return "" if involved or same_thing else "You said that of somebody else."

    def _subject(self, text: str) -> Subject | None:
        """As `KnownNames.subject_of`, or else any word that stands where a name would."""
        word = pattern(r"(\w+) (?:{adverb} )?(?:is|has|doesn'?t|\w+[^s\W]s)\b").match(text)
        unknown = word and not is_a("common", word[1]) and Subject("person", word[1].title())
        return self.names.subject_of(text) or unknown or None

    def _is_close_enough(self, clause: Clause) -> bool:
        """The model knows neither orders nor diary shorthand ("optician tues 10th")."""
        if self.proposal.about and self.proposal.about.path == layout.RULES.path:
            return 3 * len(self._shared) >= 2 * len(self._claim) > 0
        dated = all(dates.without_dates(text) != text for text in (self._text, clause.sentence))
        telling = {term for term in self._claim if rarity(term) > 0.5}
        return dated and clause.mood == "plain" and set() < telling <= self._shared

    def _is_entailed(self) -> bool:
        return (self._inferred() or (0, 0))[0] >= _ENTAILED

    def _inferred(self) -> tuple[float, float] | None:
        """The best entailment and the least contradiction, as the premise widens."""
        message, scores = self.proposal.message, []
        premises = dict.fromkeys([self._premise([message]), self._premise(self._exchange)])
        readings = [(premise, self._text) for premise in premises]
        if re.search(r"\d{4}-\d\d", self._text):
            readings = [(dates.absolute(premise, message.time), self._text) for premise in premises]
        if (undated := dates.without_dates(self._text)) != self._text:
            # Code has checked the dates, and the model cannot count days.
            readings += [(premise, undated) for premise in premises]
        if mentions("moved to", message.text):
            # Nor does it know that one lives where one has moved to.
            moved = pattern(r"\b(?:now )?lives? in\b").sub("moved to", self._text)
            readings += [(premise, moved) for premise in premises]
        for premise, hypothesis in readings:
            if (inference := self.judge.infer(premise, _closed(hypothesis))) is None:
                return None
            scores.append(inference)
            if inference.entailment >= _SURE:
                break
        return max(s.entailment for s in scores), min(s.contradiction for s in scores)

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
            parts += [question] * (message == self.proposal.message) + own
        if len(parts) > 1 and pattern("{corrects}").match(parts[-1]):
            parts = _with_corrected_number([part for part in parts if part])
        premise = clauses.with_roles_mended(" ".join(map(_closed, filter(None, parts))))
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

    def _by_words_alone(self, objection: str) -> Refusal | None:
        if objection or not self._shared:
            return Refusal("meaning", objection or _MISREAD)
        if 2 * len(self._shared) < len(self._claim):
            return PARAPHRASE
        return None

    def _unless_joking(self, clause: Clause) -> Refusal | None:
        kind = self.judge.classify(clause.quote)
        return (
            Refusal("doubt", "That may have been a joke.") if kind and kind.joke > _JOKE else None
        )


def _has(detail: str | float, text: str) -> bool:
    return has_name(detail, text) if isinstance(detail, str) else detail in numbers_in(text)


def _with_corrected_number(parts: list[str]) -> list[str]:
    """ "rent is 950", then "sorry 980", as "rent is 980"."""
    figures = [re.findall(r"\d[\d.,]*\d|\d", part) for part in parts[-2:]]
    if [len(found) for found in figures] != [1, 1] or len(claim_terms(parts[-1])) > 3:
        return parts
    return [*parts[:-2], parts[-2].replace(figures[0][0], figures[1][0])]


def _closed(sentence: str) -> str:
    return sentence if sentence.endswith((".", "?", "!")) else f"{sentence}."
