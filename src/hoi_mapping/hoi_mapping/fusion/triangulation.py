"""Hips, skeletons and objects in `map`."""

from collections.abc import Sequence

import numpy as np

from hoi_mapping.fusion.evidence import class_key
from hoi_mapping.fusion.gaussians import Gaussians
from hoi_mapping.fusion.observations import CameraFrame
from hoi_mapping.fusion.tracks import Track
from hoi_mapping.records import Activity
from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import INDEX_FINGERS, Landmark
from hoi_perception.util.arrays import Floats


def triangulate(tracks: Sequence[Track], time_s: float) -> Floats:
    """(tracks, 34, 3): the landmarks, NaN where no placed camera sees one, and then the hips."""
    by_frame: dict[CameraFrame, list[tuple[int, int]]] = {}
    for index, track in enumerate(tracks):
        for observation in track.inliers:
            by_frame.setdefault(observation.frame, []).append((index, observation.row))
    totals = Gaussians.unknown(len(tracks), len(Landmark) + 1)
    for frame, pairs in by_frame.items():
        if frame.positions:
            indices, rows = np.transpose(pairs)
            totals.add_at(indices, frame.positions.for_triangulation(time_s - frame.time_s)[rows])
    points, _ = totals.solved()
    points[totals.information[..., 0, 0] == 0] = np.nan
    return points


def object_map(track: Track, activity: Activity, points_map: Floats) -> Floats | None:
    """On the ray to the object in the best view, as far away as the hand nearest that ray."""
    options = [
        (interaction.score, interaction.object_xyxy, observation.frame)
        for observation in track.inliers
        for interaction in observation.person.interactions
        if class_key(interaction) == class_key(activity) and interaction.object_xyxy is not None
        if observation.frame.positions
    ]
    if not options:
        return None
    _, xyxy, frame = max(options, key=lambda option: option[0])
    assert frame.intrinsics is not None and frame.pose is not None
    ray = frame.pose.rotation @ frame.intrinsics.rays(boxes.centres(xyxy))
    ray /= np.linalg.norm(ray)
    hands = points_map[INDEX_FINGERS]
    hands = hands[np.isfinite(hands[:, 0])]
    offsets = (hands if len(hands) else points_map[-1:]) - frame.pose.translation
    ranges_m = offsets @ ray
    misses_m2 = (offsets**2).sum(axis=1) - ranges_m**2
    return np.asarray(frame.pose.translation + ray * ranges_m[misses_m2.argmin()])
