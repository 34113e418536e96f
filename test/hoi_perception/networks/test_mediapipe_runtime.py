"""MediaPipe's own runtime: as the judge of our BlazePose, and as a back end."""

import mmap
from pathlib import Path

import numpy as np
import pytest

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import VISIBLE
from hoi_perception.networks.blazepose.estimator import BlazePose
from hoi_perception.networks.blazepose.mediapipe_runtime import MediaPipeGraph, MediaPipePose
from hoi_perception.settings import PoseSettings
from hoi_perception.sources.open import open_source

pytest.importorskip("mediapipe")

FRAME_S = 1 / 30
"""MediaPipe assumes it, whatever the clip."""


def first_images(path, count):
    with open_source(str(path)) as source:
        return [frame.image for frame, _ in zip(source, range(count), strict=False)]


def box_of(pose, image):
    xyxy = pose.extent(image.shape[1::-1])
    return xyxy + np.tile(boxes.sizes(xyxy), 2) * [-0.1, -0.1, 0.1, 0.05]


def followed(pose_tracker, images, xyxy):
    first = pose_tracker.find(images[0], 0, xyxy)
    later = (
        pose_tracker.follow(image, index * FRAME_S) for index, image in enumerate(images[1:], 1)
    )
    return [first, *later]


def errors(poses, references):
    """For each visible landmark, as a share of the body's length in the image."""
    return np.concatenate(
        [
            np.linalg.norm(pose.landmarks_px - known.landmarks_px, axis=1)[
                known.visibility > VISIBLE
            ]
            / np.ptp(known.landmarks_px, axis=0).max()
            for pose, known in zip(poses, references, strict=True)
        ]
    )


def stacked(poses, field):
    return np.array([getattr(pose, field) for pose in poses])


@pytest.mark.parametrize(
    "clip", ["subject1_adl10", "subject3_adl07", "subject3_adl20", "subject1_fall15"]
)
def test_our_blazepose_agrees_with_mediapipe(data, clip):
    images = first_images(data / "clips" / f"{clip}.mp4", 60)
    graph = MediaPipeGraph()
    theirs = [graph.process(image) for image in images]
    ours = followed(BlazePose(PoseSettings()).pose_tracker(), images, box_of(theirs[0], images[0]))
    ours, theirs = ours[10:], theirs[10:]  # Each starts from its own first region.

    apart = errors(ours, theirs)
    shape_m = stacked(ours, "landmarks_hips_m") - stacked(theirs, "landmarks_hips_m")
    visibility = stacked(ours, "visibility") - stacked(theirs, "visibility")
    # MediaPipe, started three frames later, differs from itself by up to 0.3% in the median.
    assert np.median(apart) < 0.01
    assert np.percentile(apart, 80) < 0.03
    assert np.median(np.linalg.norm(shape_m, axis=2)) < 0.05
    assert np.abs(visibility).mean() < 0.03


def test_the_back_end_follows_the_person_it_is_given_across_the_image(data):
    walker = first_images(data / "clips" / "subject3_adl20.mp4", 1)[0]
    other = first_images(data / "clips" / "subject1_fall15.mp4", 1)[0]
    steps_px = range(0, 400, 10)
    images = [
        np.hstack([other, np.pad(walker, [(0, 0), (x, 400 - x), (0, 0)], "edge")]) for x in steps_px
    ]
    alone = [MediaPipeGraph().process(image) for image in (other, walker)]
    back_end = MediaPipePose(PoseSettings())

    still = followed(back_end.pose_tracker(), images[:10], box_of(alone[0], other))
    moving = followed(
        back_end.pose_tracker(), images, box_of(alone[1], walker) + np.array([640, 0] * 2)
    )

    for pose, x in zip(moving, steps_px, strict=True):
        pose.landmarks_px[:, 0] -= 640 + x
    assert np.median(errors(still, alone[:1] * 10)) < 0.03
    assert np.median(errors(moving[-5:], alone[1:] * 5)) < 0.03


@pytest.mark.parametrize("xyxy", [[100, 100, 200, 400], [700, 500, 710, 510]])
def test_the_back_end_finds_nobody_where_nobody_is(xyxy):
    empty = np.full((480, 640, 3), 128, dtype=np.uint8)
    assert (
        MediaPipePose(PoseSettings())
        .pose_tracker()
        .find(empty, 0, np.array(xyxy, dtype=np.float32))
        is None
    )


def test_people_who_come_and_go_leave_no_memory_behind():
    def resident_mb_after(visits):
        for _ in range(visits):
            MediaPipePose(PoseSettings()).pose_tracker().find(image, 0, np.array([0.0, 0, 64, 64]))
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6

    image = np.zeros((64, 64, 3), np.uint8)
    warm_mb = resident_mb_after(3)
    assert resident_mb_after(12) < warm_mb + 400
