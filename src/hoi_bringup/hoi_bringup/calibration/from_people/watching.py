"""Runs recognition on cameras at once, and keeps what self-calibration needs."""

import time

from hoi_bringup.calibration.from_people.footage import Footage
from hoi_bringup.running.recognition import Recognition
from hoi_bringup.site import Site
from hoi_perception.stages.privacy import PrivacyMask
from hoi_perception.util.errors import UserError

LIVE_S, RECORDING_S = 30.0, 600.0
_ENOUGH_WALKING_S = 60.0


def watch(site: Site, seconds: float | None = None) -> dict[str, Footage]:
    """Ends sooner if every camera has seen enough walking."""
    footage = {name: Footage() for name in site.cameras}
    masks = {name: PrivacyMask(camera.perception) for name, camera in site.cameras.items()}
    with Recognition(site) as recognition:
        if any(source.is_photos for source in recognition.sources.values()):
            raise UserError("placing a camera from people needs video, not photos")
        seconds = seconds or (LIVE_S if recognition.is_live else RECORDING_S)
        started_s = time.monotonic()
        for results in recognition.arrivals():
            for result in results:
                camera = result.view.camera
                footage[camera].add(masks[camera].apply(result.frame), result.view.interactions)
            watched_s = (
                time.monotonic() - started_s if recognition.is_live else results[0].frame.time_s
            )
            if watched_s >= seconds or all(
                f.walking_s >= _ENOUGH_WALKING_S for f in footage.values()
            ):
                break
    return footage
