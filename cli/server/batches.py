"""One thread for one connection: whatever arrives while it works is done together next."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from cli.server import limits
from cli.server.problems import unavailable

Q = TypeVar("Q")
A = TypeVar("A")


class Batches(Generic[Q, A]):
    """`work` answers each of a list of questions. What it raises is raised to all who asked."""

    def __init__(self, work: Callable[[list[Q]], Sequence[A]]) -> None:
        self._work = work
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[tuple[Q, asyncio.Future[A]]] = []
        self._draining: asyncio.Task[None] | None = None

    async def ask(self, question: Q) -> A:
        if len(self._waiting) >= limits.QUEUED_REQUESTS:
            raise unavailable("too many requests are waiting for the store")
        answer: asyncio.Future[A] = asyncio.get_running_loop().create_future()
        self._waiting.append((question, answer))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await answer

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                answers = await loop.run_in_executor(
                    self._thread, self._work, [question for question, _ in batch]
                )
            except Exception as error:
                for _, future in batch:
                    if not future.cancelled():
                        future.set_exception(error)
            else:
                for (_, future), answer in zip(batch, answers, strict=True):
                    if not future.cancelled():
                        future.set_result(answer)
