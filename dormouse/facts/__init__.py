"""Checking a proposed fact and choosing its note, for dreams and for chat alike."""
