"""Matches a hand history's columns to its fields, by the names that vendors use."""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import NamedTuple, get_args

from cli.readers.columns.units import is_in_other_currency, require_own_currency
from cli.readers.errors import Unreadable
from cli.readers.formats.cells import Cell, FileSheet, key, plain
from cli.readers.options import Setting
from cli.readers.phrases import column_for, no_column_for
from cli.readers.spellings import section
from cli.readers.values import amounts, cards, dates, rounds, words
from ledger.baccarat.wagers import Wager
from ledger.errors import Refusal

_MATCHED = tuple(section("history"))
STAKES = tuple(f"{wager}_stake" for wager in get_args(Wager))
FIELDS = (*_MATCHED, "status", *STAKES)
SLOTS = ("p1", "p2", "p3", "b1", "b2", "b3")
MONEY = ("amount", "net", "returned", "payout")
_SIDES = ("player", "banker")
_LAYOUTS = (_SIDES, ("p1", "p2", "b1", "b2"), ("cards",))
_OF_CARDS = (*_SIDES, *SLOTS, "cards")
_OF_A_BET = ("on", "patron", *MONEY)
# An envelope's `id` and `timestamp` are those of the export, and say nothing of its rounds.
_INHERITED = ("table", "shoe", "round", "date", "day", "patron", "currency", "variant")


def _names_game(cell: Cell) -> bool:
    """A round's label has a digit."""
    return (
        "baccarat" in str(cell).lower()
        or bool(words.variant(cell))
        or str(cell).replace(" ", "").isalpha()
    )


# Names such as `player`, `result` and `bet` mean several things, and the cells tell which.
_HOLDS: dict[str, Callable[[Cell], object]] = {
    **dict.fromkeys(_SIDES, cards.is_like_hand),
    "winner": words.winner,
    "on": words.wager,
    "amount": amounts.readings,
    "at": dates.is_like_time,
    "date": dates.readings,
    "payout": amounts.readings,
    "variant": _names_game,
}


class HistoryColumns(NamedTuple):
    fields: dict[str, str]
    """The column of each field."""
    outer: dict[str, str]
    """Where a field is found if the row's own column is empty."""
    stakes: dict[str, str]
    """The column of each wager's stakes, in a file that has one for each."""
    level: int
    """In nested JSON, the level of the objects that are rounds."""
    passed_over: dict[str, str]
    """The columns whose headers name a field, and that are not read."""


@cache
def _keys(field: str, currency: str) -> list[str]:
    # Beside a time of day, a plain `day` is the calendar's.
    names = [*section("history")[field]]
    if field != "day":
        names.insert(0, field)
    if field in MONEY:
        names += [name + currency.lower() for name in names]
    if field in ("at", "date"):
        names += [name + zone for name in names for zone in ("utc", "gmt", "local")]
    starts = ("", *section("around")["wrappers"])
    return [*dict.fromkeys(start + name for start in starts for name in names)]


@cache
def _fields_by_key(currency: str) -> dict[str, str]:
    return {name: field for field in reversed(_MATCHED) for name in _keys(field, currency)}


def _unwrapped(header: str, wrappers: Collection[str] | None = None) -> list[str]:
    """The keys of a dotted path, with more and more of its wrappers taken off."""
    parts, wrappers = header.split("."), wrappers or section("around")["wrappers"]
    depth = next(n for n, part in enumerate([*parts[:-1], ""]) if key(part) not in wrappers)
    return [key(".".join(parts[start:])) for start in range(depth + 1)]


def named(headers: Iterable[str], setting: Setting) -> set[str]:
    """The fields that these headers may stand for, judged by name alone."""
    given = {key(header): field for field, header in setting.options.columns.items() if header}
    known = _fields_by_key(setting.currency.code)
    keys = (name for header in headers for name in _unwrapped(header))
    return {field for name in keys if (field := given.get(name) or known.get(name))}


def layout(fields: Collection[str]) -> tuple[str, ...] | None:
    """The first complete set of card columns among these fields, if there is one."""
    return next((names for names in _LAYOUTS if all(name in fields for name in names)), None)


def holds_both_hands(cell: Cell) -> bool:
    try:
        return all(rounds.labelled(cell) or [()])
    except Refusal:
        return False


