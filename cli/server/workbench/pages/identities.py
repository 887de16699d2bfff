"""A patron's identity: masked, set, read in full, or erased."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import asdict

from cli.actions.erase_identity import erase_identity
from cli.server.logs import log
from cli.server.workbench.forms import Field
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import missing
from cli.server.workbench.pages.signing import signed_form
from cli.server.workbench.visit import Visit
from ledger import Refusal, Session, Unavailable
from ledger.errors import BadRecord
from ledger.identities import PatronIdentity, Vault

_REASON = Field("reason", "long", True, "It stays in the ledger for ever, so name nobody.")
_CODE = "Two letters, such as "
_SPECIAL = {
    "birth_date": Field("birth_date", "day"),
    "tax_kind": Field("tax_kind", "choice", choices=("ssn", "itin", "foreign")),
    "id_kind": Field("id_kind", hint="License, passport, alien registration, or a description."),
    **{name: Field(name, hint=f"{_CODE}NV.") for name in ("state", "id_state")},
    **{name: Field(name, hint=f"{_CODE}US.") for name in ("country", "id_country")},
}
_DETAILS = [_SPECIAL.get(name) or Field(name) for name in PatronIdentity.__struct_fields__]


def vault_of(visit: Visit, sender: str = "") -> Vault:
    return Vault(visit.ledger, visit.request.settings.identity_key, sender)


@contextmanager
def refusing_if_shut() -> Iterator[None]:
    """A server may well have been denied the identities, or their key."""
    try:
        yield
    except Unavailable as error:
        log("identities not opened", cause=str(error))
        raise BadRecord(
            "not-ready-to-file",
            "this server cannot open patrons' identities; have the operator give it their key "
            "and compliance's rights in the database",
        ) from None


def identity(visit: Visit) -> PageResponse:
    patron, details, fault = _patron(visit), None, ""
    try:
        with refusing_if_shut():
            details = vault_of(visit).masked([patron]).get(patron)
    except Refusal as refusal:
        fault = refusal.message
    return visit.page("identity", patron=patron, details=details, fault=fault, is_full=False)


def _patron(visit: Visit) -> str:
    if not (patron := visit.asked("patron")):
        raise missing("patron")
    return patron


def change(visit: Visit) -> PageResponse:
    patron, action = _patron(visit), visit.request.parts["action"]
    back = visit.url("/identity", patron=patron)

    def act(session: Session, values: dict[str, Any]) -> PageResponse:
        with refusing_if_shut():
            vault = vault_of(visit, session.sender)
            if action == "read":
                details = asdict(vault.read([patron], values["reason"])[patron])
                page = visit.page(
                    "identity", patron=patron, details=details, fault="", is_full=True
                )
                page.done = back, "The details were shown once, and the ledger records that."
                return page
            if action == "erase":
                early = values["override_retention"]
                others = erase_identity(vault, patron, values["reason"], override_retention=early)
                same = f" The same person still has one under {', '.join(others)}." * bool(others)
                return visit.done(back, f"The identity is erased. Backups still hold it.{same}")
            if not values:
                raise BadRecord("missing-field", "give at least one detail")
            had_key, changed = vault.key.exists(), vault.set({patron: values})
            new_key = " It has made the identities' key: have the operator back it up."
            return visit.done(
                back,
                f"The identity is {'stored' if changed else 'unchanged'}.{new_key * (not had_key)}",
            )

    forms = {
        "set": ("Enter the details", "A box that is left empty changes nothing.", _DETAILS),
        "read": ("Read the identity", "The ledger records who read it, and why.", [_REASON]),
        "erase": (
            "Erase the identity",
            "This cannot be undone. The patron's cash and play stay, under their id.",
            [_REASON, Field("override_retention", "flag", hint="Even if it must still be kept.")],
        ),
    }
    if action not in forms:
        raise missing("form")
    title, about, fields = forms[action]
    return signed_form(visit, f"{title} of {patron}", about, fields, act, back)
