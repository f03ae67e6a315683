"""The disposable search index: passages, index.sqlite, and its columns in memory."""
