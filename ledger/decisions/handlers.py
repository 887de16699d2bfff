"""Which function decides each command."""

from collections.abc import Callable
from typing import Any

from ledger import events
from ledger.decisions import cash, compliance, office, play, tables
from ledger.decisions.unit_of_work import UnitOfWork
from ledger.events import Event

HANDLERS: dict[type[Event], Callable[[UnitOfWork, Any], object]] = {
    events.tables.TableOpened: tables.open_table,
    events.tables.StaffChanged: tables.change_staff,
    events.tables.TableClosed: tables.close_table,
    events.play.ShoeShuffled: play.shuffle,
    events.play.CardsBurned: play.burn,
    events.play.BetPlaced: play.place_bet,
    events.play.BetCancelled: play.cancel_bet,
    events.play.CardDealt: play.deal_card,
    events.play.Deal: play.deal,
    events.play.CutCardShown: play.show_cut_card,
    events.play.IrregularityRuled: play.rule_irregular,
    events.tables.GapReported: play.report_gap,
    events.play.RoundVoided: play.void_round,
    events.play.RoundCorrected: play.correct_round,
    events.play.PayoutStated: play.state_payout,
    events.play.ShoeEnded: play.end_shoe,
    events.play.HandImported: play.import_hand,
    events.cash.BoughtIn: cash.enter_at_table,
    events.cash.ChipsRequested: cash.enter_at_table,
    events.cash.SlipWritten: cash.write_slip,
    events.cash.SlipSpoiled: cash.spoil_slip,
    events.cash.MarkerIssued: cash.issue_marker,
    events.cash.MarkerRepaid: cash.repay_marker,
    events.cash.MarkerTransferred: cash.transfer_marker,
    events.cash.CommissionCleared: cash.clear_commission,
    events.cash.BoxCounted: cash.count_box,
    events.cash.CageCash: cash.move_cage_cash,
    events.amendments.RecordVoided: compliance.void,
    events.amendments.RecordCorrected: cash.amend,
    events.office.LedgerCreated: office.create,
    events.office.KeyRotated: office.change_key,
    events.office.KeyRecovered: office.change_key,
    events.office.DayClosed: office.close_day,
    events.office.ExceptionExplained: office.explain,
    events.office.RecordQuarantined: office.quarantine,
    events.compliance.PatronLinked: compliance.link_patron,
    events.compliance.ThresholdsSet: compliance.set_thresholds,
    events.compliance.FilerSet: compliance.set_filer,
    events.compliance.CtrFiled: compliance.file_ctr,
    events.compliance.IdentitySet: compliance.set_identity,
    events.compliance.IdentityRead: compliance.read_identity,
    events.compliance.IdentityErased: compliance.erase_identity,
}
