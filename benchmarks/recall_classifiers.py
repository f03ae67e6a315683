"""Cross-validate recall's classifiers on their examples, and write the shipped weights.

python benchmarks/recall_classifiers.py [--write]
"""

import argparse
import shutil

import numpy as np
from platformdirs import user_cache_path

from dormouse.models import classifier
from dormouse.models.classifier import Classifier, Domain, Intent, Kind
from dormouse.models.embedder import load_embedder
from dormouse.settings import ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER

FOLDS = 5
NAMES = ("kinds", "intents", "domains", "instructions")
CACHE = user_cache_path("dormouse")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    if options.write:
        for name in NAMES:
            for stale in (*classifier.DATA.glob(f"{name}-*"), *CACHE.glob(f"{name}-*")):
                stale.unlink()
    for model in (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER):
        cross_validate(model)
    if options.write:  # loading each embedder has fitted its other classifiers
        _ = load_embedder(MULTILINGUAL_EMBEDDER).instructions
        for name in NAMES:
            for fitted in CACHE.glob(f"{name}-*"):
                shutil.move(fitted, classifier.DATA)


def cross_validate(model: str) -> None:
    print(model)
    embedder = load_embedder(model)
    for classes, features_of in (
        (Kind, embedder.kind_features),
        (Intent, embedder.intent_features),
        (Domain, embedder.vector),
    ):
        texts, labels = classifier.labelled(classes, embedder.is_multilingual)
        labels, freedom = np.array(labels), classifier.freedom(classes, embedder.is_multilingual)
        features = np.array([features_of(text) for text in texts])
        folds, guesses = np.arange(len(texts)) % FOLDS, np.zeros_like(labels)
        for held in (folds == fold for fold in range(FOLDS)):
            fitted = Classifier.fit(features[~held], labels[~held], freedom)
            guesses[held] = fitted(features[held]).argmax(1)
        right = {c.name.lower(): f"{(guesses[labels == c] == c).mean():.0%}" for c in classes}
        print(f"{classes.__name__}: {(guesses == labels).mean():.0%} of {len(texts)}; {right}")


if __name__ == "__main__":
    main()
