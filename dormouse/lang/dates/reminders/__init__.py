"""Reading a request for a reminder: its pieces, what was not understood, and its schedule."""