def assign(sheet: FileSheet, setting: Setting) -> HistoryColumns:
    given = setting.options.columns
    if unknown := sorted(given.keys() - FIELDS):
        raise Unreadable(
            sheet.line,
            "a hand history has no field {name:quoted}",
            "use {fields}",
            field="column",
            name=unknown[0],
            fields=[*FIELDS],
        )
    _require_bets(sheet, setting)
    match = _Match(sheet, setting)
    level = match.cards()
    outer = match.others(level)
    stakes = {} if "on" in match.columns or "on" in given else match.stakes()
    stakes |= {f.removesuffix("_stake"): c for f, c in match.columns.items() if f in STAKES}
    columns = {field: column for field, column in match.columns.items() if field in _MATCHED}
    # Where the stakes are in another currency, no advice may lead to reading them.
    foreign = [c for c in sheet.headers if is_in_other_currency(sheet, c, setting.currency)]
    if foreign and "on" in columns and "amount" not in columns:
        require_own_currency(sheet, foreign, setting.currency)
    passed_over = match.rivals | {column: f for f, column in columns.items() if f not in MONEY}
    _drop_incomplete(sheet, columns, given, bool(stakes))
    if columns.keys() & {"net", "returned"}:
        columns.pop("payout", None)
    # Beside a `banker` column, `player` holds a hand or its total, and is no patron.
    is_side = columns.get("patron") == "player" and "banker" in sheet.headers
    if "patron" not in given and (is_side or not (stakes or "on" in columns)):
        columns.pop("patron", None)
    if key(sheet.headers.get(columns.get("date", ""), "")) in section("history")["day"]:
        columns.setdefault("day", columns.pop("date"))
    money = [*filter(None, map(columns.get, MONEY)), *stakes.values()]
    require_own_currency(sheet, money, setting.currency)
    outer = {field: outer[field] for field in outer if field in columns}
    return HistoryColumns(columns, outer, stakes, level, passed_over)


def _require_bets(sheet: FileSheet, setting: Setting) -> None:
    """Refuse a wallet's transactions, whose payouts would be read as stakes."""
    known, ignored = section("status"), {*map(sheet.named, setting.options.ignore)}
    for column in sheet.samples.keys() - ignored:
        cell_words = {key(cell) for cell in sheet.samples[column] if isinstance(cell, str)}
        if cell_words.intersection(known["debits"]) and cell_words.intersection(known["credits"]):
            raise Unreadable(
                sheet.line,
                "column {column:quoted} lists stakes and payouts as rows of their own",
                "export one row for each bet",
                column=sheet.headers[column],
            )


class _Match:
    """Gives columns to fields, each at most once. The user's choices come first."""

    def __init__(self, sheet: FileSheet, setting: Setting) -> None:
        self._sheet, self._currency = sheet, setting.currency
        self._given = setting.options.columns
        self.columns = {field: sheet.find(name) for field, name in self._given.items() if name}
        self.rivals: dict[str, str] = {}
        """The columns that could hold a field as well as the one that was taken."""
        # A table's name may give its game.
        taken = {column for field, column in self.columns.items() if field != "variant"}
        taken |= {column for name in setting.options.ignore if (column := sheet.named(name))}
        self._free = {c: self._names_of(c) for c in sheet.headers if c not in taken}

    def _names_of(self, column: str) -> list[str]:
        sheet = self._sheet
        header, level = sheet.own_name(column), sheet.level(column)
        if (last := key(header.rpartition(".")[2])) in _keys("currency", ""):
            return [last]
        if level == 0 and key(sheet.array) in ("tables", "shoes") and key(header) in ("id", "name"):
            return [key(sheet.array).removesuffix("s") + "id"]
        if level < 0:
            return _unwrapped(header, [*map(key, header.split("."))])
        if level > 0:
            # The `id` of an object in `bets` is a bet id.
            qualified = key(sheet.nesting[column].array).removesuffix("s") + key(header)
            if qualified in _fields_by_key(self._currency.code):
                return [qualified]
        return [column] if "#" in column else _unwrapped(header)

    def _candidates(self, field: str) -> list[str]:
        rank = {name: n for n, name in enumerate(_keys(field, self._currency.code))}
        best_rank = {
            column: min(ranks)
            for column, names in self._free.items()
            if (ranks := [rank[name] for name in names if name in rank])
            if _fits(self._sheet, column, field)
        }
        if field in self._given:
            self.rivals |= dict.fromkeys(best_rank, field)
            return []
        return sorted(best_rank, key=best_rank.__getitem__)

    def _take(self, field: str, candidates: list[str]) -> None:
        if candidates:
            self.columns[field] = candidates[0]
            del self._free[candidates[0]]
            twins = [c for c in self._free if c.partition("#")[0] == candidates[0]]
            self.rivals |= dict.fromkeys([*candidates[1:], *twins], field)

    def cards(self) -> int:
        """Choose one set of card columns: the user's, if any. Returns their level."""
        sheet, columns, free = self._sheet, self.columns, dict(self._free)
        for field in _OF_CARDS:
            self._take(field, self._candidates(field))
        _require_faces(sheet, [c for c in free if {*free[c]} & _keys_of_cards(self._currency.code)])
        if not layout(columns):
            both = [c for c in free if any(map(holds_both_hands, sheet.samples.get(c, ())))]
            # Cells that are no cards at all are then refused one by one, each with its line.
            sides = {side: side for side in _SIDES if side in free and side not in self._given}
            columns.update(({"cards": both[0]} if both else sides) | columns)
        whole = [names for names in _LAYOUTS if all(name in columns for name in names)]
        if not whole:
            raise Unreadable(
                sheet.line,
                "no column is known to hold cards, or a record's <field type>, among {headers}",
                "if this is baccarat, give {player} and {banker}, or {cards}; if it is paperwork, "
                "say which with <option kind>",
                headers=sheet.listed_headers(),
                player=column_for("player"),
                banker=column_for("banker"),
                cards=column_for("cards"),
                option="kind",
            )
        chosen = max(whole, key=lambda names: any(name in self._given for name in names))
        for field in _OF_CARDS:
            if field not in (SLOTS if "p1" in chosen else chosen):
                columns.pop(field, None)
        taken = {columns[field] for field in _OF_CARDS if field in columns}
        self._free = {column: free[column] for column in free if column not in taken}
        return max(0, sheet.level(columns[chosen[0]]))

    def others(self, level: int) -> dict[str, str]:
        """Choose the other columns. Returns those further out that can stand in for them."""
        depth, outer = self._sheet.level, {}
        for field in _MATCHED[_MATCHED.index("cards") + 1 :]:
            candidates = [
                c for c in self._candidates(field) if depth(c) >= level or field in _INHERITED
            ]
            if field in MONEY and "on" in self.columns:
                # A round's total stake is no bet's.
                candidates = [c for c in candidates if depth(c) == depth(self.columns["on"])]
            if field in (*_OF_A_BET, "currency"):
                candidates.sort(key=depth, reverse=True)
            else:
                candidates.sort(key=lambda c: (depth(c) < level, abs(depth(c) - level)))
            self._take(field, candidates)
            if further := [
                c for c in candidates if depth(c) < depth(candidates[0]) and field in _INHERITED
            ]:
                outer[field] = further[0]
        return outer

    def stakes(self) -> dict[str, str]:
        """The column of each wager's stakes. With these, a column of amounts is their total."""
        sheet, by_wager, amount = self._sheet, dict[str, str](), self.columns.get("amount")
        # `Player bet` is taken for `amount` first.
        for column in (c for c in sheet.headers if c in self._free or c == amount):
            header = sheet.own_name(column)
            names = (name.removesuffix(key(self._currency.code)) for name in _unwrapped(header))
            wager = next(filter(None, map(words.staked_on, names)), None)
            if wager and _fits(sheet, column, "amount"):
                by_wager.setdefault(wager, column)
        for column in (c for c in sheet.headers if by_wager and (c in self._free or c == amount)):
            # Beside those, `Tie` holds stakes too, unless it only says whether there was one.
            sums = {n for c in sheet.samples.get(column, ()) for n in amounts.readings(c).values()}
            if (wager := words.side_bet(sheet.own_name(column))) and sums - {"0", "1"}:
                by_wager.setdefault(wager, column)
        if "amount" in self._given and by_wager == dict.fromkeys(by_wager, amount):
            return {}
        if by_wager:
            self.columns.pop("amount", None)
        return by_wager


