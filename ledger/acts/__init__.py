"""Acts: all that a person can do to the ledger. Each has one declaration, in a file by subject.

To add one, put its class in any file here: see `declaration`.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ledger.acts.declaration import Declared
from ledger.events import Event

GROUPS = (
    "Trays and boxes",
    "Fills and credits",
    "Markers",
    "Commission and the cage",
    "Rebate programmes",
    "Audit",
    "The floor",
    "Month end",
    "Play",
    "Held records",
    "Credit",
    "Compliance",
)
"""The order of the workbench's menu. Any other group follows these."""


def _declared(base: type[Declared]) -> Iterator[type[Declared]]:
    for subclass in base.__subclasses__():
        if "act" in vars(subclass):
            yield subclass
        yield from _declared(subclass)


def _place(kind: type[Declared]) -> int:
    return GROUPS.index(kind.act.group) if kind.act.group in GROUPS else len(GROUPS)


for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

ACTS = {kind.act_name(): kind for kind in sorted(_declared(Declared), key=_place)}
for _kind in ACTS.values():
    _kind.require_whole()


@cache
def acts_with(event: type[Event]) -> list[type[Declared]]:
    return [kind for kind in ACTS.values() if kind.act.event is event]


def act_of(event: Event) -> type[Declared] | None:
    """The act that asks for an event, if any does."""
    for kind in acts_with(type(event)):
        if all(getattr(event, name) == value for name, value in kind.act.when.items()):
            return kind
    return None
