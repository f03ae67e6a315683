"""Routines: their notes, when each is due, and the pages that they watch. Chat runs them."""
