"""The owner's own clause as a fact, where the classifier finds that it states something lasting."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from dormouse.dream.propose.pronouns import with_apostrophes
from dormouse.facts.classifier import Classification, rarity
from dormouse.facts.evidence import claim_terms, has_name
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.clauses import Clause, trim
from dormouse.facts.grammar.patterns import is_a, mentions, pattern
from dormouse.facts.grammar.statements import worded
from dormouse.facts.grammar.subjects import OWNER, Subject
from dormouse.facts.updates import CHANGES
from dormouse.lang.dates import days_in, occasion, without_dates
from dormouse.lang.negation import is_negated
from dormouse.lang.translation import _

_LASTING = 0.55
_LASTING_WITH_NO_SUBJECT = 0.7
_SURELY_LASTING = 0.85  # for a rule, which is in every prompt, and wherever the form is in doubt
_LASTING_ELSEWHERE = 0.6  # in a language other than English
_PLAN_ELSEWHERE = 0.3  # lower, since a day still to come says much by itself
_HEALTH_BONUS = 0.1
_LONGEST = 200
_LONGEST_ANSWER = 8  # words
_OWN_TOPIC = 3  # words before a pronoun, one of which it may stand for
_OF_A_PERSON = ("work", "home", "health", "background")
_ABOUT_A_LIFE = (*_OF_A_PERSON, "taste", "routine", "possession")
_POINTS_BACK = r"\b(?:it|its|them|they|their|theyre|there|him|his|her|s?he|those|these(?! days))\b"
_FIRST_PERSON = "i|im|ive|id|me|my|we|our|us"


@dataclass(frozen=True)
class OwnClause:
    text: str
    """The clause, with only what it needs to stand alone."""
    subject: Subject
    kind: str
    is_lasting: bool
    """If not, it is filed only if it ends a fact or closes a thread."""
    is_answer: bool = False
    doubt: str = ""
    is_fragment: bool = False
    """It has no telling word, or neither a subject nor an opening verb."""


def own_clause(
    clauses: Sequence[Clause], antecedent: Subject | None, question: str, known: ExistingFacts
) -> OwnClause | None:
    """Read one clause, or several that depend on the first. `question` is the one just asked."""
    first = clauses[0]
    said = with_apostrophes(first.text if len(clauses) == 1 else trim(joined(clauses)), known.names)
    if not _could_state_something(first, said):
        return None
    if antecedent and _continues(first, antecedent):
        said = f"he {said}"
    text, subject = _with_subject(said, antecedent, known)
    is_answer = bool(question) and _is_answer(text, subject, question)
    if is_answer and (answer := _answer(joined(clauses), question, antecedent, known)):
        return answer
    if (found := known.judge.classify(said)) is None or _points_outside(text, subject, found):
        return None
    if subject is None and (found.kind in _OF_A_PERSON or pattern(r"\w+'s ").match(text)):
        subject = _new_person(text, known)
    if subject is None and found.kind == "health" and not _is_about_the_owner(text):
        # In the owner's health note, somebody else's medicine would pass for the owner's.
        if len(people := known.names.mentioned_in(text)) == 1 and _may_be_the_patient(
            people[0], known
        ):
            subject = people[0]
        elif mentions("s?he|his|her|him", text):
            if antecedent is None:
                return None
            text, subject = f"{antecedent.spoken}: {text}", antecedent
    dated = found.kind == "event" and mentions("{day}", said)
    personal = subject or dated or found.kind == "thread" or mentions(_FIRST_PERSON, said)
    # A missed allergy costs more than a spare line.
    bonus = _HEALTH_BONUS if found.kind == "health" else 0
    least = _LASTING if personal else _LASTING_WITH_NO_SUBJECT
    is_hedged = first.mood == "hedged" and not mentions("used to", said)
    least = _SURELY_LASTING if is_answer or is_hedged or found.kind == "rule" else least
    lasting = found.lasting + bonus >= least
    may_end = found.changes >= CHANGES or (
        is_negated(said) and mentions("these days|nowadays", said)
    )
    if not _form_suits_kind(first, said, subject, found) or not (lasting or may_end):
        return None
    whole = subject or found.kind == "rule" or mentions(_FIRST_PERSON, said)
    fragment = not whole and not pattern("{terse}|{a_verb}").match(said)
    fragment = fragment or not any(map(rarity, claim_terms(pattern("{often}").sub("", text))))
    under = _filed_under(text, subject, found, known)
    return OwnClause(worded(text), under, found.kind, lasting, is_fragment=fragment)


def non_english_clause(
    clause: Clause, before: str, day: date, known: ExistingFacts
) -> OwnClause | None:
    """It is filed word for word, so it must stand alone. `before` is what led up to it.

    A matter of health is asked about if it has no subject, or comes with a report or a condition.
    """
    cues, text = clause.cues, clause.text
    if not cues or not claim_terms(text) or len(text) > _LONGEST:
        return None
    has_subject = bool(cues.found("first_person own others", text))
    is_framed = clause.mood == "supposed" and not cues.found("unsure", clause.sentence)
    is_framed = is_framed and has_subject and not cues.pattern("frames").match(clause.sentence)
    if not (clause.mood == "plain" or is_framed) or cues.found("pronouns past", text):
        return None
    if not (found := known.judge.classify(text)):
        return None
    kind, lasting = found.kind, found.lasting
    # The embedder knows few medicines, so the verb and the name's ending count too.
    if cues.found("health", text):
        kind, lasting = "health", max(lasting, _LASTING)
    elif (when := occasion(text, day)) and when.first > day and not (when.yearly or when.rule):
        is_stated = cues.data and not is_framed and not is_negated(text)
        is_plan = is_stated and lasting >= _PLAN_ELSEWHERE
        return OwnClause(worded(text), OWNER, "event", True) if is_plan else None
    elif cues.found("passing", text) and (kind != "health" or days_in(text, day)):
        return None
    lasting += _HEALTH_BONUS if kind == "health" else 0
    kinds = _ABOUT_A_LIFE if has_subject and not is_framed else ("health",)
    if kind not in kinds or lasting < _LASTING_ELSEWHERE:
        return None
    subject = Subject("unnamed") if cues.found("others", text) else OWNER
    doubt = _("Your words may not say that.") if is_framed else ""
    follows_somebody = cues.found("others pronouns someone", before) or known.names.mentioned_in(
        before
    )
    if not has_subject and (follows_somebody or not cues.pattern("no_name").match(text)):
        doubt = _("I could not tell whom that is about.")
    return OwnClause(worded(text), subject, kind, True, doubt=doubt)


def depends_on_the_last(clause: Clause, antecedent: Subject | None) -> bool:
    """Whether a clause needs the one before it: "..., but I hated it"."""
    text = pattern(r"\b(?:s?he|his|her|him)\b").sub("", clause.text) if antecedent else clause.text
    elliptic = not claim_terms(pattern(r"\b(?:{ending}|{adverb}|fan)\b").sub("", text))
    elliptic = elliptic and len(text.split()) > 2
    # "..., moved in yesterday" has only a day to add.
    if mentions("{day}", text) and not pattern("{a_subject}|my ").match(clause.text):
        elliptic = elliptic or all(rarity(term) < 1 for term in claim_terms(without_dates(text)))
    return clause.mood in ("plain", "dependent") and (elliptic or mentions(_POINTS_BACK, text))


def joined(clauses: Sequence[Clause]) -> str:
    """The part of their sentence that the clauses cover."""
    sentence = clauses[0].sentence
    start = sentence.find(clauses[0].quote)
    return sentence[start : sentence.rfind(clauses[-1].quote) + len(clauses[-1].quote)]


def _could_state_something(first: Clause, said: str) -> bool:
    undecided = pattern(r"(?:\S+ ){2,5}(?:if|whether) ").match(said)
    if first.mood == "asked" or (first.mood == "supposed" and not undecided):
        return False
    # In "I'm with Tom, a nurse" the second clause describes Tom.
    describes = not first.sentence.startswith(first.quote) and pattern("an? ").match(said)
    describes = describes or pattern("{self_description}").fullmatch(said)
    addresses = pattern("remind me").match(said)
    return bool(claim_terms(said)) and len(said) <= _LONGEST and not describes and not addresses


def _form_suits_kind(
    first: Clause, said: str, subject: Subject | None, found: Classification
) -> bool:
    """The classifier goes mostly by topic, so the clause's form must agree with it."""
    if found.kind == "thread":
        return True
    if first.mood == "supposed":
        return False
    if found.kind == "rule":
        vague = mentions("it|that|this|them", said) and len(claim_terms(said)) < _OWN_TOPIC
        return subject is None and not vague and not first.is_own_plan
    if mentions("you|your|u|ur", said) and mentions(_FIRST_PERSON, said):
        return found.lasting >= _SURELY_LASTING
    if first.mood == "hedged":
        # "Doc says im anaemic" is kept with its hedge. "I almost bought one" did not happen.
        doubted = mentions("{supposes}|(?!sa(?:ys|id)|told|seem|guess){hedges}", said)
        sure = found.lasting >= _SURELY_LASTING and mentions("{hedges}", said) and not doubted
        return sure or found.changes >= 0.5 or mentions("used to", said)
    # "Curry is vegan" is about curry.
    impersonal = subject is None and not mentions(_FIRST_PERSON, said)
    is_so = found.kind in _OF_A_PERSON and pattern(r"\S+ (?:is|are) (?!\W?\d)").match(said)
    return not (impersonal and (is_so or pattern(r"\S+ (?=\w{3,}s ){a_verb}").match(said)))


