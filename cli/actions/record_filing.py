"""Records that a CTR was filed."""

import projections
from ledger import Actor, Ledger, Outcome, Refusal
from ledger.errors import BadRecord
from projections.reports.visibility import Roles


class NoCtrDue(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "unknown-reference",
            "at that position no CTR was due for that day and patron; check them against `report "
            "filings`, or import a `file_ctr` record if one was filed all the same",
        )


def require_due(ledger: Ledger, roles: Roles, day: str, patron: str, position: int) -> None:
    try:
        due = projections.report(
            ledger, "filings", roles=roles, day=day, patron=patron, as_of=position
        ).rows
    except BadRecord as refusal:
        raise BadRecord("bad-option", refusal.message) from None
    if not due:
        raise NoCtrDue


def record_filing(
    actor: Actor,
    day: str,
    patron: str,
    bsa_id: str,
    position: int,
    amends: str | None = None,
) -> Outcome:
    """`position` is the ledger position at which the batch was written. A CTR was due there."""
    day = actor.ledger.calendar.day_named(day)
    require_due(actor.ledger, actor.roles, day, patron, position)
    fields = {
        "day": day,
        "patron": patron,
        "bsa_id": bsa_id,
        "position": position,
        "amends": amends,
    }
    return actor.submit({"type": "file_ctr", **fields})
