"""A simulated person who walks about a room, and what cameras would see. Tests use it too."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from hoi_bringup.calibration.from_people.footage import SAMPLE_S, Footage
from hoi_perception.geometry import landmarks as parts
from hoi_perception.geometry.calibration.fit import pinhole
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Frame
from hoi_perception.util.arrays import Floats, Image
from simulated_room import FIGURE_M, Actor, Camera, looking

FIGURE_HEIGHT_M = 1.72
ROOM_M = np.array([7.0, 6.0, 3.2])
_STRIDE_M = 1.3
_JITTER_M, _DRIFT_M = 0.012, 0.02
"""Each landmark's error in a frame, and its error that lasts about a second."""
_SHAPE_TILT_RAD = 0.2
"""The pose network's error in a body's lean towards the camera."""
_LEAN_RAD, _STOOP_RAD = 0.025, 0.05


@dataclass
class Walker(Actor):
    body_m: Floats | None = None

    @property
    def landmarks_map(self) -> Floats:
        assert self.body_m is not None
        return self.body_m


def random_camera(random: np.random.Generator, corner: int = 0) -> tuple[Intrinsics, Transform]:
    """1.8 to 3 m high near a corner, rolled by a few degrees, 55 to 95 degrees across."""
    xy = np.abs(ROOM_M[:2] * (corner % 2, corner // 2) - random.uniform(0.1, (1.0, 2.5)))
    aim = (*(ROOM_M[:2] / 2 + random.uniform(-0.5, 0.5, 2)), random.uniform(0.4, 0.9))
    roll = Rotation.from_rotvec((0, 0, random.normal(0, 0.06))).as_matrix()
    pose = looking(aim, (*xy, random.uniform(1.8, 3))) @ Transform(roll, np.zeros(3))
    return pinhole((1280, 720), 0.5 / np.tan(np.radians(random.uniform(55, 95)) / 2)), pose


def walk(random: np.random.Generator, seconds: float, height_m: float) -> list[Walker]:
    """Between random places at a changing pace, with swinging legs, a stoop and some sway."""
    count = round(seconds / SAMPLE_S)
    speeds_m_s = random.uniform(0.8, 1.3) * np.exp(_wander(random, (count,), 0.15, 2))
    leans_rad = _wander(random, (count, 2), _LEAN_RAD, 1) + random.normal((0, _STOOP_RAD), 0.02)
    xy = goal = ROOM_M[:2] / 2
    heading_rad = phase_rad = 0.0
    walkers = []
    for speed_m_s, lean_rad in zip(speeds_m_s, leans_rad, strict=True):
        while np.linalg.norm(goal - xy) < 0.6:
            goal = random.uniform(1, ROOM_M[:2] - 0.8)
        turn_rad = np.angle(complex(*(goal - xy)) * np.exp(-1j * heading_rad))
        heading_rad += np.clip(turn_rad, -0.25, 0.25)
        step_m = speed_m_s * SAMPLE_S * (1 if abs(turn_rad) < 0.5 else 0.6)
        xy = xy + step_m * np.array([np.cos(heading_rad), np.sin(heading_rad)])
        phase_rad += 2 * np.pi * step_m / _STRIDE_M
        body = _striding(phase_rad)
        body[: parts.HIPS[0]] = Rotation.from_rotvec((*lean_rad, 0)).apply(body[: parts.HIPS[0]])
        body = Rotation.from_rotvec((0, 0, heading_rad)).apply(body) * height_m / FIGURE_HEIGHT_M
        walkers.append(Walker(0, tuple(xy), posture="walking", body_m=body + np.append(xy, 0)))
    return walkers


def film(
    random: np.random.Generator,
    walkers: list[Walker],
    lens: Intrinsics,
    pose: Transform,
    walls: bool,
) -> Footage:
    """With `walls`, the image shows the room's edges and doors among the clutter."""
    camera, footage = Camera("camera", pose, lens, noise_px=0), Footage()
    image = _room_image(random, lens, pose, walls)
    errors_m = _wander(random, (len(walkers), len(FIGURE_M), 3), _DRIFT_M, 1)
    errors_m += random.normal(0, _JITTER_M, errors_m.shape)
    tilt = Rotation.from_rotvec((random.normal(0, _SHAPE_TILT_RAD), 0, 0))
    for index, (walker, error_m) in enumerate(zip(walkers, errors_m, strict=True)):
        seen = replace(walker, body_m=walker.landmarks_map + error_m)
        result = camera.view(index * SAMPLE_S, [seen]).interactions
        for person in result.people:
            person.body.landmarks_hips_m[:] = tilt.apply(person.body.landmarks_hips_m)
        footage.add(Frame("camera", index, result.time_s, image), result)
    return footage


def _striding(phase_rad: float) -> Floats:
    body = FIGURE_M.copy()
    for side, own_rad in enumerate((phase_rad, phase_rad + np.pi)):
        foot = np.array([_STRIDE_M / 4.4 * np.sin(own_rad), 0, 0.12 * max(np.cos(own_rad), 0)])
        body[[parts.ANKLES[side], parts.HEELS[side], parts.TOES[side]]] += foot
        body[parts.KNEES[side]] += foot / 2 + (foot[2], 0, 0)
    body[: parts.KNEES[0], 2] -= 0.04 * np.sin(phase_rad) ** 2
    return body


def _wander(
    random: np.random.Generator, shape: tuple[int, ...], sigma: float, memory_s: float
) -> Floats:
    kept = np.exp(-SAMPLE_S / memory_s)
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], random.normal(0, sigma, shape), axis=0)


def _room_image(
    random: np.random.Generator, lens: Intrinsics, pose: Transform, walls: bool
) -> Image:
    image = np.full((*lens.size[::-1], 3), 170, np.uint8)
    for ends in _edges(random, walls):
        points = pose.inverse().apply(ends)
        if (points[:, 2] > 0.5).all():
            start, end = np.rint(16 * lens.project(points)).astype(int).tolist()
            cv2.line(image, start, end, (60, 60, 60), 2, cv2.LINE_AA, 4)
    return image


def _edges(random: np.random.Generator, walls: bool) -> Iterator[Floats]:
    """Clutter in any direction, and edges within about half a degree of the room's axes."""
    for index in range(80 if walls else 30):
        direction = random.normal(size=3)
        if index >= 30:
            direction = np.eye(3)[index % 3] + 0.008 * direction
        start = random.uniform(0, ROOM_M * (1, 1, 0.6))
        yield np.array(
            [start, start + random.uniform(0.4, 1.5) * direction / np.linalg.norm(direction)]
        )
