"""Makes an act's form from its declaration, and gives the act what was typed in it."""

from collections.abc import Iterator, Sequence
from typing import cast

from cli.server.workbench import forms
from cli.server.workbench.visit import Visit
from cli.server.workbench.wording import PAGES
from cli.server.workbench.words import label
from ledger import Session
from ledger.acting.desk import Desk
from ledger.acts.declaration import Values
from ledger.records.asking import Field

_ONLY_IF_SEVERAL = "Only if several systems use that id."


def desk_of(visit: Visit, signer: Session | None = None) -> Desk:
    """The user's. Without `signer`, it can do all but perform an act."""
    actor = signer or Session.unproven(visit.ledger, visit.user)
    return Desk(actor, visit.request.settings.identity_key, is_remote=True, wording=PAGES)


def as_typed(initial: Values) -> dict[str, str | list[str]]:
    """An act's `initial` values, as its form holds them."""
    return {name: _as_typed(value) for name, value in initial.items()}


def _as_typed(value: object) -> str | list[str]:
    """A list is of the boxes that are ticked, and a tuple of lines."""
    if isinstance(value, list):
        return value
    if isinstance(value, bool):
        return "on" if value else ""
    return "\n".join(value) if isinstance(value, tuple) else str(value)


def boxes_of(fields: Sequence[Field]) -> list[forms.Field]:
    return [box for field in fields if field.is_on_form for box in _boxes(field)]


def _boxes(field: Field) -> Iterator[forms.Field]:
    if field.is_target:
        yield forms.Field(
            "record", "text", field.required, field.help, title=field.label, answers_for=field.name
        )
        yield forms.Field("source", hint=_ONLY_IF_SEVERAL)
        yield forms.Field("of", "hidden")
    elif field.kind == "reference":
        yield forms.Field(field.name, "text", field.required, field.help, title=field.label)
        yield forms.Field("source", hint=_ONLY_IF_SEVERAL)
    elif field.kind == "signers":
        for role in field.choices or ():
            yield forms.Field(f"{field.name}.{role}", group=field.label)
    elif field.kind == "sets":
        for name in field.choices or ():
            key = f"{field.name}.{name}"
            yield forms.Field(key, "money", title=name, group=field.label, hint=field.help)
    elif field.kind == "group":
        for box in boxes_of(field.members):
            yield box._replace(name=f"{field.name}.{box.name}", group=field.label)
    elif field.kind == "password":
        yield from forms.NEW_PASSWORD
    else:
        about = field.name, _kind(field), field.required, field.help, _choices(field), field.label
        yield forms.Field(*about, is_wanted=field.is_wanted)


def _kind(field: Field) -> forms.Kind:
    if field.kind == "text" and field.choices:
        return "choice"
    others = {
        "number": "text",
        "rate": "text",
        "names": "text",
        "date": "day",
        "chip set": "choice",
    }
    return cast(forms.Kind, others.get(field.kind, field.kind))


def _choices(field: Field) -> list[str] | dict[str, str]:
    choices = field.choices or {}
    if field.kind == "chips":
        return list(choices)
    if field.kind == "checks":
        return {name: _described(name, about) for name, about in choices.items()}
    return {name: title or label(name) for name, title in choices.items()}


def _described(name: str, about: str) -> str:
    return f"{label(name)}: {about[0].lower()}{about[1:]}" if about else label(name)