@cache
def _keys_of_cards(currency: str) -> set[str]:
    return {name for field in _OF_CARDS for name in _keys(field, currency)}


def _require_faces(sheet: FileSheet, columns: list[str]) -> None:
    """Refuse cards that are given as numbers, such as 0 to 51. Each system has its own."""
    slots = {name for field in SLOTS for name in _keys(field, "")}
    coded = [
        column
        for column in columns
        if cards.are_codes(sheet.samples.get(column, []), 1 if column in slots else 2)
    ]
    if coded:
        raise Unreadable(
            sheet.line,
            "the cards in column {column:quoted} are numeric codes, such as {cell:quoted}, and "
            "each system numbers its cards in its own way",
            "export them as ranks and suits, such as KH or 10S",
            column=sheet.headers[coded[0]],
            cell=plain(sheet.samples[coded[0]][0]),
        )


def _drop_incomplete(
    sheet: FileSheet, columns: dict[str, str], given: Collection[str], has_stakes: bool
) -> None:
    """Leave unread a column that lacks its partner, such as a stake with no wager."""
    wanting: dict[str, str] = {}
    lacks = next((field for field in ("on", "amount") if field not in columns), None)
    if lacks and (not has_stakes or "on" in columns):
        wanting = {field: lacks for field in ("on", *MONEY) if field in columns}
    clocks = sheet.samples.get(columns.get("at", ""))
    if clocks and not columns.keys() & {"date", "day"} and all(map(dates.clock, clocks)):
        wanting["at"] = "date"
    for field, lacks in wanting.items():
        column = columns.pop(field)
        if field in given:
            raise Unreadable(
                sheet.line,
                "column {column:quoted} is of no use without <field {name}>",
                "give {partner}, or {no_column}",
                field=lacks,
                column=sheet.headers[column],
                name=lacks,
                partner=column_for(lacks),
                no_column=no_column_for(field),
                option="column",
            )


def _fits(sheet: FileSheet, column: str, field: str) -> bool:
    cells = sheet.samples.get(column, [])
    if field not in _OF_CARDS and cells and isinstance(cells[0], dict | list):
        # The field is one of the object's members, such as `table.id`.
        return False
    if field == "cards" and cells and isinstance(cells[0], dict):
        return False
    if field == "round" and column != field:
        return not (cells and 2 * sum(map(_names_game, cells)) >= len(cells))
    # A column under the field's own name is never passed over: its bad cells must be refused.
    if field not in _HOLDS or (column == field and field not in _SIDES):
        return True
    for cell in cells:
        try:
            if _HOLDS[field](cell):
                return True
        except Refusal:
            continue
    return not cells
