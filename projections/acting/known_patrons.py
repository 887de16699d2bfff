"""Stops a person who types a patron id that no record names."""

from collections.abc import Mapping
from difflib import get_close_matches

from ledger.errors import Refusal, raise_all
from ledger.events import Event, streams
from ledger.events.amendments import RecordCorrected, is_unknown_patron
from ledger.events.money_kinds import MONEY_KINDS
from ledger.messages import Joined, Message
from ledger.policy import Permission
from ledger.values.lookalikes import appearance
from projections.books.as_of import AsOf
from projections.books.index import keys_of
from projections.books.period import Period
from projections.compliance.cash_book import kind_among
from projections.reports.surveillance.search import patrons_starting

_MOST_NEAR = 3


def require_patrons(as_of: AsOf, ids: Mapping[str, str]) -> None:
    """`ids` are under the names of their fields. Nobody learns of a record hidden from them."""
    raise_all([_unknown(as_of, field, id) for field, id in ids.items() if not _is_named(as_of, id)])


def new_patron(as_of: AsOf, act: Event) -> list[Message]:
    """A correction may name a patron who has no record yet, but the id may be mistyped."""
    id = act.patron if isinstance(act, RecordCorrected) else None
    if not id or is_unknown_patron(id) or _is_named(as_of, id):
        return []
    return [Message("The id is new: {fault}", fault=_unknown(as_of, "patron", id).text)]


def _is_named(as_of: AsOf, id: str) -> bool:
    if Permission.READ_CASH.is_held_by(as_of.roles):
        return any(as_of.streams_naming(keys_of("patron", id)))
    return any(patron == id for patron, _ in patrons_starting(as_of, [id], as_of.roles))


def _unknown(as_of: AsOf, field: str, id: str) -> Refusal:
    by_appearance: dict[str, list[str]] = {}
    for known in sorted(_known(as_of, id)):
        by_appearance.setdefault(appearance(known), []).append(known)
    nearest = get_close_matches(appearance(id), by_appearance, _MOST_NEAR)
    near = [Message("{id:quoted}", id=known) for key in nearest for known in by_appearance[key]]
    remedy = "did you mean {near}?" if near else "check it against the patron's records"
    fault = "no record names the patron {id:quoted}"
    choices = Joined(" or ", [*near[:_MOST_NEAR]])
    return Refusal("unknown-reference", fault, remedy, field=field, id=id, near=choices)


def _known(as_of: AsOf, like: str) -> set[str]:
    """All who have money or an identity; and of those who only bet, any whose id starts alike."""
    starts = [like.strip().upper(), like.strip().lower()]
    known = {patron for patron, _ in patrons_starting(as_of, [*filter(None, starts)], as_of.roles)}
    if not Permission.READ_CASH.is_held_by(as_of.roles):
        at_tables = (name for name, kind in MONEY_KINDS.items() if kind.place == "table")
        return known.union(as_of.postings.patrons(Period(), kind_among(at_tables)))
    names = as_of.reader.stream_names(streams.IDENTITIES, streams.end_of(streams.IDENTITIES))
    identified = (streams.parts(name)[1] for name in names)
    return known.union(as_of.postings.patrons(Period(), "true"), identified)
