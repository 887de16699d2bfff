"""Records that a CTR was filed."""

import projections
from cli.actions.submit_record import Recorded, submit_record
from ledger import Ledger, Refusal
from ledger.errors import BadRecord


class NoCtrDue(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "unknown-reference",
            "at that position no CTR was due for that day and patron; check them against `report "
            "filings`, or import a `file_ctr` record if one was filed all the same",
        )


def record_filing(
    ledger: Ledger,
    day: str,
    patron: str,
    bsa_id: str,
    position: int,
    amends: str | None = None,
    *,
    sender: str,
) -> Recorded:
    """`position` is the ledger position at which the batch was written. A CTR was due there."""
    try:
        due = projections.report(ledger, "filings", day=day, patron=patron, as_of=position).rows
    except BadRecord as refusal:
        raise BadRecord("bad-option", refusal.message) from None
    if not due:
        raise NoCtrDue
    fields = {
        "day": day,
        "patron": patron,
        "bsa_id": bsa_id,
        "position": position,
        "amends": amends,
    }
    return submit_record(ledger, "file_ctr", fields, sender=sender)
