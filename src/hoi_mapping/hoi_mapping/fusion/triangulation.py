"""Hips, skeletons and objects in `map`."""

from collections.abc import Sequence

import numpy as np

from hoi_mapping.fusion.gaussians import Estimates
from hoi_mapping.fusion.observations import Shot
from hoi_mapping.fusion.tracks import Track
from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import INDEX_FINGERS, Landmark
from hoi_perception.util.arrays import Floats


def triangulate(tracks: Sequence[Track], time_s: float) -> Floats:
    """(tracks, 34, 3): the landmarks, NaN where no placed camera sees one, and then the hips."""
    by_shot: dict[Shot, list[tuple[int, int]]] = {}
    for index, track in enumerate(tracks):
        for sighting in track.trusted:
            by_shot.setdefault(sighting.shot, []).append((index, sighting.row))
    totals = Estimates.unknown(len(tracks), len(Landmark) + 1)
    for shot, pairs in by_shot.items():
        if shot.placement:
            indices, rows = np.transpose(pairs)
            totals.add_at(indices, shot.placement.for_triangulation(time_s - shot.time_s)[rows])
    points, _ = totals.solved()
    points[totals.information[..., 0, 0] == 0] = np.nan
    return points


def object_map(track: Track, verb: str, points_map: Floats) -> Floats | None:
    """On the ray to the object in the surest view, as far away as the hand nearest that ray."""
    options = [
        (interaction.score, interaction.object_xyxy, sighting.shot)
        for sighting in track.trusted
        for interaction in sighting.person.interactions
        if interaction.verb == verb and interaction.object_xyxy is not None
        if sighting.shot.placement
    ]
    if not options:
        return None
    _, xyxy, shot = max(options, key=lambda option: option[0])
    assert shot.lens is not None and shot.pose is not None
    ray = shot.pose.rotation @ shot.lens.rays(boxes.centres(xyxy))
    ray /= np.linalg.norm(ray)
    hands = points_map[INDEX_FINGERS]
    hands = hands[np.isfinite(hands[:, 0])]
    offsets = (hands if len(hands) else points_map[-1:]) - shot.pose.translation
    ranges_m = offsets @ ray
    misses_m2 = (offsets**2).sum(axis=1) - ranges_m**2
    return np.asarray(shot.pose.translation + ray * ranges_m[misses_m2.argmin()])
