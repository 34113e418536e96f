"""Who may use the page. It shows cameras, so another site or another machine must not."""

import secrets
import socket
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

from hoi_bringup.launching.server import ServerSettings
from hoi_perception.util.errors import UserError


class Access:
    def __init__(self, settings: ServerSettings) -> None:
        """Opens the port."""
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        try:
            self.socket = socket.create_server((settings.host, settings.port), family=family)
        except OSError as error:
            cause = str(error.strerror).partition(" (while")[0]
            raise UserError(
                f"cannot serve the page on {settings.host}, port {settings.port}: {cause};"
                " choose another with --host and --port, or ui_host:= and ui_port:="
            ) from None
        address, port = self.socket.getsockname()[:2]
        self._names = {"localhost", settings.host.lower()}
        self._token = "" if ip_address(address).is_loopback else secrets.token_urlsafe(24)
        self._cookie = f"hoi_token_{port}"
        own_name = socket.gethostname().lower()
        if self._token:
            self._names |= {own_name, f"{own_name}.local"}
        host = own_name if ip_address(address).is_unspecified else settings.host
        host = f"[{host}]" if ":" in host else host
        self.url = f"http://{host}:{port}/" + f"?token={self._token}" * bool(self._token)

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_ours(request):
            raise web.HTTPForbidden(
                text="this host name is not the page's; use the printed address"
            )
        is_opened = request.path == "/" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        is_from_page = request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
        origin = request.headers.get("Origin", f"http://{request.host}").partition("://")[2]
        if origin != request.host or not (is_from_page or is_opened):
            raise web.HTTPForbidden(text="other sites may not use this page")
        if not self._token:
            return await handler(request)
        if request.path == "/" and self._is_token(request.query.get("token", "")):
            # Out of the address bar, and out of the reach of scripts.
            response = web.Response(status=303, headers={"Location": "/"})
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="Lax")
            return response
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if not self._is_token(bearer or request.cookies.get(self._cookie, "")):
            raise web.HTTPUnauthorized(text="open the address with the token that hoi printed")
        return await handler(request)

    def _is_ours(self, request: web.Request) -> bool:
        """Another site can point its own name at this machine, but it cannot own an address."""
        try:
            name = request.url.host or ""
            return name in self._names or ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            return False

    def _is_token(self, text: str) -> bool:
        return text.isascii() and secrets.compare_digest(text, self._token)
