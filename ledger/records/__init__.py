"""Records: what tables and offices send. There is one class for each `type`."""

from collections.abc import Iterator
from typing import Any, Union, get_args

from ledger.records import amendments, cash, compliance, office, play, tables
from ledger.records.base import Record, Scope

__all__ = [
    "RECORD_TYPES",
    "AnyRecord",
    "amendments",
    "cash",
    "compliance",
    "office",
    "play",
    "tables",
]


def _sendable(kind: type[Record]) -> Iterator[tuple[str, type[Record]]]:
    for subclass in kind.__subclasses__():
        # A base class has no tag but its own name.
        if (name := str(subclass.__struct_config__.tag)) != subclass.__name__:
            if vars(subclass).get("scope") not in get_args(Scope):
                raise TypeError(f"record type `{name}` must declare its `scope`: write or audit")
            yield name, subclass
        yield from _sendable(subclass)


RECORD_TYPES = dict(_sendable(Record))
AnyRecord: Any = Union[tuple(RECORD_TYPES.values())]  # noqa: UP007
