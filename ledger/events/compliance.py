"""Events of cash reporting. None may hold a patron's personal details: the log is never erased."""

from ledger.events.base import Event, Minor


class PatronLinked(Event, tag="patron.linked.1", frozen=True):
    patron: str
    same_as: str


class ThresholdsSet(Event, tag="thresholds.set.1", frozen=True):
    """In force from `from_day` until the day of a later setting."""

    from_day: str
    ctr: Minor
    mtl: Minor
    suspicious: Minor
    large_bet: Minor
    due_days: int
    retention_years: int


class FilerSet(Event, tag="filer.set.1", frozen=True):
    """The casino as a filing names it. `tcc` is its transmitter control code."""

    name: str
    kind: str
    ein: str
    tcc: str
    street: str
    city: str
    state: str
    zip: str
    phone: str
    office: str


class CtrFiled(Event, tag="ctr.filed.1", frozen=True):
    """`basis` is the ledger position at which the batch was written, which fixes what it said."""

    for_day: str
    patron: str
    bsa_id: str
    basis: int
    amends: str | None = None


class IdentitySet(Event, tag="identity.set.1", frozen=True):
    """`complete` says whether the identity has all that a filing asks for."""

    patron: str
    complete: bool


class IdentityRead(Event, tag="identity.read.1", frozen=True):
    patron: str
    reason: str


class IdentityErased(Event, tag="identity.erased.1", frozen=True):
    """`kept_until` is the last day of the retention period."""

    patron: str
    reason: str
    kept_until: str
    override: bool = False
