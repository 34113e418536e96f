"""A frame with its people drawn on it: box, skeleton, label, and a line to each object in use."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hoi_perception.classes import describe
from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import BONES, VISIBLE, WRISTS
from hoi_perception.geometry.turns import Turn
from hoi_perception.records import Body, Interaction, Interactions, Person
from hoi_perception.stages.upright import turned_body
from hoi_perception.util.arrays import Floats, Image

Colour = tuple[int, int, int]
_PALETTE: tuple[Colour, ...] = (
    *((255, 190, 70), (60, 180, 255), (130, 220, 90), (220, 150, 255)),
    *((80, 230, 240), (140, 140, 255), (220, 230, 110), (255, 165, 185)),
)
_DARK: Colour = (30, 26, 24)
_WHITE: Colour = (255, 255, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_BONES = np.array(BONES)
_LEGIBLE_SIDE_PX = 480


def draw(image: Image, interactions: Interactions, max_side_px: int | None = None) -> Image:
    """A new, upright image, no larger than `max_side_px`, and enlarged if too small for text."""
    turn = Turn(interactions.quarter_turns, interactions.image_size)
    image, people = turn.image(image), [_turned(person, turn) for person in interactions.people]
    side_px = max(image.shape[:2])
    zoom = min(max(side_px, _LEGIBLE_SIDE_PX), max_side_px or np.inf) / side_px
    size = [max(1, round(length * zoom)) for length in image.shape[1::-1]]
    drawn = image.copy() if zoom == 1 else np.asarray(cv2.resize(image, size), np.uint8)
    canvas = _Canvas(drawn, zoom)
    for person in people:
        canvas.draw_person(person)
    for person in people:
        canvas.draw_label(person)
    return drawn


def _turned(person: Person, turn: Turn) -> Person:
    interactions = tuple(
        each
        if each.object_xyxy is None
        else replace(each, object_xyxy=turn.boxes(each.object_xyxy))
        for each in person.interactions
    )
    return replace(person, body=turned_body(person.body, turn), interactions=interactions)


class _Canvas:
    def __init__(self, image: Image, zoom: float) -> None:
        self._image, self._zoom = image, zoom
        self._size = image.shape[1], image.shape[0]
        self._unit_px = max(0.8, np.sqrt(np.prod(self._size)) / 640)
        self._line_px = round(1.9 * self._unit_px)
        self._labels_xyxy = np.empty((0, 4))

    def draw_person(self, person: Person) -> None:
        body, colour = person.body, _colour(person)
        self._box(body.xyxy, colour)
        bones = _BONES[(body.visibility[_BONES] >= VISIBLE).all(axis=1)]
        self._lines(body.landmarks_px[bones], colour)
        for joint in self._pixels(body.landmarks_px[np.unique(bones)]).tolist():
            cv2.circle(self._image, joint, self._line_px + 1, _WHITE, -1, cv2.LINE_AA)
        for interaction in person.interactions:
            if interaction.object_xyxy is not None:
                self._box(interaction.object_xyxy, _WHITE)
                self._lines(_link(body, interaction.object_xyxy)[None], _WHITE)

    def draw_label(self, person: Person) -> None:
        rows = [f"#{person.body.id} {person.posture or ''}".strip()]
        rows += map(_with_score, person.interactions)
        scale, weight = 0.55 * self._unit_px, max(1, round(self._unit_px))
        margin, row_px = round(5 * self._unit_px), round(21 * self._unit_px)
        widths = [cv2.getTextSize(row, _FONT, scale, weight)[0][0] + 2 * margin for row in rows]
        x, y = self._free_place(person.body.xyxy, max(widths), row_px * len(rows))
        for number, (row, width) in enumerate(zip(rows, widths, strict=True)):
            fill, ink = (_DARK, _WHITE) if number else (_colour(person), _DARK)
            bottom = y + (number + 1) * row_px
            cv2.rectangle(self._image, (x, bottom - row_px), (x + width, bottom), fill, -1)
            origin = x + margin, bottom - margin - weight
            cv2.putText(self._image, row, origin, _FONT, scale, ink, weight, cv2.LINE_AA)

    def _free_place(self, xyxy: Floats, width: int, height: int) -> tuple[int, int]:
        """Above the box if that is inside the image and clear of other labels, else lower."""
        room = np.maximum(np.subtract(self._size, (width, height)), 0)
        x, top = np.clip(self._pixels(xyxy[:2]) - (0, height), 0, room).tolist()
        places = np.array(
            [(x, y, x + width, y + height) for y in range(top, room[1] + 1, 4)], float
        )
        best = places[boxes.intersections(places, self._labels_xyxy).sum(axis=1).argmin()]
        self._labels_xyxy = np.vstack([self._labels_xyxy, best])
        return x, int(best[1])

    def _box(self, xyxy: Floats, colour: Colour) -> None:
        self._lines(xyxy[None, [[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]], colour)

    def _lines(self, paths_px: Floats, colour: Colour) -> None:
        paths = list(self._pixels(paths_px))
        cv2.polylines(self._image, paths, False, colour, self._line_px, cv2.LINE_AA)

    def _pixels(self, points_px: Floats) -> NDArray[np.int32]:
        return np.asarray(np.rint(points_px * self._zoom), np.int32)


def _link(body: Body, object_xyxy: Floats) -> Floats:
    """From the nearer hand to the object's middle."""
    middle = boxes.centres(object_xyxy)
    hands = body.landmarks_px[WRISTS] if body.has_pose else boxes.centres(body.xyxy)[None]
    return np.stack([hands[np.linalg.norm(hands - middle, axis=1).argmin()], middle])


def _colour(person: Person) -> Colour:
    return _PALETTE[(person.body.id - 1) % len(_PALETTE)]


def _with_score(interaction: Interaction) -> str:
    return f"{describe(interaction.verb, interaction.object)} {interaction.score:.0%}"
