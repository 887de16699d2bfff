"""What a user can say about a file, on the command line or in a saved mapping."""

import json
from pathlib import Path
from typing import Literal

import msgspec

from ledger.records.base import Decks, TableRules

Kind = Literal["log", "history"]
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]
Zero = Literal["ten", "none", "either"]
RepeatedHour = Literal["first", "second", "in-order"]


class Options(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    kind: Kind | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    zero: Zero | None = None
    date_hands: DateOrder | None = None
    file_timezone: str | None = None
    repeated_hour: RepeatedHour | None = None
    table: str | None = None
    decks: Decks | None = None
    ignore: list[str] = []
    columns: dict[str, str] = {}
    rules: dict[str, str | int] = {}

    def table_rules(self) -> TableRules | None:
        return msgspec.convert(self.rules, TableRules, strict=False) if self.rules else None


def load(path: Path) -> dict[str, object]:
    """The settings in a mapping file. Raises `OSError` or `ValueError`."""
    import tomllib

    # Read as text, a rate such as 0.05 never passes through a float.
    return tomllib.loads(path.read_text("utf-8-sig"), parse_float=str)


def save(options: Options, path: Path) -> None:
    settings = msgspec.to_builtins(options)
    tables = {name: settings.pop(name) for name in ("columns", "rules") if name in settings}
    lines = [f"{key} = {_toml(value)}" for key, value in settings.items()]
    for name, table in tables.items():
        lines += ["", f"[{name}]", *(f"{_toml(key)} = {_toml(table[key])}" for key in table)]
    path.write_text("\n".join(lines).lstrip() + "\n", "utf-8")


def _toml(value: object) -> str:
    """Strings, integers and lists of them are spelled alike in JSON and TOML."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
