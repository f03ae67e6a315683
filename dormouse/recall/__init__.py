"""Finding what bears on a message: entities, the index, ranking, and the `<memory>` block."""

from dormouse.recall.block import Hit
from dormouse.recall.recall import Health, Recall, Recollection

__all__ = ["Health", "Hit", "Recall", "Recollection"]
