"""Label files: CSV tables of photos or of intervals, and what their labels mean."""
