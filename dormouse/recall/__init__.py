"""Finding what bears on a message: entities, the index, ranking, and the `<memory>` block."""

from dormouse.recall.always import Always
from dormouse.recall.block.render import Hit
from dormouse.recall.index.backlog import Stage
from dormouse.recall.index.passages import Passage
from dormouse.recall.query.watchlist import WatchList, short_forms
from dormouse.recall.recall import Recall, Recollection
from dormouse.recall.searcher import Scope
