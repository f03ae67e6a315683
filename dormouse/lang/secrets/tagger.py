"""Says which tokens are secret. Fitted by benchmarks/secret_tagger.py.

A few small bidirectional LSTMs vote. Each sees a token as its traits and a word vector, so a
word that no example has is read like the words that mean much the same. A second set
reads every other language, through its glossary.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from math import inf

import numpy as np
from numpy.typing import NDArray

from dormouse.lang.glossary import understood
from dormouse.lang.linear import DATA
from dormouse.lang.secrets.formats import Span
from dormouse.lang.secrets.tokens import CUES, LABELS, WORD_LABELS, Token

Floats = NDArray[np.float32]

# Log-odds. A missed secret is worse than a masked order number, and half a secret is a miss.
_SURE, _LIKELY = -0.5, -2.5
# With no label to say so, a name such as "Euro2028" or a plain word needs more.
_SURE_NAME, _SURE_PLAIN_WORDS = 3.0, 1.5
# A word that a glossary lacks could be the password or a remark on it, and a miss is worse.
_SURE_UNLISTED = -1.25
_LABELS = WORD_LABELS | {"pin", "cvv", "combination"}
_CREDENTIAL = re.compile(r"(?=.*\d)(?=.*[a-z]{3})\S{8,}")
_SYMBOL = re.compile(r"(?:[a-z_]\w{1,30}\.){2,}[a-z_]{3,30}\(?")  # such as auth.oauth2.refresh


def tag(tokens: list[Token], language: str) -> Iterator[Span]:
    """Each run of likely tokens that has a sure one in it."""
    chances = log_odds(tokens, "secrets" if language == "en" else "glossed/secrets")
    if language not in understood():  # nothing there would say that it is only a name
        pairs = zip(tokens, chances, strict=True)
        chances = [inf if _looks_like_credential(token) else odds for token, odds in pairs]
    scored = zip(tokens, chances, strict=True)
    for likely, group in groupby(scored, lambda pair: pair[1] > _LIKELY and pair[0].maskable):
        run, odds = zip(*group, strict=True)
        if likely and max(odds) > _threshold(run, {token.kind for token in tokens}, language):
            yield run[0].start, run[-1].end


def _looks_like_credential(token: Token) -> bool:
    if token.kind == "digits":
        return len(token.word) > 3 and token.cue_before in LABELS
    return token.kind == "mixed" and bool(_CREDENTIAL.fullmatch(token.word))


def _threshold(run: Sequence[Token], kinds: set[str], language: str) -> float:
    shapes = {token.looks[0] for token in run}
    is_symbol = all(_SYMBOL.fullmatch(token.word) and token.cue_before not in CUES for token in run)
    if ("han" in shapes or is_symbol) and not kinds & _LABELS:
        return inf
    if language != "en" and shapes <= {"word", "han"} and "password" in kinds:
        return _SURE_UNLISTED
    if shapes == {"word"} and not kinds & _LABELS:
        return _SURE_PLAIN_WORDS
    if "mixed" in shapes and not kinds & CUES:
        return _SURE_NAME if language == "en" else _SURE_PLAIN_WORDS  # a glossary lacks more cues
    return _SURE


def log_odds(tokens: list[Token], model: str) -> list[float]:
    """Every array's first axis is the network."""
    words, traits, weights = _model(model)
    meanings = weights["vectors"][[word_row(token.word, words) for token in tokens]]
    rows = [[traits.get(trait, 0) for trait in token.traits] for token in tokens]
    inputs = np.tanh(meanings @ weights["meaning"] + weights["traits"][:, rows].sum(axis=2))
    both_ways = np.stack([inputs, inputs[:, ::-1]], axis=1)
    states = _lstm(both_ways @ weights["input"] + weights["input_bias"], weights["recurrent"])
    context = np.concatenate([inputs, states[:, 0], states[:, 1, ::-1]], axis=2)
    hidden = np.maximum(context @ weights["hidden"] + weights["hidden_bias"], 0)
    return list((hidden @ weights["output"] + weights["output_bias"]).mean(axis=0)[:, 0].tolist())


def word_row(word: str, words: Mapping[str, int]) -> int:
    """An unknown word stands for the longest known one that it starts with. Row 0 is for none."""
    starts = (word[:size] for size in range(min(len(word), 12), 2, -1))
    return words.get(word) or next(filter(None, map(words.get, starts)), 0)


def _lstm(inputs: Floats, recurrent: Floats) -> Floats:
    """The axes are network, direction, token and unit."""
    size = recurrent.shape[2]
    state = cell = np.zeros((*inputs.shape[:2], 1, size), np.float32)
    states = []
    for step in np.moveaxis(inputs[..., None, :], 2, 0):
        signed = np.tanh(step + state @ recurrent)
        gates = 0.5 + 0.5 * signed  # the logistic function, as a gate's weights are stored halved
        new = gates[..., :size] * signed[..., 2 * size : 3 * size]
        cell = gates[..., size : 2 * size] * cell + new
        state = gates[..., 3 * size :] * np.tanh(cell)
        states.append(state)
    return np.concatenate(states, axis=2)


@cache
def _model(name: str) -> tuple[dict[str, int], dict[str, int], dict[str, Floats]]:
    with np.load(DATA / "secrets.npz") as english, np.load(DATA / f"{name}.npz") as own:
        arrays = {**english, **own}  # the word vectors are shared
    words, traits = (
        {name: row for row, name in enumerate(arrays.pop(key).tobytes().decode().split("\n"))}
        for key in ("word_names", "trait_names")
    )
    return words, traits, {key: np.ascontiguousarray(a, np.float32) for key, a in arrays.items()}
