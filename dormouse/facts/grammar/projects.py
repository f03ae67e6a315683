"""Statements that are about a project, whoever their grammatical subject is."""

from dataclasses import replace

from dormouse.facts.grammar.patterns import given_names, mentions, pattern, stems, table
from dormouse.facts.grammar.statements import Statement, given_up, plain
from dormouse.facts.grammar.subjects import KnownNames, Subject, capitalised

_ABOUT_WORK = ("decision", "tool", "project", "parting", "event")


def under_project(statement: Statement, names: KnownNames) -> Statement:
    """A decision or a date that names a project is the project's."""
    name = statement.relation.name
    if name not in _ABOUT_WORK or not (project := _project_in(statement.text, names)):
        return statement
    if name == "event" and (dated := news(statement.text, names)):
        return dated
    names.add(project)
    own = _own_words(project)
    return replace(statement, subject=project, value=statement.value - own or own)


def news(text: str, names: KnownNames) -> Statement | None:
    """A clause such as "Kestrel launches in May", which no relation of a person's covers."""
    if not pattern("{project_news}").search(text) or mentions("{vague}|{passing}", text):
        return None
    if not (project := _project_in(text, names)):
        return None
    names.add(project)
    slot = ""
    if mentions("{day}|{month}", text):
        slot = "deadline" if mentions("deadline|due", text) else "launch"
    said = stems(text) - _own_words(project)
    statement = plain(project, "project", text, text, slot)
    return replace(statement, value=said, detail=said, instead_of=given_up(text))


def _project_in(text: str, names: KnownNames) -> Subject | None:
    """The project that a clause names, known or introduced as one."""
    if known := names.named_in(text, "project"):
        return known[0]
    for shape in table("shapes")["projects"]["named"]:
        if found := pattern(shape).search(text):
            name = found["name"]
            if mentions("project", text) or not (
                names.called(name) or name.lower() in given_names()
            ):
                return Subject("project", capitalised(name))
    return None


def _own_words(project: Subject) -> frozenset[str]:
    return stems(f"{project.name} project")
