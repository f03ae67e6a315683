"""The markdown formats: notes with their facts, and the journal. See docs/memory.md."""
