import numpy as np
import pytest
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

from hoi_perception.geometry.transforms import CameraPose, Transform

QUATERNIONS = [
    *np.random.default_rng(0).normal(size=(5, 4)),
    [0, 0, 0, 1],
    [1, 0, 0, 0],
    [0, 1, 1, 0],
]


@pytest.mark.parametrize("quaternion", QUATERNIONS)
def test_rotations_agree_with_scipy_and_come_back(quaternion):
    pose, point = Transform.from_quaternion((1, 2, 3), quaternion), np.array([0.3, -1, 2])
    expected = Rotation.from_quat(quaternion)
    assert pose.apply(point) == pytest.approx(expected.apply(point) + pose.translation)
    assert abs(pose.quaternion_xyzw @ expected.as_quat()) == pytest.approx(1)
    assert (pose.inverse() @ pose).apply(point) == pytest.approx(point)


def test_a_site_file_s_quaternion_may_be_rounded_but_not_something_else():
    pose = CameraPose(xyz=(0, 0, 2), quaternion_xyzw=(0.71, 0, 0, -0.71)).transform()
    assert pose.apply(np.array([0, 0, 1])) == pytest.approx([0, 1, 2])
    for wrong in [(0, 0, 0, 0), (0, 30, 90, 1)]:
        with pytest.raises(ValidationError, match="length 1"):
            CameraPose(xyz=(0, 0, 2), quaternion_xyzw=wrong)
