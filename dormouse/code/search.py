"""Finding code by keyword and by meaning. Only names and places are given out, never source."""

import math
import re
import sys
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from dormouse.code import repositories, sources
from dormouse.code.graph import SUFFIXES, Graph, Symbol
from dormouse.code.notes import names_in
from dormouse.code.questions import is_test
from dormouse.errors import DormouseError
from dormouse.home import Home
from dormouse.lang.format import titled
from dormouse.lang.words import terms
from dormouse.models.hub import ModelUnavailable

_MOST_HITS, _MOST_REPOSITORIES = 8, 3
_EMBEDDED_AT_ONCE = 200  # about two seconds
_MOST_EMBEDDED = 20_000
_WORDS_EMBEDDED = 20
_ALIKE = 0.3  # the cosine from which a symbol counts as found by meaning alone
# A quoted text with no space, or a long token with a digit, may be a key. Neither is stored.
_MAY_BE_SECRET = re.compile(r"""["'`][^\s"'`]+["'`]|\b(?=[a-zA-Z]*\d)[a-zA-Z\d]{12,}""")
_PROSE = re.compile(r"\b[A-Z][a-z]*(?:,? [A-Za-z]+\b){2,}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")


def recall(home: Home, query: str) -> list[str]:
    """The lines to put beside what was recalled of the notes."""
    lines = [] if _roots(home) else [repositories.NO_INDEX]
    for root in _roots(home):
        with repositories.opened(home.settings.home, root) as graph:
            hits = _hits(home, graph, query)
            lines += [f"Code in {root}:", *hits, *graph.remarks] if hits else graph.remarks
    return lines


def check(home: Home, claim: str) -> list[str]:
    """Whether each name that the claim writes as code exists."""
    from dormouse.code.index import follow

    names, words = names_in(claim)
    found: dict[str, list[str]] = defaultdict(list)
    outside = set()
    for root in _roots(home):
        with repositories.opened(home.settings.home, root) as graph:
            rows = graph.db.execute("SELECT DISTINCT name FROM edges WHERE kind = 'unresolved'")
            imported = {name.partition(".")[0] for (name,) in rows} | sys.stdlib_module_names
            for name in names:
                top, _, rest = name.partition(".")
                if rest and top in imported and not (graph.find(top) or name.endswith(SUFFIXES)):
                    outside.add(name)
            for name in (*names, *filter(str.istitle, words)):
                symbols = graph.find(name) or (follow(graph, name) if name in names else [])
                found[name] += [symbol.describe() for symbol in symbols]
    lines = []
    for name, places in found.items():
        if places:
            lines.append(f"{name} exists: {', '.join(places[:3])}")
        elif name in outside:
            lines.append(f"{name} was not checked: its library is not indexed")
        elif name in names and (name.endswith(SUFFIXES) or "/" not in name):
            lines.append(f"{name} does not exist")
    return titled("In the indexed code", lines)


def _roots(home: Home) -> list[Path]:
    """The repository that the agent runs in, or else those indexed last."""
    here = repositories.holding(home.settings.home, Path.cwd())
    return [here] if here else repositories.indexed(home.settings.home)[:_MOST_REPOSITORIES]


def _hits(home: Home, graph: Graph, query: str) -> list[str]:
    """Lines of `path:first-last name`. The files that the query names count as asked about."""
    _read_new_files(graph)
    asked = set(_terms(query))
    names, words = names_in(query)
    named = [symbol for name in names for symbol in graph.find(name)]
    scores = _by_keyword(graph, asked)
    for id, cosine in _by_meaning(home, graph, query, scores).items():
        if cosine > _ALIKE or id in scores:
            scores[id] = scores.get(id, 0) + 2 * cosine
    best = sorted(scores, key=lambda id: -scores[id])[: 3 * _MOST_HITS]
    found = sorted((s for id in best for s in graph.symbols("id = ?", id)), key=is_test)
    hits = list(dict.fromkeys([*named, *found]))
    plain = (symbol for word in (*words, query) for symbol in graph.find(word, any_case=True))
    spelled = (s for s in hits[:_MOST_HITS] if set() < {*_terms(s.word)} <= asked)
    graph.record_question(symbol.path for symbol in (*named, *plain, *spelled))
    more = ["- More were cut. Ask more narrowly."] if len(hits) > _MOST_HITS else []
    return [*(f"- {symbol.describe()}" for symbol in hits[:_MOST_HITS]), *more]


