"""Keeps the running nodes in step with the site file."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hoi_bringup.launching.page import NodeParameters, PageSettings, editable_parameters
from hoi_bringup.launching.processes import update_params_file
from hoi_bringup.site import Site
from hoi_perception.util.errors import USER_ERRORS, UserError

_CHECK_S, _RETRY_S = 0.5, 2.0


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
        """A node has started, and may have read its parameters before the last change."""
        self._launched = settings.launched or editable_parameters(self.site, namespace)
        self._changed: defaultdict[str, set[str]] = defaultdict(set)
        self._lock = threading.Lock()

    @property
    def path(self) -> Path:
        if not self.settings.site:
            raise UserError("this launch has no site file to save to: start it with `hoi ui`")
        return self.settings.site

    def keep_in_step(self, stopped: threading.Event) -> None:
        while not stopped.wait(_RETRY_S if self.error else _CHECK_S):
            if self.is_due or self.error or self._modified_ns() != self._read_ns:
                with suppress(UserError):
                    self.apply()

    def apply(self) -> None:
        """Returns once the nodes work with what the file says now."""
        with self._lock:
            self.is_due, self._read_ns = False, self._modified_ns()
            try:
                changes = self._changes()
                for file in self.settings.params_files:
                    update_params_file(file, changes)
                self._send(changes)
            except USER_ERRORS as error:
                self.error = f"the site file's changes are not in effect yet: {error}"
                raise UserError(self.error) from None
            self.error = None

    def read(self) -> Site:
        """The file as it is now. `site` lags behind it while it cannot be taken up."""
        site = self.settings.current_site()
        if site.cameras.keys() != self.site.cameras.keys():
            raise UserError("cameras were added or removed, which needs a new launch")
        return site

    def _changes(self) -> NodeParameters:
        """Only what has changed, or the file would undo the values of a `params_file`."""
        if (site := self.read()) != self.site:
            self.site, self.revision = site, self.revision + 1
        wanted = editable_parameters(site, self._namespace)
        for node, values in wanted.items():
            launched = self._launched.get(node, {})
            self._changed[node] |= {
                n for n in values | launched if values.get(n) != launched.get(n)
            }
        return {
            node: {name: values.get(name, "") for name in self._changed[node]}
            for node, values in wanted.items()
            if self._changed[node]
        }

    def _modified_ns(self) -> int:
        path = self.settings.site
        return path.stat().st_mtime_ns if path and path.exists() else 0
