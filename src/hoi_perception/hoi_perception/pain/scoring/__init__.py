"""The benchmarks' own rules for average precision."""
