"""Events of cash reporting. None may hold a patron's personal details: the log is never erased."""

from typing import ClassVar, Literal

from msgspec import Struct

from ledger.events.base import Event, Minor, Ref
from ledger.policy import Permission

Regime = Literal["us", "canada", "australia", "singapore"]
Comparator = Literal["over", "at_least"]
Window = Literal["gaming_day", "24_hours", "transaction"]
Counts = Literal["cash", "all_payouts"]
DueIn = Literal["calendar_days", "business_days"]
PartyRole = Literal["agent", "principal"]
"""An agent conducted the cash for the record's patron. For a principal, that patron did."""


Step = Literal["take", "note", "close", "report", "filed", "unfile", "reopen", "read"]
"""What an entry of a case does. The log does not say."""
DAYS_TO_REPORT = 30
"""From a case's detection: general instruction 2 of FinCEN's SAR guide, for a known subject."""


class ComplianceEvent(Event, frozen=True):
    """Compliance's work. All of it is confidential, so that a case is hidden among the rest."""

    is_confidential: ClassVar = True

    @property
    def seen_with(self) -> Permission:
        return Permission.READ_CASH


class PatronLinked(ComplianceEvent, tag="patron.linked.1", frozen=True):
    patron: str
    same_as: str
    keep: str | None = None
    """The id whose identity stands for the person, where both sides had one."""


class PatronsDistinguished(ComplianceEvent, tag="patrons.distinguished.1", frozen=True):
    """Ids that look alike are each a different person."""

    patrons: tuple[str, ...]
    reason: str


class PartyNamed(ComplianceEvent, tag="party.named.1", frozen=True):
    """A second person took part in the cash at `target`."""

    derived: ClassVar = ("target",)
    of: Ref
    patron: str
    role: PartyRole
    target: int = 0


class ThresholdsSet(ComplianceEvent, tag="thresholds.set.1", frozen=True):
    """In force from `from_day` until the day of a later setting."""

    from_day: str
    ctr: Minor
    mtl: Minor
    suspicious: Minor
    large_bet: Minor
    due_days: int
    retention_years: int
    regime: Regime | None = None
    comparator: Comparator = "over"
    window: Window = "gaming_day"
    counts: Counts = "cash"
    due_in: DueIn = "calendar_days"
    holidays: str | None = None
    """The ISO 3166 code of the place whose public holidays are no business days."""

    @property
    def most_unreported(self) -> int:
        return self.ctr - 1 if self.comparator == "at_least" else self.ctr

    @property
    def most_unlogged(self) -> int:
        return self.mtl - 1 if self.comparator == "at_least" else self.mtl


class FilerSet(ComplianceEvent, tag="filer.set.1", frozen=True):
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
    trade_name: str = ""


class BatchedCtr(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    for_day: str
    patron: str
    amends: str | None = None
    seq_num: int = 0
    """That of its activity in the file."""
    identities: tuple[str, ...] = ()
    """The ids whose details it holds."""


class BatchWritten(ComplianceEvent, tag="batch.written.1", frozen=True):
    """`mark` tells the file from any other. It is keyed, so it gives no patron's details away."""

    mark: str
    basis: int
    sent: str
    ctrs: tuple[BatchedCtr, ...]
    number: int = 0
    """A batch with none was not kept, has no `seq_num`s, and was sent by being written."""
    last_seq_num: int = 0
    file_mark: str = ""
    """A keyed hash of the file's exact bytes."""

    @property
    def last_day(self) -> str:
        return max((ctr.for_day for ctr in self.ctrs), default="")


class BatchEvent(ComplianceEvent, frozen=True):
    """What became of the batch with a `number`. Its `last_day` names the stream of both."""

    number: int
    last_day: str
    sent: str


class BatchSaved(BatchEvent, tag="batch.saved.1", frozen=True):
    """An officer took a copy of the file, whose filing date is `sent`."""


class BatchSent(BatchEvent, tag="batch.sent.1", frozen=True):
    """The file went to FinCEN, on the day `sent`."""


class CtrFiled(ComplianceEvent, tag="ctr.filed.1", frozen=True):
    """`basis` is the ledger position at which the batch was written, which fixes what it said."""

    for_day: str
    patron: str
    bsa_id: str
    """Or another regulator's reference."""
    basis: int
    amends: str | None = None
    part: str = ""
    """Which report it is, where a person's day can have several. Empty for the whole day."""
    sent: str | None = None
    repeats: str | None = None
    """An earlier filing of the same report, which this one did not name."""
    errors: tuple[str, ...] = ()
    to_correct: bool = False
    """Whether the errors call for an amendment."""
    acknowledged: bool = False
    """Whether it was read from the regulator's answer to a batch. No record can state this."""

    @property
    def replaces(self) -> str | None:
        return self.repeats or self.amends


class AmendmentOrdered(ComplianceEvent, tag="amendment.ordered.1", frozen=True):
    for_day: str
    bsa_id: str
    reason: str


class IdentitySet(ComplianceEvent, tag="identity.set.1", frozen=True):
    """`complete` says whether the identity has all that a filing asks for."""

    patron: str
    complete: bool
    edition: int = 0
    """One number for each combination of name, date of birth and tax number."""
    missing: tuple[str, ...] = ()
    shared_with: tuple[str, ...] = ()
    """The other ids that were this person's when any of these details were entered."""


class IdentityChosen(ComplianceEvent, tag="identity.chosen.1", frozen=True):
    """This id's identity stands for the person, and those of their other ids are set aside."""

    patron: str


class IdentitiesMatched(ComplianceEvent, tag="identities.matched.1", frozen=True):
    """The fields in which these ids have one number. With none, they no longer match."""

    patrons: tuple[str, ...]
    numbers: tuple[str, ...]

    @property
    def numbers_in_words(self) -> str:
        names = {"tax_number": "a tax number", "id_number": "a document number"}
        return " and ".join(names.get(name, name) for name in self.numbers) or "no number"


class IdentitiesCompared(ComplianceEvent, tag="identities.compared.1", frozen=True):
    """The identities that were stored with no `edition` have been searched for matches."""


class IdentityRead(ComplianceEvent, tag="identity.read.1", frozen=True):
    patron: str
    reason: str


class IdentityErased(ComplianceEvent, tag="identity.erased.1", frozen=True):
    """`kept_until` is the last day of the retention period."""

    patron: str
    reason: str
    kept_until: str
    override: bool = False


class ErasureAllowed(ComplianceEvent, tag="erasure.allowed.1", frozen=True):
    """The identity, as it then stood, may be erased although it should still be kept."""

    patron: str
    reason: str


class CaseSealed(ComplianceEvent, tag="case.sealed.1", frozen=True):
    """The salted hash of one entry in a case. It says nothing of which case, or of what."""

    sha256: str
