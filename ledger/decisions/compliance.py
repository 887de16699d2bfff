"""Handlers of the compliance office: links, thresholds, filings, identities and cases."""

from msgspec.structs import replace

from ledger.aggregates.base import Aggregate
from ledger.aggregates.batches import batches_in
from ledger.aggregates.filings import DayFilings
from ledger.aggregates.office import Alias, not_void
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import cash, compliance, holds, play, streams
from ledger.events.money_kinds import kind_of
from ledger.records.commands import Command


def link_patron(work: UnitOfWork, command: Command[compliance.PatronLinked]) -> None:
    link = command.proposal
    person = link.same_as
    while person != link.patron and (onward := work.get(Alias, streams.link(person)).link):
        person = onward.same_as
    if person == link.patron:
        raise BadRecord(
            "conflicting-values",
            "{same_as} is already reported as {patron}, so this link would be a circle",
            "drop it, or void the earlier link",
            field="same_as",
            same_as=link.same_as,
            patron=link.patron,
        )
    work.get(Alias, streams.link(link.patron)).link_to(command)


def set_thresholds(work: UnitOfWork, command: Command[compliance.ThresholdsSet]) -> None:
    work.get(Aggregate, streams.THRESHOLDS).record(command.proposal)


def set_filer(work: UnitOfWork, command: Command[compliance.FilerSet]) -> None:
    work.get(Aggregate, streams.FILER).record(command.proposal)


def file_ctr(work: UnitOfWork, command: Command[compliance.CtrFiled]) -> None:
    filed = command.proposal
    if not 1 <= filed.basis <= work.position:
        raise Refusal(
            "unknown-reference",
            "there is no position {position}",
            "give the one that the batch was drawn from",
            field="position",
            position=filed.basis,
        )
    work.day = filed.for_day
    work.get(DayFilings, streams.filings(filed.for_day)).file(filed)


def order_amendment(work: UnitOfWork, command: Command[compliance.AmendmentOrdered]) -> None:
    order = command.proposal
    work.day = order.for_day
    work.get(DayFilings, streams.filings(order.for_day)).order_amendment(order)


def write_batch(work: UnitOfWork, command: Command[compliance.BatchWritten]) -> None:
    work.get(Aggregate, streams.batch(command.proposal.last_day)).record(command.proposal)


def follow_batch(work: UnitOfWork, command: Command[compliance.BatchEvent]) -> None:
    step = command.proposal
    stream = streams.batch(step.last_day)
    if step.number not in (batch.written.number for batch in batches_in(work.history(stream))):
        fault = "there is no batch {number}"
        raise Refusal("unknown-reference", fault, field="batch", number=step.number)
    work.get(Aggregate, stream).record(step)


def distinguish_patrons(
    work: UnitOfWork, command: Command[compliance.PatronsDistinguished]
) -> None:
    work.get(Aggregate, streams.distinct(min(command.proposal.patrons))).record(command.proposal)


def name_party(work: UnitOfWork, command: Command[compliance.PartyNamed]) -> None:
    party = command.proposal
    target = work.referenced(party.of)
    if isinstance(target, holds.RecordHeld):
        fault, remedy = "record {record} is held", "have it released first"
        raise BadRecord("not-amendable", fault, remedy, field="of", record=party.of)
    is_money = isinstance(target, cash.Sum | play.BetPlaced) and kind_of(target).reported_as
    if not (is_money or isinstance(target, cash.CageCash)):
        fault, remedy = "record {record} moves no cash", "give the buy-in or the cage's record"
        raise BadRecord("not-amendable", fault, remedy, field="of", record=party.of)
    stream = streams.party(target.position)
    for earlier in not_void(compliance.PartyNamed, work.history(stream)):
        raise BadRecord(
            "already-exists",
            "record {earlier} already names {patron} for that cash",
            "<act void> it first, if it is wrong",
            field="of",
            earlier=earlier.record,
            patron=earlier.patron,
        )
    work.get(Aggregate, stream).record(replace(party, target=target.position))


def choose_identity(work: UnitOfWork, command: Command[compliance.IdentityChosen]) -> None:
    chosen = command.proposal
    _require_identity(work, chosen.patron)
    work.get(Aggregate, streams.identity_choice(chosen.patron)).record(chosen)


def match_identities(
    work: UnitOfWork,
    command: Command[compliance.IdentitiesMatched | compliance.IdentitiesCompared],
) -> None:
    work.get(Aggregate, streams.MATCHES).record(command.proposal)


def seal_case(work: UnitOfWork, command: Command[compliance.CaseSealed]) -> None:
    work.get(Aggregate, streams.CASES).record(command.proposal)


def set_identity(work: UnitOfWork, command: Command[compliance.IdentitySet]) -> None:
    work.get(Aggregate, streams.identity(command.proposal.patron)).record(command.proposal)


def read_identity(work: UnitOfWork, command: Command[compliance.IdentityRead]) -> None:
    read = command.proposal
    _require_identity(work, read.patron)
    work.get(Aggregate, streams.name("identity-read", read.patron)).record(read)


def allow_erasure(work: UnitOfWork, command: Command[compliance.ErasureAllowed]) -> None:
    allowed = command.proposal
    _require_identity(work, allowed.patron)
    work.get(Aggregate, streams.erasure(allowed.patron)).record(allowed)


def erase_identity(work: UnitOfWork, command: Command[compliance.IdentityErased]) -> None:
    erased = command.proposal
    _require_identity(work, erased.patron)
    if (work.day or "") <= erased.kept_until and not erased.override:
        raise BadRecord(
            "still-retained",
            "the records of {patron} must be kept until {day}",
            "wait, or give <option override_retention>, which the log will show",
            field="override_retention",
            patron=erased.patron,
            day=erased.kept_until,
        )
    work.get(Aggregate, streams.identity(erased.patron)).record(erased)


def _require_identity(work: UnitOfWork, patron: str) -> None:
    history = work.history(streams.identity(patron))
    if not (history and isinstance(history[-1], compliance.IdentitySet)):
        raise Refusal(
            "unknown-reference",
            "{patron} has no identity on file",
            "see <command patron list>",
            field="patron",
            patron=patron,
        )
