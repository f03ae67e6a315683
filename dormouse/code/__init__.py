"""A graph of a repository's code for coding agents, joined to the notes about it.

The edit gate starts here before every edit, so this file imports nothing.
"""
