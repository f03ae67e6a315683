"""Cross-validate recall's two classifiers on their examples, and write the shipped weights.

python benchmarks/recall_classifiers.py [--write]
"""

import argparse

import numpy as np

from dormouse.recall.embedding import classifier
from dormouse.recall.embedding.classifier import Classifier, Intent, Kind
from dormouse.recall.embedding.embedder import load_embedder
from dormouse.settings import Settings

FOLDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    model = Settings.model_fields["embedder"].default
    embedder = load_embedder(model)
    for classes, features_of in (
        (Kind, embedder.kind_features),
        (Intent, embedder.intent_features),
    ):
        texts, labels = classifier.examples(classes)
        features = np.array([features_of(text) for text in texts])
        folds, guesses = np.arange(len(texts)) % FOLDS, np.zeros_like(labels)
        for held in (folds == fold for fold in range(FOLDS)):
            guesses[held] = Classifier.fit(features[~held], labels[~held])(features[held]).argmax(1)
        right = {c.name.lower(): f"{(guesses[labels == c] == c).mean():.0%}" for c in classes}
        print(f"{classes.__name__}: {(guesses == labels).mean():.0%} of {len(texts)}; {right}")
        if options.write:
            for stale in classifier.DATA.glob(f"{classes.__name__.lower()}s-*.npy"):
                stale.unlink()
            weights = Classifier.fit(features, labels).weights
            np.save(classifier.DATA / classifier.weights_name(classes, model), weights)


if __name__ == "__main__":
    main()
