"""Writing a home into one file: exports and backups. Restoring one is an import."""
