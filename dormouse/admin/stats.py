"""How much is stored, and what the models have cost this month."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from dormouse.home import Home
from dormouse.lang.format import spoken_money, spoken_number
from dormouse.lang.translation import N_, _, ngettext
from dormouse.llm import MonthlySpend, Spend
from dormouse.notes import lessons
from dormouse.notes.authors import agent_of

_PURPOSES = {"chat": N_("Chat"), "dream": N_("Dream"), "routine": N_("Routine")}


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
        said = ngettext("Messages: {count} on {n} day", "Messages: {count} on {n} days", self.days)
        said = said.format(count=spoken_number(self.messages), n=spoken_number(self.days))
        facts = {
            name: ngettext("{n} fact", "{n} facts", n).format(n=spoken_number(n))
            for name, n in self.agents.items()
        }
        agents = ", ".join(f"{name} ({count})" for name, count in facts.items())
        size = (
            f"{spoken_number(self.bytes / 1e6, 1)} MB"
            if self.bytes >= 1e6
            else f"{self.bytes / 1e3:.0f} kB"
        )
        return [
            _("{said}, from {first_day} to {last_day}").format(
                said=said, first_day=self.first_day, last_day=self.last_day
            )
            if self.days
            else said,
            _(
                "Facts: {current} current, {superseded} superseded, {pending} waiting for review"
            ).format(
                current=spoken_number(self.facts),
                superseded=spoken_number(self.superseded),
                pending=spoken_number(self.pending),
            ),
            _(
                "Notes: {notes} (people {people}, projects {projects}, documents {documents})"
            ).format(
                notes=spoken_number(self.notes),
                people=spoken_number(self.people),
                projects=spoken_number(self.projects),
                documents=spoken_number(self.documents),
            ),
            _("Standing rules: {rules}").format(rules=spoken_number(self.rules)),
            _("Lessons: {lessons} in use, {quarantined} quarantined").format(
                lessons=spoken_number(self.lessons), quarantined=spoken_number(self.quarantined)
            ),
            _("Open tasks: {open_tasks}").format(open_tasks=spoken_number(self.open_tasks)),
            *([_("Agents: {agents}").format(agents=agents)] if agents else []),
            _("Changes on record: {changes}").format(changes=spoken_number(self.changes)),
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
        bytes=sum(stamp[1] for stamp in files.values()),
    )


def describe_spend(statement: MonthlySpend) -> list[str]:
    """The statement in plain lines, the same for the chat and the terminal."""
    lines = [
        _("{month}: {spent} of {ceiling} spent, {today} of it today.").format(
            month=statement.month,
            spent=_dollars(statement.spent_usd),
            ceiling=_dollars(statement.ceiling_usd),
            today=_dollars(statement.today_usd),
        ),
        *map(_spend_line, statement.lines),
    ]
    if statement.unconfirmed_usd:
        lines.append(
            _(
                "{cost} is counted at its worst case, because its real cost was never reported. "
                "The bill may be lower."
            ).format(cost=_dollars(statement.unconfirmed_usd))
        )
    if statement.dreams_paused:
        lines.append(_("Paid dreams are paused until next month, or until the ceiling is raised."))
    else:
        lines.append(
            _("One dream may spend up to {cost}.").format(cost=_dollars(statement.dream_cap_usd))
        )
    return lines


def _spend_line(spend: Spend) -> str:
    if spend.purpose == "carried":
        return _("Carried over from a lost database: {cost}").format(cost=_dollars(spend.usd))
    return ngettext(
        "{purpose} with {model}: {cost} for {n} request ({sent} tokens in, {received} out)",
        "{purpose} with {model}: {cost} for {n} requests ({sent} tokens in, {received} out)",
        spend.requests,
    ).format(
        purpose=_(_PURPOSES.get(spend.purpose, spend.purpose)),
        model=spend.model,
        cost=_dollars(spend.usd),
        n=spoken_number(spend.requests),
        sent=spoken_number(spend.input_tokens),
        received=spoken_number(spend.output_tokens),
    )


def _dollars(usd: float) -> str:
    return f"${spoken_number(usd, 4)}" if 0 < usd < 0.01 else spoken_money(usd)
