"""What every event carries."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

Minor = Annotated[int, Meta(description="money")]
Stake = Annotated[int, Meta(description="money", gt=0)]
Total = Annotated[int, Meta(description="money", ge=0)]
Chips = dict[Minor, int]
Signed = dict[str, str]

# The source of the records that the ledger writes on its own account.
OWN_SOURCE = "pitledger"


class Event(
    Struct,
    kw_only=True,
    tag_field="type",
    omit_defaults=True,
    forbid_unknown_fields=True,
    gc=False,
):
    """A fact in the log. Until it has a position, it is a command: a fact that is asked for.

    Names, fields and defaults are the stored format: add to them, and never change one.
    """

    # Fields that the rules fill in. `verify` clears them and has the rules fill them again.
    derived: ClassVar[tuple[str, ...]] = ()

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
    # The last three are on a record's first event only.
    clock_day: str | None = None
    fingerprint: str = ""
    events: int = 0

    @property
    def originator_id(self) -> str:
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


class Ref(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The name of a record."""

    id: str
    source: str = ""

    def __str__(self) -> str:
        return f"{self.id} from {self.source}" if self.source else self.id


def record_key(source: str, record: str) -> bytes:
    return f"{len(source)}:{source}{record}".encode()
