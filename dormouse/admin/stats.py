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
        values = {k: spoken_number(v) if isinstance(v, int) else v for k, v in vars(self).items()}
        values["agents"] = ", ".join(
            ngettext("{name} ({n} fact)", "{name} ({n} facts)", n).format(name=name, n=n)
            for name, n in self.agents.items()
        )
        size = spoken_number(self.bytes / 1e6, 1) + " MB"
        said = ngettext(
            "Messages: {messages} on {days} day", "Messages: {messages} on {days} days", self.days
        )
        lines = [
            f"{said}, " + _("from {first_day} to {last_day}") if self.days else said,
            _("Facts: {facts} current, {superseded} superseded, {pending} waiting for review"),
            _("Notes: {notes} (people {people}, projects {projects}, documents {documents})"),
            _("Standing rules: {rules}"),
            _("Lessons: {lessons} in use, {quarantined} quarantined"),
            _("Open tasks: {open_tasks}"),
            *([_("Agents: {agents}")] if self.agents else []),
            _("Changes on record: {changes}"),
            f"Markdown: {size}" if self.bytes >= 1e6 else f"Markdown: {self.bytes / 1e3:.0f} kB",
        ]
        return [line.format_map(values) for line in lines]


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
    usd = {k.removesuffix("_usd"): _dollars(v) for k, v in vars(statement).items() if "_usd" in k}
    total = _("{month}: {spent} of {ceiling} spent, {today} of it today.")
    unconfirmed = _(
        "{unconfirmed} is counted at its worst case, because its real cost was never reported. "
        "The bill may be lower."
    )
    paused = _("Paid dreams are paused until next month, or until the ceiling is raised.")
    return [
        total.format(month=statement.month, **usd),
        *map(_spend_line, statement.lines),
        *([unconfirmed.format(**usd)] if statement.unconfirmed_usd else []),
        paused
        if statement.dreams_paused
        else _("One dream may spend up to {dream_cap}.").format(**usd),
    ]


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
