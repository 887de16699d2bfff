"""What an act declares. Its command, route, form and place in the rules are all made from this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, cast

from msgspec import Struct

from ledger.acts.outcome import Outcome
from ledger.errors import Cause
from ledger.events import Event
from ledger.events.base import EventWithMappings
from ledger.events.chip_sets import CASH_CHIPS
from ledger.messages import Message, Text
from ledger.policy import Permission
from ledger.records.asking import Field, fields_of

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

Values = dict[str, Any]
"""What was given for an act, by the name of each field."""


class Signing(Enum):
    """Who must sign an act. `verify` judges history by this, so a released act's never changes."""

    PAPERWORK = auto()
    """One clerk. Under dual control, a second person checks what `SecondPerson` picks out."""
    ONE = auto()
    """One user. It can also be imported or posted."""
    ONE_PROVEN = auto()
    """One user. Under dual control, nothing but their signature will do."""
    ONE_NAMED = auto()
    """Like `ONE_PROVEN`, and the event's `signed` names them."""
    TWO_UNDER_DUAL_CONTROL = auto()
    TWO_UNLESS_BY_TABLE = auto()
    """Under dual control two users, but a table can send its own with none."""
    ALWAYS_TWO = auto()
    """Two people, whom the event's `signed` names."""
    NONE = auto()
    """The log says who did it, with no signature."""


class CommandLine(NamedTuple):
    name: str
    """Such as `void`, or `ctr filed`."""
    arguments: tuple[str, ...] = ()
    """The fields that are given by their place, and not as options."""
    more: str = ""
    """What its help says after the act's `about`."""
    wrong_usage: tuple[Cause, ...] = ()
    """The causes of a refusal for which it exits with 2."""
    shows_effect: bool = False
    """Whether it prints its preview first and, at a terminal, asks whether to go on."""


class Page(NamedTuple):
    """The place of a form that is reached from the page of one user, case or patron."""

    address: str
    heading: str = ""
    """A template, in which `{subject}` stands for that user, case or patron."""
    subject: str = ""
    """The field that the address gives."""
    parameter: str = "id"
    sends_only_changes: bool = False
    """Whether it leaves out the fields that still hold their `initial` values."""


@dataclass(frozen=True, kw_only=True)
class Act:
    title: str
    about: str
    group: str = ""
    """Its heading in the workbench's menu. With none, it is not in the menu."""
    permission: Permission
    or_permission: Permission | None = None
    """One that is enough for some of the records that it can amend."""
    signing: Signing
    event: type[Event]
    when: Mapping[str, object] = field(default_factory=dict)
    """The values that tell it from the other acts with this event."""
    sentence: str
    """Its event in words: a template of `ledger.messages`, with the event's fields as values.
    A part in [brackets] is left out if one of its values is empty. Write it in the past: a preview
    says "is to be" for its "was"."""
    envelope: tuple[str, ...] = ()
    """Which of `at` and an optional `table` its form asks for. Without `at`, it happens now."""
    command: CommandLine | None = None
    """By default, `enter` and the act's name."""
    page: Page | None = None
    """By default, `/acts/` and the act's name."""

    @property
    def permissions(self) -> tuple[Permission, ...]:
        """Those to which it is offered. The rules have the last word."""
        return (self.permission, self.or_permission) if self.or_permission else (self.permission,)


def paperwork(
    title: str, about: str, group: str, event: type[Event], sentence: str, **when: object
) -> Act:
    """The act of entering a paper that has its own time."""
    return Act(
        title=title,
        about=about,
        group=group,
        permission=Permission.ENTER_PAPERWORK,
        signing=Signing.PAPERWORK,
        event=event,
        when=when,
        sentence=sentence,
        envelope=("at",),
    )


class Declared:
    """The base of every act's class: a `Record` with this beside it, or a `Procedure`.

    The class's tag is the act's name, and its fields are the act's. Each method here is a step at
    which an act can add something of its own.
    """

    __slots__ = ()
    act: ClassVar[Act]

    @classmethod
    def require_whole(cls) -> None:
        """Stop the program at its start for a declaration that would fail only when it was used."""
        name, event = cls.act_name(), cls.act.event
        for wanted in re.findall(r"\{(\w+)", cls.act.sentence):
            if wanted not in event.__struct_fields__:
                raise TypeError(f"the sentence of `{name}` has {{{wanted}}}, which its event lacks")
        names_signers = cls.act.signing in (Signing.ALWAYS_TWO, Signing.ONE_NAMED)
        for struct in (cls.struct(), event):
            if names_signers and "signed" not in struct.__struct_fields__:
                raise TypeError(f"`{name}` names its signers, so {struct.__name__} needs `signed`")
        if "signed" in event.__struct_fields__ and not issubclass(event, EventWithMappings):
            raise TypeError(f"{event.__name__} has `signed`, so it must be an EventWithMappings")

    @classmethod
    def struct(cls) -> type[Struct]:
        return cast(type[Struct], cls)

    @classmethod
    def act_name(cls) -> str:
        return str(cls.struct().__struct_config__.tag)

    @classmethod
    def command_line(cls) -> CommandLine:
        return cls.act.command or CommandLine(f"enter {cls.act_name()}")

    @classmethod
    def address(cls) -> str:
        return cls.act.page.address if cls.act.page else f"/acts/{cls.act_name()}"

    @classmethod
    def fields(cls) -> list[Field]:
        """Those that a person can be asked for, in order."""
        asked = []
        for declared in fields_of(cls.struct()).values():
            is_optional_envelope = declared.name == "at" or (
                declared.name == "table" and not declared.required
            )
            if not is_optional_envelope or declared.name in cls.act.envelope:
                asked.append(declared)
            elif cls.act.command is None:
                # Every `enter` command takes both.
                asked.append(replace(declared, is_on_form=False))
        return sorted((one for one in asked if one.is_asked), key=lambda one: one.rank)

    @classmethod
    def require_open_to(cls, desk: "Desk") -> None:
        """Refuse someone who has the permission, and still may not do it as things stand."""

    @classmethod
    def asked(cls, desk: "Desk", known: Values) -> list[Field]:
        """The fields that apply now, given what it is about."""
        fields = []
        for declared in cls.fields():
            if declared.kind not in ("chip set", "sets"):
                fields.append(declared)
            elif names := list(desk.chip_sets):
                names = [CASH_CHIPS, *names] if declared.kind == "chip set" else names
                fields.append(replace(declared, choices={name: name for name in names}))
        return fields

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        """What a new form holds."""
        return {}

    @classmethod
    def introduction(cls, desk: "Desk", known: Values) -> Text | None:
        """What a form says above its fields, beyond what the act is `about`."""
        return None

    @classmethod
    def complete(cls, desk: "Desk", values: Values) -> None:
        """Fill in the fields that follow from the others, which have been read by now."""

    def check(self, desk: "Desk") -> list[Message]:
        """Refuse what the rules would take but that means nothing. Returns what to confirm."""
        return []

    @classmethod
    def cautions(cls, desk: "Desk", act: Event) -> list[Message]:
        """What an approver must confirm too. `act` is the act's event, which is not stored yet."""
        return []


class Procedure(Struct, Declared, kw_only=True, tag_field="type", forbid_unknown_fields=True):
    """An act that is no record, and changes no figure: as on a user, a case or an identity."""

    def perform(self, desk: "Desk") -> Outcome:
        raise NotImplementedError
