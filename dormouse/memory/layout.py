"""Where things go in the tree, and what a new note starts as."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

import regex

from dormouse.lang.encoding import digest, one_line
from dormouse.lang.translation import N_
from dormouse.memory.formats.header import Value, write_field
from dormouse.memory.formats.markup import escape_all

INDEX = "MEMORY.md"
AGENTS = "agent-memory"
PERSON = "profile-person"
TOPICS = ("feedback", "project", "reference", "note", "user")
LIFETIMES = {"feedback": 365, "user": 180, "reference": 180, "agent": 90, "note": 30, "project": 30}

# Always English in a file. They are translated only where they are shown.
HISTORY = N_("History")
PENDING = N_("Pending review")
EVIDENCE = N_("Evidence trail")
WHO = N_("Who they are")
ADDRESS = N_("How to address")
THREADS = N_("Active threads")
PATTERNS = N_("Past patterns")
SENSITIVITIES = N_("Sensitivities")
SECTIONS = (WHO, ADDRESS, THREADS, PATTERNS, SENSITIVITIES, EVIDENCE, PENDING, HISTORY)
"""The headings that Dormouse knows, in the order in which it writes them."""

_TALLY = re.compile(r"tallies/(?:\d{4}-\d\d|targets)\.md")
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


@dataclass(frozen=True)
class Place:
    """A note, which need not exist yet, and the section of it that new facts go to."""

    path: str
    name: str
    type: str
    section: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""

    def skeleton(self, **more: Value) -> str:
        """The text that the note starts with, with `more` in its frontmatter."""
        fields: dict[str, Value] = {
            "name": self.name,
            "description": self.description,
            "type": self.type,
            "aliases": self.aliases,
            **more,
        }
        header = "".join(f"{write_field(key, value)}\n" for key, value in fields.items() if value)
        return f"---\n{header}---\n\n# {escape_all(one_line(self.name))}\n"


RULES = Place("procedural/rules.md", "Standing rules", "rules")
LESSONS = Place("procedural/lessons.md", "Lessons", "lessons")
TASKS = Place("semantic/note/tasks.md", "Tasks", "tasks")
TARGETS = Place("tallies/targets.md", "Targets", "tally")


def tally(day: date) -> Place:
    """The note of one month's records."""
    return Place(f"tallies/{day.isoformat()[:7]}.md", f"Records of {day.isoformat()[:7]}", "tally")


def is_tally(path: str) -> bool:
    """Its bullets are records or targets: edited like facts, but neither listed nor recalled."""
    return bool(_TALLY.fullmatch(path))


def slug(name: str) -> str:
    """A file name that is safe on every platform, in the name's own alphabet."""
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", unicodedata.normalize("NFC", name.lower()))
    short = "-".join(words).encode()[:100].decode(errors="ignore").rstrip("-")
    return f"{short}-note" if _RESERVED_ON_WINDOWS.fullmatch(short) else short or digest(name)


def owner(name: str | None = None) -> Place:
    return Place(f"profile_{slug(name or 'owner')}.md", name or "Owner", "profile")


def person(name: str, aliases: tuple[str, ...] = ()) -> Place:
    return Place(f"profile/{slug(name)}.md", name, PERSON, WHO, aliases)


def topic(type: str, name: str) -> Place:
    """`type` is one of TOPICS."""
    if type not in TOPICS:
        raise ValueError(f"not a kind of topic: {type!r}")
    return Place(f"semantic/{type}/{slug(name)}.md", name, type)


def agent(name: str, subject: str = "notes") -> Place:
    return Place(f"{AGENTS}/{slug(name)}/{slug(subject)}.md", subject.capitalize(), "agent")


def type_of(path: str) -> str:
    """The type of a note that states none."""
    match path.split("/"):
        case ["profile", _, *_]:
            return PERSON
        case [name] if name.startswith("profile_"):
            return "profile"
        case ["semantic", type, _, *_] if type in TOPICS:
            return type
        case ["procedural", *_]:
            return "procedure"
        case ["agent-memory", *_]:
            return "agent"
    return "note"
