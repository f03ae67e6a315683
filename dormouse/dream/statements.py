"""Clauses read as statements: who, what relation, which value."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from dormouse.dream.instructions import standing_topic
from dormouse.dream.lexicon import Relation, is_a, mentions, pattern, relations, stems, table
from dormouse.dream.predicates import Predicate, Stance, plain_form, read_abroad, read_predicate
from dormouse.dream.sentences import Clause, asserted
from dormouse.dream.subjects import NAME, OWNER, ROLE, Cast, Kind, Subject, role_key

Recogniser = Callable[[str], list[str]]
"""The names of people in a text, as a trained pipeline finds them."""

_VALUE_END = r"[,(]| (?:as|since|for|with|from|in|on|at|when|while|after|instead|over|not|rather|again|too)\b"
_GIVEN_UP = r"\b(?:from|instead of|rather than|in place of|not) (?!{when}|home|now)(\S+(?: (?-i:[A-Z])\S+)?)"
_PROJECT_NEWS = (
    r"\b(?:deadline|due|launch(?:es|ing)?|ships?|goes live|kicks? off|budget|uses|runs on|written in"
    r"|built (?:on|with|in)|hosted|client|lead|led by|cancell?ed|paused|postponed|moved|pushed|slipped)\b"
)
# "Learning German has been tough": what looked like the value was the start of a subject.
_RUNS_ON = r"(?:(?!\b(?:that|who|which|where|when|what)\b).)*\b(?:is|are|was|has|makes|can|will)\b"
_DENIABLE = ("allergy", "diet", "like", "food", "habit", "family", "language")
_LASTING = ("employer", "home", "decision", "event", "condition", "pet", "partner", "occupation")


@dataclass(frozen=True)
class Statement:
    subject: Subject
    relation: Relation
    text: str  # worded to stand alone
    value: frozenset[str]
    detail: frozenset[str]  # the value with its qualifiers, less any date
    stance: Stance = "holds"
    slot: str = ""  # of two statements with one subject and slot, only one can hold
    about: Subject | None = None  # whose note it belongs in, if not the subject's
    instead_of: frozenset[str] = frozenset()
    quote: str = ""

    @property
    def filed_under(self) -> Subject:
        return self.about or self.subject

    @property
    def announces_change(self) -> bool:
        return mentions(f"{{change}}|{table('abroad')['now']}", self.quote or self.text)

    @property
    def adds(self) -> bool:
        return mentions("{addition}", self.text)


class Reader:
    """Reads one conversation in order, remembering who "she" is."""

    def __init__(self, cast: Cast, recognise: Recogniser | None = None) -> None:
        self._cast = cast
        self._recognise = recognise
        self._note_of: Subject | None = None  # whose note is being read, among namesakes
        self._last: Subject | None = None  # whom a pronoun would mean
        self._carried: tuple[str, Subject] | None = None  # the subject of "... and lives in York"

    def message(self, text: str) -> list[Statement]:
        found: list[Statement] = []
        sentence = None
        clauses = asserted(text)
        for clause in clauses:
            if clause.sentence is not sentence:
                sentence, self._carried = clause.sentence, None
            found += (replace(one, quote=clause.quote) for one in self._clause(clause))
        if not clauses:
            self._notice_people(text)
        return found

    def fact(self, text: str, subject: Subject) -> list[Statement]:
        """Read a bullet of the subject's note, where "Works at Acme" needs no name."""
        found: list[Statement] = []
        self._note_of = subject
        for clause in asserted(re.sub(r"^\d{4}-\d\d-\d\d:? ", "", text)):
            self._last = subject if subject.kind == "person" else None
            self._carried = self._carried if found else (subject.name or "I", subject)
            if labelled := re.fullmatch(r"\W*([\w ]{3,20})\W*: \W*(.+)", clause.text):
                found += _attribute(subject, labelled[1], labelled[2], text)
            else:
                found += self._clause(clause)
        return found

    def _clause(self, clause: Clause) -> list[Statement]:
        text = clause.text
        if (topic := standing_topic(text)) is not None:
            said = stems(text)
            return [
                Statement(OWNER, relations()["instruction"], _worded(text), said, said, slot=topic)
            ]
        lead = pattern(r"(?:{when}|{often}),? (?=\S)").match(text)
        when, body = (lead[0], text[lead.end() :]) if lead else ("", text)
        before, carried = self._last, self._carried
        found = [one for one in self._subject_first(body, when) if _stands_alone(one)]
        if not found and (abroad := read_abroad(text)):
            found = [_statement(OWNER, abroad, text)]
        if not found:
            self._last, self._carried = before, None if self._carried != carried else carried
            self._notice_people(text)
        return [self._with_project(one) for one in found] or self._project_news(text)

    def _subject_first(self, body: str, when: str) -> Iterator[Statement]:
        if found := pattern(r"(?:i|we)(?= |'|(?:m|ve) )").match(body):
            self._carried = (found[0].capitalize(), OWNER)
            wording = re.sub(r"^i\b", "I", pattern("^i(?=m |ve )").sub("I'", body))
            yield from self._said_of(OWNER, body[found.end() :], when + wording)
        elif found := pattern(r"(?:my|our) ").match(body):
            yield from self._mine(body[found.end() :], found[0], when)
        elif found := pattern(r"{parent}\b(?! (?-i:[A-Z]))").match(body):
            yield from self._mine(body, "My ", when)
        elif found := pattern(r"(?:s?he|who)(?= |'s)|(his|her) ").match(body):
            if self._last:
                rest = f"'s {body[found.end() :]}" if found[1] else body[found.end() :]
                yield from self._somebody(self._last, _name_of(self._last), rest, when)
        else:
            carried = self._carried
            if named := list(self._named(body, when)):
                yield from named
            else:
                self._carried = carried
                yield from self._subjectless(body, when)

    def _mine(self, body: str, my: str, when: str) -> Iterator[Statement]:
        """ "My sister Priya ...", "my dentist is ...", "my birthday is ..."."""
        if not (found := pattern(rf"{ROLE}(?=[ ,']|$)").match(body)):
            yield from _possessed(OWNER, body, when + my + body)
            return
        role, rest = found["role"], body[found.end() :]
        naming = rf"(?:'s name is|(?: now)?(?: is|'s)(?: now| actually)?( called| named)?) {NAME}"
        if (
            found := pattern(naming + r"(?=$|,| (?:now|at|from|these|not|instead|{when})\b)").match(
                rest
            )
        ) and (
            holder := self._holder(role, found["name"], surely="name" in found[0] or bool(found[1]))
        ):
            yield self._role(role, holder, when + my + body)
        elif (found := pattern(rf",? \(?{NAME}\)?,?(?= |'s|$)").match(rest)) and (
            holder := self._holder(role, found["name"], surely=self._reads(rest[found.end() :]))
        ):
            said = list(self._somebody(holder, holder.name, rest[found.end() :], when))
            yield self._role(role, holder, f"{holder.name} is {my.lower()}{role}")
            yield from said
        else:
            holder = self._cast.holder(role_key(role))
            name = f"{my}{role}" + ("" if holder.kind == "unnamed" else f" {holder.name}")
            yield from self._somebody(holder, name, rest, when)

    def _named(self, body: str, when: str) -> Iterator[Statement]:
        found = pattern(rf"{NAME}(?=[ ,']|$)").match(body)
        subject = self._person(found["name"]) if found else None
        if not found or not subject or subject.kind == "project":
            return
        rest = body[found.end() :]
        name = subject.name if found["name"].islower() else found["name"]
        surely = self._cast.is_surely_somebody(found["name"])
        tie = r"(?: is|'s)(?P<over> no longer| not|n'?t)?(?: now| still)? (?:my|our) "
        if tied := pattern(rf"{tie}{ROLE}(?=$|,| (?:at|from|in|now|any ?more|{{when}})\b)").match(
            rest
        ):
            if holder := self._holder(tied["role"], found["name"], surely=True):
                yield self._role(tied["role"], holder, when + name + rest, ended=bool(tied["over"]))
        elif tied := pattern(rf",? \(?(?:my|our) {ROLE}\)?,?(?= |$)").match(rest):
            if surely or (found["name"].istitle() and rest[0] == ","):
                yield self._role(tied["role"], subject, f"{name} is my {tied['role']}")
                yield from self._somebody(subject, name, rest[tied.end() :], when)
        elif said := list(self._somebody(subject, name, rest, when)):
            if surely or _only_people(said[0], found["name"]) or self._is_person(name, body):
                self._cast.add(subject)
                yield from said

    def _is_person(self, name: str, clause: str) -> bool:
        return self._recognise is not None and name in self._recognise(clause)

    def _somebody(self, subject: Subject, name: str, rest: str, when: str) -> Iterator[Statement]:
        if subject.kind == "owner":
            subject = OWNER
            self._carried = (name, subject)
        else:
            self._last, self._carried = subject, (name, subject)
        owned = list(_possessed(subject, rest[3:], when + name + rest)) if rest[:3] == "'s " else []
        yield from owned or self._said_of(subject, rest, when + name + rest)
        if len(self._cast.named_in(rest, "person")) > 0 and subject.kind != "owner":
            self._last = None

    def _subjectless(self, body: str, when: str) -> Iterator[Statement]:
        if self._carried:
            name, subject = self._carried
            for verb in ("", "am " if name == "I" else "is "):
                text = f"{when}{name} {verb}{body[:1].lower()}{body[1:]}"
                if found := list(self._said_of(subject, verb + body, text)):
                    yield from found
                    return
        elif pattern(
            r"(?:{adverb} )*(?:\w+ed|\w+ing|got|quit|left|sold|bought|took|gave|went|no longer|allergic|live|work)\b"
        ).match(body):
            verb = (
                "am "
                if pattern(r"(?:\w+ )*?(?:\w+ing|allergic)\b").match(body.split(" ")[0])
                else ""
            )
            text = f"{when}I {verb}{body[0].lower()}{body[1:]}"
            if found := [
                one for one in self._said_of(OWNER, verb + body, text) if one.relation.terse
            ]:
                yield from found
                return
        if pattern(
            r"(?:the )?(?:[\w']+ ){0,2}{event}(?: (?:with|to|for|in|at) \S+(?: \S+)?)?(?: is| moved to)? {when}"
        ).match(body):
            yield from _event(OWNER, body, when + body)

    def _said_of(self, subject: Subject, rest: str, text: str) -> Iterator[Statement]:
        if not (predicate := read_predicate(rest)):
            if subject.kind != "owner":
                yield from _tie_between(subject, rest, text)
            return
        name = predicate.relation.name
        if name != "decision" and pattern(_RUNS_ON).match(predicate.value):
            return
        if predicate.stance == "denied" and name not in _DENIABLE and not predicate.relation.single:
            return
        if predicate.relation.dated and predicate.stance == "holds" and not mentions("{day}", text):
            return
        if name not in _LASTING and predicate.stance == "holds" and _passes(predicate, text):
            return
        statement = _statement(subject, predicate, text)
        introduced = pattern(rf"\b{ROLE},? (?:(called|named) )?{NAME}$").search(predicate.value)
        if subject == OWNER and name in ("pet", "family") and introduced:
            holder = self._holder(
                introduced["role"], introduced["name"], surely=bool(introduced[2])
            )
            if holder:
                self._role(introduced["role"], holder, text)
                statement = replace(statement, about=holder)
        elif subject == OWNER and name in ("pet", "family"):
            role = pattern(r"\b{role}\b").search(predicate.value)
            self._last = Subject("unnamed", role_key(role[0])) if role else None
        elif subject == OWNER:
            self._notice_people(rest)
        yield statement

    def _holder(self, role: str, name: str, *, surely: bool) -> Subject | None:
        """The person or pet so named in this role, if the name is one."""
        kind: Kind = "pet" if pattern(r"\b{pet}$").search(role) else "person"
        if mentions("{mood}|{diet}|{condition}|{nationality}|{day}", name) and not surely:
            return None
        if surely or name[0].isupper() or self._cast.is_surely_somebody(name):
            if self._note_of in self._cast.called(name):
                return self._note_of
            return self._cast.in_role(name, role_key(role), kind)
        return None

    def _person(self, name: str) -> Subject | None:
        return (
            self._note_of if self._note_of in self._cast.called(name) else self._cast.person(name)
        )

    def _role(self, role: str, holder: Subject, text: str, *, ended: bool = False) -> Statement:
        key = role_key(role)
        self._cast.add(holder)
        if not ended:
            self._cast.give_role(key, holder)
        self._last, self._carried = holder, (holder.name, holder)
        name, single = stems(holder.name), is_a("post", key.split()[-1])
        stance: Stance = "ended" if ended else "holds"
        slot = key if single else ""
        return Statement(
            OWNER, relations()["role"], _worded(text), name, name | stems(key), stance, slot, holder
        )

    def _reads(self, rest: str) -> bool:
        return read_predicate(rest) is not None and not rest.startswith("'s")

    def _notice_people(self, text: str) -> None:
        """After words that state nothing, a pronoun means the one person in them, if any."""
        people = self._cast.named_in(text, "person", "pet")
        if not people:
            roles = pattern(r"\bmy {role}\b").findall(text)
            people = [self._cast.holder(role_key(role[3:])) for role in roles]
        if people or not mentions("he|she|him|his|her", text):
            self._last = people[0] if len(people) == 1 else None

    def _with_project(self, statement: Statement) -> Statement:
        if statement.relation.name not in ("decision", "tool", "project", "parting", "event"):
            return statement
        if not (project := self._cast.project_in(statement.text)):
            return statement
        self._cast.add(project)
        own = stems(f"{project.name} project")
        return replace(statement, subject=project, value=statement.value - own or own)

    def _project_news(self, text: str) -> list[Statement]:
        project = self._cast.project_in(text)
        news = pattern(_PROJECT_NEWS).search(text)
        if not project or not news or mentions("{vague}|{passing}", text):
            if project and (found := pattern(r"for .+? (?=we |we')").match(text)):
                said = self._said_of(OWNER, text[found.end() + 2 :], text)
                return [self._with_project(one) for one in said]
            return []
        self._cast.add(project)
        said = stems(text) - stems(f"{project.name} project")
        slot = ""
        if mentions("{day}|{month}", text):
            slot = "deadline" if mentions("deadline|due", text) else "launch"
        instead = _instead_of(text)
        return [
            Statement(
                project,
                relations()["project"],
                _worded(text),
                said,
                said,
                "holds",
                slot,
                None,
                instead,
            )
        ]


