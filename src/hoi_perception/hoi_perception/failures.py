"""What ended a node or a command, in words. It imports no library, since one may be missing."""

import sys
from traceback import format_exception

from hoi_perception.errors import UserError
from hoi_perception.sources.addresses import without_secrets

USER_ERROR = 2
"""The exit code of a process that would only fail again."""
USERS_TO_MEND = (UserError, OSError, ImportError)


def explain(error: Exception) -> str:
    """One line for what the user can put right, else the traceback. Never a password."""
    if isinstance(error, ImportError):
        return (
            f"{error}, in {sys.executable}: install it for that interpreter, or build and launch"
            " with the virtual environment's, as docs/install.md says"
        )
    is_users = isinstance(error, USERS_TO_MEND)
    return without_secrets(str(error) if is_users else "".join(format_exception(error)).rstrip())
