"""Decides which candidates are relevant enough to show. Scores only rank them."""

import math

import numpy as np

from dormouse.recall.arrays import Flags, Floats
from dormouse.recall.embedding.classifier import Intent
from dormouse.recall.index.passages import Trait
from dormouse.recall.query.question import Cue
from dormouse.recall.rank.score import RankedQuery, Ranking
from dormouse.recall.rank.turns import Turns

_MOSTLY = 0.6  # of a question's words matched exactly: enough, whatever the cosine
_ASSISTANT_PENALTY = 0.4  # its replies cover many topics, so they often match by chance
_TRAILING = 7.5  # how far behind the best score a passage may be
_SHARE_OF_BEST = 0.5
_AMPLE = 0.55
# A message that asks nothing about the past needs no search for scattered evidence, and a note's
# line needs no context. Either is shown only if it is a good match itself.
_STRICT_TRAILING, _STRICT_SHARE, _STRICT_LEAST = 4.5, 0.65, 0.7
_SETTLED, _SETTLED_TRAILING = 0.95, 5.0  # the three best have this share of the probability


def above_threshold(ranked: RankedQuery, ranking: Ranking, searching: bool = False) -> Flags:
    """Which candidates may be shown. An explicit search has a lower threshold."""
    question, found = ranked.question, ranking.found
    strength = _strength(ranked, ranking)
    close: Flags = ranking.scores > ranking.scores.max() - _trailing(ranking, searching)
    if not searching:
        # A month's summary only repeats what is elsewhere, so it is for questions about that month.
        close &= ~ranked.columns.has(Trait.SUMMARY, found.slots) | (found.timely > 0.3)
    personal = searching or bool(
        question.cues & (Cue.PERSONAL | Cue.ASSISTANT)
        or question.speakers + question.people + question.projects
    )
    if not searching and Cue.VAGUE in question.cues and _is_for(ranked, Intent.OVERVIEW):
        return np.zeros_like(close)  # the lasting statements answer it
    if Cue.VAGUE in question.cues or (question.speakers and not question.terms):
        return close & (found.timely > 0.1) if found.timely.max() > 0.1 else close
    # A period is reason enough only for a question about the owner: not for "Who won in 1998?".
    timely: Flags = (found.timely > 0.1) & (personal or len(question.terms) <= 2)
    if strength.max() < _threshold(ranked, ranking, personal):
        return close & timely
    turns = Turns(ranked.columns["turn"][found.slots])
    best_nearby = turns.best(strength.clip(0), -2, -1, 0, 1, 2)
    near_enough: Flags = best_nearby >= min(_AMPLE, _SHARE_OF_BEST * strength.max())
    if not searching and ranked.embedding:
        strong = strength >= min(_STRICT_SHARE * strength.max(), 1.0)
        if not _asks_about_the_past(ranked):
            strong &= strength >= min(_STRICT_LEAST, strength.max())
            near_enough = strong & (ranking.scores > ranking.scores.max() - _STRICT_TRAILING)
        near_enough &= strong | ~ranked.columns.has(Trait.FACT, found.slots)
    near_enough |= ranking.holds("replaces a match")
    return (close & (timely | near_enough)) | ranking.holds("recalled together")


def _trailing(ranking: Ranking, searching: bool) -> float:
    """Scores are log odds. Where a few passages hold nearly all the probability, stop sooner."""
    odds = np.exp(ranking.scores[ranking.order] - ranking.scores.max())
    return (
        _SETTLED_TRAILING if odds[:3].sum() > _SETTLED * odds.sum() and not searching else _TRAILING
    )


def _asks_about_the_past(ranked: RankedQuery) -> bool:
    question = ranked.question
    worded_so = question.cues & (Cue.ASSISTANT | Cue.HOW_MANY) or question.speakers
    return bool(worded_so or (ranked.embedding and ranked.embedding.intents[Intent.PAST] > 0.25))


def _is_general(ranked: RankedQuery) -> bool:
    """Whether it asks for general knowledge."""
    sure = ranked.embedding and ranked.embedding.intents[Intent.WORLD] > 0.7
    return bool(sure) or Cue.TEXTBOOK in ranked.question.cues


def _is_for(ranked: RankedQuery, intent: Intent) -> bool:
    return bool(ranked.embedding and ranked.embedding.is_for(intent))


def _strength(ranked: RankedQuery, ranking: Ranking) -> Floats:
    """On a scale that is the same for every question: about 0.5 by chance, over 1 for a match."""
    found, measured, embedding = ranking.found, ranking.measured, ranked.embedding
    by_words = 2 * measured.exact
    strength = by_words
    if embedding:
        by_vector = embedding.scale * (2 * found.cosine + measured.coverage)
        # "Why is the sky blue?" has nothing to do with a remark on a blue sky.
        decisive = (measured.exact >= _MOSTLY) & (not _is_general(ranked))
        by_either = np.maximum(by_vector, by_words * decisive)
        strength = np.where(ranked.columns.embedded[found.slots], by_either, by_words)
    if not ranked.question.cues & (Cue.ASSISTANT | Cue.PERSONAL):
        strength = strength - _ASSISTANT_PENALTY * ranked.columns.has(Trait.ASSISTANT, found.slots)
    asked_for = found.literal | ranking.holds("rated") | ranking.holds("still to do")
    strongest: Floats = np.maximum(strength, 1.5 * asked_for)
    return strongest


def _threshold(ranked: RankedQuery, ranking: Ranking, personal: bool) -> float:
    """The best chance match grows with the size of the memory, so the threshold does too."""
    size = math.log(len(ranked.columns.order))
    if personal:
        return min(0.3 + 0.045 * size, 0.62) if ranked.embedding else 0.01
    threshold = min(0.64 + 0.04 * size, 1.0)
    if _is_general(ranked):
        return threshold * 1.22
    return threshold - 0.15 * bool(ranking.found.entities.any())
