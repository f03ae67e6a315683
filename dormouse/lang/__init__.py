"""Text and language: encodings, documents, words, sentences, negation and dates."""
