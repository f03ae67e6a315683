"""Importing chat history into the journal."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from dormouse.assistant.home import Home
from dormouse.assistant.progress import Progress
from dormouse.assistant.transfer.imports.summary import FORGOTTEN, KNOWN, Tally
from dormouse.errors import RefusedError, UnreadableError
from dormouse.importers import (
    HistoryFormat,
    OwnAccount,
    ReadRequest,
    Said,
    SourceFile,
    Spool,
    read_history,
)
from dormouse.memory import Message

Person = tuple[str, str]
"""A speaker's name and account."""

_NAMES_SHOWN = 8


def import_histories(
    home: Home,
    files: Sequence[tuple[SourceFile, HistoryFormat]],
    tally: Tally,
    progress: Progress,
    *,
    owner: str | None,
    day_first: bool | None,
) -> None:
    accounts = {f"user{home.settings.owner_id}"}
    total, before = sum(entry.size for entry, _ in files), 0
    with closing(Spool(home.settings.zone)) as spool:
        with progress("Reading") as tell:
            for number, (entry, history) in enumerate(files):
                tally.formats.append(history.name)
                reading = ReadRequest(entry, day_first, lambda at: tell(before + at, total))  # noqa: B023
                for record in read_history(history, reading, named=len(files) > 1):
                    if isinstance(record, Said):
                        spool.add(record, number)
                    elif isinstance(record, OwnAccount):
                        accounts.add(record.account)
                    else:
                        tally.skip(record)
                before += entry.size
        faults = [omission for omission in tally.summary().skipped if omission.places]
        if faults and not spool.count:
            raise UnreadableError(
                f"No message in {files[0][0].path.name} could be read. "
                f"First, {faults[0].places[0]}: {faults[0].reason}."
            )
        owners = _named(spool, owner) if owner else {p for p in spool.people if p[1] in accounts}
        if spool.people and not owners:
            tally.warnings.append(_how_to_name(spool, owner))
        elif owners and not owner:
            names = ", ".join(sorted({speaker for speaker, _ in owners}))
            tally.remarks.append(f"I take {names} to be you. If not, import it with --owner NAME.")
        with progress("Counting" if tally.dry_run else "Writing the journal") as tell:
            done = 0
            for messages in spool.days(owners, home.owner):
                journal_day(home, messages, tally, reassign=bool(owners))
                tell(done := done + len(messages), spool.count)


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
    tally.chars += sum(len(m.text) for m in (*new, *revisions) if m.origin != "assistant")
    tally.skip(FORGOTTEN, len(forgotten))
    tally.skip(KNOWN, len(messages) - len(new) - len(revisions) - len(forgotten))


def _revision(latest: Message, found: Message, reassign: bool) -> Message | None:
    revised = latest
    is_newer = found.edited and (not latest.edited or found.edited > latest.edited)
    if is_newer and found.text != latest.text:
        revised = replace(revised, text=found.text, edited=found.edited)
    if reassign and {latest.origin, found.origin} == {"owner", "other"}:
        revised = replace(revised, origin=found.origin)
    return None if revised is latest else replace(revised, revision=latest.revision + 1)


def _named(spool: Spool, name: str) -> set[Person]:
    found = spool.called(name)
    accounts = {account for _, account in found if account}
    if len({account or speaker for speaker, account in found}) > 1:
        choices = ", ".join(
            f"{account} ({who})" if account not in ("", who) else who
            for who, account in sorted(found)
        )
        raise RefusedError(
            f"More than one speaker is called {name}. Give --owner one of: {choices}."
        )
    return found | {person for person in spool.people if person[1] in accounts}


def _how_to_name(spool: Spool, asked: str | None) -> str:
    names = dict.fromkeys(speaker for (speaker, _), _ in spool.people.most_common(_NAMES_SHOWN))
    cause = f"No speaker is called {asked}" if asked else "I cannot tell which speaker is you"
    return (
        f"{cause}, so nobody's words count as yours: they can be recalled, but become no facts. "
        f"If you are one of them, run `dormouse import` on it again with --owner NAME. "
        f"The speakers include: {', '.join(names)}."
    )
