"""Hosts nodes in a process, and holds the demo's own."""
