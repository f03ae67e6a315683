"""Ranks the owner's lasting statements among themselves, for advice and plans.

Against every message, "I hate early starts" loses to any that mentions a flight. Against tastes,
constraints and goals alone, it is near the top.
"""

from dataclasses import dataclass

import numpy as np

from dormouse.recall.arrays import Floats, flags, unit
from dormouse.recall.embedding.classifier import Intent, Kind
from dormouse.recall.embedding.embedder import QueryEmbedding
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.passages import Trait
from dormouse.recall.query.question import Cue, Question
from dormouse.recall.rank.keywords import KeywordMatches

_MOST = 24
_MEASURED = 1500
_LASTING = 0.1  # the weight of the log of the probability that a sentence is lasting
_FILED = 0.25  # a fact is at least this likely to be, since it was filed
_ABOUT_THEM = 0.2
_THEIR_HEALTH = 0.1
_ABOUT_OTHERS = -0.08
_TRAILING = 0.25
# The least score that is shown, when advice is asked for and when it is not.
_FOR_ADVICE, _UNASKED = 0.04, 0.25
_WITHHELD = Trait.SUPERSEDED | Trait.PENDING | Trait.LESSON | Trait.OPEN_TASK | Trait.DONE


@dataclass(frozen=True)
class LastingStatement:
    slot: int
    start: int
    end: int
    score: float


def lasting_statements(
    question: Question,
    embedding: QueryEmbedding | None,
    matched: KeywordMatches,
    columns: PassageColumns,
) -> list[LastingStatement]:
    """Those that may bear on the message, best first."""
    statements = columns.statements
    if embedding is None or not len(statements.slots):
        return []
    overview = embedding.is_for(Intent.OVERVIEW)
    looks_up = embedding.intents[[Intent.PAST, Intent.WORLD]].sum() > 0.6
    if not overview and (looks_up or Cue.ASSISTANT in question.cues):
        return []
    slots = statements.slots
    usable = flags(len(columns), [matched.order])[slots] & ~columns.has(_WITHHELD, slots)
    filed = columns.has(Trait.NOTE, slots)
    lasting = np.where(filed, _FILED + (1 - _FILED) * statements.lasting, statements.lasting)
    scores = _LASTING * np.log(lasting.clip(0.01))
    if overview:
        scores = np.where(filed, 1 + scores / 2, scores + 0.9)
    else:
        about = matched.about[slots]
        scores += about * (_ABOUT_THEM + _THEIR_HEALTH * statements.kinds[:, Kind.HEALTH] / 255)
        scores += _ABOUT_OTHERS * (columns.has(Trait.PERSON_NOTE, slots) & ~about)
        scores += embedding.scale * _cosines(_topic(question, embedding, matched), scores, columns)
    scores[~usable] = -np.inf
    least = _FOR_ADVICE if embedding.is_for(Intent.ADVICE) else _UNASKED
    shown = np.flatnonzero(scores >= max(least, scores.max() - _TRAILING))
    best = shown[np.argsort(-scores[shown], kind="stable")[: _MOST * (3 if overview else 1)]]
    return [
        LastingStatement(int(slots[at]), *statements.spans[at].tolist(), float(scores[at]))
        for at in best
    ]


def _topic(question: Question, embedding: QueryEmbedding, matched: KeywordMatches) -> Floats:
    """The message's content words, since its whole vector mostly says that it is a request."""
    topic = np.zeros_like(embedding.vector)
    for keyword in matched.keywords:
        if keyword.term not in question.people_terms:
            topic += keyword.weight * embedding.words.get(keyword.term, 0)
    return unit(topic) if topic.any() else embedding.vector


def _cosines(topic: Floats, priors: Floats, columns: PassageColumns) -> Floats:
    topics, likely = columns.statements.topics, np.arange(len(priors))
    if len(likely) > _MEASURED:
        estimates = topics.estimates(topic, len(likely)) + priors
        likely = np.argpartition(-estimates, _MEASURED)[:_MEASURED]
    cosines = np.full(len(priors), -1, np.float32)
    cosines[likely] = topics.cosines(topic, likely)
    return cosines
