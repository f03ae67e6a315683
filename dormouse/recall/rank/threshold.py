"""Whether anything fits at all. A score only compares; this asks how good the best one is."""

import math

import numpy as np

from dormouse.recall.arrays import Flags, Floats
from dormouse.recall.index.passages import Trait
from dormouse.recall.query.question import Cue
from dormouse.recall.rank.score import Ranking
from dormouse.recall.rank.turns import Turns
from dormouse.recall.searcher import RankedQuery

_MOSTLY = 0.6  # of a question's very words: enough, whatever the vectors say
_ASSISTANT_DOUBT = 0.4  # its replies range over the whole world, so they match by chance
_TRAILING = 7.5  # how far behind the best score a passage may be
_SHARE_OF_BEST = 0.5
_AMPLE = 0.55


def fitting(inquiry: RankedQuery, ranking: Ranking, searching: bool = False) -> Flags:
    """Which candidates may be shown. Whoever is `searching` has asked to see what there is."""
    question, found = inquiry.question, ranking.found
    strength = _strength(inquiry, ranking)
    close: Flags = ranking.scores > ranking.scores.max() - _TRAILING
    if not searching:
        # A month's summary only repeats what is elsewhere, so it is for questions about that month.
        close &= ~inquiry.catalogue.has(Trait.SUMMARY, found.slots) | (found.timely > 0.3)
    personal = searching or bool(
        question.cues & (Cue.PERSONAL | Cue.ASSISTANT)
        or question.speakers + question.people + question.projects
    )
    if Cue.VAGUE in question.cues or (question.speakers and not question.terms):
        return close & (found.timely > 0.1) if found.timely.max() > 0.1 else close
    # A period is reason enough only for a question about the owner: not for "Who won in 1998?".
    timely: Flags = (found.timely > 0.1) & (personal or len(question.terms) <= 2)
    if strength.max() < _bar(inquiry, ranking, personal):
        return close & timely
    turns = Turns(inquiry.catalogue["turn"][found.slots])
    in_good_company = turns.best(strength.clip(0), -2, -1, 0, 1, 2)
    near_enough: Flags = in_good_company >= min(_AMPLE, _SHARE_OF_BEST * strength.max())
    near_enough |= ranking.holds("replaces a match")
    return (close & (timely | near_enough)) | ranking.holds("recalled together")


def _strength(inquiry: RankedQuery, ranking: Ranking) -> Floats:
    """On a scale that is the same for every question: about 0.5 by chance, over 1 for a match."""
    found, evidence, meaning = ranking.found, ranking.evidence, inquiry.meaning
    by_words = 2 * evidence.exact
    strength = by_words
    if meaning:
        by_meaning = meaning.scale * (2 * found.cosine + evidence.coverage)
        # "Why is the sky blue?" has nothing to do with a remark on a blue sky.
        decisive = (evidence.exact >= _MOSTLY) & (Cue.TEXTBOOK not in inquiry.question.cues)
        by_either = np.maximum(by_meaning, by_words * decisive)
        strength = np.where(inquiry.catalogue.embedded[found.slots], by_either, by_words)
    if not inquiry.question.cues & (Cue.ASSISTANT | Cue.PERSONAL):
        strength = strength - _ASSISTANT_DOUBT * inquiry.catalogue.has(Trait.ASSISTANT, found.slots)
    asked_for = found.literal | ranking.holds("rated") | ranking.holds("still to do")
    strongest: Floats = np.maximum(strength, 1.5 * asked_for)
    return strongest


def _bar(inquiry: RankedQuery, ranking: Ranking, personal: bool) -> float:
    """The best chance match grows with the size of the memory, so the bar does too."""
    size = math.log(len(inquiry.catalogue.order))
    if personal:
        return min(0.3 + 0.045 * size, 0.62) if inquiry.meaning else 0.01
    bar = min(0.64 + 0.04 * size, 1.0)
    if Cue.TEXTBOOK in inquiry.question.cues:
        return bar * 1.22
    return bar - 0.15 * bool(ranking.found.entities.any())
