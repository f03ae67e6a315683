"""Text helpers that every layer shares: encodings, words, sentences and negation."""
