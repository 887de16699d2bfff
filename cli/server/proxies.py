"""Keeps passwords and tokens from crossing the network unencrypted."""

from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address

from starlette.types import ASGIApp, Receive, Scope, Send

from cli.server.problems import HttpProblem

Network = IPv4Network | IPv6Network


class OnlyThroughProxies:
    """For a server without TLS: refuses whoever is neither a trusted proxy nor on this machine."""

    def __init__(self, app: ASGIApp, proxies: Sequence[Network]) -> None:
        self._app, self._proxies = app, proxies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] == "/healthz" or self._is_allowed(scope):
            await self._app(scope, receive, send)
            return
        detail = "this connection is not encrypted; use the HTTPS address of the server's proxy"
        await HttpProblem(403, "forbidden", detail).response()(scope, receive, send)

    def _is_allowed(self, scope: Scope) -> bool:
        if not scope.get("client"):
            return False
        peer = ip_address(scope["client"][0])
        return peer.is_loopback or any(peer in network for network in self._proxies)
