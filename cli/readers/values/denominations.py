"""Reads the columns that count chips or notes by denomination, as values or as pieces."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache

from cli.readers.formats.cells import Cell, is_nothing, key, plain
from cli.readers.options import Setting
from cli.readers.remarks import Answer, Fact, OpenQuestion, Remark, Settled
from cli.readers.spellings import meanings, section
from cli.readers.values import amounts
from ledger.errors import BadRecord
from ledger.messages import Message

# A tray seldom holds this many of one chip.
_MOST_PIECES = 2000
_MEANINGS = {"values": "what they are worth", "pieces": "how many there are"}


@cache
def _words() -> re.Pattern[str]:
    words = sorted(
        (w for spellings in section("denominations").values() for w in spellings), key=len
    )[::-1]
    return re.compile(rf"(?<![a-z])({'|'.join(words)})(?![a-z$])\.?|#\d+$|[#×()_:]|'(?=s)", re.I)


@lru_cache(maxsize=4096)
def denomination(header: str) -> Decimal | None:
    """What one piece is worth in a column such as `$25`, `1K chips`, `50¢` or `Tens`."""
    text = _words().sub(" ", plain(header)).strip()
    text = meanings("denominations_in_words").get(key(text), text)
    scale = {"K": Decimal(1000), "¢": Decimal("0.01"), "C": Decimal("0.01")}.get(text[-1:].upper())
    worth = larger_reading(text[:-1] if scale else text) * (scale or 1)
    # Unlike a year or a serial number, it has at most two digits before its zeros.
    is_other = header.isdigit() and len(header.rstrip("0")) > 2
    # In `Ref 2`, the three letters are no currency.
    unit = amounts.unit(text)
    is_other = is_other or (
        unit.isascii() and unit.isalpha() and not amounts.unit_in_header(f"({unit})")
    )
    return Decimal(f"{worth.normalize():f}") if worth > 0 and not is_other else None


def larger_reading(cell: Cell) -> Decimal:
    """Neither a piece nor a count has three decimal places, so `1.000` is a thousand too."""
    numbers = [n for n in map(Decimal, amounts.readings(cell).values()) if abs(n.adjusted()) < 12]
    return max(numbers, default=Decimal(0))


def stated_as(header: str) -> str | None:
    """What a header such as `$25 qty` says that its column holds."""
    words = {*re.findall("[a-z]+", header.lower())}
    known = section("denominations")
    return next((name for name in ("pieces", "values") if words & {*known[name]}), None)


class DenominationColumns:
    """Call `see` on every row, then `settle`, then `pieces`."""

    def __init__(self, setting: Setting, headers: Mapping[Decimal, str]) -> None:
        self._headers, self._earlier = headers, setting.earlier.denominations
        self._given, self._currency = setting.options.denominations, setting.currency
        self._evidence: dict[str, dict[str, int]] = {"total": {}, "sign": {}, "division": {}}
        self._doubt: tuple[int, Decimal, Decimal] | None = None
        self.holds: str = "pieces"

    def see(self, line: int, cells: Mapping[Decimal, Cell], total: Cell | None) -> None:
        """`total` is what the row says that its denominations come to."""
        numbers = {chip: larger_reading(cell) for chip, cell in cells.items()}
        fits = {
            "values": all((number / chip) % 1 == 0 for chip, number in numbers.items()),
            "pieces": all(number % 1 == 0 for number in numbers.values()),
        }
        sums = {"values": sum(numbers.values()), "pieces": sum(c * n for c, n in numbers.items())}
        tests = {
            "total": [name for name in sums if total and sums[name] == larger_reading(total)],
            "sign": ["values"] if any(map(amounts.unit, cells.values())) else [],
            "division": [name for name in fits if fits[name]],
        }
        for test, allowed in tests.items():
            if len(allowed) == 1:
                self._evidence[test].setdefault(allowed[0], line)
        for chip, number in numbers.items():
            if chip != 1 and number > (self._doubt[2] if self._doubt else 0):
                self._doubt = line, chip, number

    def settle(self) -> Iterator[Remark]:
        by_header = dict.fromkeys(filter(None, map(stated_as, self._headers.values())), 0)
        by_total, by_sign, by_division = self._evidence.values()
        indicated = [*(by_total or by_header or by_sign or by_division)]
        if self._given or len(indicated) == 1:
            self.holds = self._given or indicated[0]
        elif self._earlier and not indicated:
            self.holds = self._earlier
        elif self._doubt:
            line, chip, number = self._doubt
            text = Message(
                "{number:,} under {header:quoted} could be what the pieces are worth or how many "
                "there are, and {why}",
                number=Decimal(f"{number:f}"),
                header=self._headers[chip],
                why="the rows disagree" if indicated else "no total or currency sign tells which",
            )
            answers = [
                Answer("denominations", name, Message(meaning))
                for name, meaning in _MEANINGS.items()
            ]
            if number < _MOST_PIECES:
                answers.reverse()
            self.holds = answers[0].value
            yield OpenQuestion(
                line, "denominations", text, tuple(answers), (f"{number:f}",), self._headers[chip]
            )
        yield Fact("denominations", self.holds)
        if self._doubt:
            yield Settled("denominations", self.holds)

    def pieces(self, cells: Mapping[Decimal, Cell]) -> dict[str, int]:
        """The count of each denomination that has a cell."""
        counts = {}
        for chip, cell in cells.items():
            if is_nothing(cell):
                continue
            header = self._headers[chip]
            if isinstance(cell, str):
                amounts.require_own(amounts.unit(cell), cell, self._currency, "chips")
            count = larger_reading(cell) / (chip if self.holds == "values" else 1)
            if count % 1 or count < 0 or not amounts.readings(cell):
                raise BadRecord(
                    "bad-amount",
                    "{cell:quoted} under {header:quoted} is no whole number of pieces, "
                    "where the column holds {meaning}",
                    "mend the cell",
                    field="chips",
                    cell=plain(cell),
                    header=header,
                    meaning=_MEANINGS[self.holds],
                )
            counts[f"{chip:f}"] = int(count)
        return counts
