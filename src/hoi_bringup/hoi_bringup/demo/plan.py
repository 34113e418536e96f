"""The demo's graph: site.yaml's, with replays for two of its cameras and a simulated robot."""

import shutil
from pathlib import Path

from hoi_bringup.launching import CommonArguments, Node, SiteParameters, browser_page
from hoi_bringup.launching.arguments import given
from hoi_bringup.launching.plan import plan
from hoi_bringup.launching.processes import Plan
from hoi_bringup.launching.server import ServerSettings
from hoi_bringup.site import load_site
from hoi_mapping.settings.robot import RobotBodySettings
from hoi_perception.networks import assets

FOOTAGE = assets.WheelFile(
    "pose2sim==0.10.49",
    "Pose2Sim/Demo_SinglePerson/videos/cam03.mp4",
    "b8b329f832f178f27ecb78d024d5026b96c6adb36c387bfe2c0af85eab8a11ca",
)
_ROBOT = {"start": (8.3, 3.2), "speed_m_s": 2}
_SLOW = {"slow_motion": 5}  # The clip is 100 frames at 60 Hz.
# Pose waits for detection, or a busy machine could finish the clip without finding anybody.
_LOSSLESS = {"lossless": True}


def demo_plan(out: Path, server: ServerSettings | None = None) -> Plan:
    """With a `server`, it runs until stopped, on a copy of the site that the page may edit."""
    file, options = Path(__file__).with_name("site.yaml"), {"out": str(out)}
    if server:
        if not (out / "site").exists():
            shutil.copytree(file.parent, out / "site", ignore=shutil.ignore_patterns("*.py", "__*"))
        file = out / "site" / file.name
        options |= {"loop": "true", **server.as_launch_arguments()}
    site, arguments = load_site(file), CommonArguments.parse(options)
    replays = dict(site.cameras)
    footage = str(assets.fetch(FOOTAGE))
    site.cameras["lab"] = replays.pop("lab").model_copy(update={"source": footage})
    parameters = SiteParameters(site, arguments)
    parameters.recordings.pop("lab", None)  # Its path and date are the cache's.
    robot = given(site.robot, RobotBodySettings) | {"map": site.map} | _ROBOT
    nodes = [
        Node("camera", namespace="hoi/lab", parameters=parameters.camera("lab") | _SLOW),
        Node("pose", namespace="hoi/lab", parameters=parameters.pose("lab") | _LOSSLESS),
        Node("detection", namespace="hoi/lab", parameters=parameters.detection("lab") | _LOSSLESS),
        Node("features", namespace="hoi/lab"),
        Node("classifier", namespace="hoi/lab", parameters=parameters.classifier("lab")),
        *(
            Node(
                "replay",
                namespace=parameters.namespace(name),
                parameters={"recording": replay.source, "calibration": replay.calibration},
            )
            for name, replay in replays.items()
        ),
        Node("fusion", namespace="hoi", parameters=parameters.fusion()),
        Node("recorder", namespace="hoi", parameters=parameters.recorder()),
        Node("map", namespace="hoi", parameters=parameters.map()),
        Node("markers", namespace="hoi", parameters=parameters.markers()),
        Node("robot", namespace="hoi", parameters=parameters.robots()["hoi"]),
        Node("simulated_robot", namespace="hoi", parameters=robot),
        Node("narrator", namespace="hoi"),
        browser_page(parameters, arguments, file),
    ]
    return plan(nodes, arguments)
