"""The steps of every act, whichever interface asks for it: prepare, check, preview and perform.

Only the last stores anything, or needs the user's password.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import convert, structs

from ledger.acting.desk import Desk
from ledger.acting.known_names import require_known_names
from ledger.acting.reading import read_fields
from ledger.acting.rehearsal import rehearse, why_two
from ledger.acts import ACTS, act_of
from ledger.acts.declaration import Declared, Procedure, Signing, Values
from ledger.acts.outcome import Outcome
from ledger.aggregates.act import act_in
from ledger.aggregates.base import count_people
from ledger.errors import BadRecord, Refusal, raise_all
from ledger.events import Event, access
from ledger.events.fields import signed_of
from ledger.messages import PLAIN, ByInterface, Joined, Message, Text, Wording
from ledger.parsing.parser import unknown_field, unknown_type
from ledger.parsing.record_types import RECORD_TYPES
from ledger.policy import require_any
from ledger.records.asking import Field, fields_of
from ledger.records.commands import Command, Proposal

if TYPE_CHECKING:
    from projections.reports.admin.effect import Effect


class AnySource(NamedTuple):
    """A record's id as a person gives it, who need not know which system sent it."""

    id: str
    prefers_own: bool = False
    """Whether a record that was typed, and so has no source, is meant if there are several."""


class Prepared(NamedTuple):
    request: Declared
    """The act, with its values."""
    command: Command[Proposal] | None
    """None for a `Procedure`."""


class Preview(NamedTuple):
    effect: "Effect"
    cautions: list[Message]
    why_two: Text | None = None
    """Why it takes a second person, if it does."""

    def published(self, wording: Wording = PLAIN) -> dict[str, Any]:
        cautions = [caution.worded(wording) for caution in self.cautions]
        return structs.asdict(self.effect) | {"cautions": cautions}


def act_named(desk: Desk, name: object) -> type[Declared]:
    """An act that is open to this actor."""
    if not (isinstance(name, str) and name in ACTS):
        if isinstance(name, str) and name in RECORD_TYPES:
            fault = "play is not signed by users"
            raise BadRecord("not-sendable", fault, "import it, or post it", field="type")
        raise unknown_type(name, sorted(ACTS))
    kind = ACTS[name]
    require_any(kind.act.permissions, desk.actor.roles, "this act")
    kind.require_open_to(desk)
    return kind


def prepare(desk: Desk, given: Mapping[str, Any], *, is_typed: bool = False) -> Prepared:
    """Read an act, which `type` names. Its refusal tells of every field that is wrong."""
    kind = act_named(desk, given.get("type"))
    values = {name: value for name, value in given.items() if value is not None}
    fields, faults = _readable(kind), []
    for name, value in values.items():
        if isinstance(value, AnySource):
            try:
                values[name] = resolved(desk, value)
            except Refusal as refusal:
                faults.append(refusal.about(name))
                del fields[name]
    values, more = read_fields(desk.ledger, [*fields.values()], values, is_typed=is_typed)
    raise_all([*_unknown_fields(kind, values), *faults, *more])
    for name, value in values.items():
        if name in fields and fields[name].kind == "reference" and not isinstance(value, Mapping):
            values[name] = {"id": value, "source": values.get("source", "")}
    kind.complete(desk, values)
    if issubclass(kind, Procedure):
        return Prepared(convert(values, kind), None)
    record = desk.actor.record(values)
    assert isinstance(record, Declared)
    return Prepared(record, desk.ledger.parser.command(record, "", desk.actor.sender))


def check(desk: Desk, prepared: Prepared) -> list[Message]:
    """Refuse what the rules would, or what would mean nothing. Returns what to confirm first."""
    return _rehearsed(desk, prepared, desk.ledger.position)[1]


def preview(desk: Desk, prepared: Prepared) -> Preview:
    """`check`, and what the act would change. All of it comes from one rehearsal."""
    if prepared.command is None:
        fault = "this act changes no figure, so it has no preview"
        raise BadRecord("bad-option", fault, "leave <option dry_run> out", field="dry_run")
    with desk.books.held() as position:
        events, cautions = _rehearsed(desk, prepared, position)
        second = why_two(desk.ledger, prepared.command, events) if desk.user else None
        return Preview(desk.books.effect(events), cautions, second)


def preview_approval(desk: Desk, proposal: int) -> Preview:
    """What it would change if this user approved a proposal."""
    with desk.books.held() as position:
        events = rehearse(desk.ledger, position, proposal, desk.user)
        [proposed] = desk.ledger.reader.at([proposal])
        assert isinstance(proposed, access.ActProposed)
        kind = act_of(act := act_in(proposed.content))
        return Preview(desk.books.effect(events), kind.cautions(desk, act) if kind else [])


def perform(desk: Desk, prepared: Prepared) -> Outcome:
    """Do an act that has been checked or, if it takes two people, propose it."""
    request, command = prepared
    if isinstance(request, Procedure):
        return request.perform(desk)
    assert command
    return desk.actor.perform(command)


def _rehearsed(desk: Desk, prepared: Prepared, position: int) -> tuple[list[Event], list[Message]]:
    request, command = prepared
    if command is None:
        return [], request.check(desk)
    if not desk.user:
        _require_stated_signers(desk, request.act.signing, command)
    if not desk.sent_before({"id": command.record, "source": command.source}):
        require_known_names(desk.ledger.reader, desk.register, command)
    events = rehearse(desk.ledger, position, command, desk.user)
    # A record that the ledger already holds adds nothing, and can always be sent again.
    if not events:
        return events, []
    assert isinstance(command.proposal, Event)
    desk.require_anonymous(command.proposal)
    return events, [*request.check(desk), *request.cautions(desk, command.proposal)]


def _unknown_fields(kind: type[Declared], values: Values) -> list[Refusal]:
    known = list(fields_of(kind.struct()))
    return [unknown_field(name, known) for name in values if name not in (*known, "type")]


def _readable(kind: type[Declared]) -> dict[str, Field]:
    """The fields that a person is asked for, and then those that only JSON can give."""
    fields = {field.name: replace(field, required=field.is_needed) for field in kind.fields()}
    for name, field in fields_of(kind.struct()).items():
        fields.setdefault(name, replace(field, required=False))
    return fields


def resolved(desk: Desk, given: AnySource) -> Values:
    """A reference, with its id and its source."""
    own = {"id": given.id, "source": ""}
    if given.prefers_own and desk.record(own):
        return own
    return {"id": given.id, "source": desk.books.source_of(given.id)}


def _require_stated_signers(desk: Desk, signing: Signing, command: Command[Proposal]) -> None:
    """It says how a person names signers, where the rules say how a record does."""
    if signing not in (Signing.ALWAYS_TWO, Signing.ONE_NAMED) or desk.access.has_dual_control:
        return
    assert isinstance(command.proposal, Event)
    names = list(signed_of(command.proposal).values())
    remedy = ByInterface(
        "sign with --user ID, or state each as --signed ROLE=ID", "sign it as a user"
    )
    if signing is Signing.ONE_NAMED and not count_people(names):
        raise BadRecord("missing-field", "this needs a signer", remedy, field="signed")
    if signing is Signing.ALWAYS_TWO and count_people(names) < 2:
        fault = "this needs two different people"
        if names[1:]:
            fault += ", and {names} are one"
        joined = Joined(" and ", list(names))
        raise Refusal("two-signers", fault, remedy, field="signed", names=joined)
