"""Describes an event for people: its record type, its fields with decimal money, and a sentence."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from msgspec import inspect, structs, to_builtins
from msgspec.structs import replace

from ledger.acts import act_of, acts_with
from ledger.acts.declaration import Procedure
from ledger.aggregates.act import act_in
from ledger.aggregates.amounts import Amount
from ledger.events import CATALOGUE, Event, access, streams
from ledger.events.accounting import ChartSet
from ledger.events.amendments import Amendment
from ledger.events.base import OWN_SOURCE, Chips, Ref, held_under
from ledger.events.cage import AboutPayment, is_issue
from ledger.events.cash import BoxCounted, CageCash, SlipWritten
from ledger.events.compliance import (
    BatchWritten,
    IdentitiesMatched,
    PatronLinked,
    PatronsDistinguished,
    ThresholdsSet,
)
from ledger.events.fields import foreign_cash_of, signed_of
from ledger.events.floor import FreeItemsSet, TableSet
from ledger.events.holds import RecordHeld
from ledger.events.imports import FileImported
from ledger.events.office import ExceptionExplained, RecordQuarantined, RequestsRefused
from ledger.events.play import ShoeShuffled
from ledger.events.programs import ProgramOpened, ProgramSettled, RebateCapSet
from ledger.events.taking_back import EventsTakenBack, ImportVoided
from ledger.messages import Message, Text
from ledger.policy import Permission
from ledger.records.commands import Deal, Proposal, held_proposal
from ledger.values.days import Calendar
from ledger.values.lookalikes import told_apart, unmistakable
from ledger.values.money import Currency, percent

# For each event that is no act's: the type of record that asks for it, and its sentence. A part
# in [brackets] is left out when a field in it is empty.
_WORDS = {
    "ledger.created.1": ("", "The ledger[ of {name}] was created: {timezone}, {currency}"),
    "key.rotated.1": ("", "The signing key was changed to {key}"),
    "key.recovered.1": ("", "The signing key was lost, and replaced by {key}: {reason}"),
    "file.imported.1": ("", "Import {number} recorded {accepted} row(s) of {file}"),
    "answers.given.1": ("", "Sheets with these headers are read with {answers}"),
    "events.taken_back.1": ("", "{count} earlier event(s) of {what} no longer count"),
    "staff.changed.1": ("staff", "Staff changed[; dealer {dealer}][; supervisor {supervisor}]"),
    "shoe.changed.1": ("", "The table's live shoe changed[ to {shoe}]"),
    "shoe.added.1": ("", "A shoe that came late was added: {shoe}"),
    "opening.superseded.1": ("", "The table's next opener came before this opening had ended"),
    "gap.filled.1": ("", "The round that closer {of} cut short went on, so there is no gap"),
    "commission.owed.1": ("", "Marked commission of {account} changed by {change}"),
    "commission.carried.1": ("", "The table's marked commission was carried to this opening"),
    "opening.moved.1": (
        "",
        "The opening at position {opening} moved to {to_time:time}, day {to_day}",
    ),
    "shoe.shuffled.1": ("shuffle", "Shoe {shoe} was {inferred}, {decks} decks"),
    "shoe.attended.1": ("", "The shoe is in play[; dealer {dealer}][; supervisor {supervisor}]"),
    "cards.burned.1": ("burn", "Cards were burned[: {cards}][; {hidden} face down]"),
    "bet.placed.1": (
        "bet",
        "Round {round}: {amount} in [{chip_set} ]<choice {tender}> on <choice {on}>[ by {patron}]",
    ),
    "bet.cancelled.1": ("cancel_bet", "Round {round}: bet {of} was cancelled"),
    "card.dealt.1": ("card", "Round {round}: {card} to <choice {hand}>"),
    "round.decided.1": (
        "",
        "Round {round}: Player {player_total}, Banker {banker_total}: <choice {winner}>",
    ),
    "bet.settled.1": (
        "",
        "Round {round}: the bet on <choice {on}>[ by {patron}] is <choice {result}>, net {net}",
    ),
    "settlement.reversed.1": ("", "Round {round}: a settlement of {net} was reversed"),
    "cut_card.shown.1": ("cut_card", "The cut card showed"),
    "irregularity.ruled.1": ("irregularity", "Round {round} goes on[ without {cards}]: {reason}"),
    "play.interrupted.1": ("", "Play was interrupted[, and round {round} abandoned]"),
    "round.voided.1": ("void_round", "Round {round} was voided: {reason}"),
    "round.placed.1": ("", "Round {round} was given its opening[; dealer {dealer}]"),
    "round.left.1": ("", "Play moved on while round {round} was unfinished"),
    "round.misdealt.1": ("", "Round {round} is a misdeal: {rule}"),
    "card.unread.1": ("", "Round {round}: a record that may have been a card could not be read"),
    "clock.doubted.1": ("", "A record of the shoe is dated {reason}"),
    "record.held.1": (
        "",
        "Record {of} is held[, {kind}]. It states: {content}. Rule: {rule}",
    ),
    "hold.replaced.1": ("", "Record {of} is no longer held, since the rules have accepted it"),
    "requests.refused.1": ("", "Requests were refused ({codes}), with {records} record(s)"),
    "shoe.ended.1": ("end_shoe", "The shoe ended"),
    "hand.imported.1": ("", "A history gave {player} against {banker}[, round {label}]"),
    "request.answered.1": ("", "The request at position {request} was answered"),
    "payment.linked.1": ("", "The payment at position {target} was applied to marker {marker}"),
    "record.quarantined.1": ("", "{file}:{line} was quarantined as <choice {code}>[. {misdraw}]"),
    "batch.written.1": (
        "",
        "A batch[, number {number},] of {ctrs} CTR(s) was written, to be sent on {sent}",
    ),
    "journal.exported.1": ("", "The journal of {month} was saved as it stood at position {basis}"),
    "identities.matched.1": ("", "The identities of {patrons} have {numbers} in common"),
    "identities.compared.1": ("", "All identities were searched for numbers in common"),
    "identity.erased.1": (
        "",
        "The identity of {patron}, to be kept until {kept_until}, was erased: {reason}",
    ),
    "user.enrolled.1": ("", "{user} chose a password, with their one-time code"),
    "user.password_changed.1": ("", "{user} changed their own password"),
    "admin.recovered.1": ("", "The key's holder made {user} an administrator: {reason}"),
    "act.signed.1": ("", "{user} signed: {content}"),
    "act.proposed.1": ("", "{user} proposed: {content}"),
    "act.approved.1": ("", "{user} approved proposal {proposal}"),
    "act.rejected.1": ("", "{user} rejected proposal {proposal}[: {reason}]"),
}
if _unworded := [tag for tag, kind in CATALOGUE.items() if not (tag in _WORDS or acts_with(kind))]:
    raise TypeError(f"event type `{_unworded[0]}` needs a sentence in {__name__}._WORDS")
_NAMES = re.compile(r"\{(\w+)")


def _words_of(event: Event) -> tuple[str, str]:
    """The type of record that asks for an event, and the template of its sentence."""
    if kind := act_of(event):
        return "" if issubclass(kind, Procedure) else kind.act_name(), kind.act.sentence
    return _WORDS[event.type]


def record_type(event: Proposal) -> str:
    """The `type` of the record that asks for this event, or nothing if no record can."""
    return "deal" if isinstance(event, Deal) else _words_of(event)[0]


def named(event: Event) -> Ref:
    """The id and source by which people name an event's record. A held one keeps its own."""
    if event.source == OWN_SOURCE and event.record.startswith("held/"):
        return held_under(event.record)
    return Ref(event.record, event.source)


