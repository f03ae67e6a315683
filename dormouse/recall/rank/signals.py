"""The second pass: the signals of relevance for each candidate.

A passage's score is the sum of its signals, each times its weight in weights.json.
"""

import re
from dataclasses import dataclass

import numpy as np

from dormouse.models.arrays import Flags, Floats, unit
from dormouse.models.embedder import QueryEmbedding
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.passages import FIRST_PERSON, THREAD_BITS, Trait
from dormouse.recall.index.queries import IndexReader
from dormouse.recall.query.question import Cue, Question
from dormouse.recall.rank.candidates import Candidates, Turns
from dormouse.recall.rank.keywords import recency

Signals = dict[str, Floats | Flags]

_SAME_WORD = np.float32(0.65)  # about what a word scores against itself in another sentence
_EXACT_MATCH_FLOOR = np.float32(0.4)
_SIGN_LOSS = 0.8  # the cosine between a vector and its signs
_WORDS_AT_ONCE = 256  # so that their unpacked bits stay in the processor's cache
_GREETING = r"(?:,|\b(?:hey|hi|hello|thanks|thank you|wow|oh|yeah|yes|bye|congrats|sorry))\s*"


@dataclass(frozen=True)
class MeasuredSignals:
    signals: Signals
    coverage: Floats
    """The share of the question's words that each passage matches, from 0 to about 0.8."""
    exact: Floats
    """The same for exact matches alone, from 0 to 1."""


def measure_signals(
    question: Question,
    embedding: QueryEmbedding | None,
    found: Candidates,
    columns: PassageColumns,
    index: IndexReader,
) -> MeasuredSignals:
    turns = Turns(columns["turn"][found.slots])
    shares = np.sqrt([keyword.weight for keyword in found.keywords] or [1.0], dtype=np.float32)
    shares /= shares.sum()
    exact = np.zeros((len(found.slots), len(shares)), np.float32)
    for column, keyword in enumerate(found.keywords):
        exact[:, column] = np.isin(found.slots, keyword.slots, kind="table")
    similarity = _word_similarity(embedding, found, columns, index)
    # Where there is no vector to compare, an exact match gets a fixed score.
    # The floor rises with a model whose cosines run higher, or a similar word would beat the same.
    floor = _EXACT_MATCH_FLOOR / min(1.0, embedding.scale if embedding else 1.0)
    matches = np.maximum(similarity, exact * np.where(similarity == 0, _SAME_WORD, floor))
    signals = {
        **_word_matches(found, matches, exact, shares, turns),
        **_similarity(embedding, found, turns, columns),
        **_informativeness(question, found, turns, columns),
        **_who(question, found, turns, columns, index),
        **_when(question, found, columns),
        **_status(question, found, columns),
    }
    return MeasuredSignals(signals, matches @ shares, exact @ shares)


def _word_similarity(
    embedding: QueryEmbedding | None, found: Candidates, columns: PassageColumns, index: IndexReader
) -> Floats:
    """For each passage and each word of the question, the cosine of the passage's nearest word."""
    similarity = np.zeros((len(found.slots), max(1, len(found.keywords))), np.float32)
    if embedding is None:
        return similarity
    width = len(embedding.vector)
    stored = index.word_signs(columns["vector"][found.slots].tolist())
    counts = np.array([len(signs) for signs in stored]) // -(-width // 8)
    if counts.any():
        nothing = np.zeros(width)
        wanted = [embedding.words.get(k.term, nothing) for k in found.keywords] or [
            embedding.vector
        ]
        asked = (np.array(wanted).T / (_SIGN_LOSS * width**0.5)).astype(np.float32)
        packed = np.frombuffer(b"".join(stored), np.uint8).reshape(counts.sum(), -1)
        pieces = (packed[at : at + _WORDS_AT_ONCE] for at in range(0, len(packed), _WORDS_AT_ONCE))
        sums = [np.unpackbits(p, axis=1, count=width).astype(np.float32) @ asked for p in pieces]
        starts = (np.cumsum(counts) - counts)[counts > 0]
        # A bit of 0 or 1 stands for a sign of -1 or 1.
        nearest = np.maximum.reduceat(np.concatenate(sums), starts)
        similarity[counts > 0] = 2 * nearest - asked.sum(axis=0)
    return similarity


def _word_matches(
    found: Candidates, matches: Floats, exact: Floats, shares: Floats, turns: Turns
) -> Signals:
    """A question's words are often spread over several turns, each of which has only some."""
    usual = np.median(matches, axis=0) * len(matches) / (len(matches) + 20)
    above = (matches - usual).clip(0)
    strong = (above / above.max(axis=0).clip(0.1)) ** 2
    others = matches * (1 - exact)
    return {
        "keywords": found.bm25,
        "exact words": exact @ shares,
        "identifier": found.literal,
        "words, strongly": strong @ shares,
        "similar words": others @ shares,
        "similar words nearby": turns.best(others, -1, 0, 1) @ shares,
        "words in the exchange": turns.best(matches, -1, 0) @ shares,
        "words nearby": turns.best(matches, -2, -1, 0, 1, 2) @ shares,
        "words leading up": turns.best(strong, -4, -3, -2, -1, 0) @ shares,
        "words in the session": turns.best_in_thread(matches) @ shares,
    }


