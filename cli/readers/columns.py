"""Matches a hand history's column headers to its fields, by the names that vendors use."""

from collections.abc import Callable, Collection, Iterable
from functools import cache

from cli.readers.errors import Unreadable
from cli.readers.reading import Reading
from cli.readers.values import amounts, cards, dates, wagers
from cli.readers.values.cells import Cell, FileSheet, key
from ledger.errors import Refusal, shown

SLOTS = ("p1", "p2", "p3", "b1", "b2", "b3")
_LAYOUTS = (("player", "banker"), ("p1", "p2", "b1", "b2"), ("cards",))
_SIDES = {
    "player": "player p punto 闲 闲家 閒 閒家",
    "banker": "banker b bank banco 庄 庄家 莊 莊家",
}
_ORDINALS = (("first", "1st"), ("second", "2nd"), ("third", "3rd"))
# The objects that JSON exports wrap a round's own keys in.
_WRAPPERS = ("data", "payload", "result", "round", "game", "cards", "hands")


def _joined(starts: str, ends: str) -> str:
    return " ".join(start + end for start in starts.split() for end in ends.split())


def _slot(side: str, place: int) -> str:
    word, short = _ORDINALS[place - 1]
    ends = f"{place} card{place} c{place} {word} {word}card {short} {short}card 牌{place}"
    return _joined(_SIDES[side], ends)


# After a field's own name, its other names, the likeliest first.
_NAMES = {
    **{
        side: f"{_joined(names, 'cards hand shand scards handcards card 牌 手牌')} {names}"
        for side, names in _SIDES.items()
    },
    **{f"{side[0]}{place}": _slot(side, place) for side in _SIDES for place in (1, 2, 3)},
    "cards": "allcards cardsdealt dealtcards 牌",
    "winner": "winningside winninghand whowon outcome result gameresult roundresult handresult "
    "win won 结果 結果 赢家 贏家",
    "id": "rowid recordid betid wagerid transactionid txnid txid uuid",
    "table": _joined("table", "id name no number num code") + " tbl 桌号 桌號 台号 枱號",
    "shoe": _joined("shoe", "id no number num code") + " boot bootno 靴 靴号 靴號",
    "round": _joined("round hand game coup", "no number num id index")
    + " hand coup game 局 局号 局號 局数 局數",
    "at": "timestamp datetime dateandtime time ts dealtat playedat gametime roundtime localtime "
    "starttime startedat bettime createdat 时间 時間",
    "date": "gamedate day 日期",
    "day": "gamingday gamingdate businessday businessdate",
    "patron": _joined("patron player customer member user account", "id no number name")
    + " customer member user account bettor player 会员 會員 玩家",
    "on": "beton betside bettype wagertype wageron side selection bet wager 投注 下注",
    "amount": "stake betamount wageramount betsize amountbet wager bet 金额 金額 投注额 下注金额",
    "net": "netwin netamount netresult netprofit winloss profitloss profit pnl pl 输赢 輸贏",
    "currency": "ccy currencycode",
}
FIELDS = tuple(_NAMES)

# Names such as `player`, `result` and `bet` mean several things, and the cells tell which.
_HOLDS: dict[str, Callable[[Cell], object]] = {
    **dict.fromkeys(("player", "banker"), cards.is_like_hand),
    "winner": wagers.winner,
    "on": wagers.wager,
    "amount": amounts.readings,
    "at": dates.is_like_time,
    "date": dates.readings,
    "round": lambda cell: "baccarat" not in str(cell).lower(),
}


@cache
def _keys(field: str, currency: str) -> list[str]:
    names = [field, *_NAMES[field].split()]
    if field == "day":
        # Beside a time of day, a plain `day` is the calendar's.
        del names[0]
    if field in ("amount", "net"):
        names += [name + currency.lower() for name in names]
    if field in ("at", "date"):
        names += [name + zone for name in names for zone in ("utc", "gmt", "local")]
    return [*dict.fromkeys(start + name for start in ("", *_WRAPPERS) for name in names)]


@cache
def _fields_by_key(currency: str) -> dict[str, str]:
    return {name: field for field in reversed(FIELDS) for name in _keys(field, currency)}


def named(keys: Iterable[str], reading: Reading) -> set[str]:
    """The fields that these column keys may stand for, judged by name alone."""
    given = {key(header): field for field, header in reading.options.columns.items() if header}
    known = _fields_by_key(reading.currency.code)
    return {field for name in keys if (field := given.get(name) or known.get(name))}


