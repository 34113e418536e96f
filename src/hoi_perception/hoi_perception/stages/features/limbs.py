"""Features of the arms and head, and of the torso and legs. Invariant to scale and mirroring."""

import math

from hoi_perception.geometry.landmarks import (
    ANKLES,
    EARS,
    ELBOWS,
    HIPS,
    INDEX_FINGERS,
    KNEES,
    MOUTH,
    SHOULDERS,
    WRISTS,
    Landmark,
)
from hoi_perception.stages.features.skeleton import (
    NormalisedSkeleton,
    descent,
    either_side,
    middle,
    near,
    straightness,
    vector,
)
from hoi_perception.util.arrays import Floats


def arms(skeleton: NormalisedSkeleton) -> Floats:
    both_seen = min(skeleton.hand_visibility)
    hands_apart = math.dist(*skeleton.hands)
    metres = skeleton.metres
    return vector(
        [
            1,
            *either_side(_arm(skeleton, 0), _arm(skeleton, 1)),
            both_seen * near(hands_apart, 0.4),
            both_seen * near(hands_apart, 1.0),
            math.tanh(4 * (skeleton.nose[1] - skeleton.head[1])),
            min(3 * abs(skeleton.nose[0] - skeleton.head[0]), 1),
            descent(middle(metres, EARS), metres[Landmark.NOSE]),
            descent(skeleton.head, skeleton.chest),
            descent(skeleton.chest, skeleton.hips),
        ],
        skeleton,
    )


def _arm(skeleton: NormalisedSkeleton, side: int) -> list[float]:
    """Scaled by the wrist's visibility, because the network invents hands that it cannot see."""
    points, metres, hand = skeleton.points, skeleton.metres, skeleton.hands[side]
    shoulder, elbow, wrist = SHOULDERS[side], ELBOWS[side], WRISTS[side]
    finger_m = metres[INDEX_FINGERS[side]]
    to_mouth, to_ear = math.dist(hand, skeleton.mouth), math.dist(hand, points[EARS[side]])
    below_chest, below_mouth = hand[1] - skeleton.chest[1], hand[1] - skeleton.mouth[1]
    forearm = descent(points[elbow], points[wrist])
    measures = [
        1,
        near(to_mouth, 0.35),
        near(to_mouth, 0.8),
        near(to_mouth, 1.5),
        near(to_ear, 0.35),
        near(to_ear, 0.8),
        near(math.dist(hand, skeleton.chest), 0.9),
        near(math.dist(hand, skeleton.hips), 0.9),
        near(below_mouth + 0.8, 0.4),
        near(below_mouth, 0.3),
        near(below_chest - 0.4, 0.4),
        near(below_chest - 1.0, 0.4),
        near(below_chest - 1.8, 0.5),
        near(math.dist(finger_m, metres[EARS[side]]), 0.2),
        near(math.dist(finger_m, middle(metres, MOUTH)), 0.25),
        near(forearm + 1, 0.3),
        near(forearm, 0.5),
        near(forearm - 1, 0.3),
        (1 - descent(points[shoulder], points[elbow])) / 2,
        straightness(metres[shoulder], metres[elbow], metres[wrist]) ** 4,
        1 - straightness(points[shoulder], points[elbow], points[wrist]),
    ]
    return [measure * skeleton.hand_visibility[side] for measure in measures]


def stance(skeleton: NormalisedSkeleton) -> Floats:
    x0, y0, x1, y1 = skeleton.body.xyxy.tolist()
    tallness = math.log(max(y1 - y0, 1) / max(x1 - x0, 1))
    trunk = descent(skeleton.chest, skeleton.hips)
    knees_seen = max(skeleton.visibility[knee] for knee in KNEES)
    values = vector(
        [
            0,
            0,
            1,
            trunk,
            near(trunk - 1, 0.05),
            near(trunk - 1, 0.3),
            descent(middle(skeleton.metres, SHOULDERS), middle(skeleton.metres, HIPS)),
            knees_seen * math.tanh(tallness),
            *either_side(_leg(skeleton, 0), _leg(skeleton, 1)),
        ],
        skeleton,
    )
    # The box tells tall from flat even when no pose was found.
    values[:2] = math.tanh(tallness), max(-math.tanh(2 * tallness), 0)
    return values


def _leg(skeleton: NormalisedSkeleton, side: int) -> list[float]:
    hip, knee, ankle = HIPS[side], KNEES[side], ANKLES[side]
    points, metres = skeleton.points, skeleton.metres
    thigh = [
        1,
        near(descent(points[hip], points[knee]) - 1, 0.15),
        near(descent(points[hip], points[knee]), 0.6),
        near(descent(metres[hip], metres[knee]) - 1, 0.2),
        near(descent(metres[hip], metres[knee]), 0.5),
        math.tanh(points[knee][1] - points[hip][1]),
        straightness(metres[SHOULDERS[side]], metres[hip], metres[knee]) ** 6,
    ]
    shin = [
        1,
        descent(points[knee], points[ankle]),
        math.tanh((points[ankle][1] - points[hip][1]) / 2),
        straightness(metres[hip], metres[knee], metres[ankle]) ** 6,
    ]
    return [
        *(measure * skeleton.visibility[knee] for measure in thigh),
        *(measure * skeleton.visibility[ankle] for measure in shin),
    ]
