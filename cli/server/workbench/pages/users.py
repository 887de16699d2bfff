"""Users, their roles and passwords, and the controls."""

from typing import Any

from msgspec.structs import asdict

from cli.server.workbench.forms import NEW_PASSWORD, Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing
from cli.server.workbench.pages.signing import after, signed_form
from cli.server.workbench.visit import Visit
from cli.server.workbench.words import label
from ledger import Session, Users
from ledger.admin.credentials import Credentials, current_access
from ledger.admin.tokens import Tokens
from ledger.aggregates.access import Controls
from projections.reports.access import MAY, in_words

_ROLES = Field("roles", "checks", True, choices={r: f"{label(r)}: {MAY[r].lower()}" for r in MAY})
_USER = Field("user", required=True, hint="Letters, digits and . _ @ -", title="User id")
_CONTROLS = [
    Field("dual_control", "choice", True, choices={"on": "On", "off": "Off"}),
    Field("min_length", "whole", True),
    Field("attempts", "whole", True),
    Field("lock_minutes", "whole", True),
    Field("password_days", "whole", True, "0 is for ever."),
    Field(
        "trusted",
        "lines",
        hint="One to a line. The signers that they state are taken under dual control.",
        title="Trusted holders of tokens",
    ),
]
_OWN = "Let them type the password: whoever knows it can sign as them."
# Each form's title, what it says, its fields, and the notice once it has acted.
_FORMS = {
    "add": ("Add a user", _OWN, [_USER, _ROLES, *NEW_PASSWORD], "{} is added."),
    "roles": ("Set the roles of {}", "", [_ROLES], "The roles of {} are set."),
    "password": ("Reset the password of {}", _OWN, [*NEW_PASSWORD], "{} has a new password."),
    "disable": ("Disable {}", "They are signed out at once.", [], "{} is disabled."),
    "enable": ("Enable {}", "They get the roles that they had.", [], "{} is enabled."),
    "controls": ("Set the controls", "", _CONTROLS, "The controls are set."),
}


def overview(visit: Visit) -> PageResponse:
    access, tokens = current_access(visit.ledger), Tokens(visit.ledger.database).all().values()
    return visit.page(
        "users",
        users=visit.paged([access.users[id] for id in sorted(access.users, key=str.lower)]),
        locked_out=Credentials(visit.ledger).locked_out(),
        controls=in_words(access.controls),
        tokens=visit.paged(sorted(tokens, key=lambda token: not token.is_live), key="tokens"),
    )


def change(visit: Visit) -> PageResponse:
    action, access = visit.request.parts["action"], current_access(visit.ledger)
    if action not in _FORMS:
        raise missing("form")
    title, about, fields, notice = _FORMS[action]
    user = access.user(visit.asked("id")) if "{}" in title else None

    def act(session: Session, values: dict[str, Any]) -> PageResponse:
        users, id = Users(session), user.id if user else values.get("user", "")
        outcome = {
            "add": lambda: users.add(id, values["roles"], values["new_password"]),
            "roles": lambda: users.set_roles(id, values["roles"]),
            "password": lambda: users.set_password(id, values["new_password"]),
            "disable": lambda: users.disable(id),
            "enable": lambda: users.enable(id),
            "controls": lambda: users.set_controls(**_changes(access.controls, values)),
        }[action]()
        return after(visit, outcome, "/users", notice.format(id))

    initial: dict[str, Any] = {name: str(value) for name, value in asdict(access.controls).items()}
    initial |= {
        "trusted": "\n".join(access.controls.trusted),
        "roles": list(user.grants) if user else [],
    }
    return signed_form(
        visit, title.format(user and user.id), about, fields, act, "/users", **initial
    )


def _changes(controls: Controls, values: dict[str, Any]) -> dict[str, Any]:
    """A proposal states only what it would change."""
    values["trusted"] = tuple(sorted(set(values.get("trusted", ()))))
    return {name: value for name, value in values.items() if value != getattr(controls, name)}
