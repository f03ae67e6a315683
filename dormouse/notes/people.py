"""People: showing what is known about one, and proposing facts about them after a session."""

from dataclasses import dataclass
from datetime import date, timedelta

from dormouse.dream import notice_people
from dormouse.errors import NotFoundError
from dormouse.home import Home
from dormouse.lang.translation import _
from dormouse.memory import SESSION_GAP, Change, Note, layout, mask, sessions
from dormouse.notes import lately
from dormouse.notes.messages import CONVERSATION
from dormouse.recall import WatchList

_NOTICED_UNTIL = "people noticed until"


@dataclass(frozen=True)
class PersonFact:
    id: str
    section: str
    text: str
    said: date | None


@dataclass(frozen=True)
class PersonCard:
    name: str
    aliases: tuple[str, ...]
    path: str
    about: str
    facts: tuple[PersonFact, ...]
    lately: tuple[str, ...]
    """What the owner has just said of them, which no dream has read yet."""

    def lines(self) -> list[str]:
        lines = [f"{self.name} ({', '.join(self.aliases)})" if self.aliases else self.name]
        lines += [self.about] if self.about else []
        for section in dict.fromkeys(fact.section for fact in self.facts):
            lines.append(f"{_(section) if section in layout.SECTIONS else section}:")
            lines += [
                f"• {fact.text} ({fact.said})" if fact.said else f"• {fact.text}"
                for fact in self.facts
                if fact.section == section
            ]
        lately_said = [f"• {text}" for text in self.lately]
        return [*lines, f"{_(lately.TITLE)}:", *lately_said] if self.lately else lines


def who(home: Home, name: str) -> list[PersonCard]:
    """A card for each person who goes by `name`, or is that to the owner: two Sams get one each."""
    people, said = home.memory.notes.people(), [remark.text for remark in lately.remarks(home)]
    exact, first = home.memory.notes.named(name), name.casefold().split()
    found = [n for n in people if n in exact or n.name.casefold().split()[:1] == first]
    names = home.recall.names()
    found = found or [note for note in people if note.path in names.people_called(name)]
    if found:
        return [_card(n, [s for s in said if n.path in names.people_in(s)]) for n in found]
    if naming := tuple(filter(WatchList([(name, name)]).mentions, said)):
        return [PersonCard(name, (), "", "", (), naming)]
    known = ", ".join(note.name for note in people[:30]) or _("nobody yet")
    raise NotFoundError(
        _("I have no note on anyone called {name}. I know {known}.").format(name=name, known=known)
    )


def notice_ended_sessions(home: Home) -> list[Change]:
    """Propose facts about people from sessions that have just ended. Cheap when none has."""
    now = home.now()
    since = float(home.state.value(_NOTICED_UNTIL) or 0)
    days = (home.memory.journal.day(now.date() - timedelta(n)) for n in (1, 0))
    said = [m for day in days for m in day.messages if m.conversation == CONVERSATION]
    noticed = []
    for session in sessions(message for message in said if message.time.timestamp() > since):
        ended = session[-1].time.timestamp()
        if now.timestamp() - ended > SESSION_GAP.total_seconds():
            noticed += notice_people(home.memory, session, now, home.settings.owner_name)
            home.state.set_value(_NOTICED_UNTIL, str(ended))
    return noticed


def _card(note: Note, said: list[str]) -> PersonCard:
    facts = (PersonFact(f.id, f.section or layout.WHO, mask(f.text), f.said) for f in note.facts)
    about = " ".join([note.description, *note.prose]).strip()
    return PersonCard(note.name, note.aliases, note.path, mask(about)[:1000], (*facts,), (*said,))
