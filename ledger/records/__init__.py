"""Records: what tables and offices send. There is one class for each `type`."""

from typing import Any, Union, get_args

from ledger.records import amendments, cash, compliance, credit, office, play, tables
from ledger.records.base import Record, Scope
from ledger.tags import tagged_subclasses

__all__ = [
    "RECORD_TYPES",
    "AnyRecord",
    "amendments",
    "cash",
    "compliance",
    "credit",
    "office",
    "play",
    "tables",
]

RECORD_TYPES = dict(tagged_subclasses(Record))
for _name, _record in tagged_subclasses(Record):
    if vars(_record).get("scope") not in get_args(Scope):
        raise TypeError(f"record type `{_name}` must declare its `scope`: write, audit or cage")

AnyRecord: Any = Union[tuple(RECORD_TYPES.values())]  # noqa: UP007