def _continues(clause: Clause, antecedent: Subject) -> bool:
    """Whether it goes on about somebody else: "he's five and cant have nuts"."""
    before = clause.sentence.partition(clause.quote)[0]
    if not before:  # "drives a bus"
        third_person = r"doesn'?t |(?!{common} (?!an? ))[a-z]+[^s\W]s (?:an?|the|his|her) "
        return bool(pattern(third_person).match(clause.text))
    theirs = mentions("s?hes?|my {role}", before) or has_name(antecedent.name, before)
    joins = pattern(r"(?: and|,| but) $").search(before) and not mentions("i|im|ive|we", before)
    return bool(theirs and joins and pattern("{a_verb}").match(clause.text))


def _with_subject(
    text: str, antecedent: Subject | None, known: ExistingFacts
) -> tuple[str, Subject | None]:
    """The clause with a name in place of its opening pronoun, and whom it is about."""
    if antecedent and (
        pronoun := pattern(r"s?he\b|h(?:im|er)(?= and )|(his|her)\b|(they)\b").match(text)
    ):
        name = antecedent.spoken + ("'s" if pronoun[1] else ": they" if pronoun[2] else "")
        rest = pattern(r"^'s (got|been|had)\b").sub(r" has \1", text[pronoun.end() :])
        rest = (
            rest
            if re.match(r"'s \w+ed (?:to|in|out|up|an?|the|his|her)\b", rest)
            else re.sub("^'s", " is", rest)
        )
        return name + rest, antecedent
    return text, known.names.subject_of(text)


