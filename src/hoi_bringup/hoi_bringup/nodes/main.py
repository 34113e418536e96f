"""Every node's executable, and `nodes [CAMERA/]NODE...`, which runs several in one process."""

import os
import sys

from hoi_bringup.interrupts import exit_on_interrupt
from hoi_bringup.ros_installation import require_ros
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, USER_ERRORS, error_message


def main() -> None:
    with exit_on_interrupt():
        code = _run()
        sys.stderr.flush()
        os._exit(code)  # Does not wait for a thread that is in inference.


def _run() -> int:
    try:
        require_ros()
        # Imported here, so that Ctrl-C is already handled while it loads.
        from hoi_bringup.nodes.process import run

        return run(sys.argv)
    except Exception as error:
        print(f"hoi: {error_message(error)}", file=sys.stderr)
        return USER_ERROR_EXIT_CODE if isinstance(error, USER_ERRORS) else 1


if __name__ == "__main__":
    main()
