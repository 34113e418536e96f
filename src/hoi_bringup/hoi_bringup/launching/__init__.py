"""What the files in `launch/` are written with. `ros2 launch` and `hoi launch` both start them."""

from hoi_perception.util.errors import UserError, error_message

try:
    from pydantic import Field

    from hoi_bringup.launching.arguments import CommonArguments, chosen
    from hoi_bringup.launching.launch_file import launch_description
    from hoi_bringup.launching.page import browser_page
    from hoi_bringup.launching.parameters import SiteParameters
    from hoi_bringup.launching.plan import Node, rviz
except ImportError as error:  # `ros2 launch` runs on the system's Python, which may lack libraries.
    raise UserError(error_message(error)) from None

__all__ = [
    "CommonArguments",
    "Field",
    "Node",
    "SiteParameters",
    "browser_page",
    "chosen",
    "launch_description",
    "rviz",
]
