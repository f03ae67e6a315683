"""Fit dormouse/recall/rank/weights.json, and show how the fit does on histories it has not seen.

    python benchmarks/recall_fit.py locomo10.json [FOLDER ...] [--ablate] [--write]

The model is a softmax over each question's candidates, linear in the signals, with a ridge.
LoCoMo counts twice: as published, and cut up as people text. Each FOLDER (see
recall_cases.read_folder) is one more family of histories.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np
from recall_cases import History, as_texting, percent, ranked_cases, read_folder, read_locomo

from dormouse.recall.block.select import build_block
from dormouse.recall.rank.score import SET_WEIGHTS

RIDGE = 0.01
FOLDS = 5
# Each family of signals, by parts of their names.
SIGNALS = {
    "the words of the turns around": ("nearby", "exchange", "leading up", "words in the session"),
    "the message's and session's meaning": ("meaning", "like the best"),
    "likeness to the best": ("like the best",),
    "keywords": ("keywords", "exact words"),
    "length and novelty": ("small talk", "new words", "length", "late in"),
    "wording": ("first person", "only asks", "time words", "has a number"),
    "who said it": ("speaker's", "else's", "assistant's", "its reply"),
    "when it was said": ("then", "says when"),
}


@dataclass(frozen=True)
class Example:
    fold: int
    family: str
    values: np.ndarray
    """A row for each candidate, a column for each fitted signal."""
    offsets: np.ndarray
    """What the signals with set weights add."""
    wanted: np.ndarray
    """Each candidate's share of the evidence."""


def collect(families: dict[str, list[History]], homes: Path) -> tuple[list[str], list[Example]]:
    examples = []
    for family, histories in families.items():
        for number, history in enumerate(histories):
            for case, ranked in ranked_cases(history, homes):
                ranking = ranked.ranking
                fitted = np.array([name not in SET_WEIGHTS for name in ranking.names])
                ids = ranked.index.ids(ranking.rows.tolist())
                wanted = np.array([id.partition(".")[0] in case.evidence for id in ids], float)
                # A question that needs several messages counts for more, up to four times.
                wanted *= min(len(case.evidence), 4) / max(wanted.sum(), len(case.evidence))
                offsets = ranking.values[:, ~fitted] @ ranking.weights[~fitted]
                values = ranking.values[:, fitted]
                examples.append(Example(number % FOLDS, family, values, offsets, wanted))
    return [name for name in ranking.names if name not in SET_WEIGHTS], examples


def fit(examples: list[Example]) -> np.ndarray:
    """Newton's method. A small family counts for more, so that its habits are learned too."""
    sizes = {f: sum(e.family == f for e in examples) for f in {e.family for e in examples}}
    importance = np.array([sizes[e.family] ** -0.5 for e in examples])
    importance /= importance.sum()
    ridge = np.diag(RIDGE * (np.concatenate([e.values for e in examples]).var(axis=0) + 1e-4))
    weights = np.zeros(len(ridge))
    for step in (0.1, 0.2, 0.4, 0.7, 1, 1, 1, 1):
        slope, curve = ridge @ weights, ridge.copy()
        for example, share in zip(examples, importance, strict=True):
            scores = example.values @ weights + example.offsets
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred, mass = example.values - chances @ example.values, example.wanted.sum()
            slope -= share * example.wanted @ centred
            curve += share * mass * (centred.T * chances) @ centred
        weights -= step * np.linalg.solve(curve, slope)
    return weights


def fit_folds(names: list[str], examples: list[Example], without: tuple[str, ...]) -> list[dict]:
    """For each fold, weights fitted on the others, without the signals named."""
    kept = [at for at, name in enumerate(names) if not any(part in name for part in without)]
    narrowed = [replace(example, values=example.values[:, kept]) for example in examples]
    fitted = (fit([e for e in narrowed if e.fold != fold]) for fold in range(FOLDS))
    others = dict.fromkeys(names, 0.0) | SET_WEIGHTS
    return [others | {names[at]: w for at, w in zip(kept, ws, strict=True)} for ws in fitted]


def held_out(families: dict[str, list[History]], homes: Path, variants: dict[str, list]) -> None:
    """Each history's blocks, with weights that were fitted without it."""
    for family, histories in families.items():
        shares = {title: defaultdict(list) for title in variants}
        for number, history in enumerate(histories):
            for case, ranked in ranked_cases(history, homes):
                for title, by_fold in variants.items():
                    ranking = replace(ranked.ranking, weight_of=by_fold[number % FOLDS])
                    hits = build_block(replace(ranked, ranking=ranking), 4000)[1]
                    for kind in ("all", case.kind):
                        shares[title][kind].append(history.shown(case, hits))
        for title, kinds in shares.items():
            figures = {kind: percent(values) for kind, values in sorted(kinds.items())}
            print(f"{family}, {title}: {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--homes", type=Path, help="keep the homes here, to embed only once")
    parser.add_argument("--ablate", action="store_true", help="refit without each family")
    parser.add_argument("--write", action="store_true", help="replace weights.json")
    options = parser.parse_args()
    locomo = read_locomo(options.locomo)
    families = {"locomo": locomo, "locomo, texted": [as_texting(history) for history in locomo]}
    families |= {folder.name: read_folder(folder) for folder in options.folders}
    with tempfile.TemporaryDirectory() as scratch:
        homes = options.homes or Path(scratch)
        names, examples = collect(families, homes)
        variants = {"all signals": fit_folds(names, examples, ())}
        for title, parts in SIGNALS.items() if options.ablate else ():
            variants[f"without {title}"] = fit_folds(names, examples, parts)
        held_out(families, homes, variants)
    weights = json.dumps(dict(zip(names, fit(examples).round(2).tolist(), strict=True)), indent=2)
    print(weights)
    if options.write:
        Path(str(files("dormouse.recall.rank") / "weights.json")).write_text(weights + "\n")


if __name__ == "__main__":
    main()