def _statement(subject: Subject, predicate: Predicate, text: str) -> Statement:
    relation = predicate.relation
    undated = pattern(r"\b{when}\b")
    value, rest = predicate.value, predicate.rest
    if relation.name not in ("birthday", "event"):
        value, rest = undated.sub("", value), undated.sub("", rest)
    instead_of = (
        _instead_of(text)
        if relation.name in ("decision", "tool", "medicine", "like")
        else frozenset()
    )
    head = stems(pattern(_VALUE_END).split(value)[0]) or stems(value)
    if relation.name in ("decision", "routine", "event"):
        head = stems(value) - instead_of
    slot = relation.name if relation.single else ""
    return Statement(
        subject,
        relation,
        _worded(text),
        head,
        stems(rest),
        predicate.stance,
        slot,
        None,
        instead_of,
    )


def _possessed(subject: Subject, body: str, text: str) -> Iterator[Statement]:
    """ "... birthday is 9 May", "... flight is on Friday", "... passport expires in June"."""
    shape = r"(?:new |current )?(?P<thing>.{2,40}?)(?: now)?(?: is| are|'s|:| changed to| went up to) (?:now |actually )?(?P<value>.+)"
    if (found := pattern(shape).fullmatch(body)) and (
        said := list(_attribute(subject, found["thing"], found["value"], text))
    ):
        yield from said
    elif pattern(r"(?:\S+ ){0,3}?{event}\b.* (?:is|was|got|been) (?:cancell?ed|called off)").match(
        body
    ):
        what = stems(pattern(r" (?:is|was|got|has)\b").split(body)[0])
        yield Statement(subject, relations()["event"], _worded(text), what, what, "ended")
    elif pattern(
        r"(?:\S+ ){0,3}?(?:{event}(?: \S+){0,3}? (?:is|are|starts|leaves|(?:has |got |was |been )*(?:moved|rescheduled|pushed))"
        r"|{expires} (?:expires|ends|runs out|renews|is due|is up))\b"
    ).match(body):
        yield from _event(subject, body, text)


