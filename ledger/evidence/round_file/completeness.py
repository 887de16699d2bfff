"""Checks that a file holds all of its round and nothing else, and says what it leaves open."""

from collections.abc import Sequence

from ledger.aggregates.rounds import Round
from ledger.events import Event
from ledger.events.office import KeyRotated
from ledger.evidence.round_file.selection import Selection, record_of
from ledger.signing.notes import BadEvidence


def require_whole_records(chosen: Selection, events: Sequence[Event]) -> None:
    """A record's first event says how many it gave.

    So no settlement can be dropped, nor any bet that a settlement names.
    """
    records: dict[tuple[str, str], list[Event]] = {key: [] for key in sorted(chosen.whole_records)}
    for event in events:
        records.get(record_of(event), []).append(event)
    for own in records.values():
        start = own[0].position
        if [event.position for event in own] != [*range(start, start + own[0].events)]:
            raise BadEvidence(f"an event is missing from the record at position {start}")


def require_no_strays(chosen: Selection, events: Sequence[Event]) -> None:
    records = {record_of(event) for event in chosen.own}
    beside = *chosen.misdraws, *chosen.setting, *chosen.meanwhile, *chosen.others
    for event in events:
        if not (record_of(event) in records or event in beside or isinstance(event, KeyRotated)):
            raise BadEvidence(f"event {event.position} does not belong to the round")


def gaps(chosen: Selection, round: Round, *, rules_are_quoted: bool) -> list[str]:
    """What keeps the round from being proved whole."""
    found = []
    shown = {event.version for event in (*chosen.own, *chosen.meanwhile, *chosen.others)}
    first, last = chosen.first, chosen.last
    if missing := len({*range(first.version, last.version)} - shown):
        found.append(
            f"While the round was in play, between positions {first.position} and "
            f"{last.position}, the shoe had {missing} event(s) that the file withholds. They are "
            "said to be of other rounds, but that is not proved. Ask for the file with the events "
            "of other rounds."
        )
    if rules_are_quoted:
        found.append(
            "The rules are quoted, not proved, since a hand history seals them with another "
            "round's row. Compare them with the table's approved rules, or ask for the file with "
            "the events of other rounds."
        )
    if round.end in (None, "abandoned"):
        found.append(
            "The file shows no result and no settlement, so nothing proves that it has all of the "
            "round's bets, or that the round went no further."
        )
    return found


def limits(chosen: Selection) -> list[str]:
    """What no file of one round can show."""
    shown = len(chosen.setting) + bool(chosen.rules_row)
    is_shoes_start = bool(chosen.own) and chosen.first.version == shown + 1
    before = (
        f"That nothing before position {chosen.first.position} was left out: a newer change of "
        "dealer, supervisor or rules than the one shown, a ruling, a cancelled bet, or cards that "
        "were then voided. The shoe's earlier rounds are withheld, and it could be among them."
    )
    return [
        f"That nothing after position {chosen.last.position} was left out: a correction, a void, "
        "a stated payout, or a hand history's later row with another bet. A file is made with all "
        "that there are, but only the whole ledger proves that, and more may have come since.",
        *[before] * (not is_shoes_start),
        "That no misdraw was left out. A deal that the ledger refused is kept apart from its shoe.",
        "That the gaming day still stands. Correcting a table's opener can move its rounds.",
        "That what was reported to the ledger is true, or that its times are. Those who signed a "
        "void or a correction are as the event names them; their own signatures are not here.",
        "That the key is the property's, unless you got it from them in another way, or that its "
        "holder did not rewrite the ledger, unless a checkpoint was kept out of their reach.",
    ]
