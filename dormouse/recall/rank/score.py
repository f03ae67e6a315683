"""Scores the candidates as a weighted sum of their signals."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np

from dormouse.models.arrays import Flags, Floats, Integers
from dormouse.models.classifier import Intent
from dormouse.models.embedder import QueryEmbedding
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.passages import Passage
from dormouse.recall.index.queries import IndexReader
from dormouse.recall.query.names import Names, Successors
from dormouse.recall.query.question import Cue, Question
from dormouse.recall.rank.candidates import Candidates, gather, rows_replacing
from dormouse.recall.rank.feedback import Feedback
from dormouse.recall.rank.keywords import KeywordMatches
from dormouse.recall.rank.lasting import LastingStatement, lasting_statements
from dormouse.recall.rank.signals import MeasuredSignals, Signals, measure_signals

# The labelled histories hold no notes, identifiers or ratings, so these are set, not fitted.
SET_WEIGHTS = {
    "identifier": 3.0,
    "saved": 1.0,
    "still to do": 8.0,
    "generated": -4.0,
    "important": 1.5,
    "unconfirmed": -1.0,
    "superseded": -3.0,
    "true at the time asked": 3.0,
    "replaces a match": 1.0,
    "newer": 0.2,
    "latest, for a vague question": 9.0,
    "rated": 5.0,
    "recalled together": 0.7,
}
_MOST_RATED = 20
_SUCCESSOR_MARGIN = 0.1


@cache
def weights() -> Mapping[str, float]:
    """weights.json is written by benchmarks/recall_fit.py."""
    fitted: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return fitted | SET_WEIGHTS


@dataclass(frozen=True)
class Ranking:
    """Arrays have a value, or a row of values, for each candidate."""

    found: Candidates
    measured: MeasuredSignals
    rows: Integers
    names: tuple[str, ...]
    values: Floats
    """A column for each of the signals in `names`."""
    weight_of: Mapping[str, float]
    lasting: list[LastingStatement]
    threads: list[int]
    """The rows of the open threads, if the question asks for them."""

    @cached_property
    def weights(self) -> Floats:
        return np.array([self.weight_of[name] for name in self.names])

    @cached_property
    def scores(self) -> Floats:
        return np.round(self.values @ self.weights, 3)

    @cached_property
    def order(self) -> Integers:
        """The candidates' positions, best first."""
        return np.argsort(-self.scores, kind="stable")

    def holds(self, signal: str) -> Flags:
        if signal not in self.names:
            return np.zeros(len(self.rows), bool)
        held: Flags = self.values[:, self.names.index(signal)] > 0.5
        return held

    def explain(self, at: int) -> tuple[float, dict[str, float]]:
        """A candidate's score, and what each signal adds to it."""
        added = zip(self.names, (self.values[at] * self.weights).tolist(), strict=True)
        return float(self.scores[at]), {name: share for name, share in added if share}


@dataclass(frozen=True)
class RankedQuery:
    """A question and its ranking. Valid only while `index`, a read transaction, is open."""

    question: Question
    embedding: QueryEmbedding | None
    ranking: Ranking | None
    """None if there is nothing to rank."""
    columns: PassageColumns
    index: IndexReader
    names: Names
    work: Flags | None = None
    """Which slots are work notes, for an agent's question that may also find personal ones."""

    def passages(self, rows: Sequence[int]) -> list[Passage]:
        return [self.names.with_outdated_mark(passage) for passage in self.index.passages(rows)]


def rank(
    question: Question,
    embedding: QueryEmbedding | None,
    matched: KeywordMatches,
    columns: PassageColumns,
    index: IndexReader,
    feedback: Feedback,
    names: Names,
    allows: Callable[[Passage], bool] | None = None,
) -> Ranking | None:
    """None if no candidate is allowed."""
    successors = names.successors
    rated = feedback.ratings_for(question.text, embedding)
    strongest = sorted(rated, key=rated.__getitem__, reverse=True)[:_MOST_RATED]
    lifted = index.rows_of([id.partition(".")[0] for id in strongest if rated[id] > 0])
    lasting = lasting_statements(question, embedding, matched, columns)
    lifted += columns["row"][[statement.slot for statement in lasting]].tolist()
    asks_for_threads = embedding and embedding.is_for(Intent.THREADS)
    threads = index.rows_of(names.threads) if asks_for_threads else []
    found = gather(
        question, embedding, matched, columns, index, lifted + threads, successors, allows
    )
    if found is None:
        return None
    measured = measure_signals(question, embedding, found, columns, index)
    rows, signals = columns["row"][found.slots], dict(measured.signals)
    co_recalled = feedback.co_recalled()
    if rated or co_recalled:
        ids = index.ids(rows.tolist())
        leading = (ids[at] for at in np.argsort(-found.rough)[:3])
        partners = {partner for id in leading for partner in co_recalled.get(id, ())}
        signals["rated"] = np.array([rated.get(id, 0.0) for id in ids])
        signals["recalled together"] = np.array([id in partners for id in ids])

    def weighed(signals: Signals) -> Ranking:
        values = np.array(list(signals.values()), np.float32).T
        return Ranking(found, measured, rows, tuple(signals), values, weights(), lasting, threads)

    ranking = weighed(signals)
    if not successors or Cue.PAST in question.cues or signals["true at the time asked"].any():
        return ranking
    return weighed(signals | {"replaces a match": _lifts(rows, ranking.scores, successors, index)})


def _lifts(rows: Integers, scores: Floats, known: Successors, index: IndexReader) -> Floats:
    """The score that each current fact needs to rank just above everything that it replaced."""
    wanted = scores.copy()
    for at, row in rows_replacing(rows, scores, known, index):
        wanted[rows == row] = wanted[rows == row].clip(scores[at] + _SUCCESSOR_MARGIN)
    return wanted - scores
