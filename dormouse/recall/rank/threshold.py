"""Decides which candidates are relevant enough to show. Scores only rank them.

A candidate's strength is on one scale for every question: about 0.5 by chance, and over 1 for a
match. The limits here were set by hand, with benchmarks/recall_quality.py in view.
"""

import math

import numpy as np

from dormouse.models.arrays import Flags, Floats
from dormouse.models.classifier import Domain, Intent
from dormouse.recall.index.passages import Trait
from dormouse.recall.query.question import Cue
from dormouse.recall.rank.candidates import Turns
from dormouse.recall.rank.score import RankedQuery, Ranking

# The strength that the best candidate needs, as (base, growth, most). It grows with the log of the
# number of passages, as the best chance match does.
_FOR_PERSONAL = (0.3, 0.045, 0.62)
_FOR_OTHERS = (0.64, 0.04, 1.0)
_GENERAL_KNOWLEDGE_FACTOR = 1.22
_GENERAL = 0.7  # the probability that a question is about the world
# A multilingual model's chance matches are stronger, so its threshold follows the intent closely.
_FOR_WORLD, _FOR_PAST = 0.7, 0.2
_SURELY_PAST = 0.9  # in a language with no folder, only this shows that a question is personal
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
_A_DAY_LATER = 0.85  # the timeliness of what was said the day after, against that of the day itself
# For an agent, whose queries share words with private life by chance: "make the value positive".
_FOR_AGENTS, _LEAST_FOR_AGENTS, _AGENTS_SHARE = 0.75, 0.5, 0.7
_ALL_WORDS = 0.95
# Probabilities of a `Domain`.
_POSSIBLE, _LIKELY, _SURE = 0.25, 0.5, 0.8
_ASKS_ON_SOFTWARE, _ON_SOFTWARE = 0.2, 0.65


def above_threshold(ranked: RankedQuery, ranking: Ranking, searching: bool = False) -> Flags:
    """Which candidates may be shown. An explicit search has a lower threshold."""
    question, found = ranked.question, ranking.found
    close: Flags = ranking.scores > ranking.scores.max() - _max_gap(ranking, searching)
    if not searching:
        # A month's summary only repeats what is elsewhere, so it is for questions about that month.
        close &= ~ranked.columns.has(Trait.SUMMARY, found.slots) | (found.timely > 0.3)
        if Cue.VAGUE in question.cues and _probability(ranked, Intent.OVERVIEW) > 0.4:
            return np.zeros_like(close)  # the lasting statements answer it
    if Cue.VAGUE in question.cues and found.timely.max() > 0.1:
        then = ranking.holds("said then") | ranking.holds("speaks of then")
        then |= found.timely > _A_DAY_LATER * found.timely.max()
        return close & then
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
    least = _FOR_AGENTS if question.for_agent and ranked.embedding and not searching else 0
    if strength.max() < max(least, _threshold(ranked, ranking, personal)):
        return close & timely
    supported = _supported(ranked, ranking, strength, searching) | ranking.holds("replaces a match")
    return (close & (timely | supported)) | ranking.holds("recalled together")


def withheld(ranked: RankedQuery, ranking: Ranking) -> Flags:
    """From an agent: a passage that does not match by itself, or is about something else."""
    found, question = ranking.found, ranked.question
    if ranked.work is None:
        return np.zeros(len(found.slots), bool)
    is_work = ranked.work[found.slots]
    strength = _strength(ranked, ranking)
    matches = strength >= max(_LEAST_FOR_AGENTS, _AGENTS_SHARE * strength.max())
    matches |= ranking.holds("replaces a match") | np.isin(ranking.rows, ranking.threads)
    matches |= (found.timely > 0.1) & (Cue.VAGUE in question.cues)
    if ranked.embedding is None or not found.vectors.size:
        return np.logical_not(is_work | (matches & (ranking.measured.exact >= _MIN_EXACT_SHARE)))
    asked, said = map(ranked.embedding.domains, (ranked.embedding.vector, found.vectors))
    on_health = ranked.columns.on_health()[found.slots]
    # A few keywords say little of their subject, so having them all or being named is enough.
    people = question.people if asked[Domain.SOFTWARE] < _SURE else ()  # "the parent process"
    named = ranked.index.rows_in(question.projects + people)
    is_meant = np.isin(ranking.rows, named) | (ranking.measured.exact > _ALL_WORDS)
    if asked[Domain.SOFTWARE] > _ASKS_ON_SOFTWARE:
        matches &= is_meant | (said[:, Domain.SOFTWARE] > _ON_SOFTWARE)
    else:  # the more it may be about software, the better anything else has to match
        matches &= is_work | (strength >= _LEAST_FOR_AGENTS + asked[Domain.SOFTWARE])
    if asked[Domain.HEALTH] < _LIKELY:
        matches &= ~on_health
    elif asked[Domain.HEALTH] > _SURE:
        if ranked.embedding.is_for(Intent.ADVICE):  # an allergy shares no word with a recipe
            matches |= np.isin(found.slots, [statement.slot for statement in ranking.lasting])
        matches &= on_health | (said[:, Domain.HEALTH] > _POSSIBLE)
    return np.logical_not(matches | (is_work & ranked.columns.has(Trait.LESSON, found.slots)))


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
        is_one_word = len(ranked.question.text.split()) == len(ranked.question.terms) == 1
        decisive = (measured.exact >= _MIN_EXACT_SHARE) & (is_one_word or not _is_general(ranked))
        by_either = np.maximum(by_vector, np.where(decisive, by_words, 0))
        strength = np.where(ranked.columns.embedded[found.slots], by_either, by_words)
    if not ranked.question.cues & (Cue.ASSISTANT | Cue.PERSONAL):
        replies = ranked.columns.has(Trait.ASSISTANT, found.slots)
        strength = strength - np.where(replies, _ASSISTANT_PENALTY, 0)
    asked_for = found.literal | ranking.holds("rated") | ranking.holds("still to do")
    strongest: Floats = np.maximum(strength, np.where(asked_for, 1.5, 0))
    return strongest


def _threshold(ranked: RankedQuery, ranking: Ranking, personal: bool) -> float:
    base, growth, most = _FOR_PERSONAL if personal else _FOR_OTHERS
    threshold = min(base + growth * math.log(len(ranked.columns.order)), most)
    if personal:
        return threshold if ranked.embedding else 0.01
    if ranked.embedding and ranked.embedding.is_multilingual:
        world = max(_probability(ranked, Intent.WORLD), _GENERAL if _is_general(ranked) else 0)
        return threshold * (1 + _FOR_WORLD * world - _FOR_PAST * _probability(ranked, Intent.PAST))
    if _is_general(ranked):
        return threshold * _GENERAL_KNOWLEDGE_FACTOR
    return threshold - _ENTITY_DISCOUNT if ranking.found.entities.any() else threshold


def _asks_about_the_past(ranked: RankedQuery) -> bool:
    question = ranked.question
    only_names = question.people and len(question.terms.keys() - question.people_terms) <= 1
    worded_so = question.cues & (Cue.ASSISTANT | Cue.HOW_MANY) or question.speakers or only_names
    return bool(worded_so) or _probability(ranked, Intent.PAST) > 0.25


def _is_general(ranked: RankedQuery) -> bool:
    return (
        Cue.GENERAL_KNOWLEDGE in ranked.question.cues
        or _probability(ranked, Intent.WORLD) > _GENERAL
    )


def _probability(ranked: RankedQuery, intent: Intent) -> float:
    return float(ranked.embedding.intents[intent]) if ranked.embedding else 0.0
