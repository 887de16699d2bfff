"""How a person is asked for a field. Its type says so, with an `Ask` among its annotations."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec import NODEFAULT, Meta, Struct, structs

Kind = Literal[
    "text", "id", "long", "lines", "password", "money", "signed money", "whole", "day", "date",
    "time", "cards", "chips", "choice", "checks", "flag", "signers", "reference", "group",
    "number", "rate", "names", "chip set", "sets",
]  # fmt: skip


class Ask:
    """Gives some attributes of a `Field`: `Annotated[Money, Ask(help="What the box held.")]`.

    Where a type has several, as its alias's and its own, the outer one has the last word.
    """

    def __init__(
        self,
        *,
        kind: Kind | None = None,
        label: str | None = None,
        help: str | None = None,
        choices: Mapping[str, str] | None = None,
        rank: int | None = None,
        option: str | None = None,
        is_asked: bool | None = None,
        is_on_form: bool | None = None,
        is_prompted: bool | None = None,
    ) -> None:
        given = {
            "kind": kind,
            "label": label,
            "help": help,
            "choices": choices,
            "rank": rank,
            "option": option,
            "is_asked": is_asked,
            "is_on_form": is_on_form,
            "is_prompted": is_prompted,
        }
        self.given: dict[str, Any] = {
            name: value for name, value in given.items() if value is not None
        }


NOT_ASKED = Ask(is_asked=False)


@dataclass(frozen=True)
class Field:
    name: str
    type: Any
    required: bool
    label: str
    default: object = None
    kind: Kind = "text"
    help: str = ""
    choices: Mapping[str, str] | None = None
    """Each value with its label, or with "" if its name will do. For `signers` they are the roles,
    for `chips` the denominations, and for `sets` the chip sets that a form offers."""
    rank: int = 0
    """Fields are asked in order of this, and then in the order of their declaration."""
    option: str | None = None
    """Its name at the command line, if that is not its own."""
    is_asked: bool = True
    """If not, only JSON can give it."""
    is_on_form: bool = True
    is_wanted: bool = False
    """Whether a form marks it as needed, though it can be sent without."""
    is_prompted: bool = False
    """Whether the command line asks for it if it is left out, to keep it out of shell history."""
    limits: Meta | None = None
    members: tuple["Field", ...] = ()
    """Those of a `group`."""

    @property
    def is_target(self) -> bool:
        """Whether it names the record that the act is about, and not one that it only follows."""
        return self.kind == "reference" and (self.option == "record" or self.name == "of")

    @property
    def is_needed(self) -> bool:
        """Whether a person must give it. An act has the present time, and its user's signature."""
        return self.required and self.name not in ("at", "signed")


@cache
def fields_of(struct: type[Struct]) -> dict[str, Field]:
    """Every field of a record or the like, in the order of its declaration."""
    return {field.name: _field(field) for field in structs.fields(struct)}


def _field(declared: structs.FieldInfo) -> Field:
    label = declared.name.replace("_", " ").capitalize()
    field = Field(declared.name, declared.type, declared.required, label)
    if declared.default is not NODEFAULT:
        field = replace(field, default=declared.default)
    parts = list(_parts(declared.type))
    for part in parts:
        if get_origin(part) is Literal:
            choices = dict.fromkeys(map(str, get_args(part)), "")
            field = replace(field, kind="choice", choices={**(field.choices or {}), **choices})
        elif part is Decimal:
            field = replace(field, kind="number")
        elif part is bool:
            field = replace(field, kind="flag")
        elif isinstance(part, type) and issubclass(part, Struct):
            field = replace(field, kind="group", members=tuple(fields_of(part).values()))
        elif isinstance(part, Meta) and field.limits is None:
            field = replace(field, limits=part)
    for part in parts:
        if isinstance(part, Ask):
            field = replace(field, **part.given)
    return field


def _parts(annotation: object) -> Iterator[object]:
    """The types and marks of an annotation, the innermost first. It looks into no collection."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        for part in get_args(annotation):
            yield from _parts(part)
    elif annotation is not NoneType:
        yield annotation
