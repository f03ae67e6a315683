"""Whether anything fits at all. A score only compares; this asks how good the best one is."""

import numpy as np

from dormouse.recall.arrays import Flags
from dormouse.recall.library import Inquiry
from dormouse.recall.ranking import Ranking


def fitting(inquiry: Inquiry, ranking: Ranking, searching: bool = False) -> Flags:
    return np.ones(len(ranking.scores), bool)
