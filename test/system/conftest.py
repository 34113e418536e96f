from graph import graph  # noqa: F401
