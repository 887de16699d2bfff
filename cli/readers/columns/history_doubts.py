"""Judges a column of a hand history that is not read.

Vendors export much that the books have no use for. A column is in doubt only if it could be money,
a patron, a time, a status, the table or the game.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from cli.readers.columns import looks
from cli.readers.columns.history import STAKES, HistoryColumns
from cli.readers.columns.paper import titles_of
from cli.readers.columns.unread import Doubt
from cli.readers.formats.cells import Cell, FileSheet, key, plain
from cli.readers.options import Setting
from cli.readers.remarks import Answer, OpenQuestion
from cli.readers.spellings import section
from cli.readers.values import dates, words
from cli.readers.values.denominations import larger_reading
from ledger.errors import Refusal
from ledger.messages import Message

_OUTCOMES = ("net", "returned")
_OTHER_RATE = Message("the bets would be settled at another rate; give it with <option commission>")
_BETS_IN_WORDS = Message("it seems to hold bets; put each wager and its stake in two columns")


class HistoryDoubts:
    def __init__(self, sheet: FileSheet, columns: HistoryColumns, setting: Setting) -> None:
        self._sheet, self._columns, self._options = sheet, columns, setting.options
        self._filled = {*columns.fields, *setting.options.columns}
        self._has_bets = "on" in columns.fields or bool(columns.stakes)
        self._is_settled = bool(columns.fields.keys() & {*_OUTCOMES, "payout"})
        self._may_have_variant = self._has_bets and "variant" not in {
            *self._filled,
            *setting.options.rules,
        }
        read = {*columns.fields.values(), *map(sheet.named, setting.options.ignore)}
        free = [column for column in sheet.samples if column not in read]
        self._wagers = [c for c in free if all(map(_is_wager, sheet.samples[c]))]
        self._money = [column for column in free if self._is_money(column)]

    def of(self, column: str) -> Doubt | None:
        sheet, filled = self._sheet, self._filled
        header, cells = sheet.own_name(column), sheet.samples[column]
        hints, field = looks.hints(header), self._columns.passed_over.get(column)
        if column == self._columns.fields.get("payout"):
            return Doubt(None, _OUTCOMES, is_unclear=True)
        if field in self._options.columns:
            return None
        is_of_games = any(
            "baccarat" in plain(cell).lower() for cell in cells if isinstance(cell, str)
        )
        has_unknown_game = is_of_games and not all(map(words.variant, cells))
        if self._may_have_variant and (_names_variant(cells) or has_unknown_game):
            return Doubt("variant")
        if sheet.level(column) < 0:
            return None
        if field in ("amount", "net") or (field and "#" in column):
            return Doubt(field)
        if looks.are_times(cells) or ("time" in hints and all(map(dates.is_like_time, cells))):
            return self._of_times(cells)
        # Commission that was paid, beside each bet's net, shows no other rules than the net does.
        is_paid = self._is_settled and any(map(larger_reading, cells))
        if self._has_bets and "comm" in key(header) and (rates := _rates(cells)):
            given = Decimal(str(self._options.rules.get("commission", "0.05")))
            if rates == {given}:
                return None
            return Doubt(None, is_unclear=True, note=_OTHER_RATE)
        if self._may_have_variant and "variant" in hints and not is_paid:
            return Doubt(None, ["variant"], is_unclear=True)
        if column in self._money:
            return self._of_money(column)
        if not self._has_bets and all(_is_bet_in_words(plain(cell)) for cell in cells):
            return Doubt(None, is_unclear=True, note=_BETS_IN_WORDS)
        if key(header) in section("cells")["remarks"] or isinstance(cells[0], list | dict):
            return None
        statuses = {words.status(cell) or words.truth(cell) for cell in cells}
        is_status = "cancelled" in statuses or statuses - {"settled"} == {"pending"}
        if is_status or ("status" in hints and statuses - {"settled", False}):
            return None if "status" in filled else Doubt("status")
        if column in self._wagers:
            is_wanted = "on" not in filled and any(map(self._of_money, self._money))
            return Doubt("on") if is_wanted and field != "on" else None
        if "money" in hints and not (self._has_bets or field) and self._wagers:
            return Doubt("amount") if key(header) in section("history")["amount"] else None
        is_short = all(len(plain(cell)) < 2 for cell in cells)
        if (looks.has_word(header, "of_a_game") or is_short) and "patron" not in hints:
            return None
        if "table" in hints and "table" not in filled and not self._options.table:
            return Doubt("table")
        if "patron" not in filled and (self._has_bets or (self._money and self._wagers)):
            is_flag = all(words.truth(cell) is not None for cell in cells)
            is_round = looks.header_words(header) & {"round", "hand", "game", "shoe"}
            if is_round and "patron" not in hints:
                return None if field or is_flag else Doubt(None, ["round", "patron"], True)
            return None if field or is_flag else Doubt("patron")
        return None

    def about_tables(self) -> Iterator[OpenQuestion]:
        """Ask if a table, a title or the sheet is named for a game: `No Commission Baccarat`."""
        if self._may_have_variant and (names := _names_variant([*titles_of(self._sheet)])):
            text = Message("a title, or the sheet's name, may name the game's variant")
            answers = (
                Answer("variant", str(words.variant(names[0])), Message("settle the bets so")),
                Answer("variant", "standard", Message("the bets have the standard rules")),
            )
            yield OpenQuestion(self._sheet.line, "variant", text, answers, (*names[:3],))
        column = self._columns.fields.get("table", "")
        if self._may_have_variant and (
            names := _names_variant(self._sheet.samples.get(column, []))
        ):
            header = self._sheet.headers[column]
            text = Message("column {column:quoted} may name the game's variant", column=header)
            answers = (
                Answer("column", f"variant={header}", Message("settle each bet as its table says")),
                Answer("column", "variant=", Message("all tables have the standard rules")),
            )
            yield OpenQuestion(self._sheet.line, "variant", text, answers, (*names[:3],), header)

    def _of_times(self, cells: list[Cell]) -> Doubt | None:
        is_dated = bool(self._filled & {"date", "day"})
        if "at" in self._filled:
            return None
        if all(map(dates.clock, cells)):
            return Doubt("at") if is_dated else None
        if any(written.clock for cell in cells for written in dates.readings(cell).values()):
            return Doubt("at", ["day"])
        return None if is_dated else Doubt("date", ["day"])

    def _is_money(self, column: str) -> bool:
        header, cells = self._sheet.own_name(column), self._sheet.samples[column]
        is_hinted = "money" in looks.hints(header) or bool(words.staked_on(f"{key(header)}bet"))
        if isinstance(cells[0], list) and isinstance(cells[0][0], dict):
            return is_hinted or any("money" in looks.hints(name) for name in cells[0][0])
        if not looks.are_numbers(cells) or looks.has_word(header, "of_a_game"):
            return False
        # Beside a column of wagers that has no stakes, any number may be them.
        if not self._has_bets and "on" in self._columns.passed_over.values():
            return True
        if re.search("(id|no|number|code)$", key(header)):
            return looks.are_money(cells) or (bool(self._wagers) and looks.are_round(cells))
        # Single digits are a hand's points, or flags.
        is_long = any(re.search(r"\d\d", plain(cell)) for cell in cells)
        is_stake = is_hinted and (
            is_long or bool(re.search("amount|amt|stake|payout", key(header)))
        )
        is_stake = is_stake or bool(words.side_bet(header) and max(map(larger_reading, cells)) > 1)
        # One column of sides may be the winner's, but a second is of bets.
        has_wagers = self._has_bets or len(self._wagers) + ("winner" in self._filled) > 1
        lengths = {len(plain(cell)) for cell in cells}
        is_serial = len(lengths) == 1 and min(lengths) > 3
        is_beside_bets = has_wagers and is_long and not is_serial
        return is_stake or is_beside_bets or looks.are_money(cells) or looks.are_round(cells)

    def _of_money(self, column: str) -> Doubt | None:
        header, fields = self._sheet.own_name(column), self._columns.fields
        if looks.has_word(header, "of_bets") and (self._has_bets or not self._wagers):
            return None
        # In nested JSON, the sums of a round or a patron only add up their bets.
        is_outer = "on" in fields and self._sheet.level(column) < self._sheet.level(fields["on"])
        if self._has_bets and (
            (is_outer and not isinstance(self._sheet.samples[column][0], list))
            or (self._is_settled and looks.has_word(header, "of_nets"))
        ):
            return None
        outcomes = _OUTCOMES if self._has_bets and not self._is_settled else ()
        if wager := words.staked_on(header) or words.side_bet(header):
            return Doubt(f"{wager}_stake", outcomes)
        # These are the house's win, which is the patron's with the other sign.
        if looks.header_words(header) & {"ggr", "house", "revenue", "hold"}:
            return Doubt(None)
        if self._wagers and "on" not in fields:
            is_outcome = looks.has_word(header, "of_nets") or "net" in key(header)
            return Doubt("payout" if is_outcome else "amount", ["amount", *_OUTCOMES])
        return Doubt(None, [*outcomes, *STAKES[:3]], is_unclear=True)


def _names_variant(cells: list[Cell]) -> list[str]:
    """The cells that name other rules than the standard ones. Two letters may be initials."""
    names = [cell for cell in cells if isinstance(cell, str) and cell[2:]]
    return [name for name in names if words.variant(name) not in (None, "standard")]


def _rates(cells: list[Cell]) -> set[Decimal]:
    """The rates that a column gives, such as `4%`. It is empty if any cell is no such rate."""
    rates = [re.fullmatch(r"(\d+(?:\.\d+)?) ?%|(0\.0\d+)", plain(cell)) for cell in cells]
    if not all(rates):
        return set()
    return {Decimal(rate[2]) if rate[2] else Decimal(rate[1]) / 100 for rate in rates if rate}


def _is_bet_in_words(text: str) -> bool:
    """Such as `Player 25`. A single digit may be a hand's points."""
    parts = re.fullmatch(r"([^\d$]+?)[ :]*\$?\d[\d,.]+", text)
    return bool(parts and _is_wager(parts[1]))


def _is_wager(cell: Cell) -> bool:
    with suppress(Refusal):
        return bool(words.wager(cell))
    return False
