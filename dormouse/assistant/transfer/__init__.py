"""Moving memory in and out: imports, exports and backups."""