def _similarity(
    embedding: QueryEmbedding | None, found: Candidates, turns: Turns, columns: PassageColumns
) -> Signals:
    vectors, usual = found.vectors, columns.mean_vector()
    distinct = np.where(columns.embedded[found.slots, None], unit(vectors - usual), 0)
    # What resembles the first hits may share no word with the question.
    best = np.argsort(-found.rough, kind="stable")[:5]
    first_hits = unit(np.exp((found.rough[best] - found.rough[best[0]]) / 2) @ distinct[best])
    like_the_best = (distinct @ first_hits).clip(0)
    topic = np.zeros_like(usual)
    if embedding and len(topic):
        for keyword in found.keywords:
            topic += keyword.weight * embedding.words.get(keyword.term, 0)
        topic = unit(topic) + embedding.vector / 2
    on_topic = distinct @ unit(topic)
    return {
        "meaning": on_topic,
        "meaning of the session": turns.best_in_thread(on_topic.clip(0)),
        "session like the best": turns.best_in_thread(like_the_best),
        "follows one like the best": turns.best(like_the_best, -1),
        "small talk": vectors @ usual,
    }


def _informativeness(
    question: Question, found: Candidates, turns: Turns, columns: PassageColumns
) -> Signals:
    """Signals of how informative a passage is, whatever the question."""

    def has(trait: Trait) -> Flags:
        return columns.has(trait, found.slots)

    turn = np.where(has(Trait.NOTE), 0, columns["turn"][found.slots] % (1 << THREAD_BITS))
    return {
        "new words": np.log1p(columns["fresh"][found.slots].clip(max=30)),
        "length": np.log(columns["length"][found.slots].clip(10, 400) / 100),
        "length of the turn": np.log(
            turns.total(columns["length"][found.slots]).clip(10, 400) / 100
        ),
        "late in the session": np.log1p(turn.clip(max=30)),
        "first person": has(Trait.FIRST_PERSON) | has(Trait.NOTE),
        "only asks": has(Trait.ENDS_ASKING),
        "time words": has(Trait.TIME_WORDS),
        "has a number": has(Trait.NUMBERS) & (Cue.HOW_MANY in question.cues),
    }


def _who(
    question: Question, found: Candidates, turns: Turns, columns: PassageColumns, index: IndexReader
) -> Signals:
    about = found.mentions & ~found.spoke
    if about.any():
        # "Thanks, Priya!" is not about Priya.
        names = "|".join(map(re.escape, question.names))
        greeted = re.compile(
            rf"{_GREETING}(?:{names})\b(?!['’])|\b(?:{names})\s*[,!]", re.IGNORECASE
        )
        rows = columns["row"][found.slots[about]].tolist()
        texts = index.texts(rows)
        about[about] = [not greeted.search(texts[row]) for row in rows]
        about |= found.mentions & columns.has(Trait.NOTE, found.slots)
    spoke = found.spoke
    if spoke.any() and FIRST_PERSON.search(question.text.lower()):
        # "What did I tell Priya?" is about both sides of the talks with her.
        together = turns.best_in_thread(spoke.astype(np.float32)) > 0
        spoke = spoke | (together & columns.has(Trait.OWN, found.slots))
    assistant = columns.has(Trait.ASSISTANT, found.slots)
    asked = Cue.ASSISTANT in question.cues
    return {
        "the named speaker's": spoke | (about & columns.has(Trait.NOTE, found.slots)),
        "someone else's": ~(spoke | about) & bool(question.speakers),
        "the assistant's": assistant & (not asked),
        "the assistant's, as asked": assistant & asked,
        "its reply to a match": np.where(
            assistant & asked, turns.best(found.cosine.clip(0), -1), 0
        ),
    }


def _when(question: Question, found: Candidates, columns: PassageColumns) -> Signals:
    day, start, end = (columns[c][found.slots] for c in ("day", "refers_from", "refers_to"))
    said_then, speaks_of_then = np.zeros((2, len(day)), bool)
    for period in question.periods:
        first, last = period.start.toordinal(), period.end.toordinal()
        said_then |= (first <= day) & (day <= last) & (last - first < 100)
        speaks_of_then |= (start <= last) & (first <= end) & (end - start < 40)
    dated = columns.has(Trait.TIME_WORDS, found.slots) | (start > 0)
    newness = recency(day, np.ones(len(day), bool))
    wants_latest = Cue.VAGUE in question.cues and not question.periods
    return {
        "said around then": found.timely,
        "said then": said_then,
        "speaks of then": speaks_of_then,
        "says when": dated & (Cue.WHEN in question.cues),
        "newer": newness,
        "latest, for a vague question": newness if wants_latest else np.zeros_like(newness),
    }


def _status(question: Question, found: Candidates, columns: PassageColumns) -> Signals:
    superseded = columns.has(Trait.SUPERSEDED, found.slots)
    since, until = columns["day"][found.slots], columns["until"][found.slots]
    true_then = np.zeros(len(since), bool)
    for period in question.periods:
        true_then |= (since <= period.end.toordinal()) & (period.start.toordinal() < until)
    return {
        "saved": columns.has(Trait.NOTE, found.slots) & ~columns.has(Trait.CARD, found.slots),
        "still to do": columns.has(Trait.OPEN_TASK, found.slots) & (Cue.TASKS in question.cues),
        "generated": columns.has(Trait.SUMMARY, found.slots),
        "important": columns.has(Trait.IMPORTANT, found.slots),
        "unconfirmed": columns.has(Trait.PENDING, found.slots),
        "superseded": superseded & ~true_then & (Cue.PAST not in question.cues),
        "true at the time asked": superseded & true_then,
    }
