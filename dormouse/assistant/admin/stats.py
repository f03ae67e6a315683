"""How much is stored."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from dormouse.assistant.format import counted
from dormouse.assistant.home import Home
from dormouse.assistant.notes import lessons
from dormouse.assistant.notes.authors import agent_of


@dataclass(frozen=True)
class Stats:
    messages: int
    days: int
    first_day: date | None
    last_day: date | None
    notes: int
    people: int
    projects: int
    documents: int
    facts: int
    """The current ones, rules, lessons and tasks among them."""
    superseded: int
    pending: int
    rules: int
    lessons: int
    quarantined: int
    open_tasks: int
    agents: dict[str, int]
    """For each agent, the current facts in its folder."""
    changes: int
    bytes: int
    """Of markdown."""

    def lines(self) -> list[str]:
        span = f", from {self.first_day} to {self.last_day}" * bool(self.days)
        agents = ", ".join(f"{name} ({counted(n, 'fact')})" for name, n in self.agents.items())
        size = f"{self.bytes / 1e6:,.1f} MB" if self.bytes >= 1e6 else f"{self.bytes / 1e3:.0f} kB"
        return [
            f"Messages: {self.messages:,} on {counted(self.days, 'day')}{span}",
            f"Facts: {self.facts:,} current, {self.superseded:,} superseded, "
            f"{self.pending:,} waiting for review",
            f"Notes: {self.notes:,} (people {self.people:,}, projects {self.projects:,}, "
            f"documents {self.documents:,})",
            f"Standing rules: {self.rules:,}",
            f"Lessons: {self.lessons:,} in use, {self.quarantined:,} quarantined",
            f"Open tasks: {self.open_tasks:,}",
            *([f"Agents: {agents}"] if agents else []),
            f"Changes on record: {self.changes:,}",
            f"Markdown: {size}",
        ]


def stats(home: Home) -> Stats:
    memory = home.memory
    notes = [note for note in memory.notes.all() if not note.generated]
    facts = [fact for note in notes for fact in note.facts]
    current = [fact for fact in facts if fact.status == "current"]
    statuses = Counter(fact.status for fact in facts)
    learned = Counter(lesson.status for lesson in lessons.listed(home))
    said = {day: n for day in memory.journal.days() if (n := len(memory.journal.day(day).latest))}
    agents = {agent: 0 for note in notes if (agent := agent_of(note.path))}
    agents |= Counter(agent for fact in current if (agent := agent_of(fact.path)))
    files = memory.tree.note_files() | memory.tree.journal_files()
    return Stats(
        messages=sum(said.values()),
        days=len(said),
        first_day=min(said, default=None),
        last_day=max(said, default=None),
        notes=len(notes),
        people=len(memory.notes.people()),
        projects=sum(note.is_project for note in notes),
        documents=sum(note.origin == "document" for note in notes),
        facts=len(current),
        superseded=statuses["superseded"],
        pending=statuses["pending"],
        rules=len(memory.notes.standing().rules),
        lessons=learned["current"],
        quarantined=learned["quarantined"],
        open_tasks=sum(fact.done is False for fact in current),
        agents=agents,
        changes=memory.history.count(),
        bytes=sum(size for _, size, _ in files.values()),
    )
