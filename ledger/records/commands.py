"""Commands: requests to record something, which the rules may still refuse.

A record is parsed into a command. If the rules accept the command, it gives one or more events.
"""

import dataclasses
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from secrets import token_hex
from typing import Any, Generic, TypeVar, Union

from msgspec import Struct, json
from msgspec.structs import fields, replace

from ledger.baccarat.drawing import Winner
from ledger.baccarat.wagers import Rules
from ledger.errors import Damaged
from ledger.events import CATALOGUE, Event, encode, play, tables
from ledger.events.base import OWN_SOURCE, Placement
from ledger.events.holds import RecordHeld
from ledger.values.days import Calendar, now

MAX_NAME, MAX_ID, MAX_REASON = 128, 256, 2000

# The wagers of format 1, which every stored set of rules has. Never add to this list.
ORIGINAL_WAGERS = frozenset(
    (
        "player",
        "banker",
        "tie",
        "player_pair",
        "banker_pair",
        "dragon7",
        "panda8",
        "lucky6",
        "player_bonus",
        "banker_bonus",
    )
)


class Deal(Struct, frozen=True, tag_field="type", tag="deal", omit_defaults=True, gc=False):
    """A whole round's cards. It is no event: each of its cards is recorded as one."""

    round: int
    player: tuple[str, ...]
    banker: tuple[str, ...]
    winner: Winner | None = None
    # Set only while the fingerprint is computed, as in an event.
    at: str | None = None
    by: str | None = None
    table: str = ""


Proposal = Event | Deal
P = TypeVar("P", bound=Proposal)
P_co = TypeVar("P_co", bound=Proposal, covariant=True)
AnyProposal: Any = Union[(*CATALOGUE.values(), Deal)]


class Command(Struct, Generic[P_co], frozen=True, array_like=True, gc=False):
    """What one record asks the ledger to record, with when, where and on whose word."""

    proposal: P_co
    """The values of the first event. Its envelope is filled in when it is recorded."""
    at: str | None
    day: str | None
    """The gaming day of `at`."""
    by: str | None
    table: str
    record: str
    source: str
    sender: str
    fingerprint: str
    proof: int = 0
    """The position of the act that users signed for it. See `Event.proof`."""
    placed: Placement | None = None


def fingerprint(proposal: Proposal, at: str | None, by: str | None, table: str) -> str:
    """A hash of what a record states, which tells a retry from another record with the same id.

    It is stored, so a later release must compute the same for the same record. Fields at their
    defaults are left out, and so are the pay tables of side bets added after format 1.
    """
    values = replace(proposal, at=at, by=by, table=table)
    if type(values) is tables.TableOpened and values.rules:
        values = replace(values, rules=_stated_rules(values.rules))
    return sha256(encode(values)).hexdigest()[:24]


def _stated_rules(rules: Rules) -> dict[str, object]:
    original = rules.limited_to(ORIGINAL_WAGERS)
    return {
        field.name: value
        for field in dataclasses.fields(original)
        if (value := getattr(original, field.name)) != field.default
    }


def own_command(
    proposal: Event, record: str, at: str | None, day: str | None, table: str, sender: str
) -> Command[Event]:
    """A command that the ledger issues itself, and that no record asked for."""
    hashed = fingerprint(proposal, at, None, table)
    return Command(proposal, at, day, None, table, record, OWN_SOURCE, sender, hashed)


def own_command_now(proposal: Event, calendar: Calendar, sender: str) -> Command[Event]:
    """Give a command that the ledger issues itself a new id, a sender and the current time."""
    return own_command(proposal, token_hex(12), *calendar.resolve(now()), "", sender)


def command_of(record: Sequence[Event]) -> Command[Proposal]:
    """Recover the command that gave one record's events, so that it can be decided again."""
    first = record[0]
    proposal: Proposal = first
    if first.derived:
        proposal = replace(first, **_derived_defaults(type(first)))
    elif first.events > 2 and type(first) is play.CardDealt and type(record[1]) is play.CardDealt:
        proposal = Deal(first.round, _cards(record, "player"), _cards(record, "banker"))
    return Command(
        proposal,
        first.at,
        first.clock_day or (first.day if first.at else None),
        first.by,
        first.table,
        first.record,
        first.source,
        first.sender,
        first.fingerprint,
        first.proof,
        first.placed,
    )


def stated(proposal: P) -> P:
    """A proposal's own values, with no envelope."""
    own = (name for name in proposal.__struct_fields__ if name not in Event.__struct_fields__)
    return type(proposal)(**{name: getattr(proposal, name) for name in own})


def stated_json(proposal: Proposal) -> str:
    return encode(stated(proposal)).decode()


def held_command(held: RecordHeld) -> Command[Proposal]:
    """The command that the rules refused, as it was sent."""
    when = held.at, held.own_day if held.at else None
    names = held.of.id, held.of.source, held.sender
    return Command(held_proposal(held), *when, held.by, held.table, *names, held.fingerprint)


def held_proposal(held: RecordHeld) -> Proposal:
    try:
        proposal: Proposal = _proposal_decoder().decode(held.content)
    except ValueError as error:
        raise Damaged(f"a held record is damaged or from a newer release ({error})") from None
    return proposal


@cache
def _proposal_decoder() -> json.Decoder[Any]:
    return json.Decoder(AnyProposal)


@cache
def _derived_defaults(kind: type[Event]) -> dict[str, Any]:
    return {field.name: field.default for field in fields(kind) if field.name in kind.derived}


def _cards(record: Sequence[Event], hand: str) -> tuple[str, ...]:
    return tuple(e.card for e in record if isinstance(e, play.CardDealt) and e.hand == hand)
