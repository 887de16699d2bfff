"""How long a patron's identity must be kept.

31 CFR 1021.410 has a casino keep who made each deposit, opened each account and was given credit,
with every entry in those accounts, whatever it was paid in. 1010.430(d) says for five years. They
are counted here from the last entry, and not before the account is settled.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ledger.aggregates import blank
from ledger.aggregates.amounts import Amount, Amounts
from ledger.aggregates.marker import Marker
from ledger.aggregates.office import ThresholdSettings
from ledger.aggregates.rounds import cash_bets_in
from ledger.events import Event, play, streams
from ledger.events.amendments import RecordCorrected
from ledger.events.cage import BalanceBroughtForward, CheckReturned
from ledger.events.cash import CageCash
from ledger.events.compliance import CtrFiled, PartyNamed
from ledger.events.holds import RecordHeld
from ledger.events.money_kinds import is_cash_bet
from ledger.records.regimes import US_RETENTION_YEARS
from ledger.store.reader import EventReader

_DEPOSIT_SIGNS: dict[str | None, int] = {"deposit": 1, "withdrawal": -1}


class RetentionPeriod(NamedTuple):
    last_day: str
    """Empty if the patron never had an identity."""
    owed: int = 0
    """What the person still owes on markers."""
    on_deposit: int = 0
    """What the casino still holds for the person."""


class Retention:
    """One patron's retention period. Asked again, it searches only what the log has gained."""

    def __init__(self, reader: EventReader, patron: str) -> None:
        self._reader, self._patron = reader, patron
        self._searched_until: dict[str, int] = {}
        self._events_naming: dict[str, list[Event]] = {}

    def period(self, position: int, today: str) -> RetentionPeriod:
        """The period at a position.

        It runs from the person's last money, filing or change of identity, under any alias.
        While a debt or a deposit is open, it runs from today.
        """
        reader = self._reader.until(position)
        history = reader.in_streams([streams.identity(self._patron)])
        if not history:
            return RetentionPeriod("")
        aliases = reader.links().aliases(self._patron)
        named = [event for alias in aliases for event in self._naming(alias, position)]
        money = _streams_of_money(reader, named)
        amounts = [
            amount
            for stream in money
            for amount in stream.amounts.values()
            if stream.patron_of(amount) in aliases and not amount.is_void
        ]
        markers = [
            stream for stream in money if isinstance(stream, Marker) and stream.patron in aliases
        ]
        owed = sum(max(marker.owed(), 0) for marker in markers if not marker.is_front_money)
        on_deposit = _on_deposit(amounts, markers)
        events = [
            history[-1],
            *_cash_bets(reader, aliases, named),
            *(event for event in named if isinstance(event, CtrFiled | PartyNamed)),
            *(amount.event for amount in amounts),
            *(marker.transfer for marker in markers if marker.transfer),
        ]
        last = max(event.own_day or "" for event in events)
        if owed or on_deposit:
            last = max(last, today)
        settings = reader.in_streams([streams.THRESHOLDS])
        setting = ThresholdSettings(streams.THRESHOLDS).replay(settings).on(last)
        years = setting.retention_years if setting else US_RETENTION_YEARS
        last_day = f"{int(last[:4]) + years}{last[4:].replace('-02-29', '-03-01')}"
        return RetentionPeriod(last_day, owed, on_deposit)

    def _naming(self, alias: str, position: int) -> list[Event]:
        """The events that name an alias, but of play only cash bets and what amends bets."""
        events = self._events_naming.setdefault(alias, [])
        for event in self._reader.naming_patron(
            alias, self._searched_until.get(alias, 0), position
        ):
            if not event.stream.startswith(streams.SHOES) or _is_about_cash_bet(event):
                events.append(event)
        self._searched_until[alias] = position
        return events


def _cash_bets(reader: EventReader, aliases: set[str], named: list[Event]) -> Iterator[Event]:
    # A correction names the bet's patron, but the bet itself may name another, or nobody.
    shoes = {e.stream for e in named if isinstance(e, RecordCorrected) and e.round}
    bets = cash_bets_in([*(e for e in named if e.stream not in shoes), *reader.in_streams(shoes)])
    return (bet for bet, _ in bets if bet.patron in aliases)


def _streams_of_money(reader: EventReader, named: list[Event]) -> list[Amounts]:
    """Whole streams, since a correction or a marker's issue can make an amount a person's."""
    money = {e.stream: new for e in named if isinstance(new := blank(e.stream), Amounts)}
    for event in reader.in_streams(money):
        money[event.stream].replay([event])
    return [*money.values()]


def _on_deposit(amounts: list[Amount], markers: list[Marker]) -> int:
    """Deposits, less withdrawals and what was drawn at the tables and not paid back."""
    at_cage = sum(
        amount.value * _DEPOSIT_SIGNS.get(amount.event.kind, 0)
        for amount in amounts
        if isinstance(amount.event, CageCash | RecordHeld)
    )
    for amount in amounts:
        if isinstance(amount.event, BalanceBroughtForward) and amount.event.kind == "front_money":
            at_cage += amount.value
        elif isinstance(amount.event, CheckReturned) and amount.event.kind == "deposit":
            at_cage -= amount.value
    drawn = sum(marker.owed() for marker in markers if marker.is_front_money)
    return max(at_cage - drawn, 0)


def _is_about_cash_bet(event: Event) -> bool:
    is_cash = isinstance(event, play.BetPlaced) and is_cash_bet(event)
    return is_cash or isinstance(event, play.BetCancelled | RecordCorrected)