def _attribute(subject: Subject, thing: str, value: str, text: str) -> Iterator[Statement]:
    thing = re.sub(r"^fav\w*", "favourite", thing.lower()).replace("color", "colour")
    kin = subject != OWNER and is_a("role", thing) and value[0].isupper()
    if not (kin or is_a("attribute", thing) or thing in ("car", "phone", "employer")):
        return
    if (
        pattern(
            r"(?:{adverb} )*(?:an? |the )?(?:{mood}|{vague}|not|to|like|about)\b|(?!{pastime})\w+ing\b"
        ).match(value)
        and not value[0].isupper()
    ):
        return
    named = {"bday": "birthday", "date of birth": "birthday"}.get(thing, thing)
    if named == "birthday" and not mentions(r"{day}|{month}|\d+", value):
        return
    if named in ("birthday", "car", "phone", "employer", "age"):
        yield _statement(subject, Predicate(relations()[named], value, value), text)
    else:
        said = stems(value) or frozenset([value.casefold()])
        yield Statement(subject, relations()["attribute"], _worded(text), said, said, slot=named)


def _event(subject: Subject, body: str, text: str) -> Iterator[Statement]:
    if mentions("{day}|{month}", text) and not mentions(
        "was(?! moved| resch| pushed)|went|{mood}", body
    ):
        said = stems(body)
        yield Statement(subject, relations()["event"], _worded(text), said, said)


