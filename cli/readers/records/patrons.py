"""Reads patrons' details, one patron a row. No fault's message quotes a cell."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache, partial
from typing import NamedTuple
from unicodedata import normalize

from cli.readers.errors import Unreadable
from cli.readers.formats.cells import Cell, FileRow, FileSheet, is_nothing, key, plain
from cli.readers.formats.contents import as_sheets, contents
from cli.readers.formats.header_row import Fit
from cli.readers.formats.json_values import FLAT
from cli.readers.formats.source import opened
from cli.readers.options import Options
from cli.readers.phrases import column_for
from cli.readers.remarks import Caution, Remark
from cli.readers.spellings import meanings
from cli.readers.values import dates
from cli.readers.values.conventions import Convention
from cli.readers.values.labels import label
from ledger.errors import BadRecord, Refusal
from ledger.identities import PatronIdentity
from ledger.identities.places import TERRITORIES, WITH_STATES, states
from ledger.messages import Message

FIELDS = ("patron", *PatronIdentity.__struct_fields__)
# For a year of two digits: how many years before this one a date can be. Patrons are adults.
_DATES = {"birth_date": 117, "id_expiry": 50}
_PLACES = {"state": "country", "id_state": "id_country"}
# In use, though not in ISO 3166.
_KOSOVO = "XK"


class PatronRow(NamedTuple):
    line: int
    patron: str
    details: dict[str, str]
    faults: list[Refusal]


def read_patrons(file: str, options: Options) -> Iterator[PatronRow | Remark]:
    """Raises `Unreadable`."""
    with opened(file) as source:
        content = yield from contents(source, options, partial(_judge, options.columns), FLAT)
        sheet = _sheet(as_sheets(content), options.columns)
        columns = _columns(sheet, options.columns)
        if unread := [sheet.headers[c] for c in sheet.headers if c not in columns.values()]:
            text = Message("not read: {headers} (see <option column>)", headers=unread)
            yield Caution(0, "left-out", text)
        written = Convention("dates", ("dmy", "mdy"))
        for row in sheet.rows():
            for name in _DATES:
                cell = row.fields(columns).get(name, "")
                written.see(row.line, cell, _readings(name, cell))
        # In a file that mixes the two orders, only a date with one reading can be taken.
        orders = [options.dates] if options.dates else written.possible or ["dmy", "mdy"]
        yield from (_row(row, columns, orders) for row in sheet.rows())


def _field(header: str, given: Mapping[str, str]) -> str | None:
    name = key(header)
    usual = {key(field): field for field in FIELDS}.get(name) or meanings("patrons").get(name)
    chosen = {key(chosen_header): field for field, chosen_header in given.items()}
    return chosen.get(name) or (None if usual in given else usual)


def _judge(given: Mapping[str, str], names: Sequence[str]) -> Fit:
    fields = {_field(name, given) for name in names if name} - {None}
    return Fit("patron" in fields, len(fields))


def _sheet(sheets: list[FileSheet], given: Mapping[str, str]) -> FileSheet:
    whole = [sheet for sheet in sheets if _judge(given, [*sheet.headers.values()]).is_whole]
    if whole[1:]:
        raise Unreadable(
            0,
            "sheets {names:quoted} each hold rows",
            "choose one with <option sheet>",
            field="sheet",
            names=[sheet.name for sheet in whole],
        )
    if not whole:
        raise Unreadable(
            0,
            "no column is headed <field patron>",
            "add a header row, or give {column}",
            field="patron",
            column=column_for("patron"),
        )
    return whole[0]


def _columns(sheet: FileSheet, given: Mapping[str, str]) -> dict[str, str]:
    columns = {field: sheet.find(header) for field, header in given.items()}
    for column in sheet.headers:
        field = _field(column.partition("#")[0], given)
        if field and field not in given and columns.setdefault(field, column) != column:
            raise Unreadable(
                sheet.line,
                "two columns hold <field {name}>",
                "choose with {column}",
                field=field,
                name=field,
                column=column_for(field),
            )
    return columns


def _row(row: FileRow, columns: Mapping[str, str], orders: Sequence[str]) -> PatronRow:
    if row.fault:
        return PatronRow(row.line, "", {}, [row.fault])
    cells = {name: cell for name, cell in row.fields(columns).items() if not is_nothing(cell)}
    details, faults = {}, []
    for name, cell in cells.items():
        try:
            details[name] = _date(name, cell, orders) if name in _DATES else _text(name, cell)
        except Refusal as refusal:
            faults.append(refusal)
    for state, country in _PLACES.items():
        if country in details:
            details[country] = _country(details[country])
        land = details.get(country, "").upper()
        if state in details:
            details[state] = _state(details[state], None if land in TERRITORIES else land or None)
        # No filing has a place for the district of any other country.
        if details.get(state, "")[3:] and land and land not in (*WITH_STATES, *TERRITORIES):
            del details[state]
        faults += _unknown_places(details, state, country)
    if "patron" not in cells:
        faults.append(
            BadRecord(
                "missing-field",
                "<field patron> is empty",
                "give the id that the tables send",
                field="patron",
            )
        )
    elif len(cells) == 1:
        faults.append(
            BadRecord("missing-field", "the row holds no details", "fill it in, or remove it")
        )
    return PatronRow(row.line, details.pop("patron", ""), details, faults)


def _text(name: str, cell: Cell) -> str:
    try:
        return label(cell, name) or ""
    except Refusal:
        fault = "a spreadsheet rounded <field {name}>"
        if isinstance(cell, list | dict):
            fault = "<field {name}> holds several values"
        elif str(cell).startswith("#"):
            fault = "<field {name}> is a formula's error"
        raise BadRecord("bad-value", fault, "export it as text", field=name, name=name) from None


def _readings(name: str, cell: Cell) -> dict[str, date]:
    by_order = dates.readings(cell, date.today().year - _DATES[name])
    return {order: by_order[order].day for order in ("dmy", "mdy") if order in by_order}


def _date(name: str, cell: Cell, orders: Sequence[str]) -> str:
    days = {day for order, day in _readings(name, cell).items() if order in orders}
    if len(days) > 1:
        raise BadRecord(
            "ambiguous",
            "<field {name}> can be read two ways",
            "give <option dates> mdy or <option dates> dmy",
            field=name,
            name=name,
        )
    return days.pop().isoformat() if days else plain(cell)


def _folded(name: str) -> str:
    return key(normalize("NFKD", name).encode("ascii", "ignore").decode()).removeprefix("the")


@cache
def _countries() -> dict[str, str]:
    import pycountry

    return meanings("countries") | {
        _folded(name): country.alpha_2
        for country in pycountry.countries
        for kind in ("alpha_3", "name", "official_name", "common_name")
        if (name := getattr(country, kind, None))
    }


def _country(text: str) -> str:
    return _countries().get(_folded(text), text)


def _unknown_places(details: dict[str, str], state: str, country: str) -> Iterator[Refusal]:
    """Take out a country or a state that is not in ISO 3166, and say so."""
    land, part = (details.get(name, "").replace(".", "").upper() for name in (country, state))
    if land and land != _KOSOVO and land not in _countries().values():
        del details[country]
        yield BadRecord(
            "bad-value",
            "<field {name}> is no known country",
            "write its name, or a code such as US",
            field=country,
            name=country,
        )
    elif len(part) > 3 or (part and land == "US" and part not in states("US")):
        del details[state]
        yield BadRecord(
            "bad-value",
            "<field {name}> is no known state of its country",
            "write its name, or a code such as NV",
            field=state,
            name=state,
        )


@cache
def _state(text: str, country: str | None) -> str:
    """The ISO 3166-2 code of a state that is given by name. With no country, one of the US."""
    if len(text) <= 3:
        return text
    import pycountry

    parts = (s for s in pycountry.subdivisions if s.country_code == (country or "US").upper())
    codes = [state.code[3:] for state in parts if _folded(state.name) == _folded(text)]
    return codes[0] if len(codes) == 1 else text
