"""Reads the records in a request's body, and checks that its token may send each type."""

import re
from contextlib import suppress

from msgspec import Raw, Struct, json
from starlette.requests import Request

from cli.server import limits
from cli.server.api.bearer import require
from cli.server.group_commit import Submission
from cli.server.problems import HttpProblem, too_large
from cli.server.requests import read_body
from ledger.admin.permissions import ON_TOP_OF, scope_to_send
from ledger.admin.tokens import Token


class _Typed(Struct):
    type: str


_IS_ARRAY = re.compile(rb"\s*\[")
_split = json.Decoder(list[Raw]).decode
_typed = json.Decoder(_Typed).decode


async def read_submission(request: Request, token: Token) -> Submission:
    """Split the body into records. They stay as text, so that money is never a float."""
    records = _records(await read_body(request))
    for index, record in enumerate(records):
        # What cannot be read here is refused by the parser, which says why.
        with suppress(ValueError, RecursionError):
            if scope := scope_to_send(kind := _typed(record).type):
                for needed in filter(None, (ON_TOP_OF.get(scope), scope)):
                    require(token, (needed,), f"a `{kind}` record", index)
    return Submission(records, token.name)


def _records(body: bytes) -> list[bytes]:
    if not _IS_ARRAY.match(body):
        return [body]
    try:
        records = _split(body)
    except (ValueError, RecursionError) as error:
        detail = f"the body is not JSON ({error}); send one record, or an array of them"
        raise HttpProblem(422, "bad-record", detail) from None
    if len(records) > limits.RECORDS:
        raise too_large(f"{limits.RECORDS:,} records")
    return list(map(bytes, records))
