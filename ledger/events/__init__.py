"""Events: what the log stores. This module lists every type, and encodes and decodes them."""

from typing import Union

import msgspec

from ledger.errors import Damaged
from ledger.events import (
    access,
    accounting,
    amendments,
    cage,
    cash,
    chip_sets,
    compliance,
    credit,
    floor,
    holds,
    imports,
    office,
    play,
    programs,
    tables,
    taking_back,
)
from ledger.events.base import Event
from ledger.runtime.tags import tagged_subclasses

__all__ = [
    "CATALOGUE",
    "Event",
    "access",
    "accounting",
    "amendments",
    "cage",
    "cash",
    "chip_sets",
    "compliance",
    "credit",
    "decode",
    "encode",
    "floor",
    "holds",
    "imports",
    "office",
    "play",
    "programs",
    "tables",
    "taking_back",
]

CATALOGUE = dict(tagged_subclasses(Event))

_encoder = msgspec.json.Encoder()
encode, encode_lines = _encoder.encode, _encoder.encode_lines
_decode = msgspec.json.Decoder(Union[tuple(CATALOGUE.values())]).decode  # noqa: UP007


def decode(line: bytes) -> Event:
    try:
        event: Event = _decode(line)
    except (ValueError, TypeError, RecursionError) as error:
        raise Damaged(f"an event is damaged or from a newer release ({error})") from None
    return event
