"""Detects a camera with a wrong pose, which makes fusion count everyone twice."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, product

from hoi_mapping.fusion.durations import reaches
from hoi_mapping.fusion.tracks import Track

_CHECK_EVERY_S = 0.5
_CHECKS = 8
_DUPLICATE_M = 2.5
"""The largest distance to a duplicate, for a pose error of up to about 25 degrees."""
_WALKING_M_S = 0.4

Pair = frozenset[str]


class ExtrinsicsCheck:
    """Flags two cameras whose people move together but are never matched.

    Distance alone is not enough: people sit on both sides of a wall.
    """

    def __init__(self) -> None:
        self._checked_s = -math.inf
        self._checks: Counter[Pair] = Counter()

    def update(self, placed: Sequence[Track], time_s: float) -> None:
        if not reaches(time_s - self._checked_s, _CHECK_EVERY_S):
            return
        self._checked_s = time_s
        cameras = {t: {s.frame.camera for s in t.inliers if s.frame.positions} for t in placed}
        walking = [
            track for track in placed if math.hypot(*track.motion.velocity_m_s) > _WALKING_M_S
        ]
        beside: set[Pair] = set()
        in_step: set[Pair] = set()
        for walker, other in product(walking, placed):
            ours, theirs = cameras[walker] - cameras[other], cameras[other] - cameras[walker]
            if ours and theirs and _is_beside(walker, other):
                kind = in_step if _is_in_step(walker, other) else beside
                kind.update(map(Pair, product(ours, theirs)))
        self._checks += Counter(in_step)
        self._checks -= Counter(beside - in_step)
        for sharing in set(map(frozenset, cameras.values())):
            for pair in combinations(sharing, 2):
                del self._checks[Pair(pair)]

    def warning(self, camera: str) -> str:
        """Empty unless this is the camera, or one of two, that is likeliest to be wrong."""
        inconsistent = [pair for pair, checks in self._checks.items() if checks >= _CHECKS]
        counts = Counter(name for pair in inconsistent for name in pair)
        others = sorted(name for pair in inconsistent if camera in pair for name in pair - {camera})
        if not others or counts[camera] < max(counts[name] for name in others):
            return ""
        return (
            f"it disagrees with {', '.join(others)} about where people are, so they are counted"
            " twice: has a camera moved? Check with `hoi calibrate`"
        )


def _is_beside(walker: Track, other: Track) -> bool:
    assert walker.hips_map is not None and other.hips_map is not None
    return math.dist(walker.hips_map, other.hips_map) < _DUPLICATE_M


def _is_in_step(walker: Track, other: Track) -> bool:
    apart_m_s = math.dist(walker.motion.velocity_m_s, other.motion.velocity_m_s)
    return apart_m_s < 0.6 * math.hypot(*walker.motion.velocity_m_s)
