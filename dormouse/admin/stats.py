"""How much is stored, and what the models have cost this month."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from dormouse.home import Home
from dormouse.lang.format import counted
from dormouse.llm import MonthlySpend, Spend
from dormouse.notes import lessons
from dormouse.notes.authors import agent_of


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
        span = f", from {self.first_day} to {self.last_day}" if self.days else ""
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
        documents=sum(note.is_document for note in notes),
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


def describe_spend(statement: MonthlySpend) -> list[str]:
    """The statement in plain lines, the same for the chat and the terminal."""
    lines = [
        f"{statement.month}: {_dollars(statement.spent_usd)} of {_dollars(statement.ceiling_usd)} "
        f"spent, {_dollars(statement.today_usd)} of it today.",
        *map(_spend_line, statement.lines),
    ]
    if statement.unconfirmed_usd:
        lines.append(
            f"{_dollars(statement.unconfirmed_usd)} is counted at its worst case, because its real "
            "cost was never reported. The bill may be lower."
        )
    if statement.dreams_paused:
        lines.append("Paid dreams are paused until next month, or until the ceiling is raised.")
    else:
        lines.append(f"One dream may spend up to {_dollars(statement.dream_cap_usd)}.")
    return lines


def _spend_line(spend: Spend) -> str:
    if spend.purpose == "carried":
        return f"Carried over from a lost database: {_dollars(spend.usd)}"
    return (
        f"{spend.purpose.capitalize()} with {spend.model}: {_dollars(spend.usd)} for "
        f"{counted(spend.requests, 'request')} "
        f"({spend.input_tokens:,} tokens in, {spend.output_tokens:,} out)"
    )


def _dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.01 else f"${usd:,.2f}"