def signers(event: Event) -> str | None:
    """`proven` if users signed it with their keys, and `stated` if it only names its signers."""
    if event.proof and not isinstance(event, SlipWritten):
        return "proven"
    return "stated" if signed_of(event) else None


@cache
def _fields(kind: type[Event]) -> dict[str, bool]:
    """An event's own fields, each with whether it is an amount."""
    return {
        field.name: _is_money(inspect.type_info(field.type))
        for field in structs.fields(kind)
        if field.name not in Event.__struct_fields__
    }


def _is_money(kind: inspect.Type) -> bool:
    options = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    return any(isinstance(option, inspect.Metadata) for option in options)


def data(event: Event, currency: Currency) -> dict[str, Any]:
    """An event's own fields, with money in the currency's main unit."""

    def money(minor: int | None) -> Decimal | None:
        return None if minor is None else currency.decimal(minor)

    def pieces(chips: Chips) -> dict[str, int]:
        return {currency.text(chip): count for chip, count in chips.items()}

    shown: dict[str, Any] = {}
    for name, is_money in _fields(type(event)).items():
        value = getattr(event, name)
        if name == "tender" and type(event) is CageCash:
            value = event.paid_in
        if value is None and name in ("chip_set", "set_kind", "sets"):
            continue
        if value is None or type(value) is str:
            shown[name] = value
        elif is_money:
            shown[name] = money(value)
        elif name == "chips":
            shown[name] = pieces(value)
        elif name == "sets":
            shown[name] = {
                chip_set: {"kind": count.kind, "amount": money(count.amount)}
                | ({"chips": pieces(count.chips)} if count.chips else {})
                for chip_set, count in value.items()
            }
        elif name == "proposed":
            # Their ids can name the patrons of the cage's cash.
            shown[name] = len(value)
        elif name == "owed":
            shown[name] = {account: money(owed) for account, owed in value.items()}
        elif name == "rules":
            limits = {key: money(getattr(value, key)) for key in ("commission_step", "min", "max")}
            shown[name] = to_builtins(value) | limits
        else:
            shown[name] = to_builtins(value)
    return shown


