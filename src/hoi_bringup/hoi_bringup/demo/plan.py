"""The demo's graph: site.yaml's, with replays for two of its cameras and a simulated robot."""

from pathlib import Path

from hoi_bringup.launching.plan import GraphSettings, assemble, camera_nodes, central_nodes, values
from hoi_bringup.launching.processes import NodePlan, Plan
from hoi_bringup.site import load_site
from hoi_mapping.settings.robot import RobotBodySettings
from hoi_perception.networks import assets
from hoi_perception.nodes.namespaces import camera_namespace

FOOTAGE = assets.WheelFile(
    "pose2sim==0.10.49",
    "Pose2Sim/Demo_SinglePerson/videos/cam03.mp4",
    "b8b329f832f178f27ecb78d024d5026b96c6adb36c387bfe2c0af85eab8a11ca",
)
_ROBOT_START_MAP = (8.3, 3.2)


def demo_plan(out: Path) -> Plan:
    site = load_site(Path(__file__).with_name("site.yaml"))
    replays = dict(site.cameras)
    lab = replays.pop("lab").model_copy(update={"source": str(assets.fetch(FOOTAGE))})
    camera, pose, detection, *stages = camera_nodes("lab", lab)
    # Pose waits for detection, or a busy machine could finish the clip without finding anybody.
    pose.parameters["lossless"] = detection.parameters["lossless"] = True
    camera.parameters["slow_motion"] = 5  # The clip is 100 frames at 60 Hz.
    players = [
        NodePlan(
            kind="replay",
            namespace=f"/hoi/{camera_namespace(name)}",
            parameters={"recording": replay.source, "calibration": replay.calibration},
        )
        for name, replay in replays.items()
    ]
    robot = values(site.robot, RobotBodySettings) | {"map": site.map, "start": _ROBOT_START_MAP}
    nodes = [
        *(camera, pose, detection, *stages),
        *players,
        *central_nodes(site, out, [Path(replay.source) for replay in replays.values()]),
        NodePlan(kind="simulated_robot", parameters=robot | {"speed_m_s": 2}),
        NodePlan(kind="narrator"),
    ]
    return assemble(nodes, GraphSettings(), has_end=True)
