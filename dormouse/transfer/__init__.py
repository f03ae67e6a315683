"""Bringing memory in: reading other tools' formats, and importing what they hold."""
