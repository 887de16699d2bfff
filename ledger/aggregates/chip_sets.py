"""The chip sets that records may name."""

from difflib import get_close_matches

from msgspec.structs import replace

from ledger.aggregates.base import Aggregate
from ledger.errors import BadRecord, Refusal
from ledger.events import Event
from ledger.events.amendments import RecordVoided
from ledger.events.chip_sets import ChipSetDefined, SetCounts, SetKind
from ledger.messages import Message
from ledger.values.frozen import FrozenDict
from ledger.values.lookalikes import appearance


class ChipSets(Aggregate):
    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self._definitions: dict[int, ChipSetDefined] = {}
        self.kinds: dict[str, SetKind] = {}
        """By name, for the definitions that are not void."""

    @property
    def is_active(self) -> bool:
        return True

    def apply(self, event: Event) -> None:
        if isinstance(event, ChipSetDefined):
            self._definitions[event.position] = event
        elif isinstance(event, RecordVoided):
            del self._definitions[event.target]
        self.kinds = {defined.name: defined.kind for defined in self._definitions.values()}

    def define(self, definition: ChipSetDefined) -> None:
        for earlier in self._definitions.values():
            if appearance(earlier.name) == appearance(definition.name):
                raise BadRecord(
                    "already-exists",
                    "there is a chip set {name:quoted} already",
                    "choose another name or, if that one is wrong, <act void> record {record}",
                    field="name",
                    name=earlier.name,
                    record=earlier.record,
                )
        self.record(definition)

    def kind_of(self, name: str, field: str = "chip_set") -> SetKind:
        if kind := self.kinds.get(name):
            return kind
        remedy = Message("an auditor adds one with <act define_chip_set>")
        folded = {known.casefold(): known for known in self.kinds}
        if near := get_close_matches(name.casefold(), folded, 1):
            remedy = Message("did you mean {near:quoted}?", near=folded[near[0]])
        elif self.kinds:
            remedy = Message("use {names}; or {remedy}", names=sorted(self.kinds), remedy=remedy)
        fault = "there is no chip set {name:quoted}"
        raise Refusal("unknown-reference", fault, "{remedy}", field=field, name=name, remedy=remedy)

    def with_kinds(self, counts: SetCounts) -> SetCounts:
        return FrozenDict(
            {
                name: replace(count, kind=self.kind_of(name, "sets"))
                for name, count in counts.items()
            }
        )
