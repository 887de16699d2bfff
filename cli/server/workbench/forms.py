"""Forms: their fields, what was typed in them, and what is wrong with it."""

import re
from ast import literal_eval
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby, zip_longest
from typing import Any, Literal, NamedTuple, TypeVar

from starlette.datastructures import ImmutableMultiDict

from cli.server.workbench.wording import FormWording, as_sentence
from cli.server.workbench.words import label
from ledger import Refusal
from ledger.acting.reading import read_typed
from ledger.errors import BadRecord
from ledger.values.lookalikes import unmistakable

Typed = ImmutableMultiDict[str, str]
Kind = Literal[
    "text", "id", "long", "lines", "money", "signed money", "whole", "day", "time", "cards",
    "password", "choice", "checks", "flag", "chips", "hidden", "file",
]  # fmt: skip

NO_CHIPS = [
    (chip, "") for chip in ("1", "5", "25", "100", "500", "1,000", "5,000", "25,000", "", "")
]
T = TypeVar("T")


class Field(NamedTuple):
    """A dot in `name` puts the value inside a mapping. A `choice` shows the `label` of each."""

    name: str
    kind: Kind = "text"
    required: bool = False
    hint: str = ""
    choices: Sequence[str] | Mapping[str, str] = ()
    title: str = ""
    group: str = ""
    answers_for: str = ""
    """The field of an act whose faults it shows, if that has another name."""
    is_wanted: bool = False
    """Whether it is marked as needed, though the form can be sent without it."""

    @property
    def label(self) -> str:
        return self.title or label(self.name.rpartition(".")[2])

    @property
    def options(self) -> Mapping[str, str]:
        if isinstance(self.choices, Mapping):
            return self.choices
        return {choice: label(choice) for choice in self.choices}


KEPT_FOR_EVER = "It stays in the ledger for ever, so name no patron."
PASSWORD = Field("password", "password", True, title="Your password")
NEW_PASSWORD = (
    Field("new_password", "password", True),
    Field("again_password", "password", True, title="New password again"),
)


def runs(fields: Sequence[Field]) -> list[tuple[str, list[Field]]]:
    """The fields in order, in runs that share a `group`."""
    return [(group, list(own)) for group, own in groupby(fields, lambda field: field.group)]


class Faulty(Exception):
    """The form has marked what is wrong."""


class Form:
    def __init__(self, fields: Sequence[Field], typed: Typed) -> None:
        self.fields, self.typed = list(fields), typed
        self.faults: dict[str, str] = {}
        """Each under its field's name, or under "" if it is about the whole form."""
        self.code = ""
        """That of its refusal, as the command and the route give it."""

    def values(self) -> dict[str, Any]:
        """What was filled in, with money as decimal text. Call it inside `marking`."""
        values = self._gathered(lambda field: read_typed(field.kind, self._entry(field)))
        if self.faults:
            raise Faulty
        return values

    def read_by(self, read: Callable[[dict[str, Any]], T]) -> T:
        """Give what was typed to a function that reads it, and mark what either finds wrong."""
        entries = self._gathered(self._entry)
        try:
            result = read(entries)
        except Refusal as refusal:
            if not self.faults or refusal.code == "missing-role":
                raise
            # What it says of the whole may only follow from the fields that it did not get.
            self._mark([fault for fault in (refusal, *refusal.others) if self._box_of(fault)])
        if self.faults:
            raise Faulty
        return result

    def _gathered(self, value_of: Callable[[Field], object]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for field in self.fields:
            try:
                if self._entry(field) not in ("", [], {}) or field.kind == "lines":
                    name, _, member = field.name.partition(".")
                    if member:
                        values.setdefault(name, {})[member] = value_of(field)
                    else:
                        values[name] = value_of(field)
                elif field.required:
                    verb = "Choose one" if field.kind in ("choice", "checks") else "Fill this in"
                    self.faults[field.name] = f"{verb}."
            except Refusal as refusal:
                self.faults[field.name] = as_sentence(refusal.text)
        again = values.pop("again_password", None)
        if again and values.get("new_password") not in (None, again):
            self.faults["again_password"] = "The two passwords differ. Type both again."
        return values

    def _entry(self, field: Field) -> object:
        """What is in a field's boxes, as text."""
        text = self.typed.get(field.name, "")
        if "\0" in text:
            raise BadRecord("bad-value", "this has a hidden character", "type it again")
        match field.kind:
            case "password":
                return text
            case "checks" | "hidden":
                return self.typed.getlist(field.name)
            case "flag":
                return text not in ("", "false")
            case "chips":
                return [(chip, pieces) for chip, pieces in self.pairs(field) if pieces.strip()]
        if field.kind == "choice" and text in field.options:
            return text
        text = text.strip().replace("\r\n", "\n")
        if field.kind == "choice" and text and text not in field.options:
            raise BadRecord("bad-value", "choose one of those that are offered")
        return id_in(text) if field.kind == "id" else text

    def pairs(self, field: Field) -> list[tuple[str, str]]:
        """The rows of a field that has two boxes in each."""
        keys, values = (self.typed.getlist(f"{field.name}.{part}") for part in ("key", "value"))
        return list(zip_longest(keys, values, fillvalue=""))

    @contextmanager
    def marking(self) -> Iterator[None]:
        """Leave the block at a refusal, and mark the field that it is about."""
        try:
            yield
        except Faulty:
            pass
        except Refusal as refusal:
            if refusal.code == "missing-role":
                raise
            self._mark([refusal, *refusal.others])

    def _mark(self, faults: list[Refusal]) -> None:
        wording = FormWording({field.name: field.label for field in self.fields})
        for fault in faults:
            box, text = self._box_of(fault), as_sentence(fault.text, wording)
            self.code = self.code or fault.code
            if box:
                self.faults.setdefault(box, text)
            else:
                self.faults[""] = f"{self.faults.get('', '')} {text}".strip()

    def _box_of(self, fault: Refusal) -> str:
        """The name of the field that shows a fault, or "" for the whole form."""
        for field in self.fields:
            if field.kind != "hidden" and fault.field == (field.answers_for or field.name):
                return field.name
        return ""


def as_typed_id(id: str) -> str:
    """An id as a box must hold it, for `id_in` to give it back."""
    return id if unmistakable(id) == id == id_in(id) else _quoted(id)


def _quoted(id: str) -> str:
    escaped = id.encode("unicode_escape").decode().replace("'", "\\'")
    return f"'{escaped}'"


def id_in(text: str) -> str:
    """In quotes, as a warning shows it, an id keeps its spaces and hidden characters."""
    with suppress(ValueError, SyntaxError):
        if re.fullmatch(r"'([^'\\]|\\[xuUtnr\\'])+'", text):
            return str(literal_eval(text).encode().decode())
    return text
