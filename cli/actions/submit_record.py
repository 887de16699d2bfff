"""Records something that a person enters here and now, rather than sends in a file."""

from collections.abc import Mapping
from secrets import token_hex
from typing import NamedTuple

from ledger import Ledger
from ledger.days import now


class Recorded(NamedTuple):
    id: str
    position: int


def submit_record(
    ledger: Ledger, type: str, fields: Mapping[str, object], *, sender: str
) -> Recorded:
    """Give a record a new id and the current time, and store it. None leaves a field out."""
    id = f"{type}-{token_hex(6)}"
    given = {name: value for name, value in fields.items() if value is not None}
    receipt = ledger.submit({"id": id, "type": type, "at": now()} | given, sender=sender)
    return Recorded(id, receipt.position)
