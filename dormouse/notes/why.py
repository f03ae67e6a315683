"""Why the assistant said something: what was recalled for a reply, and the owner's ratings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from dormouse.errors import NotFoundError
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.translation import _
from dormouse.memory import Message, mask
from dormouse.notes import facts


@dataclass(frozen=True)
class Recalled:
    id: str
    text: str
    day: date | None
    path: str
    words: str | None
    """For a fact, the message that it came from."""
    is_fact: bool
    superseded: bool = False

    @property
    def provenance(self) -> str:
        parts = [str(self.day or _("undated")), self.path]
        return " · ".join([*parts, _("superseded")] if self.superseded else parts)


@dataclass(frozen=True)
class Explanation:
    reply: str
    """The reply's id in the journal."""
    question: str
    recalled: tuple[Recalled, ...]
    """Best first. Leaves out deleted items, and messages that a listed fact already quotes."""

    def lines(self) -> list[str]:
        ending = ":" if self.recalled else (" nothing.")
        lines = [f"For “{shortened(self.question, 100)}” I recalled{ending}"]
        for hit in self.recalled:
            lines += [f"{hit.id}  {hit.provenance}", f"  {shortened(hit.text, 300)}"]
            lines += [f"  Said as: {shortened(hit.words, 300)}"] if hit.words else []
        return lines


def record(home: Home, reply: str, question: Message, hits: Sequence[str]) -> None:
    with home.state.transaction() as db:
        db.execute(
            "INSERT OR REPLACE INTO answers (reply, question, day, hits) VALUES (?, ?, ?, ?)",
            (reply, question.id, question.day.isoformat(), " ".join(hits)),
        )


def explain(home: Home, reply: str | None = None) -> Explanation:
    """For one reply, named by its own id or its question's; by default for the latest."""
    reply, question, hits = _answer(home, reply)
    saved = {id: fact for id in hits if (fact := home.memory.notes.fact(id))}
    quoted = {source.id for fact in saved.values() for source in fact.sources[:1]}
    recalled = []
    for id in hits:
        if fact := saved.get(id):
            source = home.memory.source(fact)
            words = mask(source.text) if source else None
            over = fact.status == "superseded"
            recalled.append(Recalled(id, mask(fact.text), fact.said, fact.path, words, True, over))
        elif id not in quoted and (passage := home.recall.passage(id)):
            recalled.append(Recalled(id, passage.text, passage.day, passage.path, None, False))
    return Explanation(reply, mask(question), tuple(recalled))


def rate(home: Home, reply: str | None, hit: str, *, useful: bool) -> None:
    """Rank one recalled item higher or lower for similar questions."""
    question, hits = _answer(home, reply)[1:]
    if hit not in hits or not question:
        raise NotFoundError(
            _("{hit} was not recalled for that reply. /why lists what was.").format(hit=hit)
        )
    home.recall.rate(question, hit, useful, [other for other in hits if other != hit])


def correct(home: Home, hit: str, text: str) -> facts.Saved:
    """Save `text` in place of the fact `hit`, or of the one fact that came from message `hit`."""
    wrong = [
        fact
        for fact in home.memory.notes.facts()
        if fact.status != "superseded" and hit in (fact.id, *(source.id for source in fact.sources))
    ]
    return facts.correct(home, wrong[0].id, text) if len(wrong) == 1 else facts.remember(home, text)


def replies_using(home: Home, ids: Collection[str]) -> set[str]:
    rows = home.state.rows("SELECT reply, hits FROM answers")
    return {row["reply"] for row in rows if any(id in row["hits"] for id in ids)}


def _answer(home: Home, reply: str | None) -> tuple[str, str, list[str]]:
    rows = home.state.rows(
        "SELECT * FROM answers WHERE ?1 IS NULL OR ?1 IN (reply, question)"
        " ORDER BY number DESC LIMIT 1",
        (reply,),
    )
    if not rows:
        raise NotFoundError(_("I have no such answer on record. Ask me something first."))
    row = rows[0]
    question = home.memory.journal.get(row["question"], date.fromisoformat(row["day"]))
    return row["reply"], question.text if question else "", row["hits"].split()
