"""Links between notes, what an edit affects, and checking a claim against memory."""
