"""Where the hands and the head are, free of scale and of left and right."""

import math

from hoi_perception.geometry.landmarks import (
    EARS,
    ELBOWS,
    INDEX_FINGERS,
    MOUTH,
    SHOULDERS,
    WRISTS,
    Landmark,
)
from hoi_perception.stages.features.skeleton import (
    Figure,
    descent,
    either_side,
    middle,
    near,
    straightness,
    vector,
)
from hoi_perception.util.arrays import Floats


def arms(figure: Figure) -> Floats:
    both_seen = min(figure.hand_visibility)
    hands_apart = math.dist(*figure.hands)
    metres = figure.metres
    return vector(
        [
            1,
            *either_side(_arm(figure, 0), _arm(figure, 1)),
            both_seen * near(hands_apart, 0.4),
            both_seen * near(hands_apart, 1.0),
            math.tanh(4 * (figure.nose[1] - figure.head[1])),
            min(3 * abs(figure.nose[0] - figure.head[0]), 1),
            descent(middle(metres, EARS), metres[Landmark.NOSE]),
            descent(figure.head, figure.chest),
            descent(figure.chest, figure.hips),
        ],
        figure,
    )


def _arm(figure: Figure, side: int) -> list[float]:
    """Scaled by the wrist's visibility, because the network invents hands that it cannot see."""
    points, metres, hand = figure.points, figure.metres, figure.hands[side]
    shoulder, elbow, wrist = SHOULDERS[side], ELBOWS[side], WRISTS[side]
    finger_m = metres[INDEX_FINGERS[side]]
    to_mouth, to_ear = math.dist(hand, figure.mouth), math.dist(hand, points[EARS[side]])
    below_chest, below_mouth = hand[1] - figure.chest[1], hand[1] - figure.mouth[1]
    forearm = descent(points[elbow], points[wrist])
    measures = [
        1,
        near(to_mouth, 0.35),
        near(to_mouth, 0.8),
        near(to_mouth, 1.5),
        near(to_ear, 0.35),
        near(to_ear, 0.8),
        near(math.dist(hand, figure.chest), 0.9),
        near(math.dist(hand, figure.hips), 0.9),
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
    return [measure * figure.hand_visibility[side] for measure in measures]
