"""BlazePose's two networks (Bazarevsky and others, 2020), their inputs and their outputs."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.networks import assets
from hoi_perception.networks.runtime import compiled, ov
from hoi_perception.util.arrays import Floats, Image

MARGIN = 1.25
DETECTOR_SIDE = 224
LANDMARK_SIDE = 256
HEATMAP_SIDE = 64
BODY_POINTS = 33
POINTS = 35
"""The body's landmarks, then the two alignment points for the next frame's region."""
LOST_SCORE = 0.5

_WINDOW = np.arange(-3, 4)
_ANCHORS = np.vstack(
    [
        np.repeat((np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells, count, axis=0)
        for cells, count in ((28, 2), (14, 2), (7, 6))
    ]
)


@dataclass(frozen=True, slots=True)
class Region:
    """A region of interest: a rotated square."""

    centre_px: Floats
    side_px: float
    angle: float = 0.0

    @classmethod
    def around(cls, hips_px: Floats, above_head_px: Floats) -> "Region":
        """From the two alignment points that both BlazePose networks give."""
        right, down = (above_head_px - hips_px).tolist()
        side_px = 2 * MARGIN * math.hypot(right, down)
        return cls(hips_px, max(side_px, 1.0), math.atan2(right, -down))

    @property
    def rotation(self) -> Floats:
        """Turns row vectors from the region's axes to the image's."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]], dtype=np.float32)

    def crop(self, image: Image, side: int, border: int, into: Image | None = None) -> Image:
        step = self.rotation * (self.side_px / side)
        to_image = np.vstack([step, self.centre_px - step.sum(axis=0) * (side / 2)]).T
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(image, to_image, (side, side), into, flags=flags, borderMode=border)
        )

    def to_image(self, fractions: Floats) -> Floats:
        """(N, 2) points from fractions of the region to pixels of the image."""
        return np.asarray((fractions - 0.5) @ (self.rotation * self.side_px) + self.centre_px)


@dataclass(frozen=True, slots=True)
class Landmarks:
    points_px: Floats
    """(35, 2)"""
    visibility: Floats
    hips_m: Floats
    score: float


class RegionDetector:
    """Finds faces, and from each the region of the body below it."""

    def __init__(self, device: str) -> None:
        outputs = ("Identity", "Identity_1")
        self._request = _request(assets.POSE_DETECTOR, outputs, 127.5, 127.5, device)

    def regions(self, image: Image, xyxy: Floats) -> list[Region]:
        """A region for each face in the box, best first."""
        view = Region(boxes.centres(xyxy), float(boxes.sizes(xyxy).max()) * 1.2)
        crop = view.crop(image, DETECTOR_SIDE, cv2.BORDER_CONSTANT)
        rows, logits = self._request.infer(crop[None], share_inputs=True).to_tuple()
        sure = logits.ravel() > 0
        scores = _sigmoid(logits.ravel()[sure])
        rows = rows[0, sure].reshape(-1, 6, 2) / DETECTOR_SIDE
        centres, halves = rows[:, 0] + _ANCHORS[sure], rows[:, 1] / 2
        faces = np.hstack([centres - halves, centres + halves])
        alignments = rows[:, 2:4] + _ANCHORS[sure, None]
        regions = []
        while scores.any():
            best = scores.argmax()
            weights = scores * (boxes.iou(faces[best, None], faces)[0] > 0.3)
            weights[best] = scores[best]
            face_px = view.to_image(centres[best])
            if (face_px >= xyxy[:2]).all() and (face_px <= xyxy[2:]).all():
                merged = np.average(alignments, axis=0, weights=weights)
                regions.append(Region.around(*view.to_image(merged)))
            scores = scores - weights
        return regions


class LandmarkNetwork:
    def __init__(self, device: str) -> None:
        outputs = ("Identity", "Identity_1", "Identity_3", "Identity_4")  # Not the costly mask.
        self._request = _request(assets.POSE_LANDMARKS, outputs, 0, 255, device)
        self._input = self._request.get_input_tensor().data
        self._outputs = [tensor.data[0] for tensor in self._request.output_tensors]

    def landmarks(self, image: Image, region: Region) -> Landmarks | None:
        region.crop(image, LANDMARK_SIDE, cv2.BORDER_REPLICATE, into=self._input[0])
        self._request.infer(share_outputs=True)
        points, score, heatmap, world, _ = self._outputs
        if score[0] <= LOST_SCORE:
            return None
        points = points.reshape(-1, 5)[:POINTS]
        hips_m = world.reshape(-1, 3)[:BODY_POINTS].copy()
        hips_m[:, :2] = hips_m[:, :2] @ region.rotation
        return Landmarks(
            region.to_image(_refined(points[:, :2] / LANDMARK_SIDE, heatmap)),
            _sigmoid(points[:BODY_POINTS, 3]),
            hips_m,
            float(score[0]),
        )


def _refined(fractions: Floats, heatmap: Floats) -> Floats:
    """Moves each point to the centre of its heatmap's peak, where one lies within three cells."""
    cells = (fractions * HEATMAP_SIDE).astype(np.intp)[:, :, None] + _WINDOW
    held = np.minimum(np.maximum(cells, 0), HEATMAP_SIDE - 1)
    valid = cells == held
    heat = _sigmoid(
        heatmap[held[:, 1, :, None], held[:, 0, None], np.arange(POINTS)[:, None, None]]
    )
    heat *= valid[:, 1, :, None] & valid[:, 0, None]
    margins = np.stack([heat.sum(axis=1), heat.sum(axis=2)], axis=1)
    peaks = (margins * cells).sum(axis=2) / (margins.sum(axis=2) * HEATMAP_SIDE + 1e-9)
    has_peak = (heat.max(axis=(1, 2)) >= 0.5) & valid[:, :, 3].all(axis=1)
    return np.where(has_peak[:, None], peaks, fractions).astype(np.float32)


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _last_feature_map(head: ov.Output) -> ov.Output:
    """As an output, this keeps the heads after it out of BF16, which costs them 10 cm."""
    while head.get_node().get_type_name() != "Convolution":
        head = head.get_node().input_value(0)
    return head.get_node().input_value(0)


def _request(
    file: assets.Asset, outputs: tuple[str, ...], mean: float, scale: float, device: str
) -> ov.InferRequest:
    """The network with only `outputs`, taking BGR bytes."""

    def build() -> ov.Model:
        whole = ov.Core().read_model(assets.fetch(file))
        kept = [whole.output(name).get_node().input_value(0) for name in outputs]
        if "Identity_4" in outputs:
            kept.append(_last_feature_map(kept[-1]))
        steps = ov.preprocess.PrePostProcessor(ov.Model(kept, whole.get_parameters()))
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().preprocess().convert_element_type().reverse_channels().mean(mean).scale(scale)
        return steps.build()

    # On one thread it runs in the caller's, which for so small a network beats handing it over.
    key = f"{file.sha256} {outputs} bgr exact-heads"
    return compiled(key, build, device, streams=1, threads=1).create_infer_request()
