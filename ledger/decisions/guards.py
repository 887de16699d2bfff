"""Checks that apply to new records only.

`verify` runs the rules again over all of history, so a check added to the rules would condemn what
an earlier release accepted. A new check goes here instead. Guards run after the look-up of
duplicates, so an old record can always be sent again. A guard only reads, and raises `Refusal`.
"""

import re
from collections.abc import Callable
from typing import Any

from ledger.aggregates.act import ALWAYS_TWO, PERMISSIONS, SENT_BY_TABLES, sender_of
from ledger.aggregates.office import ThresholdSettings, not_void
from ledger.decisions import dual_control, independence
from ledger.decisions.access import access_of, require_may
from ledger.decisions.play import imported_shoe_for
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord
from ledger.events import (
    CATALOGUE,
    Event,
    access,
    cage,
    cash,
    compliance,
    floor,
    play,
    streams,
    tables,
)
from ledger.events.amendments import RecordCorrected
from ledger.events.fields import marker_of, patron_of, signed_of
from ledger.policy import Permission
from ledger.records.commands import MAX_NAME, ORIGINAL_WAGERS, Command, Proposal
from ledger.values.days import add_days

DAYS_AHEAD = 7
"""How long before its day of sending a batch of CTRs can be written."""
YEARS_BACK = 10
"""How long ago a table's entry in the register can start. It owes papers for every day since."""
# Nearly every record is one of these, and the parser has checked all their names.
_BULK = play.BetPlaced, play.CardDealt, play.HandImported


def _round_offers_wager(work: UnitOfWork, command: Command[play.HandImported]) -> None:
    on = command.proposal.on
    if on is None or on in ORIGINAL_WAGERS:
        return
    shoe = imported_shoe_for(work, command)
    round = shoe.round_joined_by(command) if shoe.continues_with(command) else None
    if round and on not in round.context.rules.pays:
        raise BadRecord(
            "wager-not-offered",
            "round {round} was imported before the ledger knew the wager <choice {wager}>, "
            "so its rules have no pay table for it",
            "leave this row out",
            field="on",
            round=round.label,
            wager=on,
        )


def require_short(field: str, name: str, most: int = MAX_NAME) -> None:
    """The parser limits the length of text, but not of a name that is sent as a number."""
    if len(name) > most:
        raise BadRecord(
            "bad-value",
            "<field {name}> {text:quoted} has {length:,} characters",
            "give at most {most}",
            field=field,
            name=field,
            text=name,
            length=len(name),
            most=most,
        )


def _names_are_short(work: UnitOfWork, command: Command[Event]) -> None:
    """Only a shoe or a marker that the ledger already holds may have a longer name."""
    event = command.proposal
    if isinstance(event, tables.TableOpened | floor.TableSet):
        require_short("game", event.game)
    require_short("patron", patron_of(event) or "")
    if isinstance(event, compliance.PatronLinked):
        require_short("same_as", event.same_as)
        require_short("keep", event.keep or "")
    if isinstance(event, compliance.PatronsDistinguished):
        for patron in event.patrons:
            require_short("patron", patron)
    for person in signed_of(event).values():
        require_short("signed", person)
    if isinstance(event, RecordCorrected) and event.signers:
        for person in event.signers.values():
            require_short("signers", person)
    if isinstance(event, play.ShoeShuffled):
        require_short("shoe", event.shoe)
    marker = marker_of(event) or ""
    if len(marker) > MAX_NAME and not work.history(streams.marker(marker)):
        require_short("marker", marker)


def _importer_holds_role(work: UnitOfWork, command: Command[Event]) -> None:
    """A user who imports a file cannot pass the offices' records in with the paperwork."""
    user = command.sender.partition(":")[2]
    if command.sender == sender_of(user) and user in access_of(work).users:
        require_may(work, user, command.proposal)


def _filing_is_plausible(work: UnitOfWork, command: Command[compliance.CtrFiled]) -> None:
    filed, settings = command.proposal, work.get(ThresholdSettings, streams.THRESHOLDS)
    if settings.is_under_fincen(filed.for_day, work.currency.code):
        require_bsa_id(filed.bsa_id)
    if (filed.sent or "") > add_days(work.recorded_at[:10], DAYS_AHEAD + 1):
        raise BadRecord(
            "bad-time",
            "<field sent> {day} is in the future",
            "give the day of sending",
            field="sent",
            day=filed.sent,
        )


def _bsa_id_is_its_own(work: UnitOfWork, command: Command[compliance.CtrFiled]) -> None:
    """The rules see only the filings of one day. An acknowledgement is checked as a whole."""
    filed, saved = command.proposal, work.position - len(work.events)
    if filed.acknowledged:
        return
    for stream in sorted(work.bsa_ids.claim(filed.bsa_id, streams.filings(filed.for_day), saved)):
        for other in not_void(compliance.CtrFiled, work.history(stream)):
            if other.bsa_id == filed.bsa_id:
                raise BadRecord(
                    "already-exists",
                    "BSA id {bsa_id} is that of the filing for {day}",
                    "each report has its own, so check it, or <act void> record {record}",
                    field="bsa_id",
                    bsa_id=filed.bsa_id,
                    day=other.for_day,
                    record=other.record,
                )


def _register_starts_in_time(work: UnitOfWork, command: Command[floor.TableSet]) -> None:
    if command.proposal.from_day < add_days(work.recorded_at[:10], -366 * YEARS_BACK):
        raise BadRecord(
            "bad-time",
            "<field day> {day} is over {years} years ago",
            "give the first day for which the ledger should have this table's papers",
            field="day",
            day=command.proposal.from_day,
            years=YEARS_BACK,
        )


def require_bsa_id(text: str, field: str = "bsa_id") -> None:
    if not re.fullmatch("[0-9]{14}", text):
        raise BadRecord(
            "bad-value",
            "<field {name}> {text:quoted} is not 14 digits",
            "write it like 31000012345678",
            field=field,
            name=field,
            text=text,
        )


GUARDS: dict[type[Proposal], list[Callable[[UnitOfWork, Any], None]]] = {
    play.HandImported: [_round_offers_wager],
    **{kind: [_names_are_short] for kind in CATALOGUE.values() if kind not in _BULK},
}
_kind: type[Proposal]
GUARDS[compliance.CtrFiled] += (
    _filing_is_plausible,
    _bsa_id_is_its_own,
    dual_control.filing_is_backed,
)
for _kind in (cage.CopyReceived, RecordCorrected):
    GUARDS[_kind].append(independence.copy_is_independent)
for _kind in (cash.SlipWritten, cash.MarkerIssued):
    GUARDS[_kind].append(independence.paper_is_independent)
GUARDS[floor.TableSet].append(_register_starts_in_time)
GUARDS[compliance.IdentityErased].append(dual_control.early_erasure_is_allowed)
for _kind in (access.UserDisabled, access.RolesSet):
    GUARDS[_kind].append(dual_control.keeps_an_administrator)
for _kind in (access.UserAdded, access.PasswordReset):
    GUARDS[_kind].append(dual_control.password_is_the_users_own)
for _kind in ALWAYS_TWO:
    GUARDS[_kind].append(dual_control.signers_are_two_people)
GUARDS[play.RoundVoided].append(dual_control.signers_are_two_people)
for _kind, _permission in PERMISSIONS.items():
    if _permission is not Permission.ENTER_PAPERWORK and _kind not in SENT_BY_TABLES:
        GUARDS[_kind].append(_importer_holds_role)
