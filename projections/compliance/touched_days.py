"""Finds the days whose CTRs or alerts may differ between two positions."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ledger.events import streams
from ledger.events.compliance import BatchWritten, PatronsDistinguished
from ledger.events.tables import OpeningMoved
from ledger.values.days import add_days
from projections.books.index import keys_of
from projections.books.period import Period
from projections.books.programs import programs_in, restated_terms, terms_of_programs
from projections.books.snapshot import Snapshot
from projections.books.table_day import days_in
from projections.books.touched import changed_streams, days_of_play
from projections.compliance.alerts.structuring import DAYS
from projections.compliance.families import Families
from projections.compliance.parties import Parties
from projections.compliance.thresholds import Thresholds
from projections.views.tables import one_of

_WATCHED = (
    *(*streams.SHOES, streams.FILINGS, streams.BATCHES, streams.IDENTITIES, streams.CHOICES),
    *(streams.LINKS, streams.PARTIES, streams.DISTINCT),
)


class TouchedDays(NamedTuple):
    cash: set[str]
    """Those whose CTRs or notes may differ."""
    alerts: set[str]


def touched_days(later: Snapshot, after: int) -> TouchedDays:
    """What the events after a position, up to a later one, can have changed."""
    if not after:
        days = all_days(later, Period())
        return TouchedDays(days, days)
    changed = changed_streams(later, after, _WATCHED)
    posted = {day for days in later.postings.since(after, "DISTINCT day, own_day") for day in days}
    played = _days_played(later, [shoe for kind in streams.SHOES for shoe in changed[kind]])
    filed = set(map(_subject_of, changed[streams.FILINGS]))
    for batch in later.reader.in_streams(changed[streams.BATCHES]):
        if isinstance(batch, BatchWritten):
            filed.update(ctr.for_day for ctr in batch.ctrs)
    if renamed := _families_of(later, changed[streams.IDENTITIES] + changed[streams.CHOICES]):
        filed |= _days_filed(later, renamed) | _days_as_party(later, renamed)
    posted |= _days_of_cash(later, set(map(streams.began_at, changed[streams.PARTIES])))
    for said in later.reader.as_stored().in_streams(changed[streams.DISTINCT]):
        if isinstance(said, PatronsDistinguished):
            ids = {id for patron in said.patrons for id in later.links.aliases(patron)}
            posted |= days_of_patrons(later, ids)
    linked = _families_of(later, changed[streams.LINKS])
    posted |= days_of_patrons(later, linked)
    for move in later.reader.under(streams.MOVED):
        if isinstance(move, OpeningMoved) and move.position > after:
            played.update((move.from_day, move.to_day))
    settings = [setting for setting in Thresholds(later).settings if setting.position > after]
    if settings:
        posted |= all_days(later, Period(min(setting.from_day for setting in settings), None))
    # Chips can come back the next day, and cash can start a pattern that ends days later.
    eves = _shifted(posted, [-1])
    alerts = posted | eves | _shifted(posted, range(1, DAYS)) | played | _shifted(played, [-1])
    if later.has_chip_sets:
        alerts |= _days_of_trips(later, after, alerts, linked)
    return TouchedDays(posted | eves | filed, alerts)


def _days_of_trips(later: Snapshot, after: int, touched: set[str], linked: set[str]) -> set[str]:
    """A programme's players share their chips, which are added up on the day of its settlement."""
    terms, restated = terms_of_programs(later), restated_terms(later, after)
    names, firsts = {stream for stream, _ in restated}, [day for _, day in restated]
    for program in programs_in(later, (term.stream for term in terms)) if linked else ():
        if program.terms and linked & {program.terms.patron, *program.terms.players}:
            names.add(program.id)
    firsts += [term.opening.day for term in terms if term.stream in names]
    days = all_days(later, Period(min(firsts), None)) if firsts else set()
    in_order = sorted(touched | days)
    for term in terms:
        next_touched = in_order[bisect_left(in_order, term.opening.day) :][:1]
        if term.settlement and next_touched and next_touched[0] <= term.last_day:
            days.add(term.last_day)
    return days


def all_days(snapshot: Snapshot, period: Period) -> set[str]:
    """The days of a period that may have a CTR, an alert or a note."""
    first, last = period.ends
    where = "own_day <> day AND own_day BETWEEN ? AND ?"
    timed = snapshot.postings.query("DISTINCT own_day", where, first, last)
    filed = snapshot.reader.stream_names(streams.filings(first), streams.filings(last) + "0")
    days = {*days_in(snapshot, period), *(day for (day,) in timed), *map(_subject_of, filed)}
    return set(filter(period.holds, days))


def days_of_patrons(snapshot: Snapshot, ids: Collection[str]) -> set[str]:
    """The days on which these ids may ever have had money, play or a filing."""
    days = _days_filed(snapshot, ids) | _days_played(snapshot, shoes_naming(snapshot, ids))
    if ids:
        days |= _days_as_party(snapshot, ids)
    for condition, batch in one_of("patron", ids):
        where = f"patron <> '' AND {condition}"
        for both in snapshot.postings.query("DISTINCT day, own_day", where, *batch):
            days.update(both)
    return days


def _days_as_party(snapshot: Snapshot, ids: Collection[str]) -> set[str]:
    """The days of the cash that two people shared, of whom one has any of these ids."""
    parties = Parties(snapshot)
    theirs = parties.cash_of(ids)
    shared = snapshot.postings.of_subjects(parties.all_cash)
    return {p.own_day for p in shared if p.subject in theirs or p.patron in ids}


def _days_of_cash(snapshot: Snapshot, positions: Collection[int]) -> set[str]:
    return {posting.own_day for posting in snapshot.postings.of_subjects(positions)}


def _days_played(snapshot: Snapshot, shoes: Collection[str]) -> set[str]:
    return {day for shoe in shoes for day in days_of_play(snapshot, shoe)}


def shoes_naming(snapshot: Snapshot, ids: Iterable[str]) -> set[str]:
    return {stream for stream in _streams_naming(snapshot, ids) if stream.startswith(streams.SHOES)}


def _days_filed(snapshot: Snapshot, ids: Iterable[str]) -> set[str]:
    names = _streams_naming(snapshot, ids)
    return {_subject_of(stream) for stream in names if stream.startswith(streams.FILINGS)}


def _streams_naming(snapshot: Snapshot, ids: Iterable[str]) -> list[str]:
    keys = (key for id in ids for key in snapshot.streams_naming(keys_of("patron", id)))
    return [stream for _, _, stream in keys]


def _families_of(snapshot: Snapshot, names: list[str]) -> set[str]:
    """The patrons that these streams are about, and all who were ever linked to them."""
    if not names:
        return set()
    families = Families(snapshot)
    return {id for stream in names for id in families.ids(_subject_of(stream))}


def _subject_of(stream: str) -> str:
    return streams.parts(stream)[1]


def _shifted(days: set[str], steps: Collection[int]) -> set[str]:
    return {add_days(day, step) for day in days if day for step in steps}
