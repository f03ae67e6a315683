"""Importing chat history into the journal."""

import pickle
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, tzinfo
from itertools import groupby

from dormouse.errors import RefusedError, StorageError, UnreadableError
from dormouse.home import Home
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _, ngettext
from dormouse.lang.words import fold
from dormouse.memory import Message, message_id
from dormouse.progress import Progress
from dormouse.transfer.importers.histories import HistoryFormat, read_history
from dormouse.transfer.importers.records import OwnAccount, Reading, Role, Said
from dormouse.transfer.importers.sources import SourceFile
from dormouse.transfer.imports.summary import FORGOTTEN, KNOWN, Tally

Person = tuple[str, str]
"""A speaker's name and account."""
Filed = tuple[int, Said]
"""A message with the number of its file. A repeat in another file is the same message."""
FormerNames = dict[tuple[int, str], set[str]]
"""By file and speaker."""

_NAMES_SHOWN = 8


class _Spool:
    """Messages kept on disk between reading and journalling.

    An export runs conversation by conversation and the journal day by day, and who the owner is may
    show only at the end. Sorting on disk lets each day be written once, in little memory.
    """

    def __init__(self, zone: tzinfo) -> None:
        self.count = 0
        self.people: Counter[Person] = Counter()
        """Messages by those who may or may not be the owner."""
        self.speakers: set[tuple[int, str]] = set()
        self._zone = zone
        # With no name, SQLite's file is private and is gone when the process is, however it ends.
        self.db = sqlite3.connect("")
        self.db.execute("PRAGMA journal_mode = OFF")
        self.db.execute("CREATE TABLE said (day, scope, filed)")
        self.db.execute("CREATE INDEX said_by_day ON said (day)")

    def add(self, file: int, said: Said) -> None:
        row = (_zoned(said.time, self._zone).toordinal(), said.id_scope, pickle.dumps((file, said)))
        try:
            self.db.execute("INSERT INTO said VALUES (?, ?, ?)", row)
        except sqlite3.OperationalError as error:
            problem = _(
                "The temporary folder cannot hold this import: {error}. Free some space, or "
                "set TMPDIR to a larger disk."
            )
            raise StorageError(problem.format(error=error)) from error
        self.count += 1
        self.speakers.add((file, said.speaker))
        if said.role is None:
            self.people[said.speaker, said.account] += 1

    def days(self, scope: str = "%") -> Iterator[tuple[date, list[Filed]]]:
        query = "SELECT day, filed FROM said WHERE scope LIKE ? ORDER BY day, rowid"
        for day, rows in groupby(self.db.execute(query, (scope,)), lambda row: row[0]):
            yield date.fromordinal(day), [pickle.loads(filed) for _, filed in rows]


def import_histories(
    home: Home,
    files: Sequence[tuple[SourceFile, HistoryFormat]],
    tally: Tally,
    progress: Progress,
    *,
    owner: str | None,
    day_first: bool | None,
    alone: bool,
) -> None:
    """If the files are `alone`, with no notes beside them, it is an error to read nothing."""
    accounts = {f"user{home.settings.owner_id}"}
    total, before = sum(entry.size for entry, _ in files), 0
    spool = _Spool(home.settings.zone)
    with closing(spool.db):
        with progress(_("Reading")) as tell:
            for number, (entry, history) in enumerate(files):
                tally.formats.append(history.name)
                reading = Reading(entry, day_first, lambda at: tell(before + at, total))  # noqa: B023
                for record in read_history(history, reading, named=len(files) > 1 or not alone):
                    if isinstance(record, Said):
                        spool.add(number, record)
                    elif isinstance(record, OwnAccount):
                        accounts.add(record.account)
                    else:
                        tally.skip(record)
                before += entry.size
        faults = [omission for omission in tally.skipped if omission.places]
        if faults and alone and not spool.count:
            problem = _("No message in {name} could be read. First, {places}: {reason}.")
            raise UnreadableError(
                problem.format(
                    name=files[0][0].path.name,
                    places=faults[0].places[0],
                    reason=_(faults[0].reason),
                )
            )
        people = spool.people
        owners = _named(people, owner) if owner else {p for p in people if p[1] in accounts}
        if people and not owners:
            tally.warnings.append(_how_to_name(people, owner))
        elif owners and not owner:
            names = ", ".join(sorted({speaker for speaker, _ in owners}))
            told = _("I take {names} to be you. If not, import it with --owner NAME.")
            tally.remarks.append(told.format(names=names))
        with progress("Counting" if tally.dry_run else _("Writing the journal")) as tell:
            done, doubted, former = 0, 0, _former_names(home, spool)
            for day, filed in spool.days():
                messages = _messages(home, day, filed, owners, former)
                journal_day(home, messages, tally, reassign=bool(owners))
                long = ((said.speaker, said.account) for _, said in filed if said.maybe_forwarded)
                doubted += sum(person in owners for person in long)
                tell(done := done + len(filed), spool.count)
    if doubted:
        tally.remarks.append(
            ngettext(
                "WhatsApp does not mark forwards, so what I learn from {n} long text "
                "that you sent will wait for your review.",
                "WhatsApp does not mark forwards, so what I learn from {n} long texts "
                "that you sent will wait for your review.",
                doubted,
            ).format(n=spoken_number(doubted))
        )


