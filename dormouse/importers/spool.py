"""Messages parked on disk between reading and journalling.

An export runs conversation by conversation and the journal day by day, and who the owner is may
show only at the end. Sorting on disk lets each day be written once, in little memory.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from itertools import groupby

from dormouse.errors import StorageError
from dormouse.importers.records import Said
from dormouse.memory import Message, message_id
from dormouse.text.words import fold


class Spool:
    def __init__(self, zone: tzinfo) -> None:
        self.count = 0
        self.people: Counter[tuple[str, str]] = Counter()
        """Messages by (speaker, account), for those who may or may not be the owner."""
        self._zone = zone
        # With no name, SQLite's file is private and is gone when the process is, however it ends.
        self._db = sqlite3.connect("")
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute(
            "CREATE TABLE said (day, id, file, keyed, conversation, time, speaker, account, role,"
            " edited, text)"
        )
        self._db.execute("CREATE INDEX said_by_day ON said (day)")

    def add(self, said: Said, file: int) -> None:
        """`file` numbers the file that it is from: a repeat in another file is the same message."""
        # The id rests on the time as it was written, so that the home's zone has no part in it.
        written = said.time.astimezone(UTC) if said.time.tzinfo else said.time
        what = (said.key,) if said.key else (said.speaker, said.text.strip().replace("\r\n", "\n"))
        id = message_id(
            said.id_scope or said.conversation, written.isoformat(timespec="seconds"), *what
        )
        time, edited = self._zoned(said.time), said.edited and self._zoned(said.edited).isoformat()
        conversation, speaker, account, text = (
            words.encode(errors="replace").decode()
            for words in (said.conversation, said.speaker, said.account, said.text)
        )
        place = (time.date().isoformat(), id, file, bool(said.key), conversation, time.isoformat())
        try:
            self._db.execute(
                "INSERT INTO said VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*place, speaker, account, said.role, edited, text),
            )
        except sqlite3.OperationalError as error:
            raise StorageError(
                f"The temporary folder cannot hold this import: {error}. Free some space, or set "
                "TMPDIR to a larger disk."
            ) from error
        self.count += 1
        if said.role is None:
            self.people[speaker, account] += 1

    def called(self, name: str) -> set[tuple[str, str]]:
        """The people with this name or account; failing that, with this first name."""
        wanted = fold(name)
        exact = {who for who in self.people if wanted in (fold(who[0]), fold(who[1]))}
        return exact or {who for who in self.people if fold(who[0]).split()[:1] == [wanted]}

    def days(self, owners: set[tuple[str, str]], owner_name: str) -> Iterator[list[Message]]:
        rows = self._db.execute("SELECT * FROM said ORDER BY day, rowid")
        for _, day in groupby(rows, key=lambda row: row[0]):
            repeats: Counter[tuple[str, int]] = Counter()
            messages = []
            for _, id, file, keyed, conversation, time, speaker, account, role, edited, text in day:
                repeats[id, file] += 1
                nth = 1 if keyed else repeats[id, file]
                messages.append(
                    Message(
                        id=id if nth == 1 else message_id(id, nth),
                        conversation=conversation,
                        time=datetime.fromisoformat(time),
                        speaker=speaker or owner_name,
                        origin=role or ("owner" if (speaker, account) in owners else "other"),
                        text=text,
                        edited=datetime.fromisoformat(edited) if edited else None,
                    )
                )
            yield sorted(messages, key=lambda message: message.time.timestamp())

    def close(self) -> None:
        self._db.close()

    def _zoned(self, time: datetime) -> datetime:
        """An offset says where the speaker was. UTC does not, so it takes the home's zone."""
        if time.tzinfo is None:
            return time.replace(tzinfo=self._zone)
        return time if time.utcoffset() else time.astimezone(self._zone)
