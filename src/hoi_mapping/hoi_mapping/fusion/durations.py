"""Comparisons of durations that give the same answer from time 0 and from a Unix stamp.

Frame intervals often add up to exactly a limit, and a Unix stamp is rounded to 0.2 microseconds.
"""

_TOLERANCE_S = 1e-4


def reaches(duration_s: float, limit_s: float) -> bool:
    return duration_s >= limit_s - _TOLERANCE_S


def exceeds(duration_s: float, limit_s: float) -> bool:
    return duration_s > limit_s + _TOLERANCE_S
