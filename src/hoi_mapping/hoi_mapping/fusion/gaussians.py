"""Points with Gaussian errors. Adding the views of one point triangulates it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hoi_perception.util.arrays import Floats

_UNKNOWN = 1e-6 * np.eye(3)
"""A very weak prior, which keeps the information matrix of an unseen point invertible."""


@dataclass(frozen=True, slots=True)
class Gaussians:
    """Any array of points in information form, in which independent views simply add up."""

    information: Floats
    """(..., 3, 3): the inverse of the covariance."""
    information_vector: Floats
    """(..., 3): the information times the point."""

    @classmethod
    def unknown(cls, *shape: int) -> "Gaussians":
        return cls(np.zeros((*shape, 3, 3)), np.zeros((*shape, 3)))

    @classmethod
    def along_rays(
        cls, points: Floats, directions: Floats, across_m2: Floats, along_m2: Floats
    ) -> "Gaussians":
        """Points that a camera knows well across its unit rays and less well along them."""
        across = 1 / across_m2[..., None]
        excess = directions * (1 / along_m2[..., None] - across)
        information = excess[..., :, None] * directions[..., None, :]
        for axis in range(3):
            information[..., axis, axis] += across[..., 0]
        reach = np.einsum("...i,...i", directions, points)[..., None]
        return cls(information, across * points + excess * reach)

    def __getitem__(self, index: Any) -> "Gaussians":
        return Gaussians(self.information[index], self.information_vector[index])

    def __sub__(self, other: "Gaussians") -> "Gaussians":
        return Gaussians(
            self.information - other.information, self.information_vector - other.information_vector
        )

    def add_at(self, index: Any, other: "Gaussians") -> None:
        """`index` names each element once at most."""
        self.information[index] += other.information
        self.information_vector[index] += other.information_vector

    def solved(self) -> tuple[Floats, Floats]:
        """The points and their covariances."""
        covariance = np.linalg.inv(self.information + _UNKNOWN)
        return np.einsum("...ij,...j->...i", covariance, self.information_vector), covariance


def mahalanobis_squared(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> Floats:
    """Squared Mahalanobis distances between (points, covariances) pairs, which broadcast."""
    gap = first[0] - second[0]
    scaled = np.linalg.solve(first[1] + second[1], gap[..., None])[..., 0]
    return np.asarray(np.einsum("...i,...i", gap, scaled))