def _read_new_files(graph: Graph) -> None:
    unread = "SELECT path FROM outlines WHERE path NOT IN (SELECT path FROM texts)"
    with graph.db:
        graph.db.execute("BEGIN IMMEDIATE")
        for (path,) in graph.db.execute(unread).fetchall():
            with suppress(OSError, DormouseError):
                lines = sources.read(graph.root / path).decode().split("\n")
                symbols = graph.symbols("path = ? AND kind != 'variable'", path)
                for symbol in reversed(symbols):  # inner ones first, which take their lines
                    row = (symbol.id, path, *_described(symbol, lines))
                    graph.db.execute("INSERT INTO texts VALUES (?, ?, ?, ?, NULL, NULL)", row)


def _described(symbol: Symbol, lines: list[str]) -> tuple[str, str]:
    """What to embed, and the terms to match. Blanks its lines, with the comment above."""
    first = symbol.first - 1
    while first and "".join(lines[first - 1 : first]).lstrip().startswith(("#", "/", "*")):
        first -= 1
    text = _MAY_BE_SECRET.sub("", "\n".join(lines[first : symbol.last]))
    lines[first : symbol.last] = [""] * len(lines[first : symbol.last])
    parts = symbol.name.split(".")[-2:] if symbol.kind == "method" else [symbol.word]
    name = " ".join(_WORD.findall(" ".join(parts)))
    words = " ".join(dict.fromkeys(_WORD.findall(text)))
    gist = (" ".join(_PROSE.findall(text)) or words).split()[:_WORDS_EMBEDDED]
    return f"{name}: {' '.join(gist)}".lower(), f" {' '.join(terms(f'{name} {words}'))} "


def _by_keyword(graph: Graph, asked: set[str]) -> dict[int, float]:
    """Those with over half of the query's terms, by weight. A term in the name counts double."""
    total = graph.value("SELECT count(*) FROM texts")
    sql = "SELECT id, word FROM texts JOIN symbols USING (id) WHERE instr(terms, ?)"
    shares: dict[int, float] = defaultdict(float)
    scores: dict[int, float] = {}
    whole = 0.0
    for term in sorted(asked)[:32]:
        rows = graph.db.execute(sql, (f" {term} ",)).fetchall()
        whole += (weight := math.log(1 + total / (len(rows) + 1)))
        for id, word in rows:
            shares[id] += weight
            scores[id] = scores.get(id, 0) + (2 * weight if term in _terms(word) else weight)
    return {id: score / whole for id, score in scores.items() if 2 * shares[id] >= whole}


def _by_meaning(home: Home, graph: Graph, query: str, first: dict[int, float]) -> dict[int, float]:
    """Embeds a few more symbols each time: the keyword hits, then those most used."""
    model = home.recall.embedder
    waiting = graph.db.execute(
        "SELECT id, words FROM texts WHERE model IS NOT ?"
        " ORDER BY (SELECT count(*) FROM edges WHERE target = id) DESC",
        (model,),
    ).fetchall()
    room = _MOST_EMBEDDED - graph.value("SELECT count(*) FROM texts WHERE model = ?", model)
    batch = sorted(waiting, key=lambda row: -first.get(row[0], 0))[: min(room, _EMBEDDED_AT_ONCE)]
    try:
        wanted, *vectors = home.recall.embed([query, *(words for _, words in batch)]).astype(
            np.float16
        )
    except ModelUnavailable:
        return {}
    rows = [(model, v.tobytes(), id) for v, (id, _) in zip(vectors, batch, strict=True)]
    with graph.db:
        graph.db.execute("BEGIN IMMEDIATE")
        graph.db.executemany("UPDATE texts SET model = ?, vector = ? WHERE id = ?", rows)
    if left := len(waiting) - len(batch):
        graph.remarks.append(f"{left:,} symbols are as yet found by keyword only.")
    stored = dict(graph.db.execute("SELECT id, vector FROM texts WHERE model = ?", (model,)))
    matrix = np.frombuffer(b"".join(stored.values()), np.float16).reshape(-1, len(wanted))
    return dict(zip(stored, (matrix.astype(np.float32) @ wanted).tolist(), strict=True))


@lru_cache(maxsize=50_000)
def _terms(text: str) -> list[str]:
    return terms(" ".join(_WORD.findall(text)))
