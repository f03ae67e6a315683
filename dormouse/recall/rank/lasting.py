"""Ranks the owner's lasting statements among themselves, for advice and plans.

Against every message, "I hate early starts" loses to any that mentions a flight. Against tastes,
constraints and goals alone, it is near the top.
"""

from dataclasses import dataclass

import numpy as np

from dormouse.models.arrays import Flags, Floats, highest, unit
from dormouse.models.classifier import Intent, Kind
from dormouse.models.embedder import QueryEmbedding
from dormouse.recall.index.columns import PassageColumns
from dormouse.recall.index.passages import FIRST_PERSON, Trait
from dormouse.recall.query.question import Cue, Question
from dormouse.recall.rank.keywords import KeywordMatches

_FEW, _MOST, _MOST_IN_OVERVIEW = 2, 24, 80
_POSSIBLE, _PROBABLE, _SURE = 0.15, 0.45, 0.6
_MEASURED = 1500  # statements get their true cosine, after an estimate for all
_LASTING = 0.12  # the weight of the log of the probability that a sentence is lasting
_FILED = 0.2  # a fact is at least this likely to be, since it was filed
# Added to the cosine: for a statement about a person who is meant, on health, or about another.
_ABOUT_THEM = 0.2
_HEALTH, _THEIR_HEALTH = 0.04, 0.1
_ABOUT_OTHERS = -0.08
_MAX_GAP = 0.25  # behind the best score
# The least score that is shown, when advice is probably asked for and when it surely is not.
_FOR_ADVICE, _UNASKED = 0.04, 0.25
_WITHHELD = Trait.SUPERSEDED | Trait.PENDING | Trait.LESSON | Trait.OPEN_TASK | Trait.DONE


@dataclass(frozen=True)
class LastingStatement:
    """A sentence, by its passage's slot and its place in the passage's text."""

    slot: int
    start: int
    end: int
    is_sure: bool
    """The classifier takes it for a taste, a constraint or a goal, and not just for a fact."""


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
    overview = embedding.is_for(Intent.OVERVIEW) and not question.for_agent
    wanted = _wanted(question, embedding)
    if not overview and wanted < _POSSIBLE:
        return []
    slots = statements.slots
    usable = matched.shown[slots] & ~statements.has(_WITHHELD)
    filed = statements.has(Trait.NOTE)
    lasting = np.where(filed, _FILED + (1 - _FILED) * statements.lasting, statements.lasting)
    scores = _LASTING * np.log(lasting.clip(0.01))
    if overview:
        return _best(scores + filed, usable & (filed | (lasting > 0.7)), columns, _MOST_IN_OVERVIEW)
    about = matched.about[slots]
    scores += statements.kinds[:, Kind.HEALTH] / 255 * np.where(about, _THEIR_HEALTH, _HEALTH)
    scores += np.select([about, statements.has(Trait.PERSON_NOTE)], [_ABOUT_THEM, _ABOUT_OTHERS])
    scores += embedding.scale * _cosines(_topic(question, embedding, matched), scores, columns)
    advice = 0 if question.for_agent else embedding.intents[Intent.ADVICE]
    least = np.where(about, _FOR_ADVICE, np.interp(advice, (0, _PROBABLE), (_UNASKED, _FOR_ADVICE)))
    usable &= scores >= np.maximum(least, scores.max(where=usable, initial=0) - _MAX_GAP)
    return _best(scores, usable, columns, _MOST if wanted > _PROBABLE or question.people else _FEW)


def _wanted(question: Question, embedding: QueryEmbedding) -> float:
    """The probability that the message is not a question about the past or the world."""
    general = Cue.GENERAL_KNOWLEDGE in question.cues and not embedding.is_for(Intent.ADVICE)
    impersonal = not (question.called or FIRST_PERSON.search(question.text.lower()))
    general |= impersonal and embedding.intents[Intent.WORLD].item() > _POSSIBLE
    if general or Cue.ASSISTANT in question.cues or embedding.is_for(Intent.WORLD):
        return 0.0
    return float(embedding.intents[[Intent.ADVICE, Intent.REMARK, Intent.FOLLOW_UP]].sum())


def _best(
    scores: Floats, among: Flags, columns: PassageColumns, count: int
) -> list[LastingStatement]:
    statements, found = columns.statements, np.flatnonzero(among)
    # Ties go by place, since the order of embedding differs between one index and the next.
    places = columns["place"][statements.slots[found]]
    best = found[np.lexsort((places, -scores[found].round(3)))[:count]]
    spans, sure = statements.spans[best].tolist(), (statements.lasting[best] > _SURE).tolist()
    found_at = zip(statements.slots[best].tolist(), spans, sure, strict=True)
    return [LastingStatement(slot, start, end, is_sure) for slot, (start, end), is_sure in found_at]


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
        likely = highest(estimates, _MEASURED)
    cosines = np.full(len(priors), -1, np.float32)
    cosines[likely] = topics.cosines(topic, likely)
    return cosines