def layout(fields: Collection[str]) -> tuple[str, ...] | None:
    """The first complete set of card columns among these fields, if there is one."""
    return next((names for names in _LAYOUTS if all(name in fields for name in names)), None)


def assign(sheet: FileSheet, reading: Reading) -> dict[str, str]:
    """The column key for each field that the sheet has."""
    given = reading.options.columns
    if unknown := sorted(given.keys() - FIELDS):
        raise Unreadable(
            sheet.line, f"a hand history has no field {shown(unknown[0])}; use {', '.join(FIELDS)}"
        )
    columns = {field: sheet.find(header) for field, header in given.items() if header}
    free = sheet.headers.keys() - {*columns.values(), *map(key, reading.options.ignore)}
    for field in (field for field in FIELDS if field not in given):
        names = [name for name in _keys(field, reading.currency.code) if name in free]
        if names := [name for name in names if _fits(sheet, name, field)]:
            columns[field] = names[0]
            free.remove(names[0])
            _require_single(sheet, field, names)
    _choose_layout(sheet, columns, given)
    _drop_incomplete(sheet, columns, reading)
    # Beside a `banker` column, `player` holds a hand or its total, and is no patron.
    is_side = columns.get("patron") == "player" and "banker" in sheet.headers
    if "patron" not in given and (is_side or "on" not in columns):
        columns.pop("patron", None)
    return columns


def _drop_incomplete(sheet: FileSheet, columns: dict[str, str], reading: Reading) -> None:
    """Drop a guessed column that lacks its partner, such as a stake with no wager."""
    wanting: dict[str, str] = {}
    if lacks := next((field for field in ("on", "amount") if field not in columns), None):
        wanting = {field: lacks for field in ("on", "amount", "net") if field in columns}
    clocks = sheet.samples.get(columns.get("at", ""))
    if clocks and not columns.keys() & {"date", "day"} and all(map(dates.clock, clocks)):
        wanting["at"] = "date"
    for field, lacks in wanting.items():
        column = columns.pop(field)
        cause = f"column {shown(sheet.headers[column])} is of no use without `{lacks}`"
        remedy = f"give --column {lacks}=HEADER"
        if column == field or field in reading.options.columns:
            raise Unreadable(sheet.line, f"{cause}; {remedy}, or drop it with --column {field}=")
        reading.warn(sheet.line, f"no-{lacks}", f"{cause}, and was ignored; {remedy}")


def _fits(sheet: FileSheet, name: str, field: str) -> bool:
    # A column under the field's own name is never passed over: its bad cells must be refused.
    if field not in _HOLDS or (name == field and field not in _SIDES):
        return True
    cells = sheet.samples.get(name, [])
    for cell in cells:
        try:
            if _HOLDS[field](cell):
                return True
        except Refusal:
            continue
    return not cells


def _require_single(sheet: FileSheet, field: str, names: list[str]) -> None:
    twin = f"{names[0]}#2" in sheet.headers
    if twin or (names[1:] and names[0] != field and field in ("amount", "net")):
        other = sheet.headers[f"{names[0]}#2" if twin else names[1]]
        raise Unreadable(
            sheet.line,
            f"columns {shown(sheet.headers[names[0]])} and {shown(other)} could both hold "
            f"`{field}`; choose with --column {field}=HEADER",
        )


def _choose_layout(sheet: FileSheet, columns: dict[str, str], given: Collection[str]) -> None:
    """Keep one set of card columns: the one that the user named, if any."""
    whole = [names for names in _LAYOUTS if all(name in columns for name in names)]
    if not whole:
        # Cells that are no cards at all are then refused one by one, each with its line.
        sides = {side: side for side in _SIDES if side in sheet.headers and side not in given}
        columns.update(sides | columns)
        if layout(columns) is None:
            raise Unreadable(
                sheet.line,
                f"no column is known to hold cards, or a record's `type`, among {sheet}; if this "
                "is baccarat, give --column player=HEADER --column banker=HEADER, or --column "
                "cards=HEADER",
            )
        whole = [_LAYOUTS[0]]
    chosen = max(whole, key=lambda names: any(name in given for name in names))
    kept = SLOTS if "p1" in chosen else chosen
    for field in (*_SIDES, *SLOTS, "cards"):
        if field not in kept:
            columns.pop(field, None)


def type_column(reading: Reading) -> str:
    return key(reading.options.columns.get("type", "type"))
