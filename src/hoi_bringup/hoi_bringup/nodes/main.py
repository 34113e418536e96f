"""A process of nodes: those that the plan hands it, or `ros2 run hoi_bringup nodes KIND...`."""

import os
import sys

from hoi_bringup.interrupts import exit_on_interrupt
from hoi_bringup.processes import USER_ERROR
from hoi_perception.errors import UserError


def main() -> None:
    with exit_on_interrupt():
        code = _run()
        sys.stderr.flush()
        os._exit(code)  # Does not wait for a thread that is in inference.


def _run() -> int:
    try:
        # Imported here, so that Ctrl-C is already handled while it loads.
        from hoi_bringup.nodes.process import run

        return run(sys.argv)
    except (UserError, OSError) as error:
        cause = str(error)
    except ModuleNotFoundError as error:
        cause = f"the nodes need the module {error.name}, and {sys.executable} lacks it"
    print(f"hoi: {cause}", file=sys.stderr)
    return USER_ERROR


if __name__ == "__main__":
    main()
