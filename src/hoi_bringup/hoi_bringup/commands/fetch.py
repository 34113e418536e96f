"""`hoi fetch`."""

from hoi_bringup.bench.footage import SAMPLE
from hoi_bringup.demo.plan import FOOTAGE
from hoi_perception.networks import assets
from hoi_perception.networks.siglip.embedder import WEIGHTS
from hoi_perception.networks.siglip.text import VOCABULARY
from hoi_perception.pipeline import Pipeline
from hoi_perception.settings import PerceptionSettings

EVERY_ASSET = (
    WEIGHTS,
    assets.DETR,
    assets.POSE_DETECTOR,
    assets.POSE_LANDMARKS,
    VOCABULARY,
    FOOTAGE,
    SAMPLE,
)


def command() -> None:
    for asset in EVERY_ASSET:
        assets.fetch(asset)
    Pipeline(PerceptionSettings())  # Builds the graphs, which a read-only copy could not keep.
    print(assets.cache_dir())
