"""What flows between the stages of one camera, in order.

    Frame -> Detections -> Bodies -> PairFeatures -> Interactions

Boxes are x0, y0, x1, y1 in the pixels of the source image, also when
the camera is sideways. `_camera_m` is metres in the camera's optical frame: x right, y down,
z forward. Empty is a normal value everywhere.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import (
    EARS,
    ELBOWS,
    HIPS,
    INDEX_FINGERS,
    SHOULDERS,
    WRISTS,
    Landmark,
)
from hoi_perception.util.arrays import Floats, Image

SHOULDER_WIDTH_M = 0.33
_TORSO = np.array([*EARS, *SHOULDERS, *ELBOWS, *HIPS])
_WRISTS, _FINGERS = np.array(WRISTS), np.array(INDEX_FINGERS)

FeatureGroups = Mapping[str, Floats]
"""Vectors by name. A model records which names it reads."""


@dataclass(frozen=True, slots=True)
class Frame:
    source: str
    index: int
    time_s: float
    image: Image
    is_photo: bool = False
    """Unrelated to the frames around it, so nothing is tracked into or out of it."""
    depth_m: Floats | None = None
    """Distance along z for each pixel of `image`; NaN where unknown."""
    intrinsics: Intrinsics | None = None
    up_camera: Floats | None = None
    """The room's up direction in the optical frame, if the camera's pose is known."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.image.shape[1], self.image.shape[0]


@dataclass(frozen=True, slots=True)
class ObjectDetection:
    name: str
    """COCO's name, such as `cell phone`."""
    score: float
    xyxy: Floats
    centre_camera_m: Floats | None = None


@dataclass(frozen=True, slots=True)
class ScoreThresholds:
    """What one detector's scores mean. With the defaults, every detected person is trusted."""

    confident_object: float = 0.5
    """Its usual cut-off, for the paper's features, which need a detected object."""
    certain_person: float = 0.0
    """A person with a lower score is checked by appearance and pose before a track starts."""
    new_person: float = 0.0
    """A person with a lower score can only continue a track."""


@dataclass(frozen=True, slots=True)
class Detections:
    """One keyframe. Objects with low scores are kept for the classifier."""

    time_s: float
    people_xyxy: Floats
    """(people, 4)"""
    people_scores: Floats
    people_colours: Floats
    """(people, length): colour histograms of unit length, to tell people apart."""
    objects: tuple[ObjectDetection, ...]
    thresholds: ScoreThresholds = ScoreThresholds()
    region_xyxy: Floats | None = None
    """The part of the image that was searched; None for all of it."""
    quarter_turns: int = 0
    """Clockwise turns that make the image upright."""


@dataclass(frozen=True, slots=True)
class DetectionRequest:
    """The tracker asks the detector to look at the next frame."""

    region_xyxy: Floats | None = None


WHOLE = DetectionRequest()
"""Asks for a search of the whole image."""


@dataclass(frozen=True, slots=True)
class Body:
    """One tracked person: coordinates only, so it may leave the camera's machine."""

    id: int
    xyxy: Floats
    landmarks_px: Floats
    """(33, 2), in the order of `Landmark`. Hidden ones are guesses: see `visibility`."""
    visibility: Floats
    """(33,), 0 to 1. All 0 for a person who was detected but whose pose was not found."""
    landmarks_hips_m: Floats
    """(33, 3): the pose network's guess at the body's shape, about the hips, on camera axes."""
    landmarks_camera_m: Floats | None = None
    """(33, 3) from a depth camera; NaN rows where there is no depth."""
    first_seen_s: float = 0.0
    """Tells this track from one that had the same id before a restart."""
    awaits_life: bool = False
    """Just found and not yet moved, so perhaps a poster. No interactions are reported."""

    @property
    def has_pose(self) -> bool:
        return bool(self.visibility.any())

    @property
    def shoulder_width_px(self) -> float:
        """How wide the shoulders would look from the front: the unit of scale-free geometry.

        It comes from the torso's size in pixels and in metres, so it holds from any side.
        """
        if not self.has_pose:
            return max(float(np.sqrt(boxes.areas(self.xyxy))) / 3, 1.0)
        pixels, metres = self.landmarks_px[_TORSO], self.landmarks_hips_m[_TORSO, :2]
        pixels, metres = pixels - pixels.sum(0) / len(_TORSO), metres - metres.sum(0) / len(_TORSO)
        pixels_per_m = (np.vdot(pixels, pixels) / max(np.vdot(metres, metres), 1e-3)) ** 0.5
        return max(SHOULDER_WIDTH_M * float(pixels_per_m), 1.0)

    @property
    def hands_px(self) -> Floats:
        """(2, 2): where the left and the right hand grip."""
        return np.asarray(0.3 * self.landmarks_px[_WRISTS] + 0.7 * self.landmarks_px[_FINGERS])

    @property
    def gesture(self) -> Floats:
        """Where the hands and the nose are, about the chest, in shoulder widths."""
        points = np.vstack([self.hands_px, self.landmarks_px[Landmark.NOSE]])
        seen = np.append(self.hand_visibility, 1)[:, None]
        chest = self.landmarks_px[SHOULDERS].mean(axis=0)
        return np.asarray(seen * (points - chest) / self.shoulder_width_px)

    @property
    def hand_visibility(self) -> Floats:
        return np.asarray(self.visibility[_WRISTS])


@dataclass(frozen=True, slots=True)
class Bodies:
    """One frame's people, and the last keyframe's objects moved along with their hands."""

    time_s: float
    image_size: tuple[int, int]
    people: tuple[Body, ...]
    appearance: Floats
    """(people, length), each person's latest; the length is 0 with no appearance network."""
    extractor: str
    """Fingerprint of what computed `appearance`; empty when there is none."""
    objects: tuple[ObjectDetection, ...]
    quarter_turns: int = 0
    view_shift_px: tuple[float, float] = (0.0, 0.0)
    """How far the camera's own motion has shifted the image so far."""


@dataclass(frozen=True, slots=True)
class Pair:
    """A person and one object within their reach."""

    object: ObjectDetection
    groups: FeatureGroups


@dataclass(frozen=True, slots=True)
class PersonFeatures:
    body: Body
    groups: FeatureGroups
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, slots=True)
class PairFeatures:
    time_s: float
    image_size: tuple[int, int]
    extractor: str
    people: tuple[PersonFeatures, ...]
    quarter_turns: int = 0

    @property
    def largest(self) -> PersonFeatures | None:
        """The person with the largest box. A label without a box refers to them."""
        return max(self.people, key=lambda each: float(boxes.areas(each.body.xyxy)), default=None)


@dataclass(frozen=True, slots=True)
class ScoredClass:
    """A verb with one kind of object: "bottle" and "cup" share one score."""

    verb: str
    objects: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Interaction:
    verb: str
    object: str | None
    """None for a taught activity that needs no object."""
    score: float
    object_xyxy: Floats | None = None
    """None when the object is inferred but not seen."""


@dataclass(frozen=True, slots=True)
class Person:
    body: Body
    posture: str | None
    posture_score: float
    interactions: tuple[Interaction, ...]
    """The reported classes, best first."""
    candidates: tuple[Interaction, ...]
    """Every class of the model, whatever its score."""


@dataclass(frozen=True, slots=True)
class Interactions:
    time_s: float
    image_size: tuple[int, int]
    threshold: float
    """The score at which the model reports a person's best class: see `select_reported`."""
    people: tuple[Person, ...]
    quarter_turns: int = 0
