"""From a request's body to a durable commit, which it shares with those that came with it."""

import asyncio
import re
from contextlib import suppress
from typing import NamedTuple

from msgspec import Raw, Struct, json
from starlette.requests import Request

from cli.server import limits
from cli.server.access import AUDIT_TYPES, require
from cli.server.problems import Problem, too_large
from ledger import Event, Ledger, Receipt, Refusal, Unavailable
from ledger.errors import Damaged
from ledger.tokens import Token


class Post(NamedTuple):
    records: list[bytes]
    sender: str


class _Typed(Struct):
    type: str


_IS_ARRAY = re.compile(rb"\s*\[")
_split = json.Decoder(list[Raw]).decode
_typed = json.Decoder(_Typed).decode


async def read_post(request: Request, token: Token) -> Post:
    """Records stay as text until the ledger's parser reads them, so money is never a float."""
    records = _records(await _body(request))
    for index, record in enumerate(records):
        # What cannot be read here is refused by the parser, which says why.
        with suppress(ValueError, RecursionError):
            if (kind := _typed(record).type) in AUDIT_TYPES:
                require(token, ("audit",), f"a `{kind}` record", index)
    return Post(records, token.name)


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.BODY_BYTES:
                    raise too_large(f"{limits.BODY_BYTES:,} bytes")
    except TimeoutError:
        detail = f"the body did not arrive within {limits.BODY_SECONDS} seconds; send it again"
        raise Problem(408, "timeout", detail) from None
    return bytes(body).removeprefix(b"\xef\xbb\xbf")


def _records(body: bytes) -> list[bytes]:
    if not _IS_ARRAY.match(body):
        return [body]
    try:
        records = _split(body)
    except (ValueError, RecursionError) as error:
        detail = f"the body is not JSON ({error}); send one record, or an array of them"
        raise Problem(422, "bad-record", detail) from None
    if len(records) > limits.RECORDS:
        raise too_large(f"{limits.RECORDS:,} records")
    return list(map(bytes, records))


def commit(ledger: Ledger, posts: list[Post]) -> list[Receipt | Exception]:
    """Store the posts in one commit, each whole or not at all."""
    try:
        parsed = [_parsed(ledger, post) for post in posts]
        readable = [commands for commands in parsed if isinstance(commands, list)]
        stored = iter(ledger.writer.submit(readable) if readable else ())
        return [next(stored) if isinstance(one, list) else one for one in parsed]
    except Exception as error:
        is_outage = isinstance(error, Unavailable) and not isinstance(error, Damaged)
        if is_outage or len(posts) == 1:
            return [error] * len(posts)
    # One table's damaged stream must not stop the others that happened to come with it.
    return [answer for post in posts for answer in commit(ledger, [post])]


def _parsed(ledger: Ledger, post: Post) -> list[Event] | Refusal:
    try:
        return ledger.commands(post.records, sender=post.sender)
    except Refusal as refusal:
        return refusal
