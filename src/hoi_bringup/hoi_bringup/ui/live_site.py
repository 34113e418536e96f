"""Keeps the running nodes in step with the site file."""

import threading
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from hoi_bringup.launching.page import NodeParameters, PageSettings, editable_parameters
from hoi_perception.util.errors import USER_ERRORS, UserError


class LiveSite:
    def __init__(
        self, settings: PageSettings, namespace: str, send: Callable[[NodeParameters], None]
    ) -> None:
        """`send` gives nodes their parameters, if they do not have them already."""
        self.settings, self._namespace, self._send = settings, namespace, send
        self._read_ns = self._modified_ns()
        self.site = settings.current_site()
        self.revision = 0
        self.error: str | None = None
        self.is_due = True
        """A node may have restarted, with the parameters of the launch."""
        self._launched = settings.launched or editable_parameters(self.site, namespace)
        self._changed: defaultdict[str, set[str]] = defaultdict(set)
        self._lock = threading.Lock()

    @property
    def path(self) -> Path:
        if not self.settings.site:
            raise UserError("this launch has no site file to save to: start it with `hoi ui`")
        return self.settings.site

    def keep_in_step(self, stopped: threading.Event) -> None:
        while not stopped.wait(0.5):
            if self.is_due or self._modified_ns() != self._read_ns:
                try:
                    self.apply()
                except USER_ERRORS as error:
                    self.error = f"the site file's changes are not in effect: {error}"

    def apply(self) -> None:
        """Returns once the nodes work with what the file says now."""
        with self._lock:
            self.is_due, self._read_ns = False, self._modified_ns()
            site = self.settings.current_site()
            if site.cameras.keys() != self.site.cameras.keys():
                raise UserError("cameras were added or removed, which needs a new launch")
            if site != self.site:
                self.site, self.revision = site, self.revision + 1
            wanted = editable_parameters(site, self._namespace)
            # Only what has changed, or the file would undo the values of a `params_file`.
            for node, values in wanted.items():
                launched = self._launched.get(node, {})
                names = {*values, *launched}
                self._changed[node] |= {n for n in names if values.get(n) != launched.get(n)}
            self._send(
                {
                    node: {name: values.get(name, "") for name in self._changed[node]}
                    for node, values in wanted.items()
                    if self._changed[node]
                }
            )
            self.error = None

    def _modified_ns(self) -> int:
        path = self.settings.site
        return path.stat().st_mtime_ns if path and path.exists() else 0
