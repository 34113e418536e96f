"""The one exception that users see."""


class UserError(Exception):
    """Something the user can put right. Shown as one line that names the cause."""
