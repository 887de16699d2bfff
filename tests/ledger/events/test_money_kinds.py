"""The table of money kinds covers all the money that an event can hold."""

from itertools import product
from typing import get_args, get_type_hints

from ledger.events import CATALOGUE
from ledger.events.cash import CageTender
from ledger.events.money_kinds import MONEY_KINDS, MoneyEvent

# Their money is a setting, follows from a bet, or restates another event: none is paid over.
NO_MOVEMENT = """bet.settled.1 settlement.reversed.1 payout.stated.1 hand.imported.1
    commission.owed.1 commission.carried.1 marker.transferred.1 record.corrected.1
    thresholds.set.1 credit.limit_set.1 tolerance.set.1 rules.changed.1 record.quarantined.1
    program.opened.1"""


def test_each_combination_of_selecting_fields_has_exactly_one_row():
    for event in {kind.event for kind in MONEY_KINDS.values()}:
        rows, types = (
            [k.when for k in MONEY_KINDS.values() if k.event is event],
            get_type_hints(event) | {"paid_in": CageTender},
        )
        fields = sorted({field for when in rows for field in when})
        choices = [
            [value for part in get_args(types[field]) for value in get_args(part) or [part]]
            for field in fields
        ]
        for values in product(*choices):
            given = dict(zip(fields, values, strict=True))
            assert sum(when.items() <= given.items() for when in rows) == 1, (event, given)


def test_an_event_with_a_money_field_is_in_the_table_or_is_known_to_move_none():
    holding = {
        name
        for name, kind in CATALOGUE.items()
        if "money" in repr(get_type_hints(kind, include_extras=True))
        and not issubclass(kind, MoneyEvent)
    }
    assert holding == set(NO_MOVEMENT.split())