def sentence(
    event: Event, currency: Currency, calendar: Calendar, *, proposed: bool = False
) -> Message:
    """The event in one sentence. If it is only `proposed`, as something that is yet to be done."""
    fields: dict[str, Any] = {"chip_set": None, "sets": None, "table": event.table}
    fields |= data(event, currency)
    if sets := fields["sets"]:
        amounts = ((name, count["amount"]) for name, count in sets.items())
        each = [Message("{amount} in {name} chips", name=name, amount=n) for name, n in amounts]
        fields["sets"] = Message("{sets}", sets=each)
    if isinstance(event, CageCash) and event.paid_in == "cash":
        fields["tender"] = None
    if isinstance(event, CageCash) and not is_issue(event):
        fields["marker"] = None
    if "foreign_cash" in fields:
        fields["foreign_cash"] = foreign_cash_of(event)
    if isinstance(event, access.ActSigned | access.ActProposed):
        fields["content"] = sentence(
            act_in(event.content),
            currency,
            calendar,
            proposed=type(event) is access.ActProposed,
        )
    if isinstance(event, ThresholdsSet):
        fields["comparator"] = "above" if event.comparator == "over" else "from"
    elif isinstance(event, BoxCounted | AboutPayment):
        unstated = {name for name, value in fields.items() if not value}
        fields |= dict.fromkeys(unstated - ({"amount"} if type(event) is BoxCounted else set()))
    elif isinstance(event, ProgramOpened | RebateCapSet):
        fields |= {"rate": percent(event.rate), "players": ", ".join(fields.get("players", ()))}
    elif isinstance(event, ProgramSettled) and (event.by_the_books or event.patron is None):
        # The event does not have the rebate, or is only a proposal.
        fields |= {"amount": None, "turnover": fields["turnover"] or None}
    elif isinstance(event, FreeItemsSet):
        fields["in_drop"] = "part of" if event.in_drop else "kept out of"
    elif isinstance(event, TableSet):
        fields |= {
            "in_use": "in use" if event.in_use else "out of use",
            "shifts": ", ".join(event.shifts),
            "every_buy_in": "with every buy-in logged" if event.every_buy_in else None,
        }
    elif isinstance(event, ExceptionExplained):
        fields["others"] = len(event.others) or None
    elif isinstance(event, ChartSet):
        fields["accounts"] = some([f"{row.account} = {row.maps_to}" for row in event.accounts], 20)
    elif isinstance(event, BatchWritten):
        fields |= {"ctrs": len(event.ctrs), "number": event.number or None}
    elif isinstance(event, PatronLinked):
        fields |= {key: unmistakable(fields[key]) for key in ("patron", "same_as")}
    elif isinstance(event, PatronsDistinguished):
        fields["patrons"] = told_apart([*event.patrons])
    elif isinstance(event, IdentitiesMatched):
        fields |= {"patrons": " and ".join(event.patrons), "numbers": event.numbers_in_words}
    elif isinstance(event, EventsTakenBack):
        count = sum(last + 1 - first for first, last in event.versions)
        fields = {"count": f"{count:,}", "what": _stream_in_words(event.stream)}
    elif isinstance(event, ImportVoided):
        fields["records"] = f"{event.records:,}" if event.records else None
        fields["later"] = some(event.later or event.also, 5)
    elif isinstance(event, FileImported):
        fields = {"number": event.number, "accepted": f"{event.accepted:,}", "file": event.file}
    elif isinstance(event, RecordQuarantined):
        fields["misdraw"] = event.rule and misdraw_in_words(event)
    elif isinstance(event, RecordHeld):
        content = _refused_in_words(event, currency, calendar)
        fields |= {"content": content, "kind": event.kind and "and its cash counts"}
    elif isinstance(event, RequestsRefused):
        fields["codes"] = ", ".join(f"{count} {code}" for code, count in event.codes.items())
    elif isinstance(event, ShoeShuffled):
        fields["inferred"] = "inferred, with no shuffle" if event.inferred else "shuffled"
    elif isinstance(event, access.Invitation):
        fields["halves"] = "with a one-time code" if event.halves else None
    elif isinstance(event, access.TokenMade | access.TokenRevoked):
        fields["sha256"] = event.sha256[: access.TOKEN_ID_LENGTH]
    for name in ("to_time", "closer_time", "expires_at"):
        fields[name] = fields.get(name) and calendar.local(fields[name])
    words = {name: _in_words(name, value) for name, value in fields.items()}
    template, form = "", _words_of(event)[1]
    if proposed:
        form = form.replace(" was ", " is to be ").replace(" were ", " are to be ")
    for place, part in enumerate(form.replace("]", "[").split("[")):
        if place % 2 == 0 or all(words[name] != "" for name in _NAMES.findall(part)):
            template += part
    return Message(template, **words)


