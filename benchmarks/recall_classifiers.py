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
from dormouse.settings import ENGLISH_EMBEDDER

FOLDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    model = ENGLISH_EMBEDDER
    embedder = load_embedder(model)
    for classes, features_of in (
        (Kind, embedder.kind_features),
        (Intent, embedder.intent_features),
        (Domain, embedder.vector),
    ):
        texts, labels = classifier.labelled(classes)
        labels, freedom = np.array(labels), classifier.FREEDOM / len(texts)
        features = np.array([features_of(text) for text in texts])
        folds, guesses = np.arange(len(texts)) % FOLDS, np.zeros_like(labels)
        for held in (folds == fold for fold in range(FOLDS)):
            fitted = Classifier.fit(features[~held], labels[~held], freedom)
            guesses[held] = fitted(features[held]).argmax(1)
        right = {c.name.lower(): f"{(guesses[labels == c] == c).mean():.0%}" for c in classes}
        print(f"{classes.__name__}: {(guesses == labels).mean():.0%} of {len(texts)}; {right}")
        if options.write:
            files = f"{classes.__name__.lower()}s-*.npy"
            cache = user_cache_path("dormouse")
            for stale in (*classifier.DATA.glob(files), *cache.glob(files)):
                stale.unlink()
            classifier.load(classes, model, features_of)
            shutil.move(next(cache.glob(files)), classifier.DATA)


if __name__ == "__main__":
    main()
