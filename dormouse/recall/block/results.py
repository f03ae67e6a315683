"""The ranked passages as a list, for a search or a dream."""

import numpy as np

from dormouse.recall.block.render import Hit
from dormouse.recall.block.select import is_bare_card
from dormouse.recall.rank.score import RankedQuery
from dormouse.recall.rank.threshold import above_threshold, withheld


def results(ranked: RankedQuery, limit: int) -> list[Hit]:
    """For a search: by score alone."""
    if (ranking := ranked.ranking) is None:
        return []
    fits = above_threshold(ranked, ranking, searching=True) & ~withheld(ranked, ranking)
    best = ranking.order[fits[ranking.order]][: 3 * limit + 60]
    hits: dict[tuple[str, str], Hit] = {}
    passages = ranked.passages(ranking.rows[best].tolist())
    opened = {passage.path for passage in passages if passage.kind != "card"}
    filed = {(passage.text, passage.day) for passage in passages if passage.kind == "fact"}
    for at, passage in zip(best, passages, strict=True):
        if passage.path in opened and is_bare_card(passage):
            continue
        if passage.kind == "message" and (passage.text, passage.day) in filed:
            continue
        hit = Hit.of(passage, ranked.question.today, *ranking.explain(at))
        hits.setdefault((hit.text, hit.label), hit)
    return list(hits.values())[:limit]


def best_facts(ranked: RankedQuery, limit: int) -> list[tuple[str, str]]:
    """Each as its note's path and its id, by similarity alone."""
    if (ranking := ranked.ranking) is None:
        return []
    best = np.argsort(-ranking.found.rough, kind="stable")[: 3 * limit + 20]
    passages = ranked.passages(ranking.rows[best].tolist())
    return list(dict.fromkeys((p.path, p.source) for p in passages if p.kind == "fact"))[:limit]
