"""Fits the networks that read every language but English. Run by benchmarks.secret_models.

They start from the English ones. They see each folder's secrets.txt, and the English examples with
only the words that glossaries have, which teaches them far more kinds of message.
"""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import torch

from benchmarks import secret_tagger
from benchmarks.secret_tagger import Labelled, Network, label, lines
from benchmarks.secret_values import Filler, native
from dormouse.lang import folders, linear
from dormouse.lang.glossary import Glossary, glossary

FILLS, REPEATS, ENGLISH_SHARE = 100, 25, 0.35


def english_glossary() -> Glossary:
    """English as a language with a folder: every word that no glossary has is unknown."""
    listed = {
        word for code in folders.codes() for key in glossary(code).own for word in key.split()
    }
    listed |= {word for word, kind in linear.word_kinds("secret_words").items() if kind == "remark"}
    return Glossary("", "\n".join(f"{word}: {word}" for word in sorted(listed) if word.isalpha()))


def thinned(known: Glossary, filler: Filler, share: float) -> Glossary:
    """Without some of its words, since real messages are full of words that it lacks."""
    kept = (
        f"{key}: {form.replace(' ', '_')}"
        for form, key in known.forms.items()
        if key == "password" or filler.random() > share
    )
    return Glossary(known.code, "\n".join(kept))


def examples() -> Iterator[Labelled]:
    filler, english = Filler(0), english_glossary()
    for text in secret_tagger.examples(lines("messages"), filler):
        if text.replace("⟦", "").replace("⟧", "").isascii() and filler.random() < ENGLISH_SHARE:
            # Many languages have no articles and no "is".
            bare = re.sub(r"⟦.*?⟧|\b(?:the|a|is) ", lambda m: m[0] * (m[0][0] == "⟦"), text)
            yield label(filler.choice([text, text, bare]), english)
    for code, (filler, groups) in native("secrets").items():
        full = glossary(code)
        views = [full] * 12 + [thinned(full, filler, n / 40) for n in range(2, 14)]
        single = [template for template in groups["examples"] if " >> " not in template]
        for template in groups["examples"] * FILLS + groups["messages"] * REPEATS:
            text, other = (
                " ".join(filler.fill(t).split()) for t in (template, filler.choice(single))
            )
            if "{" not in template:
                text = secret_tagger.vary_values(text, filler)
            if " >> " not in text and filler.random() < 0.2:
                text = other + filler.choice([". ", ", ", "\n", "\n", " >> "]) + text
            if filler.random() < 0.05:
                text = secret_tagger.SECRET.sub("[secret]", text)
            cased = filler.choice([text, text.lower(), text[:1].upper() + text[1:]])
            yield label(cased, filler.choice(views))


def fit_glossed_secrets() -> None:
    labelled = list(examples())
    with np.load(linear.DATA / "secrets.npz") as stored:
        english = dict(stored)
    words, traits = (
        english[k].tobytes().decode().split("\n") for k in ("word_names", "trait_names")
    )
    counts = Counter(trait for tokens, _ in labelled for token in tokens for trait in token.traits)
    common = {t for t, count in counts.items() if count > (150 if t.startswith("is ") else 20)}
    traits += sorted(trait for trait in common - {*traits} if "\n" not in trait)
    groups = secret_tagger.grouped(labelled, words, traits)
    vectors = torch.from_numpy(english["vectors"]).float()
    networks = [
        secret_tagger.train(seed, groups, vectors, Network.of(english, seed, len(traits)), 2, 0.008)
        for seed in range(secret_tagger.NETWORKS)
    ]
    secret_tagger.save("glossed/secrets", networks, traits)
