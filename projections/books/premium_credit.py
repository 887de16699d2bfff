"""Finds the credit that is of premium play."""

from collections.abc import Iterator

from projections.books.as_of import AsOf
from projections.books.movements import Moved, beginning, by_marker
from projections.books.period import Period
from projections.books.programs import Term, terms_of_programs


def premium_credit(as_of: AsOf, period: Period, table: str | None) -> Iterator[Moved]:
    """The period's movements of the markers that were issued to a patron on a programme."""
    terms: dict[str, list[Term]] = {}
    for term in terms_of_programs(as_of):
        if not term.opening.is_void:
            terms.setdefault(as_of.links.person(term.opening.patron), []).append(term)
    ids = {id for person in terms for id in as_of.links.aliases(person)}
    postings = as_of.postings.of_patrons(ids, "movement <> '' AND nature = 'credit'")
    for life in by_marker(postings).values():
        issue = beginning(life)
        own = terms.get(as_of.links.person(issue.patron), ()) if issue else ()
        if issue and any(term.meets(Period.of_day(issue.day)) for term in own):
            for moved in life:
                if period.holds(moved.day) and table in (None, moved.marker_table):
                    stated = moved.nature, moved.movement, moved.holder, moved.kind
                    yield Moved(moved.day, *stated, moved.amount)
