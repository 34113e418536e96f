"""`hoi doctor` in the graph: it reads /diagnostics, and subscribes to image topics to test them."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.logging import LoggingSeverity
from std_msgs.msg import Header

from hoi_bringup.doctor.checks import Finding, check_frame, check_position
from hoi_bringup.launching.plan import driver_topics
from hoi_bringup.nodes.dds import start_ros
from hoi_bringup.nodes.kinds import KINDS
from hoi_bringup.site import Camera
from hoi_mapping.fusion.observations import transform_warning
from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.geometry.transforms import MissingTransformError, Transform
from hoi_perception.nodes.base.diagnostics import DIAGNOSTICS, INPUT_TIMEOUT_S, Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.node_host import NodeHost
from hoi_perception.nodes.base.topic_checks import (
    SHARED_MEMORY,
    advertised_image_topics,
    discovery_scope,
)
from hoi_perception.nodes.inputs.frame_input import FrameInput
from hoi_perception.nodes.inputs.intrinsics_and_depth import IntrinsicsAndDepth
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.nodes.namespaces import ROOT_NAMESPACE, is_in_a_site, ros_name
from hoi_perception.records import Frame
from hoi_perception.settings import Settings
from hoi_perception.sources.ros_video import IMAGE_TYPES

_NAMESPACE = f"{ROOT_NAMESPACE}_doctor"
_DISCOVERY_S = 3.0
_TIMEOUT_S = 30.0


def check_graph(
    cameras: dict[str, Camera], map_frame: str
) -> tuple[list[Finding], dict[str, Transform]]:
    """The findings, and the poses that are known. `cameras` are topics."""
    start_ros([])
    with ExitStack() as at_the_end:
        at_the_end.callback(rclpy.shutdown)
        diagnostics = _DiagnosticsProbe()
        images = [_ImageProbe(name, camera, map_frame) for name, camera in cameras.items()]
        probes = [diagnostics, *images]
        host = NodeHost(probes)
        at_the_end.callback(host.stop)
        if not host.start():
            return [Finding("error", v.subject, v.failure.text) for v in probes if v.failure], {}
        start_s, least_s = time.monotonic(), INPUT_TIMEOUT_S + 1 if cameras else _DISCOVERY_S
        while time.monotonic() - start_s < least_s or (
            time.monotonic() - start_s < _TIMEOUT_S and diagnostics.without_status()
        ):
            host.executor.spin_once(0.1)
        findings = [finding for probe in probes for finding in probe.findings()]
        return findings, {probe.subject: probe.pose for probe in images if probe.pose}


class _DoctorNode(ManagedNode[Settings]):
    """Writes nothing to the log or to /diagnostics."""

    kind, settings_type = "doctor", Settings

    def __init__(self, subject: str, namespace: str, topics: dict[str, str]) -> None:
        super().__init__(namespace=namespace, remappings=topics | {DIAGNOSTICS: "~/diagnostics"})
        self.subject = subject
        self.get_logger().set_level(LoggingSeverity.FATAL)

    def findings(self) -> Iterator[Finding]:
        raise NotImplementedError


class _DiagnosticsProbe(_DoctorNode):
    def __init__(self) -> None:
        super().__init__("graph", _NAMESPACE, {"statuses": DIAGNOSTICS})
        self._statuses: dict[str, DiagnosticStatus] = {}
        self.create_subscription(DiagnosticArray, "statuses", self._on_diagnostics, 100)

    def without_status(self) -> set[str]:
        publishers = self.get_publishers_info_by_topic(DIAGNOSTICS)
        names = {f"{each.node_namespace}/{each.node_name}" for each in publishers}
        return set(filter(is_in_a_site, names)) - self._statuses.keys()

    def findings(self) -> Iterator[Finding]:
        names = sorted({*self._statuses, *self.without_status()}, key=place_in_flow)
        if not names:
            details = f"{advertised_image_topics(self, IMAGE_TYPES)}; {discovery_scope(self)}"
            yield Finding("note", self.subject, f"none is running; {details}")
            return
        alike: dict[Finding, list[str]] = {}
        for name in names:
            alike.setdefault(finding_of(self._statuses.get(name)), []).append(name)
        for finding, (first, *others) in alike.items():
            yield finding._replace(subject=f"{first} and {len(others)} more" if others else first)

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        self._statuses |= {s.name: s for s in array.status if is_in_a_site(s.name)}


class _ImageProbe(_DoctorNode):
    """Takes one camera's topics as the pose node does, and its transform as fusion does."""

    def __init__(self, name: str, camera: Camera, map_frame: str) -> None:
        super().__init__(name, f"{_NAMESPACE}/{ros_name(name)}", driver_topics(camera))
        self._camera, self._frames, self._tf = camera, FrameInput(self), subscribe_to_tf(self)
        self._map_frame = map_frame
        self.pose = camera.pose.transform() if camera.pose else None
        """From TF too, once the findings have been read."""
        self._newest: tuple[Frame, Header] | None = None

    def activate(self) -> None:
        intrinsics = (
            load_intrinsics(file, self._camera.source)
            if (file := self._camera.calibration)
            else None
        )
        self._frames.open(self._keep, partial(IntrinsicsAndDepth, self, intrinsics))

    def problems(self) -> Iterable[Problem]:
        return self._frames.problems()

    def findings(self) -> Iterator[Finding]:
        for problem in self.all_problems():
            is_error = problem.is_error or self._newest is None
            yield Finding("error" if is_error else "warning", self.subject, problem.text)
        if self._newest is None:
            return
        (frame, header), camera = self._newest, self._camera
        yield check_frame(self.subject, frame)
        try:
            if frame.intrinsics and not self.pose:
                optical_frame = camera.frame or header.frame_id
                self.pose = self._tf.lookup(self._map_frame, optical_frame, frame.time_s)
            yield from check_position(self.subject, frame, self.pose)
        except MissingTransformError as error:
            yield Finding("warning", self.subject, transform_warning(error))

    def _keep(self, frame: Frame, header: Header) -> None:
        self._newest = frame, header


def finding_of(status: DiagnosticStatus | None) -> Finding:
    if status is None:
        return Finding("error", "", f"no answer; it may be loading, or use {SHARED_MEMORY}")
    if status.level == DiagnosticStatus.OK:
        return Finding("ok", "", status.message)
    is_warning = status.level == DiagnosticStatus.WARN
    return Finding("warning" if is_warning else "error", "", status.message)


def place_in_flow(name: str) -> tuple[int, str]:
    """The first problem in this order is the likeliest cause of the rest."""
    kinds = [*KINDS, kind := name.rpartition("/")[2]]
    return kinds.index(kind), name
