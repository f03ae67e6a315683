"""The local models that are not language models: downloads, embedder, entailment, classifiers."""
