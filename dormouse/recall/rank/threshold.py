"""Decides which candidates are relevant enough to show. Scores only rank them.

A candidate's strength is on one scale for every question: about 0.5 by chance, and over 1 for a
match. The limits here were set by hand, with benchmarks/recall_quality.py in view.
"""

import math

import numpy as np

from dormouse.recall.arrays import Flags, Floats
from dormouse.recall.embedding.classifier import Intent
from dormouse.recall.index.passages import Trait
from dormouse.recall.query.question import Cue
from dormouse.recall.rank.score import RankedQuery, Ranking
from dormouse.recall.rank.turns import Turns

# The strength that the best candidate needs, as (base, growth, most). It grows with the log of the
# number of passages, as the best chance match does.
_FOR_PERSONAL = (0.3, 0.045, 0.62)
_FOR_OTHERS = (0.64, 0.04, 1.0)
_GENERAL_KNOWLEDGE_FACTOR = 1.22
_SURELY_PAST = 0.9  # the cues are English, so in other languages only this shows it is personal
_ENTITY_DISCOUNT = 0.15
_MIN_EXACT_SHARE = 0.6  # of a question's words: a match, whatever the cosine
_ASSISTANT_PENALTY = 0.4  # its replies cover many topics, so they often match by chance

# How far behind the best score a passage may be: usually; where the three best hold nearly all
# the probability; and for a message that does not ask about the past.
_MAX_GAP, _SETTLED_GAP, _STRICT_GAP = 7.5, 5.0, 4.5
_SETTLED = 0.95
# The strength needed in the turns around a passage: this share of the best, or this much.
_NEARBY_SHARE, _SUFFICIENT_NEARBY = 0.5, 0.55
# The same for a passage that has to match by itself.
_OWN_SHARE, _SUFFICIENT_OWN = 0.65, 1.0
_STRICT_MIN_STRENGTH = 0.7


def above_threshold(ranked: RankedQuery, ranking: Ranking, searching: bool = False) -> Flags:
    """Which candidates may be shown. An explicit search has a lower threshold."""
    question, found = ranked.question, ranking.found
    close: Flags = ranking.scores > ranking.scores.max() - _max_gap(ranking, searching)
    if not searching:
        # A month's summary only repeats what is elsewhere, so it is for questions about that month.
        close &= ~ranked.columns.has(Trait.SUMMARY, found.slots) | (found.timely > 0.3)
        if Cue.VAGUE in question.cues and _probability(ranked, Intent.OVERVIEW) > 0.4:
            return np.zeros_like(close)  # the lasting statements answer it
    if Cue.VAGUE in question.cues or (question.speakers and not question.terms):
        return close & (found.timely > 0.1) if found.timely.max() > 0.1 else close
    personal = searching or bool(
        question.cues & (Cue.PERSONAL | Cue.ASSISTANT)
        or question.speakers + question.people + question.projects
        or _probability(ranked, Intent.PAST) > _SURELY_PAST
    )
    # A matching date is enough for "What did I do in May?", but not for "Who won in 1998?".
    timely: Flags = (found.timely > 0.1) & (personal or len(question.terms) <= 2)
    strength = _strength(ranked, ranking)
    if strength.max() < _threshold(ranked, ranking, personal):
        return close & timely
    supported = _supported(ranked, ranking, strength, searching) | ranking.holds("replaces a match")
    return (close & (timely | supported)) | ranking.holds("recalled together")


def _max_gap(ranking: Ranking, searching: bool) -> float:
    odds = np.exp(ranking.scores[ranking.order] - ranking.scores.max())  # scores are log odds
    return _SETTLED_GAP if odds[:3].sum() > _SETTLED * odds.sum() and not searching else _MAX_GAP


def _supported(ranked: RankedQuery, ranking: Ranking, strength: Floats, searching: bool) -> Flags:
    """Evidence about the past may be in the turns around a match. Anything else must match."""
    slots, best = ranking.found.slots, strength.max()
    nearby = Turns(ranked.columns["turn"][slots]).best(strength.clip(0), -2, -1, 0, 1, 2)
    supported: Flags = nearby >= min(_SUFFICIENT_NEARBY, _NEARBY_SHARE * best)
    if searching or not ranked.embedding:
        return supported
    matches: Flags = strength >= min(_SUFFICIENT_OWN, _OWN_SHARE * best)
    if _asks_about_the_past(ranked):
        return supported & (matches | ~ranked.columns.has(Trait.FACT, slots))
    matches &= strength >= min(_STRICT_MIN_STRENGTH, best)
    matches &= ranking.scores > ranking.scores.max() - _STRICT_GAP
    return matches


def _strength(ranked: RankedQuery, ranking: Ranking) -> Floats:
    found, measured, embedding = ranking.found, ranking.measured, ranked.embedding
    by_words = 2 * measured.exact
    strength = by_words
    if embedding:
        by_vector = embedding.scale * (2 * found.cosine + measured.coverage)
        # A general question can share all its words with a message and still not be about it.
        decisive = (measured.exact >= _MIN_EXACT_SHARE) & (not _is_general(ranked))
        by_either = np.maximum(by_vector, by_words * decisive)
        strength = np.where(ranked.columns.embedded[found.slots], by_either, by_words)
    if not ranked.question.cues & (Cue.ASSISTANT | Cue.PERSONAL):
        strength = strength - _ASSISTANT_PENALTY * ranked.columns.has(Trait.ASSISTANT, found.slots)
    asked_for = found.literal | ranking.holds("rated") | ranking.holds("still to do")
    strongest: Floats = np.maximum(strength, 1.5 * asked_for)
    return strongest


def _threshold(ranked: RankedQuery, ranking: Ranking, personal: bool) -> float:
    base, growth, most = _FOR_PERSONAL if personal else _FOR_OTHERS
    threshold = min(base + growth * math.log(len(ranked.columns.order)), most)
    if personal:
        return threshold if ranked.embedding else 0.01
    if _is_general(ranked):
        return threshold * _GENERAL_KNOWLEDGE_FACTOR
    return threshold - _ENTITY_DISCOUNT * bool(ranking.found.entities.any())


def _asks_about_the_past(ranked: RankedQuery) -> bool:
    question = ranked.question
    only_names = question.people and len(question.terms.keys() - question.people_terms) <= 1
    worded_so = question.cues & (Cue.ASSISTANT | Cue.HOW_MANY) or question.speakers or only_names
    return bool(worded_so) or _probability(ranked, Intent.PAST) > 0.25


def _is_general(ranked: RankedQuery) -> bool:
    return Cue.GENERAL_KNOWLEDGE in ranked.question.cues or _probability(ranked, Intent.WORLD) > 0.7


def _probability(ranked: RankedQuery, intent: Intent) -> float:
    return float(ranked.embedding.intents[intent]) if ranked.embedding else 0.0
