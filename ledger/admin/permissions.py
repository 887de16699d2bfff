"""What a token may do."""

from collections.abc import Collection

from ledger.records import RECORD_TYPES

SCOPES = {
    "write": "Post records from tables and the cage",
    "feed": "Read the cage feed",
    "cage": "Ask what a patron may draw, and acknowledge or decline requests",
    "read": "Read reports, replay, the trail, the checkpoint and metrics",
    "audit": "With write: post voids, corrections, sign-offs and filings",
    "compliance": "With read: read cash reports, alerts and the whole trail",
    "metrics": "Read metrics, and nothing else",
}
# Each of these scopes works only together with the other.
ON_TOP_OF = {"audit": "write", "compliance": "read"}


def idle_scopes(scopes: Collection[str]) -> list[str]:
    """A warning for each scope that lacks the one which it works with."""
    return [
        f"`{scope}` does nothing without `{base}`"
        for scope, base in ON_TOP_OF.items()
        if scope in scopes and base not in scopes
    ]


def scope_to_send(record_type: str, *, names_shoe: bool = False) -> str | None:
    """The scope that a record type declares. None for an unknown type, which the parser refuses."""
    if record_type == "void_round" and names_shoe:
        # It can then reach any round, as `correct_round` can.
        return "audit"
    kind = RECORD_TYPES.get(record_type)
    return kind.scope if kind else None
