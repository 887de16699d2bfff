"""Tells which kind of paperwork a sheet is."""

import re
from typing import get_args

from cli.readers.columns import balances, looks
from cli.readers.columns.paper import (
    PARTS,
    is_whole,
    last_resort,
    named,
    title_words,
    titles_of,
    types_of,
    word_for,
)
from cli.readers.formats.cells import FileSheet, plain
from cli.readers.options import Daily, Paper, Setting

# With none of these, `Fill slips` beside `Cash` is what was found in a box.
_ON_NO_COUNT = ("amount", "type", "patron", "at", "fill", "credit", "in", "out")


def kind_of(sheet: FileSheet, setting: Setting, file: str) -> Paper | None:
    """By its headers, then by the words in its `type` column, then by what it is called."""
    if balances.is_aged_list(sheet, setting, file):
        return "balances"
    fields = named(sheet.headers.values(), setting)
    samples = sheet.samples
    has_sums = any(map(looks.are_numbers, samples.values()))
    is_dated = any(map(looks.are_times, samples.values()))
    if not (is_whole(fields) or (has_sums and is_dated)):
        return None
    typed = [c for c, header in sheet.headers.items() if named([header], setting) == {"type"}]
    typed = typed or [c for c, header in sheet.headers.items() if last_resort(header) == "type"]
    words = {plain(cell) for column in typed for cell in samples.get(column, ())}
    if not any(word_for("type", word, kind) for word in words for kind in get_args(Daily)):
        # Under a header that says nothing, only a whole word is a type.
        words = {plain(cell) for cells in samples.values() for cell in cells if plain(cell)[3:]}
    says = {
        kind: sum(bool(word_for("type", word, kind)) for word in words) for kind in get_args(Daily)
    }
    called = title_words(sheet, file)
    is_goodwill = called.union(*map(looks.header_words, sheet.headers.values())) & {"goodwill"}
    tests: list[tuple[Paper, object]] = [
        ("goodwill", is_goodwill and fields.isdisjoint({*PARTS["inventory"], "slip", "type"})),
        ("inventory", fields & {*PARTS["inventory"]} and "patron" not in fields),
        ("cage", fields & {*PARTS["cage"], "direction"} and "patron" in fields),
        (
            "cage",
            "cage" in called and "table" not in fields and says["cage"] >= says["markers"] > 0,
        ),
        ("slips", {"slip", "table"} <= fields and "patron" not in fields and says["slips"]),
        ("markers", "marker" in fields and says["markers"] >= says["cage"]),
        ("markers", {"marker", "table"} <= fields and not typed),
        ("cage", says["cage"] > max(says["slips"], says["inventory"])),
        ("count", {"table", "cash"} <= fields and fields.isdisjoint(_ON_NO_COUNT)),
        ("count", {"table", "cash", "box"} <= fields and "type" not in fields),
        ("slips", "slip" in fields or ("fill" in fields and "serial" in fields)),
        ("inventory", says["inventory"] > says["slips"]),
        ("markers", says["markers"] > says["slips"]),
        ("slips", says["slips"]),
        ("count", "box" in fields or any(re.search("drop|counted", c) for c in sheet.headers)),
        ("inventory", called & {"opener", "openers", "closer", "closers", "inventory"}),
        ("count", called & types_of("count").keys()),
        ("cage", fields & {*PARTS["cage"]} or "cage" in called),
        (
            "count",
            "table" in fields and fields & {"cash", "free"} and not fields & {"type", "patron"},
        ),
        ("cage", {"patron", "type"} <= fields and "table" not in fields),
        ("slips", called & {"fill", "fills"}),
        ("markers", called & {"marker", "markers"}),
    ]
    if not (is_whole(fields) or any(says.values()) or len(fields) > 1):
        return None
    return next((kind for kind, holds in tests if holds), None)


def is_called_copies(sheet: FileSheet, file: str) -> bool:
    """Whether its name, a title or a header is like `Cage copies`."""
    names = [*titles_of(sheet, file), *sheet.headers.values()]
    return any(re.search(r"(?i)cage(.s)?[\W_]*(\w+ )?cop(y|ies)|^copies$", name) for name in names)


def is_called_the_cages(sheet: FileSheet, file: str) -> bool:
    words = {"cage", "copies", "bank", "chipbank", "cashier", "vault"}
    return not words.isdisjoint(title_words(sheet, file))
