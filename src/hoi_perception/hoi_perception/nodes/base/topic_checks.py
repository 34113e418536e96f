"""Explains why a topic delivers nothing, for the log, /diagnostics and `hoi doctor`."""

import os
from collections.abc import Collection, Iterator

from rclpy.node import Node
from rclpy.qos import QoSCompatibility, QoSProfile, ReliabilityPolicy, qos_check_compatible

from hoi_perception.nodes.namespaces import is_in_a_site

PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
RANGE_VARIABLE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
THIS_HOST_PROFILE = "fastdds_this_host.xml"
SHARED_MEMORY = (
    "shared memory that this user or container cannot open: run both as one user, in Docker with"
    " --ipc=host"
)
_UNKNOWN_NODE_NAME = "_NODE_NAME_UNKNOWN_"


def diagnose_topic(
    node: Node, topic_name: str, has_received: bool, types: Collection[str] = ()
) -> str:
    """`types` are those that would be understood, if the publisher may have another."""
    publishers = node.get_publishers_info_by_topic(topic_name)
    if not publishers:
        return f"it has no publisher: start one, or name another topic; {discovery_scope(node)}"
    if types and not any(each.topic_type in types for each in publishers):
        return f"it carries {publishers[0].topic_type}: name a topic of {' or '.join(types)}"
    policies = [each.qos_profile.reliability for each in publishers]
    # Discovery uses the network, but node names use the same transport as messages.
    if not has_received and all(each.node_name == _UNKNOWN_NODE_NAME for each in publishers):
        kinds = ", ".join(policy.short_key for policy in policies)
        return (
            f"its {len(publishers)} publisher(s) ({kinds}) are listed, but not even their names"
            f" arrive, so they probably use {SHARED_MEMORY}"
        )
    who = ", ".join(
        f"{each.node_name} ({policy.short_key})"
        for each, policy in zip(publishers, policies, strict=True)
    )
    cause = f"its {len(publishers)} publisher(s), {who}, may be loading or idle"
    if not has_received:
        cause += f", or use {SHARED_MEMORY}"
    if ReliabilityPolicy.BEST_EFFORT in policies:
        cause += (
            "; best-effort QoS can lose every large message: make it reliable, or start the"
            f" publisher with {PROFILE_VARIABLE}=config/fastdds.xml"
        )
    return cause


def discovery_scope(node: Node) -> str:
    """The node's domain and discovery range, in words."""
    domain = f"ROS_DOMAIN_ID is {node.context.get_domain_id()}"
    has_profile = os.environ.get(PROFILE_VARIABLE, "").endswith(THIS_HOST_PROFILE)
    if not (has_profile or os.environ.get(RANGE_VARIABLE) in ("LOCALHOST", "OFF")):
        return domain
    return (
        f"{domain}, and traffic is kept on this host: to reach others, set"
        f" HOI_DISCOVERY_RANGE=SUBNET (without ./hoi, {RANGE_VARIABLE})"
    )


def advertised_image_topics(node: Node, types: Collection[str]) -> str:
    names = [
        name
        for name, carried in node.get_topic_names_and_types()
        if set(types) & set(carried)
        and not is_in_a_site(name)
        and any(each.topic_type in types for each in node.get_publishers_info_by_topic(name))
    ]
    return f"image topics: {', '.join(names)}" if names else "no image topic is advertised"


def qos_mismatches(node: Node) -> Iterator[str]:
    """A message for each publisher or subscriber whose QoS is incompatible with this node's."""
    for own in node.publishers:
        if is_in_a_site(own.topic_name):
            for other in node.get_subscriptions_info_by_topic(own.topic_name):
                if reason := _mismatch(own.qos_profile, other.qos_profile):
                    yield f"{other.node_name} receives nothing on {own.topic_name}: {reason}"
    for own_input in node.subscriptions:
        for other in node.get_publishers_info_by_topic(own_input.topic_name):
            if reason := _mismatch(other.qos_profile, own_input.qos_profile):
                yield f"receives nothing from {other.node_name} on {own_input.topic_name}: {reason}"


def _mismatch(offered: QoSProfile, asked: QoSProfile) -> str | None:
    # Only these two, because discovery reports an unset deadline in a form that does not match.
    verdict, reasons = qos_check_compatible(
        *(
            QoSProfile(depth=1, reliability=each.reliability, durability=each.durability)
            for each in (offered, asked)
        )
    )
    if verdict != QoSCompatibility.ERROR:
        return None
    return f"{reasons.removeprefix('ERROR: ').partition(';')[0].lower()}; change that node's QoS"
