"""The situations in which a fact will matter, as a dream's model noted them.

They only help to find the fact. They are never shown, and never become facts.
"""

from collections.abc import Collection, Sequence

from dormouse.memory import Fact, Note, mask
from dormouse.state import State

_MOST = 5
_LONGEST = 120


class Situations:
    def __init__(self, state: State) -> None:
        self._state = state

    def save(self, fact: Fact, situations: Sequence[str]) -> None:
        lines = [line for said in situations if (line := " ".join(mask(said).split())[:_LONGEST])]
        if lines:
            with self._state.transaction() as db:
                db.execute(
                    "REPLACE INTO situations (fact, text) VALUES (?, ?)",
                    (fact.id, "\n".join(lines[:_MOST])),
                )

    def of(self, note: Note) -> dict[str, str]:
        """By fact id, one situation to a line."""
        query = "SELECT text FROM situations WHERE fact = ?"
        current = (fact.id for fact in note.facts if fact.status == "current" and fact.sources)
        return {id: row["text"] for id in current for row in self._state.rows(query, (id,))}

    def keep_only(self, facts: Collection[str]) -> None:
        with self._state.transaction() as db:
            gone = [(id,) for (id,) in db.execute("SELECT fact FROM situations") if id not in facts]
            db.executemany("DELETE FROM situations WHERE fact = ?", gone)
