"""Reading clauses as statements: finding the subject, and keeping track of who "she" is."""

from dataclasses import replace

from dormouse.facts.grammar import projects, statements
from dormouse.facts.grammar.clauses import Clause, split
from dormouse.facts.grammar.instructions import standing_topic
from dormouse.facts.grammar.patterns import is_a, mentions, pattern, stems, table
from dormouse.facts.grammar.predicates import parse_non_english, read_predicate
from dormouse.facts.grammar.statements import Statement
from dormouse.facts.grammar.subjects import (
    OWNER,
    Kind,
    KnownNames,
    Subject,
    is_held_by_one,
    role_key,
)

_LONGEST_CLAUSE = 220


class Parser:
    """Parses one conversation in order, adding each new name to the known names."""

    def __init__(self, names: KnownNames) -> None:
        self._names = names
        self._note_of: Subject | None = None  # whose note is being read, among namesakes
        self._carried: tuple[str, Subject] | None = None  # the subject of "... and lives in York"
        self._sentence = ""
        self.antecedent: Subject | None = None
        """Whom a pronoun would mean."""

    def clause(self, clause: Clause, message: str) -> list[Statement]:
        """The statements in the next clause. Even a question can introduce "my sister Ana"."""
        if clause.cues:
            return _non_english(clause)
        if clause.sentence != self._sentence:
            self._sentence, self._carried = clause.sentence, None
        found = [] if clause.mood == "supposed" else self._introduced(clause)
        if clause.mood == "plain" and len(clause.text) <= _LONGEST_CLAUSE:
            said = self._clause(_put_plainly(clause.text, message))
            if clause.is_own_plan:
                said = [one for one in said if one.relation.name != "instruction"]
            found = [one for one in found if all(one.about != other.about for other in said)] + said
        else:
            last = self.antecedent
            self._notice_people(clause.text)
            # In "Theo is six, any ideas? he likes trains" the question changes nobody.
            if clause.mood == "asked" and not self._names.named_in(clause.text, "person", "pet"):
                self.antecedent = self.antecedent or last
        return [replace(statement, quote=clause.quote) for statement in found]

    def fact(self, text: str, subject: Subject) -> list[Statement]:
        """Read a bullet of the subject's note, where "Works at Acme" needs no name."""
        found: list[Statement] = []
        self._note_of = subject
        for clause in (
            c for c in split(text) if c.mood == "plain" and len(c.text) <= _LONGEST_CLAUSE
        ):
            self.antecedent = subject if subject.kind == "person" else None
            self._carried = self._carried if found else (subject.name or "I", subject)
            plainly = _put_plainly(clause.text, text)
            if clause.cues:
                found += _non_english(clause)
            elif label := pattern("{label}").fullmatch(plainly):
                found += _listed(
                    statements.attribute(subject, label["thing"], label["value"], text)
                )
            else:
                found += self._clause(plainly)
        return found

    def _clause(self, text: str) -> list[Statement]:
        if (topic := standing_topic(text)) is not None:
            return [statements.plain(OWNER, "instruction", text, text, slot=topic)]
        lead = pattern(r"(?:{when}|{often}),? (?=\S)").match(text)
        when, body = (lead[0], text[lead.end() :]) if lead else ("", text)
        last, carried = self.antecedent, self._carried
        found = [one for one in self._english(body, when) if one.stands_alone]
        if found:
            return [projects.under_project(one, self._names) for one in found]
        self.antecedent = last
        if self._carried != carried and not pattern("{self_description}").fullmatch(body):
            self._carried = None
        self._notice_people(text)
        return _listed(projects.news(text, self._names))

    def _english(self, body: str, when: str) -> list[Statement]:
        if found := pattern("(?:i|we)(?=[ '])").match(body):
            name = "I" if len(found[0]) == 1 else found[0].lower()
            return self._of(OWNER, name, body[found.end() :], when)
        if found := pattern("{companion} and i(?=[ '])").match(body):
            holder = found["name"] and self._holder(found["role"], found["name"], surely=False)
            met = holder and self._role(
                found["role"], holder, f"{holder.name} is my {found['role']}"
            )
            joint = self._of(OWNER, f"{found[0][:-1]}I", body[found.end() :], when)
            return [met, *joint] if met else joint
        if found := pattern("(?:my|our) ").match(body):
            return self._mine(found[0].lower(), body[found.end() :], when)
        if found := pattern("(?:s?he|who)(?= |'s)|(his|her) ").match(body):
            rest = f"'s {body[found.end() :]}" if found[1] else body[found.end() :]
            return (
                self._of(self.antecedent, self.antecedent.spoken, rest, when)
                if self.antecedent
                else []
            )
        carried = self._carried
        if named := self._named(body, when):
            return named
        self._carried = carried
        return self._subjectless(body, when)

    def _of(self, subject: Subject, name: str, rest: str, when: str) -> list[Statement]:
        """What `rest` says of a subject that goes by `name`."""
        text = when + name + rest
        self._carried = (name, subject)
        said = statements.possessed(subject, rest[3:], text) if rest.startswith("'s ") else None
        said = said or statements.said_of(subject, rest, text)
        if subject != OWNER:
            self.antecedent = None if self._names.named_in(rest, "person") else subject
        elif said and said.relation.name in ("pet", "family"):
            return [self._introducing(said, rest)]
        else:
            self._notice_people(rest)
        return _listed(said)

    def _mine(self, my: str, body: str, when: str) -> list[Statement]:
        """What follows "my": "sister Priya lives in York", "dentist is Dr Wu", "rent is 900"."""
        tie = pattern("{tie}(?=[ ,']|$)").match(body)
        if not tie and (guess := pattern("{something_is}").match(body)):
            # A role that no list has counts if somebody's name follows: "my farrier is Anna".
            tie = guess if self._names.is_surely_somebody(guess["name"]) else None
        if not tie:
            return _listed(statements.possessed(OWNER, body, when + my + body))
        role, rest = tie["role"], body[tie.end("role") :]
        if found := pattern("{is_called}").match(rest):
            announced = bool(found["said"] or found["called"])
            if holder := self._holder(role, found["name"], surely=announced):
                return [self._role(role, holder, when + my + body)]
        if found := pattern("{name_after_role}").match(rest):
            more = rest[found.end() :]
            continues = not more.startswith("'s") and read_predicate(more) is not None
            if holder := self._holder(role, found["name"], surely=continues):
                introduction = self._role(role, holder, f"{holder.name} is {my}{role}")
                return [introduction, *self._of(holder, holder.name, more, when)]
        holder = self._names.holder(role_key(role))
        name = my + role.lower() + ("" if holder.kind == "unnamed" else f" {holder.name}")
        return self._of(holder, name, rest, when)

    def _named(self, body: str, when: str) -> list[Statement]:
        """A clause that opens with what may be a name."""
        found = pattern("{name}(?=[ ,']|$)").match(body)
        subject = self._person(found["name"]) if found else None
        if not found or not subject or subject.kind == "project":
            return []
        typed, rest = found["name"], body[found.end() :]
        name = subject.name if typed.islower() and subject != OWNER else typed
        surely = self._names.is_surely_somebody(typed)
        guessed = (surely or typed[0].isupper()) and pattern("{is_my_something}").match(rest)
        if tie := pattern("{is_my}").match(rest) or guessed:
            holder = self._holder(tie["role"], typed, surely=True) or subject
            return [self._role(tie["role"], holder, when + name + rest, ended=bool(tie["over"]))]
        if (tie := pattern("{role_after_name}").match(rest)) and surely:
            introduction = self._role(tie["role"], subject, f"{name} is my {tie['role']}")
            return [introduction, *self._of(subject, name, rest[tie.end() :], when)]
        said = self._of(subject, name, rest, when)
        if said and (surely or self._must_be_a_person(typed, said[0])):
            self._names.add(subject)
            return said
        return []

    def _subjectless(self, body: str, when: str) -> list[Statement]:
        """The second half of a sentence, or chat that drops its "I"."""
        rest = f" {body[:1].lower()}{body[1:]}"
        if self._carried:
            name, subject = self._carried
            linked = (" am" if name == "I" else " is") + rest
            return self._of(subject, name, rest, when) or self._of(subject, name, linked, when)
        if pattern("{terse}").match(body):
            rest = f" am{rest}" if pattern("{needs_am}").match(body) else rest
            if said := [one for one in self._of(OWNER, "I", rest, when) if one.relation.terse]:
                return said
        entry = pattern("{diary_entry}").match(body)
        return [statements.plain(OWNER, "event", when + body, body)] if entry else []

    def _introducing(self, statement: Statement, rest: str) -> Statement:
        """After "I have a dog called Rex", Rex is known, and "he" is Rex."""
        found = pattern("{introduced}").search(rest)
        holder = found and self._holder(found["role"], found["name"], surely=bool(found["called"]))
        if found and holder:
            self._role(found["role"], holder, statement.text)
            return replace(statement, about=holder)
        role = pattern(r"\b{role}\b").search(rest)
        self.antecedent = Subject("unnamed", role_key(role[0])) if role else None
        return statement

    def _role(self, role: str, holder: Subject, text: str, *, ended: bool = False) -> Statement:
        key = role_key(role)
        self._names.add(holder)
        if not ended:
            self._names.give_role(key, holder)
        self.antecedent, self._carried = holder, (holder.name, holder)
        slot = key if is_held_by_one(key) else ""
        said = statements.plain(OWNER, "role", text, holder.name, slot)
        detail = said.value | stems(key)
        return replace(said, detail=detail, stance="ended" if ended else "holds", about=holder)

    def _holder(self, role: str, name: str, *, surely: bool) -> Subject | None:
        """The person or pet so named in this role, if the name is one."""
        remark = mentions("{mood}|{diet}|{condition}|{nationality}|{day}", name)
        if not surely and (remark or not (name[0].isupper() or self._is_name(name))):
            return None
        if self._note_of in self._names.called(name):
            return self._note_of
        kind: Kind = "pet" if pattern(r"\b{pet}$").search(role) else "person"
        return self._names.in_role(name, role_key(role), kind)

    def _is_name(self, word: str) -> bool:
        names = self._names
        return names.is_surely_somebody(word) or (
            not is_a("common", word) and names.looks_like_a_name(word)
        )

    def _introduced(self, clause: Clause) -> list[Statement]:
        """The people and pets that a clause names together with their role."""
        ties = [
            (tie["role"], tie["name"])
            for tie in pattern(r"(?<!'s )\b(?:my|our) {tie},? (?={name})").finditer(clause.text)
        ]
        last = self.antecedent
        if last and last.kind == "unnamed" and (told := pattern("{name_is}").match(clause.text)):
            holder = self._holder(last.name, told["name"], surely=True)
            text = f"{holder.name} is my {last.name}" if holder else ""
            return [self._role(last.name, holder, text)] if holder else []
        if clause.mood != "asked" and (tie := pattern("s?he{is_my}").search(clause.text)):
            before = clause.sentence.partition(clause.quote)[0]
            named = [one["name"] for one in pattern(r"\b(?={name})").finditer(before)]
            found = [last.name] if last and last.kind != "unnamed" else filter(self._is_name, named)
            ties += [(tie["role"], name) for name in list(found)[:1] if not tie["over"]]
        holders = ((role, self._holder(role, name, surely=False)) for role, name in ties)
        return [self._role(role, who, f"{who.name} is my {role}") for role, who in holders if who]

    def _person(self, name: str) -> Subject | None:
        if self._note_of in self._names.called(name):
            return self._note_of
        return self._names.person(name)

    def _must_be_a_person(self, name: str, said: Statement) -> bool:
        """For a name never met: only people have employers, but soup can be vegan."""
        if said.relation.name == "occupation" and not mentions("{occupation}|works?", said.text):
            return False  # "Docker is a contender" only looks like a trade.
        loose = said.relation.name in ("diet", "condition", "like", "dislike")
        if said.relation.personal and (name[0].isupper() or not loose):
            return True
        if said.relation.name == "trait":
            return False  # It fits any noun at all.
        return self._names.looks_like_a_name(name)

    def _notice_people(self, text: str) -> None:
        """After words that state nothing of anybody, a pronoun means the one person in them."""
        people = self._names.mentioned_in(text)
        if people or not mentions("he|she|him|his|her", text):
            self.antecedent = people[0] if len(people) == 1 else None


def _non_english(clause: Clause) -> list[Statement]:
    found = parse_non_english(clause.text) if clause.mood == "plain" else None
    said = found and statements.predicated(OWNER, found, clause.text)
    return [replace(said, quote=clause.quote)] if said else []


def _put_plainly(text: str, message: str) -> str:
    for rewording in table("shapes")["rewording"]:
        found = pattern(rewording["shape"]).match(text)
        if found and ("hint" not in rewording or mentions(rewording["hint"], message)):
            text = (found.expand(rewording["means"]) + text[found.end() :]).strip()
    return text


def _listed(statement: Statement | None) -> list[Statement]:
    return [statement] if statement else []
