"""Making and revoking the tokens by which other systems use the HTTP API."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cli.actions.create_token import create_token
from cli.server.workbench.forms import Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing
from cli.server.workbench.pages.signing import signed_form
from cli.server.workbench.visit import Visit
from cli.server.workbench.words import label
from ledger import Session
from ledger.admin.permissions import SCOPES
from ledger.admin.tokens import Tokens
from ledger.errors import BadRecord, ReadOnly

_FIELDS = (
    Field("name", required=True, hint="It is recorded as the sender.", title="Holder"),
    Field("expires", "day", hint="It stops working as this day begins."),
    Field(
        "scopes",
        "checks",
        True,
        choices={
            scope: f"{label(scope)}: {about[0].lower()}{about[1:]}"
            for scope, about in SCOPES.items()
        },
        title="What it may do",
    ),
)


@contextmanager
def _refusing_if_not_granted() -> Iterator[None]:
    try:
        yield
    except ReadOnly:
        raise BadRecord(
            "not-sendable",
            "this server may not change tokens in the database; have the ledger's owner do it, "
            "or give the server that right",
        ) from None


def create(visit: Visit) -> PageResponse:
    def act(session: Session, values: dict[str, Any]) -> PageResponse:
        name = values["name"]
        with _refusing_if_not_granted():
            secret, warnings = create_token(
                visit.ledger, name, values["scopes"], values.get("expires")
            )
        page = visit.page("token", name=name, secret=secret, warnings=warnings)
        page.done = (
            "/users",
            f"A token was made for {name}, and shown once. If it is lost, revoke it.",
        )
        return page

    return signed_form(
        visit, "Make a token", "For a table, the cage or another system.", _FIELDS, act, "/users"
    )


def revoke(visit: Visit) -> PageResponse:
    tokens = Tokens(visit.ledger.database)
    token = next((one for one in tokens.all().values() if one.id == visit.asked("id")), None)
    if not token:
        raise missing("token")

    def act(session: Session, values: dict[str, Any]) -> PageResponse:
        with _refusing_if_not_granted():
            tokens.revoke(token.id)
        return visit.done("/users", f"The token of {token.name} is revoked.")

    about = "It stops working at once, on every server."
    return signed_form(visit, f"Revoke the token of {token.name}", about, [], act, "/users")
