"""The body of each request that changes something."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from hoi_mapping.floor.zones import Polygon
from hoi_perception.settings import Settings


def _printable(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("should be one line of text")
    return text.strip()


Name = Annotated[str, Field(max_length=80), AfterValidator(_printable)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Metres = Annotated[float, Field(ge=-1e7, le=1e7)]


class Outline(Settings):
    camera: str | None = None
    """With it, the corners are fractions of that camera's image. Without it, they are metres."""
    corners: Polygon

    @model_validator(mode="after")
    def _lies_in_the_image(self) -> Self:
        if self.camera is not None and not all(0 <= n <= 1 for xy in self.corners for n in xy):
            raise ValueError("corners in an image are fractions of its size, from 0 to 1")
        return self


class NewZone(Outline):
    name: Name


class OldZone(Settings):
    name: str


class NewRegion(Outline):
    camera: str


class OldRegion(Settings):
    camera: str
    index: int = Field(ge=0)


class Match(Settings):
    image: tuple[Fraction, Fraction]
    floor: tuple[Metres, Metres]


class Points(Settings):
    camera: str
    points: tuple[Match, ...] = Field(min_length=2, max_length=30)
    is_squeezed: bool | None = None


class Walk(Settings):
    camera: str
    seconds: float = Field(default=30, ge=1, le=600)
    person_height_m: float | None = Field(default=None, ge=0.5, le=2.5)
    camera_height_m: float | None = Field(default=None, ge=0.1, le=30)
    points: tuple[Match, ...] = ()

    @model_validator(mode="after")
    def _is_not_overdetermined(self) -> Self:
        if self.person_height_m and self.camera_height_m:
            raise ValueError("give the walker's height or the camera's, not both")
        if len(self.points) not in (0, 2):
            raise ValueError("a walk takes two matching points, or none")
        return self


class Draft(Settings):
    id: str


class Class(Settings):
    name: Name
    camera: str | None = None
    """Whose model. By default, the first camera's."""


class Take(Class):
    is_example: bool
    seconds: float = Field(default=6, ge=1, le=60)
    countdown_s: float = Field(default=3, ge=0, le=60)


class FalseEpisode(Settings):
    id: str
