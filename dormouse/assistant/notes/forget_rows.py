"""A forget's part in data/: every table and file there that can hold people's words."""

from dormouse.assistant import dreams
from dormouse.assistant.home import Home
from dormouse.memory import Erasure, Match, fingerprint


def plan(home: Home, erasure: Erasure) -> None:
    """Add the rows that the owner should see in a preview."""
    for (text,) in home.state.rows("SELECT text FROM reminders"):
        match = Match("reminder", fingerprint("reminder", text), text)
        if erasure.take(match, erasure.wording(text), text):
            erasure.ids.add(match.key)
    history = home.memory.history
    for record in history.among(history.matching(erasure.shows_in)):
        change = record.change
        if erasure.take(Match("change", change.id, change.summary), certain=True):
            erasure.ids.add(change.id)


def erase(home: Home, erasure: Erasure) -> None:
    """Carry out the plan, inside `Memory.erasing`."""
    with home.state.transaction() as db:
        db.create_function("shows", 1, erasure.shows_in)
        db.executemany("DELETE FROM reminders WHERE text = ?", zip(erasure.texts("reminder")))
        home.memory.history.erase([m.key for m in erasure.matches.values() if m.kind == "change"])
        db.execute("DELETE FROM buttons WHERE shows(arguments || ' ' || label)")
        db.execute("DELETE FROM situations WHERE shows(text)")
        db.execute("DELETE FROM notices WHERE shows(key || ' ' || text)")
        db.execute("DELETE FROM answers WHERE shows(reply || ' ' || question)")
        # The row stays, since it is what stops a second delivery of its update. One that is
        # waiting was in no preview.
        db.execute(
            "UPDATE inbox SET text = '', quote = '', speaker = '', file_name = ''"
            " WHERE (status != 'waiting' OR ?)"
            " AND shows(text || ' ' || quote || ' ' || speaker || ' ' || file_name)",
            (erasure.target.only is None,),
        )
        dreams.erase(home, erasure)
