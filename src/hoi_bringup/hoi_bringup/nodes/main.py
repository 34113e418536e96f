"""A process of nodes: those that the plan hands it, or `ros2 run hoi_bringup nodes KIND...`."""

import os
import sys

from hoi_bringup.interrupts import exit_on_interrupt
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, USER_ERRORS, error_message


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
    except Exception as error:
        print(f"hoi: {error_message(error)}", file=sys.stderr)
        return USER_ERROR_EXIT_CODE if isinstance(error, USER_ERRORS) else 1


if __name__ == "__main__":
    main()
