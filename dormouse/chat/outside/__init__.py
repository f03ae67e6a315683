"""Outside servers' tools in a turn: which are offered, their arguments, and their results."""