def _stream_in_words(stream: str) -> str:
    kind, *parts = streams.parts(stream)
    match kind:
        case "slip":
            return f"{parts[0]} slip {int(parts[2])}"
        case "copy":
            return "the cage's copies of a paper"
        case "marker":
            return f"marker {parts[0]}"
        case "program":
            return f"programme {parts[0]}"
        case "entry" | "held":
            return f"the record at position {int(parts[-1])}"
        case "table":
            return f"an opening of {parts[0]}"
        case "shoe" | "history":
            return f"a shoe of {parts[0]}"
    return f"the stream {stream}"


def _refused_in_words(held: RecordHeld, currency: Currency, calendar: Calendar) -> Text:
    refused = held_proposal(held)
    if isinstance(refused, Deal):
        hands = f"Player {' '.join(refused.player)}, Banker {' '.join(refused.banker)}"
        winner = f", {refused.winner} wins" if refused.winner else ""
        return f"Round {refused.round}: {hands}{winner}"
    if "round" in refused.derived and held.round:
        refused = replace(refused, round=held.round)
    return sentence(replace(refused, table=held.table), currency, calendar)


def held_in_words(held: RecordHeld) -> str:
    """For an exception, which every reader sees. It has no amount and no patron."""
    refused = held_proposal(held)
    seen_with = refused.seen_with if isinstance(refused, Event) else Permission.READ_BOOKS
    if seen_with is Permission.READ_ACCOUNTS:
        return f"a record of the cage is held ({held.code}), which auditors and compliance may read"
    if seen_with is Permission.READ_CASH:
        return f"a record is held ({held.code}), which only compliance may read"
    if isinstance(refused, Amendment):
        # Its rule may tell of the record that it amends.
        return f"a void or a correction is held ({held.code})"
    kind = record_type(refused).replace("_", " ") or "row"
    cash = ", and its cash counts" if held.amount else ""
    return f"{kind} {held.of.id} is held{cash}: {held.rule}"


def some(items: Sequence[object], most: int = 12, between: str = ", ") -> str:
    """The first few of a list, and how many are left out."""
    more = f" and {len(items) - most} more" if items[most:] else ""
    return between.join(map(str, items[:most])) + more


def amount_in_words(amount: Amount, currency: Currency, calendar: Calendar) -> Message:
    """An amount as it stands after its corrections."""
    stands = sentence(amount.as_it_stands, currency, calendar)
    if amount.is_void:
        return Message("{stands} (void)", stands=stands)
    return Message("{stands} (corrected)", stands=stands) if amount.amendments else stands


def misdraw_in_words(held: RecordQuarantined) -> str:
    """What one quarantined record reported of an unlawful deal, and the rule that it broke."""
    hands = {"player": held.player, "banker": held.banker}
    if held.hand and held.card:
        hands[held.hand] = (held.card,)
    name = held.round or held.label or held.unfinished
    return reported_in_words(hands["player"], hands["banker"], held.winner, held.rule, name)


def reported_in_words(
    player: Sequence[str],
    banker: Sequence[str],
    winner: str | None,
    rule: str,
    round: int | str | None = None,
) -> str:
    parts = {
        "round": round,
        "Player": " ".join(player),
        "Banker": " ".join(banker),
        "stated winner": winner and winner.title(),
    }
    reported = ", ".join(f"{name} {value}" for name, value in parts.items() if value)
    return f"Misdraw, not play: {reported or 'no cards'}. Rule: {rule}"


def _in_words(name: str, value: Any) -> object:
    if isinstance(value, Decimal | Message):
        return value
    if isinstance(value, dict):
        return value["id"] if name in ("of", "request") else ", ".join(map(str, value.values()))
    if isinstance(value, list | tuple):
        return " ".join(map(str, value)) or ("none" if name == "trusted" else "")
    return "" if value is None or (name == "hidden" and not value) else str(value)
