"""Finding what bears on a message: entities, the index, ranking, and the `<memory>` block."""

from dormouse.recall.block import Hit
from dormouse.recall.recall import Health, Recall, Recollection
from dormouse.recall.watchlist import WatchList, short_forms
from dormouse.recall.words import terms, words

__all__ = ["Health", "Hit", "Recall", "Recollection", "WatchList", "short_forms", "terms", "words"]