def _former_names(home: Home, spool: _Spool) -> FormerNames:
    """WhatsApp names a speaker as the address book does on the day of the export, and gives no ids.

    A speaker was renamed if most of what they said, up to some day, is already here under a name
    that their file lacks. One message alone may be a greeting that two people sent at midnight.
    """
    so_far: Counter[tuple[int, str]] = Counter()
    matches: defaultdict[tuple[int, str], list[set[str]]] = defaultdict(list)
    overlap: Counter[int] = Counter()
    renamed = set()
    for day, filed in spool.days("whatsapp"):
        speakers: defaultdict[tuple[datetime, str], set[tuple[int, str]]] = defaultdict(set)
        for message in home.memory.journal.day(day).messages:
            speakers[message.time.replace(tzinfo=None), message.text].add((-1, message.speaker))
        for file, said in filed:
            so_far[who := (file, said.speaker)] += 1
            earlier = {name for other, name in speakers[said.time, said.text] if other < file}
            speakers[said.time, said.text].add(who)
            overlap[file] += bool(earlier)
            if lacking := {name for name in earlier if (file, name) not in spool.speakers}:
                matches[who].append(lacking)
                if 2 * len(matches[who]) > so_far[who]:
                    renamed.add(who)
    return {who: set().union(*matches[who]) for who in renamed if overlap[who[0]] > 1}


def _messages(
    home: Home, day: date, filed: list[Filed], owners: set[Person], former: FormerNames
) -> list[Message]:
    zone, messages = home.settings.zone, []
    known = (
        {*home.memory.journal.day(day).latest, *home.memory.forgotten.ids()} if former else set()
    )
    repeats: Counter[tuple[int, str]] = Counter()
    for file, said in filed:
        first = _id(said, said.speaker, 1)
        repeats[file, first] += 1
        nth = 1 if said.key else repeats[file, first]
        earlier = (_id(said, name, nth) for name in former.get((file, said.speaker), ()))
        id = next((id for id in earlier if id in known), None) or _id(said, said.speaker, nth)
        known.add(id)
        role: Role = said.role or "other"
        if not said.role and (said.speaker, said.account) in owners:
            role = "forwarded" if said.maybe_forwarded else "owner"
        time, edited = _zoned(said.time, zone), said.edited and _zoned(said.edited, zone)
        speaker = said.speaker or home.owner
        messages.append(
            Message(id, said.conversation, time, speaker, role, said.text, edited=edited)
        )
    return sorted(messages, key=lambda message: message.time.timestamp())


def _id(said: Said, speaker: str, nth: int) -> str:
    """It rests on the time as it was written, so that the home's zone has no part in it."""
    written = said.time.astimezone(UTC) if said.time.tzinfo else said.time
    what = (said.key,) if said.key else (speaker, said.text.strip().replace("\r\n", "\n"))
    id = message_id(
        said.id_scope or said.conversation, written.isoformat(timespec="seconds"), *what
    )
    return id if nth == 1 else message_id(id, nth)


def _zoned(time: datetime, zone: tzinfo) -> datetime:
    """An offset says where the speaker was. UTC does not, so it takes the home's zone."""
    if time.tzinfo is None:
        return time.replace(tzinfo=zone)
    return time if time.utcoffset() else time.astimezone(zone)


def journal_day(home: Home, messages: list[Message], tally: Tally, *, reassign: bool) -> None:
    """Add one day's messages. With `reassign`, they also correct who is taken for the owner."""
    memory, journal = home.memory, home.memory.journal
    unique = {message.id: message for message in messages}
    with memory.tree.lock():
        new = journal.new(unique.values()) if tally.dry_run else journal.add(unique.values())
        old = unique.keys() - {message.id for message in new}
        forgotten = old & memory.forgotten.ids()
        stored = journal.day(messages[0].day).latest if old else {}
        revisions = []
        for id in sorted(old - forgotten):
            latest = stored[id].message if id in stored else journal.get(id, unique[id].day)
            if latest and (revision := _revision(latest, unique[id], reassign)):
                revisions.append(revision)
        if revisions and not tally.dry_run:
            journal.amend(revisions)
    tally.messages += len(new)
    tally.revised += len(revisions)
    tally.chars += sum(len(m.text) for m in (*new, *revisions) if not m.by_assistant)
    tally.skip(FORGOTTEN, len(forgotten))
    tally.skip(KNOWN, len(messages) - len(new) - len(revisions) - len(forgotten))


def _revision(latest: Message, found: Message, reassign: bool) -> Message | None:
    revised = latest
    is_newer = found.edited and (not latest.edited or found.edited > latest.edited)
    if is_newer and found.text != latest.text:
        revised = replace(revised, text=found.text, edited=found.edited)
    if reassign and (latest.by_owner, latest.is_passed_on) != (found.by_owner, found.is_passed_on):
        revised = replace(revised, origin=found.origin)
    return None if revised is latest else replace(revised, revision=latest.revision + 1)


def _named(people: Counter[Person], name: str) -> set[Person]:
    """Those with this name or account; failing that, with this first name."""
    exact = {who for who in people if fold(name) in map(fold, who)}
    found = exact or {who for who in people if fold(who[0]).split()[:1] == [fold(name)]}
    accounts = {account for _, account in found if account}
    if len({account or speaker for speaker, account in found}) > 1:
        choices = ", ".join(
            f"{account} ({who})" if account not in ("", who) else who
            for who, account in sorted(found)
        )
        problem = _("More than one speaker is called {name}. Give --owner one of: {choices}.")
        raise RefusedError(problem.format(name=name, choices=choices))
    return found | {person for person in people if person[1] in accounts}


def _how_to_name(people: Counter[Person], asked: str | None) -> str:
    names = dict.fromkeys(speaker for (speaker, _), _ in people.most_common(_NAMES_SHOWN))
    cause = (
        _("No speaker is called {asked}").format(asked=asked)
        if asked
        else _("I cannot tell which speaker is you")
    )
    return _(
        "{cause}, so nobody's words count as yours: they can be recalled, but become no facts. "
        "If you are one of them, run `dormouse import` on it again with --owner NAME. The "
        "speakers include: {names}."
    ).format(cause=cause, names=", ".join(names))
