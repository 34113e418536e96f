import numpy as np
import pytest

from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.networks.pain.runner import scaled_joints
from hoi_perception.pain.data.dataset import ABSENT, NO_BOX, Triplets
from hoi_perception.pain.training.augmentation import MIRRORED, Scene, varied
from hoi_perception.pain.training.samples import targets_of
from pain_examples import card_of

HUMAN, CUP = (40, 30, 110, 90), (70, 50, 80, 60)


@pytest.fixture
def scene():
    """The left wrist is in the middle of the cup."""
    keypoints = np.zeros((1, 33, 3))
    keypoints[0, Landmark.LEFT_WRIST] = 75, 55, 1
    rows = [(0, 0, 41, 1, *HUMAN, *CUP), (0, 1, 41, 1, *HUMAN, *CUP)]
    rows.append((0, 1, ABSENT, 1, *HUMAN, *NO_BOX))
    return Scene((200, 120), Triplets.from_rows(rows), keypoints)


def test_a_mirror_swaps_the_hands(scene):
    mirrored = scene.mirrored()
    assert mirrored.keypoints[0, Landmark.RIGHT_WRIST].tolist() == [125, 55, 1]
    assert mirrored.triplets.object_xyxy[0].tolist() == [120, 50, 130, 60]
    assert MIRRORED[25][:9] == [0, 1, 5, 6, 7, 2, 3, 4, 8]


def test_boxes_and_keypoints_stay_on_their_pixels(scene):
    image, sizes = np.zeros((120, 200, 3), np.uint8), set()
    image[50:60, 70:80] = 255
    for seed in range(40):
        original, moved, _ = varied(image, scene, np.random.default_rng(seed))
        assert original.shape[1::-1] == moved.size
        sizes.add(moved.size)
        if len(moved.triplets) == 3:
            x0, y0, x1, y1 = moved.triplets.object_xyxy[0].astype(int)
            assert (original > 128).sum() == original[y0:y1, x0:x1].size
            x, y, shown = scaled_joints(moved.keypoints, moved.size)[0, Landmark.LEFT_WRIST]
            assert not shown or original[int(y * moved.size[1]), int(x * moved.size[0]), 0] > 128
    assert len(sizes) > 10


def test_a_crop_drops_what_it_cuts_off(scene):
    cropped = scene.cropped(0, 0, (68, 120))
    assert cropped.triplets.objects.tolist() == [ABSENT]
    assert not scaled_joints(cropped.keypoints, cropped.size).any()


def test_a_pair_is_one_target_only_under_a_sigmoid(scene):
    assert len(targets_of(scene, card_of()).verbs) == 3
    targets = targets_of(scene, card_of(verb_output="sigmoid"))
    assert targets.verbs.tolist() == [[0, 1], [1, 1]]
    assert (targets.objects.tolist(), targets.has_object.tolist()) == ([80, 41], [False, True])
