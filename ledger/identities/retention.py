"""How long a patron's identity must be kept."""

from collections.abc import Iterator

from ledger.aggregates import blank
from ledger.aggregates.amounts import Amounts
from ledger.aggregates.office import Links, ThresholdSettings
from ledger.aggregates.rounds import cash_bets_in
from ledger.events import Event, play, streams
from ledger.events.compliance import CtrFiled
from ledger.records.compliance import US_RETENTION_YEARS
from ledger.store.reader import EventReader


def kept_until(reader: EventReader, patron: str) -> str:
    """The last day of retention, or "" if the patron never had an identity.

    It runs from the person's last cash, last filing or last change of identity, under any alias.
    """
    history = reader.in_streams([streams.identity(patron)])
    if not history:
        return ""
    aliases = Links(reader.under(streams.LINKS)).aliases(patron)
    last = max(event.own_day or "" for event in (history[-1], *_cash_and_filings(reader, aliases)))
    settings = ThresholdSettings(streams.THRESHOLDS).replay(reader.in_streams([streams.THRESHOLDS]))
    years = setting.retention_years if (setting := settings.on(last)) else US_RETENTION_YEARS
    return f"{int(last[:4]) + years}{last[4:].replace('-02-29', '-03-01')}"


def _cash_and_filings(reader: EventReader, aliases: set[str]) -> Iterator[Event]:
    named = [
        event
        for alias in aliases
        for event in reader.naming_patron(alias)
        if not event.stream.startswith(streams.SHOES) or _is_about_cash_bet(event)
    ]
    yield from cash_bets_in(named)
    yield from (event for event in named if isinstance(event, CtrFiled))
    # A correction or a marker's issue can make an amount this person's without its naming them.
    for stream in {event.stream for event in named}:
        if isinstance(amounts := blank(stream), Amounts):
            for amount in amounts.replay(reader.in_streams([stream])).amounts.values():
                if (
                    amount.kind.reported_as
                    and not amount.is_void
                    and amounts.patron_of(amount) in aliases
                ):
                    yield amount.event


def _is_about_cash_bet(event: Event) -> bool:
    is_cash = isinstance(event, play.BetPlaced) and event.tender == "cash"
    return is_cash or isinstance(event, play.BetCancelled)
