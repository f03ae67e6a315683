"""A routine is a note under memory/routines/. When it is next due is worked out from its runs."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime, timedelta

from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.dates import Schedule, TimingError, read_schedule, spoken
from dormouse.lang.encoding import digest, split_lines, storable
from dormouse.lang.format import quoted, shortened
from dormouse.lang.translation import N_, _
from dormouse.memory import Change, Note, changes
from dormouse.memory.changes import FileEdit, HeaderEdit
from dormouse.memory.formats.header import write_field
from dormouse.memory.secrets import MASK, PLACEHOLDER, Secrets
from dormouse.notes import facts
from dormouse.web import links_in

FOLDER = "routines"
NO_LINKS = N_("Reading links is turned off. Set read_links to true to watch a page.")
_LONGEST = 4000
_ROW = "SELECT * FROM routines WHERE id = ? AND words = ?"
# A time further ahead than this was recorded by a wrong clock. A smaller step back repeats nothing.
_CLOCK_WAS_WRONG = timedelta(days=2)


@dataclass(frozen=True)
class Routine:
    id: str
    note: Note
    text: str
    """With placeholders for secrets."""
    schedule: Schedule | None
    """From its next run on. None if it is paused, finished or has a problem."""
    next: datetime | None
    problem: str = ""

    @property
    def when(self) -> str:
        return self.note.value("when")

    @property
    def watch(self) -> str:
        return self.note.value("watch")

    @property
    def paused(self) -> bool:
        return self.note.flag("paused")

    @property
    def title(self) -> str:
        return quoted(shortened(PLACEHOLDER.sub(MASK, self.text), 80))


def exist(home: Home) -> bool:
    return bool(_notes(home))


def routines(home: Home) -> list[Routine]:
    """Soonest first. A note that is new, or was edited by hand, is scheduled from now."""
    found = (_routine(home, id, note) for id, note in _notes(home).items())
    return sorted(found, key=lambda each: (not each.next, each.next and each.next.timestamp()))


def get(home: Home, id: str) -> Routine:
    if note := _notes(home).get(id):
        return _routine(home, id, note)
    raise NotFoundError(
        _("There is no routine {id}. List the routines to see their ids.").format(id=id)
    )


def writing(
    home: Home, when: str, text: str, watch: str = "", old: Routine | None = None
) -> tuple[Change, Schedule]:
    """The change that makes a routine or rewrites `old`. With no `when`, that keeps its time."""
    if not (text := storable(text).strip()) or len(text) > _LONGEST:
        raise RefusedError(
            _("Say what the routine should do, in at most {n} characters.").format(n=_LONGEST)
        )
    if watch and not home.settings.read_links:
        raise RefusedError(_(NO_LINKS))
    if old and not when:
        when, schedule = old.when, old.schedule or read_schedule(old.when, home.now())
    elif not (schedule := read_schedule(when, home.now())).rule:
        # "Tomorrow" would mean another day when the note is read after a restore.
        when = f"{schedule.moment(home.now().tzinfo).astimezone(home.now().tzinfo):%Y-%m-%d %H:%M}"
    return (_rewriting(old, when, text) if old else _making(home, when, text, watch)), schedule


def pausing(routine: Routine, *, paused: bool) -> Change:
    return changes.set_field(routine.note, "paused", paused)


def removing(routine: Routine) -> Change:
    edit = FileEdit(routine.note.path, routine.note.text, None)
    return Change(
        "remove", edit.path, _("Removed the routine {routine}").format(routine=routine.id), (edit,)
    )


def apply(home: Home, change: Change, author: str = "owner") -> None:
    """Make one of the changes above, and schedule its routine from now."""
    id = id_of(change.path)
    facts.apply(home, [change], author)
    with home.state.transaction() as db:
        if change.kind in ("create", "remove"):
            db.execute("DELETE FROM routines WHERE id = ?", (id,))
            db.execute("DELETE FROM watched_pages WHERE routine = ?", (id,))
        home.state.notices.clear(failure_key(id))
    routines(home)


def address(typed: str) -> str:
    """The page to watch, with its scheme."""
    links = links_in(typed) or links_in(f"{typed.strip()}/")
    if len(links) != 1 or len(typed.split()) != 1 or not links[0].lower().startswith("http"):
        raise RefusedError(_("Give one address to watch, such as https://example.org/tickets."))
    return links[0]


def addresses(text: str, watch: str) -> list[str]:
    """All that a routine may visit."""
    return list(dict.fromkeys(filter(None, [watch, *links_in(text)])))


def is_scheduled_as(home: Home, routine: Routine) -> bool:
    """False once the routine has been removed, or given another time."""
    return bool(home.state.rows(_ROW, (routine.id, digest(routine.when))))


def id_of(path: str) -> str:
    return path.removeprefix(f"{FOLDER}/").removesuffix(".md")


def failure_key(id: str) -> str:
    """Of the notice that stands while a routine is failing."""
    return f"routine {id}"


def timing(schedule: Schedule, now: datetime) -> str:
    first = spoken(schedule.moment(now.tzinfo).astimezone(now.tzinfo))
    message = _("{repeats}, next on {when}") if schedule.rule else _("once, on {when}")
    return message.format(repeats=schedule.wording(now.tzinfo), when=first)


def _making(home: Home, when: str, text: str, watch: str) -> Change:
    fields = {"type": "routine", "when": when, "watch": watch}
    header = (write_field(key, value) for key, value in fields.items() if value)
    content = "\n".join(["---", *header, "---", "", text, ""])
    id = f"r{digest(content, length=6)}"
    if home.memory.notes.get(path := f"{FOLDER}/{id}.md"):
        raise RefusedError(_("There is such a routine already: {id}.").format(id=id))
    return changes.create(path, content, _("Made the routine {id}").format(id=id))


def _rewriting(old: Routine, when: str, text: str) -> Change:
    note, secrets = old.note, Secrets()
    # A placeholder that names this very note would name nothing once it is rewritten.
    secrets.mask_note(note)
    text = PLACEHOLDER.sub(lambda found: secrets.values.get(found[0], found[0]), text)
    header = "".join(split_lines(note.text)[: note.header_lines])
    edits = (
        FileEdit(note.path, note.text, f"{header}\n{text}\n"),
        HeaderEdit(note.path, "when", write_field("when", when)),
    )
    return Change(
        "edit", note.path, _("Changed the routine {routine}").format(routine=old.id), edits
    )


def _notes(home: Home) -> dict[str, Note]:
    """It lists one folder only, since the bot asks every few seconds."""
    files = sorted(home.settings.memory_dir.glob(f"{FOLDER}/[!.]*.md"))
    paths = (f"{FOLDER}/{file.name}" for file in files)
    notes = (home.memory.notes.get(p) for p in paths if not home.memory.tree.original_of(p))
    return {id_of(n.path): n for n in notes if n and n.by_owner and n.type == "routine"}


def _routine(home: Home, id: str, note: Note) -> Routine:
    secrets, now = Secrets(), home.now()
    secrets.mask_note(note)
    text = secrets.mask("".join(split_lines(note.visible)[note.header_lines :]).strip())
    if note.problem or not text:
        return Routine(id, note, text, None, None, note.problem or _("It has no text."))
    try:
        row = _scheduled(home, id, note)
    except TimingError as error:
        return Routine(
            id, note, text, None, None, _("Its `when` is wrong. {why}").format(why=error)
        )
    schedule = None if row["paused"] else _remaining(home, row)
    next = schedule.moment(now.tzinfo).astimezone(now.tzinfo) if schedule else None
    return Routine(id, note, text, schedule, next)


def _scheduled(home: Home, id: str, note: Note) -> sqlite3.Row:
    """The routine's row, brought into line with its note."""
    when, paused, now = note.value("when"), note.flag("paused"), home.now()
    row = next(iter(home.state.rows(_ROW, (id, digest(when)))), None)
    if row and row["paused"] == paused:
        return row
    schedule = _schedule(row, row["start"]) if row else read_schedule(when, now)
    with home.state.transaction() as db:
        if not row:
            db.execute("UPDATE routine_runs SET following = NULL WHERE routine = ?", (id,))
        db.execute("UPDATE routine_runs SET failures = 0 WHERE routine = ?", (id,))
        start, since = schedule.start.isoformat(), int(now.timestamp())
        values = (id, digest(when), start, schedule.rule, paused, since)
        db.execute("INSERT OR REPLACE INTO routines VALUES (?, ?, ?, ?, ?, ?)", values)
        return home.state.rows(_ROW, (id, digest(when)))[0]


def _remaining(home: Home, row: sqlite3.Row) -> Schedule | None:
    """What is left after the last scheduled run, and after the last pause."""
    now = home.now()
    horizon = (now + _CLOCK_WAS_WRONG).timestamp()
    runs = home.state.rows(
        "SELECT following FROM routine_runs WHERE routine = ? AND following NOTNULL AND time <= ?"
        " ORDER BY time DESC, rowid DESC LIMIT 1",
        (row["id"], horizon),
    )
    if not (start := runs[0]["following"] if runs else row["start"]):
        return None
    schedule, since = _schedule(row, start), datetime.fromtimestamp(row["since"], now.tzinfo)
    return schedule.after(since) if row["since"] <= horizon else schedule


def _schedule(row: sqlite3.Row, start: str) -> Schedule:
    return Schedule(datetime.fromisoformat(start), row["rule"])
