"""Reports and the upkeep of views run in processes of their own.

In a thread they would hold the interpreter's lock for seconds, and tables would wait for them.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from io import BytesIO
from typing import Any, TypeVar

import projections
from cli.render import render
from cli.server import limits
from cli.server.problems import HttpProblem, unavailable
from ledger import Ledger
from ledger.processes import Pool

T = TypeVar("T")
_PROCESSES = 2


class Workers:
    def __init__(self, db: str) -> None:
        self._db = db
        self._pool = Pool(_PROCESSES)

    async def run(self, job: Callable[..., T], *arguments: object) -> T:
        """Call `job` with the ledger and these arguments."""
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(_work, self._db, job, *arguments))
        except BrokenProcessPool:
            if self._pool is pool:
                self._pool = Pool(_PROCESSES)
            raise unavailable("the process that works out reports was killed") from None

    def close(self) -> None:
        self._pool.close(kill=True)


def _work(db: str, job: Callable[..., T], *arguments: object) -> T:
    with Ledger.open(db) as ledger:
        return job(ledger, *arguments)


class _Bounded(BytesIO):
    def write(self, data: Any, /) -> int:
        if self.tell() > limits.ANSWER_BYTES:
            raise HttpProblem(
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
