"""Makes a token for the HTTP API."""

from collections.abc import Collection

from ledger import Ledger, Refusal
from ledger.admin.credentials import current_access
from ledger.admin.permissions import ON_TOP_OF
from ledger.admin.tokens import Tokens, read_expiry


def create_token(
    ledger: Ledger, name: str, scopes: Collection[str], expires: str | None
) -> tuple[str, list[str]]:
    """Returns its secret, and warnings."""
    if (access := current_access(ledger)).has_dual_control and name in access.controls.trusted:
        raise Refusal(
            "approval-required",
            f"a token of {name} would pass by dual control; have the trust ended with `controls "
            "--trust`, make the token, and have the trust given again",
        )
    until = None if expires is None else read_expiry(expires, ledger.calendar)
    return Tokens(ledger.database).create(name, scopes, until), [
        f"`{scope}` does nothing without `{base}`"
        for scope, base in ON_TOP_OF.items()
        if scope in scopes and base not in scopes
    ]
