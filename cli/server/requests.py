"""Reads a request's body within limits, and notices when its client has gone."""

import asyncio
import re
from collections.abc import Awaitable
from typing import TypeVar

from starlette.requests import Request

from cli.server import limits
from cli.server.problems import HttpProblem, too_large

T = TypeVar("T")


def read_position(text: str) -> int | None:
    """A position in the ledger, as an address or a form gives it. None if it is no such number."""
    return int(text) if re.fullmatch("[0-9]{1,15}", text) else None


async def read_body(request: Request, most: int | None = None) -> bytes:
    body, most = bytearray(), most or limits.BODY_BYTES
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise too_large(f"{most:,} bytes")
    except TimeoutError:
        detail = f"the body did not arrive within {limits.BODY_SECONDS} seconds; send it again"
        raise HttpProblem(408, "timeout", detail) from None
    return bytes(body).removeprefix(b"\xef\xbb\xbf")


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Drop a reading whose client has gone. A post goes on, since its records have arrived."""

    async def disconnected() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    answer, gone = asyncio.ensure_future(work), asyncio.create_task(disconnected())
    try:
        await asyncio.wait((answer, gone), return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise HttpProblem(408, "abandoned", "the client left before the answer was ready")
        return answer.result()
    finally:
        answer.cancel()
        gone.cancel()


def client_address(request: Request) -> str:
    """The address under which wrong passwords are counted."""
    return request.client.host if request.client else "unknown"
