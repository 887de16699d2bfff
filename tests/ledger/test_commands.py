"""A record's fingerprint is the same in every release."""

from typing import Literal, get_origin

from msgspec.structs import fields

from ledger.events import CATALOGUE


def test_a_field_at_its_default_is_always_left_out_of_the_fingerprint():
    """msgspec omits a value only if it is the very same object as the default, and not if it is
    merely equal. That is certain for these defaults, and for a word in a `Literal`."""
    for kind in CATALOGUE.values():
        for field in fields(kind):
            is_word = get_origin(field.type) is Literal and str(field.default).isidentifier()
            assert field.required or is_word or field.default in (None, "", (), 0, 1), field