def _is_about_the_owner(text: str) -> bool:
    return mentions(_FIRST_PERSON, pattern(r"\b(?:my|our) (?={role}s?\b)").sub("", text))


def _may_be_the_patient(person: Subject, known: ExistingFacts) -> bool:
    """A relative, a friend or a pet may. "Dr Wu prescribed statins" is about the owner."""
    roles = known.names.roles_of(person) or [person.name]
    is_a_post = any(is_a("post", role) and not is_a("kin", role) for role in roles)
    return not is_a_post and not is_a("title", person.name.split()[0])


def _points_outside(text: str, subject: Subject | None, found: Classification) -> bool:
    if pattern(r"{leaves_out} (?!it|them|they)\w+.* (?:it|they) \w+ (?:me|my)\b").match(text):
        return False
    if subject not in (None, OWNER):
        text = pattern(r"\b(?:s?he|his|her|him|they)\b").sub("", text)
    pronoun = pattern(_POINTS_BACK).search(text)
    if pronoun is None:
        return False
    # "Im on statins for it" is worth keeping, whatever "it" is. "They live in Cork" is not.
    is_aside = pronoun.start() or (found.kind == "health" and found.changes >= CHANGES)
    telling = found.kind != "taste" and any(rarity(term) == 1 for term in claim_terms(text))
    if is_aside and telling and found.lasting >= _SURELY_LASTING:
        return False
    before = claim_terms(text[: pronoun.start()])
    return len(before) + any(rarity(t) == 1 for t in before) < _OWN_TOPIC


def _is_answer(text: str, subject: Subject | None, question: str) -> bool:
    """Whether it says too little without the question: "a beagle", "19 May"."""
    fragment = subject is None and not mentions("i|im|ive|we", text)
    longest = _LONGEST_ANSWER * (2 if mentions("it|them", text) else 1)
    return fragment and len(text.split()) <= longest and not mentions("{supposes}", question)


def _answer(
    words: str, question: str, antecedent: Subject | None, known: ExistingFacts
) -> OwnClause | None:
    found = known.judge.classify(f"{question} {words}")
    says_something = claim_terms(pattern(r"\b{adverb}\b").sub("", trim(words)))
    if not found or not says_something or found.kind == "rule":
        return None
    # A long question's own topic sways the classifier, whatever the answer.
    least = (
        _LASTING_WITH_NO_SUBJECT if len(question.split()) <= _LONGEST_ANSWER else _SURELY_LASTING
    )
    if not (lasting := found.lasting >= least) and found.changes < CHANGES:
        return None
    named = known.names.named_in(question, "person", "pet")
    theirs = antecedent if mentions("s?he|his|her|him", question) else None
    subject = named[0] if len(named) == 1 else theirs or OWNER
    if subject == OWNER and found.kind != "possession" and not mentions("you|your", question):
        return None
    answer = pattern(r"^(?:yeah|yes|yep),? ").sub("", words).rstrip(".!")
    text = f"{worded(answer)} (asked “{question}”)"
    return OwnClause(text, subject, found.kind, lasting, True) if len(text) <= _LONGEST else None


def _new_person(text: str, known: ExistingFacts) -> Subject | None:
    name = re.match(r"[^\W\d]+(?=(?:'s)? )", text)
    if name and not is_a("common", name[0]) and known.names.looks_like_a_name(name[0]):
        return known.names.person(name[0])
    return None


def _filed_under(
    text: str, subject: Subject | None, found: Classification, known: ExistingFacts
) -> Subject:
    projects = known.names.named_in(text, "project")
    if projects and found.kind in ("decision", "event", "thread", "work"):
        return projects[0]
    return subject or OWNER
