"""Label files: CSV tables of photos or of time intervals."""
