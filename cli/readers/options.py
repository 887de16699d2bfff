"""The options for reading a file, from the command line or from a saved mapping."""

import codecs
from collections.abc import Callable, Iterable, Mapping
from datetime import date, time, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec

from cli.readers.remarks import Answer, row_name
from cli.readers.zones import zone_named
from ledger import Ledger
from ledger.acting.desk import chip_sets_of
from ledger.aggregates.act import sender_of
from ledger.errors import BadRecord
from ledger.events.chip_sets import SetKind
from ledger.messages import Message
from ledger.records.base import Decks, TableRules
from ledger.records.commands import MAX_NAME
from ledger.values.days import Calendar, read_day
from ledger.values.frozen import FrozenDict
from ledger.values.money import Currency

Daily = Literal["inventory", "slips", "count", "markers", "cage"]
"""The papers that every house has."""
Paper = Literal[Daily, "goodwill", "copies", "balances"]
Kind = Literal["log", "history", Paper]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]
Zero = Literal["ten", "none", "either"]
CardOrder = Literal["slots", "dealt", "hands", "banker-first"]
Denominations = Literal["values", "pieces"]
RepeatedHour = Literal["first", "second", "in-order"]
DateCells = Literal["swapped", "as-stored"]
KINDS = {
    "log": "Table log",
    "history": "Hand history",
    "inventory": "Table inventory",
    "slips": "Fill and credit register",
    "count": "Count sheet",
    "markers": "Marker log",
    "cage": "Cage log",
    "goodwill": "Goodwill log",
    "copies": "Cage's copies",
    "balances": "Aged list",
}
_TABLES = ("columns", "rules")


