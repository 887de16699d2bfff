"""The fields that every event carries, and the kinds of value that events share."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, ClassVar, get_args, get_origin

from msgspec import Meta, Struct
from msgspec.structs import fields, force_setattr

from ledger.policy import Permission
from ledger.values.frozen import FrozenDict

# Money, as a whole number of the currency's minor unit.
Minor = Annotated[int, Meta(description="money")]
Stake = Annotated[int, Meta(description="money", gt=0)]
Total = Annotated[int, Meta(description="money", ge=0)]
Chips = Mapping[Minor, int]
"""The count of each denomination."""
Signed = Mapping[str, str]
"""The staff id that signed in each role."""

# The source of the records that the ledger issues itself.
OWN_SOURCE = "pitledger"


class Placement(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Where play was put that did not simply follow on in its table's live shoe.

    `decisions.placement` chooses it. The rules, and so `verify`, judge the play in that place.
    """

    shoe: str
    """The shoe's stream."""
    opening: str | None = None
    """For a new shoe or round: the stream of its opening, if it has one."""
    late: bool = False
    """For a new shoe or round: whether the table had already moved on from it."""
    released: bool = False
    """Whether the record was held, and auditors have let it into a round that was over."""


class Event(
    Struct,
    frozen=True,
    kw_only=True,
    tag_field="type",
    omit_defaults=True,
    forbid_unknown_fields=True,
    gc=False,
):
    """Something that happened. It cannot be changed.

    The fields here are the envelope, which `Aggregate.record` fills in. Names, fields and defaults
    are the stored format: add to them, and never change one.
    """

    # Fields that the rules work out. `verify` clears them and has the rules work them out again.
    derived: ClassVar[tuple[str, ...]] = ()
    # Whether someone who may not see it must not even learn that it exists.
    is_confidential: ClassVar[bool] = False

    position: int = 0
    stream: str = ""
    version: int = 0
    at: str | None = None
    recorded_at: str = ""
    record: str = ""
    source: str = ""
    sender: str = ""
    by: str | None = None
    table: str = ""
    day: str | None = None
    """The gaming day whose books it went into, as far as that was known when it was recorded."""
    # The last five are on a record's first event only.
    clock_day: str | None = None
    """The gaming day of `at`, if that is not `day`: a table can stay open past the day's end."""
    fingerprint: str = ""
    events: int = 0
    """How many events the record gave. They follow one another in the log."""
    proof: int = 0
    """The position of the signed or proposed act that the record carries out, if users signed."""
    placed: Placement | None = None

    @property
    def seen_with(self) -> Permission:
        """What it takes to see it. See `projections.reports.visibility` for what tells of it."""
        return Permission.READ_BOOKS

    @property
    def starts_record(self) -> bool:
        """Whether it is the first event that its record gave."""
        return self.events != 0

    @property
    def originator_id(self) -> str:
        """The stream, under the name that `eventsourcing` uses."""
        return self.stream

    @property
    def originator_version(self) -> int:
        return self.version

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def own_day(self) -> str | None:
        """The gaming day of `at`, whichever day's books the record went into."""
        return self.clock_day or self.day


class EventWithMappings(Event, frozen=True):
    """The base of events that hold a mapping, which it freezes. Bets and cards skip this cost."""

    def __post_init__(self) -> None:
        for name in _mapping_fields(type(self)):
            if type(value := getattr(self, name)) is dict:
                force_setattr(self, name, FrozenDict(value))


@cache
def _mapping_fields(kind: type) -> list[str]:
    def holds_mapping(annotation: object) -> bool:
        return get_origin(annotation) is Mapping or any(map(holds_mapping, get_args(annotation)))

    return [field.name for field in fields(kind) if holds_mapping(field.type)]


class Ref(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A reference to a record, by its id and the system that sent it."""

    id: str
    source: str = ""

    def __str__(self) -> str:
        return f"{self.id} from {self.source}" if self.source else self.id


def record_key(source: str, record: str) -> bytes:
    """The key under which the store indexes a record's id."""
    return f"{len(source)}:{source}{record}".encode()


def successor_key(position: int) -> bytes:
    """The key of a record that has the id of the one at a position, which was taken back."""
    return b"after/%d" % position


def predecessor_in(key: bytes) -> int | None:
    """The reverse of `successor_key`. None for a `record_key`."""
    return int(key.removeprefix(b"after/")) if key.startswith(b"after/") else None


def hold_id(source: str, record: str) -> str:
    """The id of the ledger's own record that holds a refused one, whose id stays free."""
    return f"held/{record_key(source, record).decode()}"


def held_under(id: str) -> Ref:
    """The reverse of `hold_id`."""
    length, _, name = id.removeprefix("held/").partition(":")
    return Ref(name[int(length) :], name[: int(length)])


_HOLD_KEYS = record_key(OWN_SOURCE, "held/")


def hold_key(key: bytes) -> bytes:
    """The key of `hold_id`, from the key of the record that is held."""
    return _HOLD_KEYS + key
