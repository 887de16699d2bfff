"""Who may do what. A user's role, or a token's scope, is the set of permissions that name it.

Every act, record type, event, report, command, route and screen says which permission it needs.
"""

from collections.abc import Collection
from enum import Enum
from typing import Literal, get_args

from ledger.errors import Refusal
from ledger.messages import Joined, Message, Text

Role = Literal["viewer", "clerk", "auditor", "compliance", "surveillance", "admin"]
Scope = Literal["write", "feed", "cage", "read", "audit", "compliance", "metrics"]
Roles = Collection[str] | None
"""A user's roles, or the `roles_of_token`. None is for someone who has the database itself."""

ROLES: dict[Role, str] = {
    "viewer": "Read the books",
    "clerk": "Enter paperwork and import",
    "auditor": "Void, correct, explain and sign",
    "compliance": "Cash reports and identities",
    "surveillance": "Read the books and replay",
    "admin": "Users, controls and tokens",
}
SCOPES: dict[Scope, str] = {
    "write": "Post records from tables and the cage",
    "feed": "Read the cage feed",
    "cage": "Ask what a patron may draw, reply to requests, and send copies",
    "read": "Read reports, replay, the trail, the checkpoint and metrics",
    "audit": "With write: post voids, corrections, sign-offs and filings",
    "compliance": "With read: read cash reports, alerts and the whole trail",
    "metrics": "Read metrics, and nothing else",
}
ON_TOP_OF: dict[str, Scope] = {"audit": "write", "compliance": "read"}
"""Each of these scopes works only together with the other."""

_READERS = "viewer", "clerk", "auditor", "compliance", "surveillance"
_EVERYONE = get_args(Role)
_INVESTIGATORS = "auditor", "compliance", "surveillance"


def _as_role(scope: str) -> str:
    return f"scope:{scope}"


class Permission(Enum):
    """Each is what it allows, the roles that have it, and the scopes that have it."""

    SIGN_IN = "Sign in, and ask to do an act", _EVERYONE, ()
    READ_SCHEMAS = "Read the API's schemas", _EVERYONE, ("write", "feed", "cage", "read")
    READ_METRICS = "Read metrics", _EVERYONE, ("read", "metrics")
    READ_ACCESS = "Read users, proposals and the checkpoint", _EVERYONE, ("read",)
    READ_BOOKS = "Read the books, replay and the trail", _READERS, ("read",)
    READ_CREDIT = "Ask what a patron may draw", _READERS, ("cage", "read")
    READ_FEED = "Read the cage feed", _READERS, ("feed",)
    READ_ACCOUNTS = "Read the cage's accounts", ("auditor", "compliance"), ("compliance",)
    READ_CASH = "Read all cash, cash reports and alerts", ("compliance",), ("compliance",)
    INVESTIGATE = "Read leads, and make evidence files", _INVESTIGATORS, ("compliance",)
    VERIFY = "Start a check of the ledger", (*_INVESTIGATORS, "admin"), ()

    POST_RECORDS = "Post records from tables and the cage", (), ("write",)
    POST_AS_CAGE = "Post the cage's copies, and its replies to requests", (), ("cage",)
    POST_AUDIT = "Post the offices' records", (), ("audit",)

    # `verify` judges history by the rest. Add roles to them, and never take one away.
    ENTER_PAPERWORK = "Enter paperwork, and import", ("clerk",), ()
    AUDIT = "Void, correct, explain and sign", ("auditor",), ()
    KEEP_ACCOUNTS = "Enter opening balances and returned checks", ("clerk", "auditor"), ()
    COMPLY = "File reports, and keep identities and cases", ("compliance",), ()
    MEND_COMPLIANCE = "Link patrons, and mend compliance's records", ("compliance", "auditor"), ()
    ADMINISTER = "Change users, controls, tokens and keys", ("admin",), ()
    APPROVE_PAPERWORK = "Approve a clerk's paperwork", ("clerk", "auditor"), ()
    APPROVE_CASH = "Approve cash at the cage", ("clerk", "compliance"), ()
    APPROVE_ADMINISTRATOR = "Approve a second administrator", ("admin", "auditor", "compliance"), ()

    def __init__(self, allows: str, roles: tuple[Role, ...], scopes: tuple[Scope, ...]) -> None:
        self.allows, self.roles, self.scopes = allows, roles, scopes
        self._holders = frozenset((*roles, *map(_as_role, scopes)))

    def is_held_by(self, roles: Roles) -> bool:
        return roles is None or not self._holders.isdisjoint(roles)

    def require(self, roles: Roles, purpose: Text) -> None:
        require_any([self], roles, purpose)


APPROVING_ROLES = *Permission.AUDIT.roles, *Permission.COMPLY.roles, *Permission.ADMINISTER.roles
"""Those whose acts wait for a second user of the same role."""


def require_any(permissions: Collection[Permission], roles: Roles, purpose: Text) -> None:
    """Refuse someone who has none of these, and say who has. `purpose` is such as "this page".

    It is our own words. Anything else goes in as a value of a `Message`.
    """
    if roles is not None and not any(permission.is_held_by(roles) for permission in permissions):
        wanted = dict.fromkeys(role for permission in permissions for role in permission.roles)
        raise Refusal(
            "missing-role",
            "{purpose} needs the role {wanted}, and this user has {held}",
            "ask an administrator, or someone who has it",
            purpose=Message(purpose) if isinstance(purpose, str) else purpose,
            wanted=Joined(" or ", list(wanted)),
            held=sorted(roles) or "none",
        )


def roles_of_token(scopes: Collection[str]) -> frozenset[str]:
    """What stands for a token where a user's roles would. An idle scope is left out."""
    return frozenset(_as_role(scope) for scope in scopes if scope not in idle_scopes(scopes))


def idle_scopes(scopes: Collection[str]) -> list[str]:
    """Those that lack the scope which they work with."""
    return [scope for scope, base in ON_TOP_OF.items() if scope in scopes and base not in scopes]