class Options(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    kind: Kind | None = None
    encoding: str | None = None
    separator: Annotated[str, msgspec.Meta(pattern=r'\A[^"\r\n\0]{1,8}\Z')] | None = None
    sheet: str | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    zero: Zero | None = None
    card_order: CardOrder | None = None
    denominations: Denominations | None = None
    date_hands: DateOrder | None = None
    date_cells: DateCells | None = None
    file_timezone: str | None = None
    repeated_hour: RepeatedHour | None = None
    table: Annotated[str, msgspec.Meta(max_length=MAX_NAME)] | None = None
    day: str | None = None
    """That of an aged list's balances."""
    signed: dict[str, str] = {}
    """Who signed an aged list."""
    decks: Decks | None = None
    ignore: list[str] = []
    columns: dict[str, str] = {}
    """The header of each field. A field's second column is under `FIELD#2`."""
    means: list[Annotated[str, msgspec.Meta(pattern="=")]] = []
    """Each is `WORD=MEANING`."""
    rules: dict[str, str | int] = {}
    keep_row: list[str] = []
    skip_row: list[str] = []
    skip_sheet: list[str] = []
    change_answers: bool = False

    def answered(self, answers: Iterable[Answer]) -> "Options":
        """These options, with the answers added."""
        values = msgspec.structs.asdict(self)
        for option, value, _ in answers:
            if option == "column":
                values["columns"] = with_column(values["columns"], value)
            elif option == "variant":
                values["rules"] = values["rules"] | {"variant": value}
            elif isinstance(values[option], list):
                values[option] = [*values[option], value]
            else:
                values[option] = value or True
        return Options(**values)

    def row_answer(self, sheet: str, line: int) -> Literal["keep", "skip"] | None:
        """What the user has said of a row that is in question. `all` stands for every such row."""
        for name in (row_name(sheet, line), "all"):
            if name in self.skip_row:
                return "skip"
            if name in self.keep_row:
                return "keep"
        return None

    def less_remembered(self) -> "Options":
        """Only the options that no layout remembers."""
        kept = "encoding separator sheet skip_sheet repeated_hour table day signed decks rules"
        return Options(**{name: getattr(self, name) for name in kept.split()})


def with_column(columns: Mapping[str, str], choice: str) -> dict[str, str]:
    """The columns, with one more that is written as `FIELD=HEADER`."""
    field, _, header = (part.strip() for part in choice.partition("="))
    name, number = field.lower(), 1
    while columns.get(name, header) != header:
        number += 1
        name = f"{field.lower()}#{number}"
    return {**columns, name: header}


class Remembered(msgspec.Struct, frozen=True, omit_defaults=True):
    """How the last sheet of a layout was read. The ledger holds it as JSON."""

    options: Options = msgspec.field(default_factory=Options)
    settled: dict[str, str] = {}
    """All that was decided, with or without an option: `dates`, `column KEY`, `means KEY`."""
    detected: str | None = None
    """The kind that the sheet seemed to be, if `options` has another."""
    ignored_words: list[str] = []
    """The kinds of marker, and the tenders, that stood in the columns which were left out."""


class Setting(NamedTuple):
    """All that a file is read with: the user's options, and the property's clock and currency."""

    options: Options
    calendar: Calendar
    day_starts: time
    currency: Currency
    tomorrow: str = str(date.max)
    """A row that is dated later is in question."""
    source: str = ""
    recall: Callable[[str], Remembered] = lambda layout: Remembered()
    """Gives the answers for a layout."""
    earlier: Options = Options()
    """Those of the sheet that is being read. They settle what its cells leave open."""
    is_of_user: bool = False
    """Whether a user sends the file, and so signs what takes two people."""
    chip_sets: Mapping[str, SetKind] = FrozenDict()
    """The kind of each set that the ledger has, by its name."""

    @property
    def today(self) -> str:
        return self.calendar.today()

    @classmethod
    def of(cls, ledger: Ledger, options: Options, source: str = "", sender: str = "") -> Self:
        starts = time.fromisoformat(ledger.created.day_starts)
        today = date.fromisoformat(ledger.calendar.local(ledger.writer.recording_time())[:10])
        tomorrow = str(today + timedelta(days=1))
        setting = cls(options, ledger.calendar, starts, ledger.currency, tomorrow, source)
        is_of_user = sender.startswith(sender_of(""))
        return setting._replace(is_of_user=is_of_user, chip_sets=chip_sets_of(ledger.reader))


def gathered(given: Mapping[str, Any], mapping: Path | None, currency: Currency) -> Options:
    """Merge a mapping file with the command line's options, which win. Raises `Refusal`."""
    try:
        saved = msgspec.to_builtins(msgspec.convert(_load(mapping), Options)) if mapping else {}
        chosen = saved | {name: value for name, value in given.items() if value}
        chosen |= {name: saved.get(name, {}) | given[name] for name in _TABLES}
        options = msgspec.convert(chosen, Options)
        msgspec.convert(options.rules, TableRules).filled_in(currency)
    except (OSError, ValueError, RecursionError) as error:
        place = str(mapping) if mapping else Message("the options")
        raise BadRecord("bad-option", "{place}: {error}", place=place, error=str(error)) from None
    if options.separator in ("tab", "\\t"):
        options.separator = "\t"
    options.day = options.day and read_day(options.day)
    options.encoding = options.encoding and encoding_named(options.encoding)
    if options.file_timezone:
        try:
            zone_named(options.file_timezone)
        except (LookupError, ValueError, OSError):
            raise BadRecord(
                "bad-option",
                "time zone {name:quoted} is unknown",
                "give one such as Asia/Macau or +08:00",
                field="file_timezone",
                name=options.file_timezone,
            ) from None
    return options


def encoding_named(name: str) -> str:
    try:
        # Encoding some text shows up the codecs that are not for text, such as zlib.
        "a".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise BadRecord(
            "bad-option",
            "encoding {name:quoted} is unknown",
            "give one such as cp1252 or big5",
            field="encoding",
            name=name,
        ) from None


def _load(path: Path) -> dict[str, Any]:
    import tomllib

    # Read as text, a rate such as 0.05 never passes through a float.
    return tomllib.loads(path.read_text("utf-8-sig"), parse_float=str)


def as_mapping_file(options: Options) -> bytes:
    import tomli_w

    # What was said of one file's rows must not hold for the next file.
    lasting = msgspec.structs.replace(
        options, keep_row=[], skip_row=[], change_answers=False, day=None, signed={}
    )
    return tomli_w.dumps(msgspec.to_builtins(lasting)).encode()
