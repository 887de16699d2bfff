"""Applies the rules to a command, through the handler of its type. `verify` calls this too."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ledger import events
from ledger.acts import ACTS
from ledger.decisions import (
    access,
    amendments,
    cash,
    chip_sets,
    compliance,
    credit,
    holds,
    imports,
    office,
    payments,
    placed_play,
    play,
    programs,
    restoring,
    settings,
    tables,
    taking_back,
)
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.errors import BadRecord, Refusal
from ledger.events import Event
from ledger.events.base import record_key
from ledger.records.base import TableRecord
from ledger.records.commands import Command, Deal, Proposal

HANDLERS: dict[type[Proposal], Callable[[UnitOfWork, Any], object]] = {
    events.tables.TableOpened: tables.open_table,
    events.tables.StaffChanged: tables.change_staff,
    events.tables.RulesChanged: tables.change_rules,
    events.tables.TableClosed: tables.close_table,
    events.tables.OpeningSuperseded: tables.supersede,
    events.play.ShoeShuffled: play.shuffle,
    events.play.CardsBurned: play.burn,
    events.play.BetPlaced: play.place_bet,
    events.play.BetCancelled: play.cancel_bet,
    events.play.CardDealt: play.deal_card,
    Deal: play.deal,
    events.play.CutCardShown: play.show_cut_card,
    events.play.IrregularityRuled: play.rule_irregular,
    events.tables.GapReported: play.report_gap,
    events.play.RoundVoided: play.void_round,
    events.play.EarlierRoundVoided: play.void_round,
    events.play.RoundCorrected: play.correct_round,
    events.play.PayoutStated: play.state_payout,
    events.play.ShoeEnded: play.end_shoe,
    events.play.HandImported: play.import_hand,
    events.play.RoundPlaced: placed_play.place_round,
    events.play.RoundLeft: placed_play.leave_round,
    events.play.CardUnread: placed_play.note_doubt,
    events.play.ClockDoubted: placed_play.note_doubt,
    events.holds.RecordHeld: lambda work, command: holds.hold(work, command, decide),
    events.holds.HoldReleased: holds.end_hold,
    events.holds.HoldDismissed: holds.end_hold,
    events.holds.HoldReplaced: holds.replace_hold,
    events.cash.ChipsRequested: cash.request_chips,
    events.cash.RequestReplied: cash.reply_to_request,
    events.cash.SlipWritten: cash.write_slip,
    events.cash.SlipSpoiled: cash.use_slip_number,
    events.cash.MarkerIssued: cash.issue_marker,
    events.cash.MarkerRepaid: cash.repay_marker,
    events.cash.MarkerTransferred: cash.transfer_marker,
    events.cash.CommissionCleared: cash.clear_commission,
    events.cash.BoxCounted: cash.count_box,
    events.cash.CageCash: cash.move_cage_cash,
    events.cage.CopyReceived: cash.receive_copy,
    events.cage.BalanceBroughtForward: cash.bring_forward,
    events.cage.CheckReturned: payments.return_check,
    events.cage.PaymentApplied: payments.apply_payment,
    events.credit.CreditLimitSet: credit.set_limit,
    events.credit.MarkerWrittenOff: credit.write_off,
    events.chip_sets.ChipSetDefined: chip_sets.define_chip_set,
    events.programs.ProgramOpened: programs.open_program,
    events.programs.RollingMoved: programs.move_rolling,
    events.programs.ProgramSettled: programs.settle_program,
    events.programs.RebateCapSet: programs.set_rebate_cap,
    events.floor.TableSet: settings.set_table,
    events.floor.TableNotOpened: settings.say_not_opened,
    events.floor.ToleranceSet: settings.set_tolerance,
    events.floor.FreeItemsSet: settings.set_free_items,
    events.accounting.MonthClosed: settings.close_month,
    events.accounting.ChartSet: settings.set_chart,
    events.accounting.JournalExported: settings.note_export,
    events.accounting.JournalPosted: settings.note_export,
    events.amendments.RecordVoided: amendments.amend,
    events.amendments.RecordCorrected: amendments.amend,
    events.office.LedgerCreated: office.create,
    events.office.KeyRotated: office.change_key,
    events.office.KeyRecovered: office.change_key,
    events.office.DayClosed: office.close_day,
    events.office.ExceptionExplained: office.explain,
    events.office.RecordQuarantined: office.quarantine,
    events.office.RequestsRefused: office.count_refusals,
    events.imports.FileImported: imports.note_import,
    events.imports.AnswersGiven: imports.note_answers,
    events.taking_back.ImportVoided: taking_back.void_import,
    events.taking_back.VoidUndone: taking_back.undo_void,
    events.taking_back.ImportRestored: restoring.restore_import,
    events.compliance.PatronLinked: compliance.link_patron,
    events.compliance.ThresholdsSet: compliance.set_thresholds,
    events.compliance.FilerSet: compliance.set_filer,
    events.compliance.CtrFiled: compliance.file_ctr,
    events.compliance.BatchWritten: compliance.write_batch,
    events.compliance.BatchSaved: compliance.follow_batch,
    events.compliance.BatchSent: compliance.follow_batch,
    events.compliance.PatronsDistinguished: compliance.distinguish_patrons,
    events.compliance.PartyNamed: compliance.name_party,
    events.compliance.IdentityChosen: compliance.choose_identity,
    events.compliance.AmendmentOrdered: compliance.order_amendment,
    events.compliance.IdentitiesMatched: compliance.match_identities,
    events.compliance.IdentitiesCompared: compliance.match_identities,
    events.compliance.CaseSealed: compliance.seal_case,
    events.compliance.IdentitySet: compliance.set_identity,
    events.compliance.IdentityRead: compliance.read_identity,
    events.compliance.ErasureAllowed: compliance.allow_erasure,
    events.compliance.IdentityErased: compliance.erase_identity,
    events.access.UserAdded: access.change_user,
    events.access.UserEnrolled: access.enrol,
    events.access.RolesSet: access.change_user,
    events.access.PasswordChanged: access.change_user,
    events.access.PasswordReset: access.change_user,
    events.access.UserDisabled: access.change_user,
    events.access.UserEnabled: access.change_user,
    events.access.AdminRecovered: access.change_user,
    events.access.ControlsSet: access.set_controls,
    events.access.TokenMade: access.change_token,
    events.access.TokenRevoked: access.change_token,
    events.access.ActSigned: access.sign,
    events.access.ActProposed: access.sign,
    events.access.ActApproved: access.approve,
    events.access.ActRejected: access.reject,
}

# The events that the rules give as a consequence of another, and that no record can ask for.
_CONSEQUENCES = {
    events.play.ShoeAttended,
    events.play.RoundDecided,
    events.play.BetSettled,
    events.play.SettlementReversed,
    events.play.PlayInterrupted,
    events.play.RoundMisdealt,
    events.tables.ShoeChanged,
    events.tables.ShoeAdded,
    events.amendments.GapFilled,
    events.tables.CommissionOwed,
    events.tables.CommissionCarried,
    events.tables.OpeningMoved,
    events.cash.RequestAnswered,
    events.cage.PaymentLinked,
    events.taking_back.EventsTakenBack,
}
# An act that no rule ties to other records needs no line above: each has a stream of its own.
for _act in ACTS.values():
    _is_at_table = issubclass(_act, TableRecord) and issubclass(_act.act.event, events.cash.Sum)
    HANDLERS.setdefault(_act.act.event, cash.enter_at_table if _is_at_table else cash.enter)
for _event in events.CATALOGUE.values():
    if _event not in HANDLERS and _event not in _CONSEQUENCES:
        raise TypeError(f"{_event.__name__} needs a line in {__name__}.HANDLERS or _CONSEQUENCES")


def decide(work: UnitOfWork, command: Command[Proposal], as_if_signed: bool = False) -> Event:
    """Add the command's events to the pending ones, all or none. Returns the first.

    `as_if_signed` is for a rehearsal, whose events are never stored.
    """
    if (command.proof or type(command.proposal) in access.MAY_NEED_PROOF) and not as_if_signed:
        command = access.authorised(work, command)
    pending = work.events
    start = len(pending)
    work.command, work.first_position, work.day = command, work.position + 1, command.day
    try:
        HANDLERS.get(type(command.proposal), _never_sent)(work, command)
    except Refusal:
        work.undo(start)
        raise
    if len(pending) > start + 1 or command.proof:
        pending[start] = replace(pending[start], events=len(pending) - start, proof=command.proof)
    return pending[start]


def decide_own(work: UnitOfWork, command: Command[Proposal]) -> Event:
    """Decide a command that the ledger issues itself, under an id that must be new."""
    first = work.known[record_key(command.source, command.record)] = decide(work, command)
    return first


def _never_sent(work: UnitOfWork, command: Command[Event]) -> None:
    raise BadRecord(
        "not-sendable",
        "{event} follows from the rules, and cannot be sent",
        event=command.proposal.type,
    )