def _tie_between(subject: Subject, rest: str, text: str) -> Iterator[Statement]:
    """ "Raj is Priya's husband"."""
    if found := pattern(rf"be (\w+)'s {ROLE}$").match(plain_form(rest)):
        said = stems(found[0])
        yield Statement(subject, relations()["family"], _worded(text), said, said)


def _instead_of(text: str) -> frozenset[str]:
    return stems(" ".join(pattern(_GIVEN_UP).findall(text)))


def _passes(predicate: Predicate, text: str) -> bool:
    """Whether it is said of the moment only. What was begun or bought today still lasts."""
    begun = mentions(r"\w+ed|got|bought|took|went", text) and not mentions("was|were", text)
    return mentions("{passing}", text) and not begun and predicate.relation.name != "age"


def _only_people(statement: Statement, name: str) -> bool:
    relation = statement.relation
    return relation.personal and (name[0].isupper() or relation.name not in ("diet", "condition"))


def _stands_alone(statement: Statement) -> bool:
    text = pattern(r"\b{when}\b|\b(?:decided|agreed) that\b|(?<=\w) that (?=\w+s\b)").sub(
        "", statement.text
    )
    return not mentions("{vague}", text) and len(text.split()) <= 30


def _name_of(subject: Subject) -> str:
    return f"My {subject.name}" if subject.kind == "unnamed" else subject.name


def _worded(text: str) -> str:
    text = re.sub(r"(?<=\s)i\b(?!\.)", "I", text.strip())
    return text[:1].upper() + text[1:]
