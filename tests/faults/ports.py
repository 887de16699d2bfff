"""Keeps a server's port while it is down, so that no other job's server or client takes it."""

import socket
from contextlib import contextmanager


@contextmanager
def reserved_port():
    """The socket never listens, so a server can bind the port, and without one it refuses."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
