"""Commands of the compliance office."""

from collections.abc import Iterable

from ledger import streams
from ledger.aggregates.base import Aggregate
from ledger.aggregates.entries import record_amendment
from ledger.aggregates.office import Alias
from ledger.decisions.cash import amend as amend_cash
from ledger.errors import Refusal
from ledger.events import Event, cash, compliance
from ledger.floor import Floor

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
        elif isinstance(event, cash.RecordVoided):
            live.pop(event.target, None)
    amended = {(filed.for_day, filed.amends) for filed in live.values()}
    return [filed for filed in live.values() if (filed.for_day, filed.bsa_id) not in amended]


def _history(floor: Floor, stream: str) -> list[Event]:
    return floor.pit.in_streams([stream]) + [e for e in floor.pending if e.stream == stream]


def link_patron(floor: Floor, link: compliance.PatronLinked) -> None:
    person = link.same_as
    while person != link.patron and (onward := floor.get(Alias, streams.name("link", person)).link):
        person = onward.same_as
    if person == link.patron:
        raise Refusal(
            "bad-record",
            f"{link.same_as} is already reported as {link.patron}, so this link would be a "
            "circle; drop it, or void the earlier link",
        )
    floor.get(Alias, streams.name("link", link.patron)).link_to(link)


def set_thresholds(floor: Floor, thresholds: compliance.ThresholdsSet) -> None:
    floor.get(Aggregate, THRESHOLDS).record(thresholds)


def set_filer(floor: Floor, filer: compliance.FilerSet) -> None:
    floor.get(Aggregate, FILER).record(filer)


def file_ctr(floor: Floor, filed: compliance.CtrFiled) -> None:
    if not 1 <= filed.basis <= floor.position:
        raise Refusal(
            "unknown-reference",
            f"there is no position {filed.basis}; give the one that the batch was drawn from",
        )
    stream = streams.name(FILINGS, filed.for_day)
    history = _history(floor, stream)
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
    floor.day = filed.for_day
    floor.get(Aggregate, stream).record(filed)


def void(floor: Floor, voided: cash.RecordVoided) -> None:
    target = floor.referenced(voided.of)
    if not isinstance(target, compliance.CtrFiled):
        amend_cash(floor, voided)
    elif target.position in (filed.position for filed in standing(_history(floor, target.stream))):
        record_amendment(floor.get(Aggregate, target.stream), voided, target)
    else:
        raise Refusal(
            "already-voided", f"filing {voided.of} is void or amended; void the latest one first"
        )


def set_identity(floor: Floor, event: compliance.IdentitySet) -> None:
    floor.get(Aggregate, identity_stream(event.patron)).record(event)


def read_identity(floor: Floor, read: compliance.IdentityRead) -> None:
    _require_identity(floor, read.patron)
    floor.get(Aggregate, streams.name("identity-read", read.patron)).record(read)


def erase_identity(floor: Floor, erased: compliance.IdentityErased) -> None:
    _require_identity(floor, erased.patron)
    if (floor.day or "") <= erased.kept_until and not erased.override:
        raise Refusal(
            "bad-record",
            f"the records of {erased.patron} must be kept until {erased.kept_until}; "
            "wait, or give --override-retention, which the log will show",
        )
    floor.get(Aggregate, identity_stream(erased.patron)).record(erased)


def _require_identity(floor: Floor, patron: str) -> None:
    history = _history(floor, identity_stream(patron))
    if not (history and isinstance(history[-1], compliance.IdentitySet)):
        raise Refusal(
            "unknown-reference", f"{patron} has no identity on file; see `pitledger patron list`"
        )
