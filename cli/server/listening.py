"""Runs the server on a socket, until a signal stops it."""

import signal
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn

from cli.server import limits
from cli.server.app import application
from cli.server.logs import log
from cli.server.service import Service


def bind(host: str, port: int) -> socket.socket:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    # Of a name with addresses of both kinds, such as localhost, clients expect the IPv4 one.
    family, *_, address = min(found, key=lambda option: option[0] != socket.AF_INET)
    return socket.create_server(address, family=family)


class Server(uvicorn.Server):
    def __init__(
        self, service: Service, cert: Path | None, key: Path | None, on_ready: Callable[[], None]
    ) -> None:
        config = uvicorn.Config(
            application(service),
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=limits.IDLE_SECONDS,
            timeout_graceful_shutdown=limits.SHUTDOWN_SECONDS,
            ssl_certfile=cert,
            ssl_keyfile=key,
        )
        config.load()
        super().__init__(config)
        self._service, self._on_ready = service, on_ready

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn raises the signal again once it has stopped, which would spoil the exit status.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "should_exit", True))
        super().run(sockets)
        log("stopped")

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.stopping.set()
        await super().shutdown(sockets)
