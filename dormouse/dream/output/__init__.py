"""What a dream writes besides facts: its report, the digest, summaries and MEMORY.md."""
