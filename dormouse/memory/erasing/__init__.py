"""Finding what a forget takes from the tree, and recording what was forgotten."""
