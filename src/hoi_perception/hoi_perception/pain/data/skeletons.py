"""The joints of each kind of keypoints, and how a mirror reorders them."""

from hoi_perception.geometry.landmarks import Landmark

_BODY_25 = """
nose neck right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist mid_hip
right_hip right_knee right_ankle left_hip left_knee left_ankle right_eye left_eye right_ear left_ear
left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel
"""
SKELETONS = {
    "blazepose": [landmark.name.lower() for landmark in Landmark],
    "body_25": _BODY_25.split(),
}


def _mirrored(joints: list[str]) -> list[int]:
    other = {"left": "right", "right": "left"}
    parts = (name.partition("_") for name in joints)
    return [joints.index(other.get(side, side) + bar + rest) for side, bar, rest in parts]


MIRRORED = {len(joints): _mirrored(joints) for joints in SKELETONS.values()}
"""By the number of joints: the joint whose place each one takes in a mirror."""
