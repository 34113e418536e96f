"""Which way is up in a camera's image: from a setting, from its pose, or from the image itself."""

import logging
import math

import numpy as np
from safetensors.numpy import load_file

from hoi_perception.geometry.turns import Turn
from hoi_perception.networks.siglip import embedder
from hoi_perception.records import Frame
from hoi_perception.settings import ViewSettings
from hoi_perception.stages.upright import known_quarters
from hoi_perception.util.errors import UserError
from hoi_perception.util.images import network_input

PROBE_FILE = embedder.NETWORK.folder / "orientation.safetensors"
SURE = 0.9
"""An image that is upright with this probability is not turned to compare."""
KEEP_ODDS, CHANGE_ODDS = 3, 12
"""How much more upright than the others a turn must look, to be kept or to be taken up."""
BLANK_LEVELS = 16
FIRST_RETRY_S, LONGEST_WAIT_S = 1.0, 120.0

log = logging.getLogger(__name__)


class UnclearRotationError(UserError):
    pass


def _is_blank(frame: Frame) -> bool:
    return bool(np.ptp(frame.image[::16, ::16]) < BLANK_LEVELS)


class Orientation:
    """The whole scene decides, so that a fallen person is not taken for a sideways camera."""

    def __init__(self, settings: ViewSettings, network: embedder.SiglipEmbedder | None) -> None:
        self._settings, self._network = settings, network
        self._probe = load_file(PROBE_FILE)
        self._quarters = 0
        self._checked_s, self._wait_s = -math.inf, 0.0

    def turn(self, frame: Frame) -> Turn:
        if (known := known_quarters(self._settings, frame)) is not None:
            self._quarters = known
        elif frame.is_photo:
            self._quarters = self._judged(frame, 0) or 0
        elif abs(frame.time_s - self._checked_s) >= self._wait_s and not _is_blank(frame):
            self._check(frame)
        if known is None and self._quarters and self._settings.ignore:
            raise UnclearRotationError(
                f"{frame.source} does not look upright, so it is unclear where `ignore` lies: set"
                f" `rotate` to {90 * self._quarters}, or to 0 if the image is upright"
            )
        return Turn(self._quarters, frame.size)

    def _check(self, frame: Frame) -> None:
        quarters = self._judged(frame, self._quarters)
        self._checked_s = frame.time_s
        if quarters is None:
            self._wait_s = min(max(2 * self._wait_s, FIRST_RETRY_S), LONGEST_WAIT_S)
        elif quarters == self._quarters:
            # Ignored regions were drawn for this view, so it is not questioned again.
            self._wait_s = math.inf if self._settings.ignore else LONGEST_WAIT_S
        else:
            log.info("%s is not upright: turning it by %d degrees", frame.source, 90 * quarters)
            self._quarters, self._wait_s = quarters, FIRST_RETRY_S

    def _judged(self, frame: Frame, assumed: int) -> int | None:
        """The turn in which the image looks most upright, or None if none stands out."""
        first = self._uprightness(frame, assumed)
        if first >= SURE:
            return assumed
        found = [first if each == assumed else self._uprightness(frame, each) for each in range(4)]
        odds = np.divide(found, np.subtract(1.001, found))
        *_, second, best = odds.argsort().tolist()
        if odds[best] < KEEP_ODDS * odds[second]:
            return None
        return best if best == assumed or odds[best] >= CHANGE_ODDS * odds[assumed] else None

    def _uprightness(self, frame: Frame, quarters: int) -> float:
        if self._network is None:
            return 1.0
        square = network_input(frame.image, embedder.SIDE, embedder.SIDE)[0]
        turned = Turn(quarters, (embedder.SIDE, embedder.SIDE)).image(square)
        vector = self._network.embed_crop(turned[None])
        odds = np.exp(self._probe["weights"] @ vector + self._probe["intercepts"])
        return float(odds[0] / odds.sum())
