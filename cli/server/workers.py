"""Reports and the upkeep of views run in processes of their own.

In a thread they would hold the interpreter's lock for seconds, and tables would wait for them.
"""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from io import BytesIO
from threading import Thread
from typing import Any, TypeVar

import projections
from cli.render import render
from cli.server import limits
from cli.server.problems import Problem, unavailable
from ledger import Ledger, Unavailable

T = TypeVar("T")
_PROCESSES = 2


class Workers:
    def __init__(self, db: str) -> None:
        self._db = db
        self._pool: ProcessPoolExecutor | None = None

    async def run(self, job: Callable[..., T], *arguments: object) -> T:
        """Call `job` with the ledger and these arguments."""
        pool = self._pool = self._pool or ProcessPoolExecutor(
            _PROCESSES, multiprocessing.get_context("spawn"), _follow_server
        )
        try:
            return await asyncio.wrap_future(pool.submit(_work, self._db, job, *arguments))
        except BrokenProcessPool:
            if self._pool is pool:
                self._pool = None
            raise unavailable("the process that works out reports was killed") from None

    def close(self) -> None:
        """Nothing is lost by a kill: views are stored with their position in one transaction."""
        for process in multiprocessing.active_children():
            process.kill()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _follow_server() -> None:
    """End when the server does, even if it is killed, and not before."""

    def watch() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


def _work(db: str, job: Callable[..., T], *arguments: object) -> T:
    try:
        with Ledger.open(db) as ledger:
            return job(ledger, *arguments)
    except Unavailable as error:
        # A subclass would add its advice a second time when it is unpickled.
        raise Unavailable(str(error)) from None


class _Bounded(BytesIO):
    def write(self, data: Any, /) -> int:
        if self.tell() > limits.ANSWER_BYTES:
            raise Problem(
                400,
                "too-large",
                f"the answer is over {limits.ANSWER_BYTES:,} bytes; ask for one `day` or "
                "`table`, or use the command line",
            )
        return super().write(data)


def answer(ledger: Ledger, name: str | None, options: dict[str, str], form: str) -> bytes:
    """What `report NAME` prints or, with no name, `replay`."""
    out = _Bounded()
    if name is None:
        render(projections.replay(ledger, **options), form, out)
    else:
        render(projections.report(ledger, name, **options), form, out)
    return out.getvalue()
