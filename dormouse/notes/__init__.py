"""The owner's operations on notes: facts, people, lessons, review, history and dreams."""
