"""One step sideways from the best hits: through a link, or a rare name that two passages share."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

import numpy as np

from dormouse.recall.index.passages import Passage, Trait
from dormouse.recall.rank.score import RankedQuery
from dormouse.text.words import terms

_LINK = re.compile(r"\[\[([^\[\]|#]+)|\]\(([^()#\s:]+\.md)")
_NAME = re.compile(r"(?<=[^\W\d_] )[A-ZÀ-ÞА-Я][^\W\d_]{2,}")
_CALENDAR = re.compile(r"\w+day|\w+ber|\w+uary|March|April|May|June|July|August")
_RARE = 4  # passages
_LONGEST = 400
_UNFIT = (
    Trait.ASSISTANT | Trait.SUPERSEDED | Trait.PENDING | Trait.CARD | Trait.LESSON | Trait.SUMMARY
)


def associate(
    ranked: RankedQuery, leaders: Sequence[Passage], shown: Sequence[Passage]
) -> tuple[Passage, str] | None:
    """A passage that is not yet `shown`, and the name that led to it."""
    columns, index, embedding = ranked.columns, ranked.index, ranked.embedding
    seen = index.rows_of([*ranked.hidden, *(passage.source for passage in shown)])
    for leader in leaders:
        for through, rows in _leads(leader, ranked):
            slots = columns.slots(np.setdiff1d(np.array(rows, np.int64), seen))
            slots = slots[~columns.has(_UNFIT, slots) & (columns["length"][slots] < _LONGEST)]
            if len(slots):
                fit = (
                    columns.vectors.cosines(embedding.vector, slots)
                    if embedding
                    else columns["day"][slots]
                )
                (passage,) = ranked.passages([int(columns["row"][slots[np.argmax(fit)]])])
                if passage.thread != leader.thread:
                    return passage, through
    return None


def _leads(leader: Passage, ranked: RankedQuery) -> Iterator[tuple[str, list[int]]]:
    question, names, index = ranked.question, ranked.names, ranked.index
    asked = {leader.path, *question.people, *question.projects}
    for wikilink, file in _LINK.findall(leader.text):
        target = PurePosixPath(wikilink.strip() or unquote(file)).name.removesuffix(".md")
        yield target, index.rows_in(set(names.paths_called(target)) - asked)
    for note in names.watched.named_in(leader.text):
        if note.path not in asked:
            yield note.name, index.rows_in([note.path])
    for name in _NAME.findall(leader.text)[:6]:
        for term in terms(name):
            if term not in question.terms and not _CALENDAR.fullmatch(name):
                rows = index.having(term, _RARE + 1).tolist()
                if len(rows) <= _RARE:
                    yield name, [row for row, text in index.texts(rows).items() if name in text]
