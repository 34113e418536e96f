"""What a launch file takes from the file that includes it.

Launch configurations are global, so a robot's own `model` or `namespace` would pass for our
argument. Only the arguments of the include itself are ours.
"""

import traceback
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Self

from launch.actions import IncludeLaunchDescription
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.utilities import (
    normalize_to_list_of_substitutions,
    perform_substitutions,
    visit_all_entities_and_collect_futures,
)

from hoi_bringup.launching.overrides import Overrides
from hoi_perception.util.user_yaml import load_yaml


@dataclass(frozen=True)
class Inclusion:
    given: dict[str, str]
    """The include's arguments."""
    inherited: dict[str, str]
    """The parent's other launch configurations."""
    has_parent: bool

    @classmethod
    def current(cls, context: LaunchContext) -> Self:
        """Call it while the launch file is visited, before it declares its arguments."""
        # launch keeps no record of which include is running, but it visits actions recursively.
        ancestors = [
            frame.f_locals["entity"]
            for frame, _ in traceback.walk_stack(None)
            if frame.f_code is visit_all_entities_and_collect_futures.__code__
        ]
        include = next((a for a in ancestors if isinstance(a, IncludeLaunchDescription)), None)
        texts = {k: v for k, v in context.launch_configurations.items() if isinstance(v, str)}
        names = set(texts)
        if include:
            names = {
                perform_substitutions(context, normalize_to_list_of_substitutions(name))
                for name, _ in include.launch_arguments
            }
        # `ros2 launch` itself includes the file that it is given, and adds nothing else.
        root = next(a for a in reversed(ancestors) if isinstance(a, LaunchDescription))
        return cls(
            given={name: text for name, text in texts.items() if name in names},
            inherited={name: text for name, text in texts.items() if name not in names},
            has_parent=root.entities != [include],
        )

    def arguments(self, names: Collection[str]) -> dict[str, str]:
        """`namespace` counts from the one that the parent has pushed."""
        texts = {name: text for name, text in self.given.items() if name in names}
        if not (namespace := texts.get("namespace", "")).startswith("/"):
            texts["namespace"] = f"{self.inherited.get('ros_namespace', '')}/{namespace}"
        return texts

    def overrides(self, context: LaunchContext, takes_sim_time: bool) -> Overrides:
        """What `SetParameter` and `SetParametersFromFile` have set."""
        overrides = Overrides()
        if takes_sim_time and (text := self.inherited.get("use_sim_time")):
            overrides.add("use_sim_time", bool(load_yaml(text, "use_sim_time")))
        # Taken out of our scope, or launch_ros would also put them on each command line.
        for each in context.launch_configurations.pop("global_params", ()):
            if isinstance(each, tuple):
                overrides.add(*each)
            else:
                overrides.add_file(Path(each))
        return overrides

    def notes(self, names: Collection[str]) -> Iterator[str]:
        for name in sorted(self.given.keys() - set(names)):
            for close in get_close_matches(name, names, n=1, cutoff=0.8):
                yield f"there is no argument {name!r}; did you mean {close!r}?"
        if unused := sorted(self.inherited.keys() & set(names) - {"use_sim_time"}):
            yield (
                f"the parent's {', '.join(unused)} will not be used here;"
                " to pass one on, name it in the include's launch_arguments"
            )
