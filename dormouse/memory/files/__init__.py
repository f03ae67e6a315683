"""File access to memory/: listing, the lock and atomic writes."""
