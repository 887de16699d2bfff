"""Has pages worked out one at a time, so that a core is left for the tables."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")
_TURN_SECONDS = 2


class Turns:
    """Two pages at once would also both advance the index. A slow page ends its turn early."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def take(self, start: Callable[[], Awaitable[T]]) -> T:
        work = None
        try:
            async with self._turn:
                work = asyncio.ensure_future(start())
                await asyncio.wait([work], timeout=_TURN_SECONDS)
            return await work
        finally:
            if work:
                work.cancel()
