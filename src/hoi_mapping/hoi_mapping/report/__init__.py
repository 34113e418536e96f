"""The space-use report."""
