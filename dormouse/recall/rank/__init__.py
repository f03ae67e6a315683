"""Scoring passages for a query: candidates, signals, weights and the threshold."""
