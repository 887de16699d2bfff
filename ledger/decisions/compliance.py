"""Commands of the compliance office."""

from collections.abc import Iterable

from ledger.aggregates.amounts import record_amendment
from ledger.aggregates.base import Aggregate
from ledger.aggregates.office import Alias
from ledger.decisions.cash import amend as amend_cash
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import Refusal
from ledger.events import Event, amendments, compliance, streams

THRESHOLDS, FILER, FILINGS = "thresholds", "filer", "ctr"


def identity_stream(patron: str) -> str:
    """Readings are kept apart from it, so its last event says whether an identity is on file."""
    return streams.name("identity", patron)


def standing(events: Iterable[Event]) -> list[compliance.CtrFiled]:
    """The filings among these events that are neither void nor amended."""
    live: dict[int, compliance.CtrFiled] = {}
    for event in events:
        if isinstance(event, compliance.CtrFiled):
            live[event.position] = event
        elif isinstance(event, amendments.RecordVoided):
            live.pop(event.target, None)
    amended = {(filed.for_day, filed.amends) for filed in live.values()}
    return [filed for filed in live.values() if (filed.for_day, filed.bsa_id) not in amended]


def _history(work: UnitOfWork, stream: str) -> list[Event]:
    return work.pit.in_streams([stream]) + [e for e in work.pending if e.stream == stream]


def link_patron(work: UnitOfWork, link: compliance.PatronLinked) -> None:
    person = link.same_as
    while person != link.patron and (onward := work.get(Alias, streams.name("link", person)).link):
        person = onward.same_as
    if person == link.patron:
        raise Refusal(
            "bad-record",
            f"{link.same_as} is already reported as {link.patron}, so this link would be a "
            "circle; drop it, or void the earlier link",
        )
    work.get(Alias, streams.name("link", link.patron)).link_to(link)


def set_thresholds(work: UnitOfWork, thresholds: compliance.ThresholdsSet) -> None:
    work.get(Aggregate, THRESHOLDS).record(thresholds)


def set_filer(work: UnitOfWork, filer: compliance.FilerSet) -> None:
    work.get(Aggregate, FILER).record(filer)


def file_ctr(work: UnitOfWork, filed: compliance.CtrFiled) -> None:
    if not 1 <= filed.basis <= work.position:
        raise Refusal(
            "unknown-reference",
            f"there is no position {filed.basis}; give the one that the batch was drawn from",
        )
    stream = streams.name(FILINGS, filed.for_day)
    history = _history(work, stream)
    earlier = {other.bsa_id: other for other in standing(history)}
    if filed.amends and filed.amends not in earlier:
        raise Refusal(
            "unknown-reference",
            f"no standing filing for {filed.for_day} has BSA id {filed.amends}; "
            "take `amends` from `report filings`",
        )
    if filed.bsa_id in {*earlier, *(other.amends for other in earlier.values())}:
        raise Refusal(
            "bad-record",
            f"BSA id {filed.bsa_id} is recorded already; give this filing's own, "
            "or void the other record",
        )
    for other in earlier.values():
        if other.patron == filed.patron and not filed.amends:
            raise Refusal(
                "bad-record",
                f"{filed.patron} has a filing for {filed.for_day} already; give `amends` "
                f"{other.bsa_id}, or void record {other.record} if it is wrong",
            )
    work.day = filed.for_day
    work.get(Aggregate, stream).record(filed)


def void(work: UnitOfWork, voided: amendments.RecordVoided) -> None:
    target = work.referenced(voided.of)
    if not isinstance(target, compliance.CtrFiled):
        amend_cash(work, voided)
    elif target.position in (filed.position for filed in standing(_history(work, target.stream))):
        record_amendment(work.get(Aggregate, target.stream), voided, target)
    else:
        raise Refusal(
            "already-voided", f"filing {voided.of} is void or amended; void the latest one first"
        )


def set_identity(work: UnitOfWork, event: compliance.IdentitySet) -> None:
    work.get(Aggregate, identity_stream(event.patron)).record(event)


def read_identity(work: UnitOfWork, read: compliance.IdentityRead) -> None:
    _require_identity(work, read.patron)
    work.get(Aggregate, streams.name("identity-read", read.patron)).record(read)


def erase_identity(work: UnitOfWork, erased: compliance.IdentityErased) -> None:
    _require_identity(work, erased.patron)
    if (work.day or "") <= erased.kept_until and not erased.override:
        raise Refusal(
            "bad-record",
            f"the records of {erased.patron} must be kept until {erased.kept_until}; "
            "wait, or give --override-retention, which the log will show",
        )
    work.get(Aggregate, identity_stream(erased.patron)).record(erased)


def _require_identity(work: UnitOfWork, patron: str) -> None:
    history = _history(work, identity_stream(patron))
    if not (history and isinstance(history[-1], compliance.IdentitySet)):
        raise Refusal(
            "unknown-reference", f"{patron} has no identity on file; see `pitledger patron list`"
        )
