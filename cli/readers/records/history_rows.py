"""Reads the cells of one row of a hand history: its cards, its place and its bets."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any, get_args

from cli.readers.columns.history import MONEY, SLOTS, HistoryColumns
from cli.readers.formats.cells import Cell, Fields, FileRow, FileSheet, plain
from cli.readers.options import Setting
from cli.readers.phrases import verbatim
from cli.readers.remarks import Answer, OpenQuestion, Remark, Settled
from cli.readers.values import amounts, cards, rounds, words
from cli.readers.values.conventions import MEANINGS
from cli.readers.values.labels import is_total, label
from cli.readers.values.payouts import Payouts
from cli.readers.values.rounds import Hands
from cli.readers.values.time_columns import TimeColumns
from cli.readers.values.unknown_words import UnknownWords, named_choices, unknown
from ledger.baccarat.cards import SOME_TEN
from ledger.baccarat.wagers import Variant
from ledger.errors import BadRecord, Refusal
from ledger.messages import Message

_LABELS = ("id", "table", "shoe", "round", "patron")
_MARKER = re.compile(r"[^\W\d]{4}|[\u4e00-\u9fff]{2}|^[-=*#~_ ]{3}")
_ZEROS = {
    "either": Message("a ten where the drawing rules call for a card, and otherwise no card"),
    "none": Message("always no card"),
    "ten": Message("always a ten or a picture"),
}
_GAMES = named_choices(*get_args(Variant)) | {"skip": Message("another game: leave its rows out")}


class HistoryRows:
    """Call `see` on every row, and `settle`, before reading any money or time."""

    def __init__(self, sheet: FileSheet, columns: HistoryColumns, setting: Setting) -> None:
        self._setting, self._options, self._outer = setting, setting.options, columns.outer
        self._stakes = [f"{wager} stake" for wager in columns.stakes]
        self.columns = columns.fields | dict(
            zip(self._stakes, columns.stakes.values(), strict=True)
        )
        self.names = {field: sheet.headers[column] for field, column in self.columns.items()}
        self.times = TimeColumns(setting, self.names)
        self._amounts, self._orders = amounts.AmountColumns(setting), rounds.CardOrders()
        # The first line where a third card of `0` can only mean "no card", by the drawing rules.
        self._idle_zero = 0
        self._date_for_hand: OpenQuestion | None = None
        self._payouts, self.words = Payouts(), UnknownWords(setting.options)

    def fields(self, row: FileRow) -> Fields:
        cells = row.fields(self.columns)
        return row.fields(self._outer) | cells if self._outer else cells

    def see(self, row: FileRow, cells: Fields) -> Hands | None:
        """Take a row as evidence of how its columns are written. Returns its hands, if readable."""
        if "cards" in cells and not self._options.card_order:
            with suppress(Refusal):
                self._orders.see(row.line, cells["cards"], words.winner(cells.get("winner", "")))
        try:
            player, banker = self.hands(cells)
        except cards.DateForHand as refusal:
            if not (self._date_for_hand or self.is_marker(row)):
                self._date_for_hand = _which_dates(row.line, refusal)
            return None
        except Refusal:
            return None
        if row.fault or not (player or banker or self.has_bet(cells)) or is_total(row):
            return None
        self.times.see(row.line, cells)
        for field in (*MONEY, *self._stakes):
            if field in cells:
                self._amounts.see(row.line, self.names[field], cells[field])
        if "payout" in cells:
            self._payouts.see(player, banker, self.stated_bets(cells), cells["payout"])
        in_doubt = not (self._idle_zero or self._options.zero)
        if in_doubt and rounds.without_idle_zeros(player, banker) != (player, banker):
            self._idle_zero = row.line
        return player, banker

    def settle(self) -> Iterator[Remark]:
        options = self._options
        yield from self._orders.questions(self.names.get("cards", ""))
        yield from filter(None, [self._date_for_hand])
        if self._idle_zero:
            text = Message(
                "a third card is {zero} where none is due, so {zero} seems to mean both a ten and "
                "no card",
                zero=verbatim("0"),
            )
            answers = tuple(Answer("zero", name, meaning) for name, meaning in _ZEROS.items())
            yield OpenQuestion(self._idle_zero, "zero", text, answers, ("0",))
        yield Settled("zero", options.zero or "ten")
        if "cards" in self.columns:
            yield Settled("card_order", options.card_order or "slots")
        if options.date_hands:
            yield Settled("date_hands", options.date_hands)
        yield from self._amounts.settle()
        yield from self.times.settle()

    def settle_payouts(self) -> None:
        """Read a column of payouts as what the rounds show it to be. Otherwise it is unread."""
        if (column := self.columns.pop("payout", None)) is not None:
            header = self.names.pop("payout")
            if field := self._payouts.field():
                self.columns[field], self.names[field] = column, header

    def variant(self, line: int, cells: Fields) -> str | None:
        """The game that a row's bets were paid under, or `skip`, if the row names one."""
        given = self._options.rules.get("variant")
        if "variant" not in cells or not self.has_bet(cells):
            return None
        word, asked = plain(cells["variant"]), unknown(line, self.names["variant"], "variant")
        # The option says what the house means by plain `Baccarat`.
        usual = words.variant(word)
        usual = str(given) if given and usual in (None, "standard") else usual
        return self.words.meaning(asked, word, _GAMES, usual, {})

    def hands(self, cells: Fields) -> Hands:
        options = self._options
        if "cards" in self.columns:
            player, banker = rounds.both_hands(
                cells.get("cards", ""), options.card_order or "slots"
            )
        elif "player" in self.columns:
            player = cards.hand(cells.get("player", ""), options.date_hands)
            banker = cards.hand(cells.get("banker", ""), options.date_hands)
        else:
            slots = [cards.card(cells.get(slot, "")) for slot in SLOTS]
            player, banker = cards.together(slots[:3]), cards.together(slots[3:])
        if options.zero == "either":
            return rounds.without_idle_zeros(player, banker)
        if options.zero == "none":
            player, banker = (h[:2] if h[2:] == (SOME_TEN,) else h for h in (player, banker))
        return player, banker

    def reported(self, line: int, cells: Fields) -> dict[str, Any]:
        """The cards and the place of a row in which a hand has an empty place."""
        hands = [
            cells.get(name, "") for name in ("cards", "player", "banker") if name in self.columns
        ]
        slots = [cards.card(cells.get(slot, "")) for slot in SLOTS]
        order = self._options.card_order or "slots"
        player, banker = rounds.without_holes(hands or [slots[:3], slots[3:]], order)
        hand = self.labels(cells) | {"player": player, "banker": banker}
        with suppress(Refusal):
            hand["at"] = self.times.read_aside(line, cells)
        return {field: value for field, value in hand.items() if value is not None}

    def legible(self, line: int, cells: Fields) -> dict[str, Any]:
        """As much as can be read of a refused row's name and place."""
        known: dict[str, Any] = {}
        with suppress(Refusal):
            known |= {name: self.labels(cells).get(name) for name in ("id", "table")}
        with suppress(Refusal):
            known["at"] = self.times.read_aside(line, cells)
        return {field: value for field, value in known.items() if value is not None}

    def labels(self, cells: Fields) -> dict[str, Any]:
        labels = {field: label(cells[field], field) for field in _LABELS if field in cells}
        return labels | {"table": labels.get("table") or self._options.table}

    def has_bet(self, cells: Fields) -> bool:
        return "on" in cells or any(stake in cells for stake in self._stakes)

    def stated_bets(self, cells: Fields) -> list[list[Cell | None]]:
        """Each bet's cells, as they are written."""
        if "on" in cells:
            return [[cells.get(field) for field in ("patron", "on", "amount")]]
        return [[cells.get("patron"), s, cells[s]] for s in self._stakes if s in cells]

    def bets(self, cells: Fields) -> list[dict[str, str]]:
        """A row's net is kept only where it has one bet."""
        money = {
            field: amount
            for field in (*MONEY, *self._stakes)
            if field in cells and (amount := self._amount(field, cells[field]))
        }
        staked = {field: amount for field, amount in money.items() if Decimal(amount)}
        bets = [{"amount": staked[s], "on": s.split()[0]} for s in self._stakes if s in staked]
        on = words.wager(cells.get("on", ""))
        if "on" in self.columns and (on or staked.keys() - {*self._stakes}):
            if not (on and "amount" in money):
                empty = "amount" if on else "on"
                raise BadRecord(
                    "missing-field",
                    "a bet has nothing in column {column:quoted}",
                    "fill it in",
                    field=empty,
                    column=self.names[empty],
                )
            bets.insert(0, {"amount": money["amount"], "on": on})
        if bets and "currency" in cells:
            amounts.require_own_code(cells["currency"], self._setting.currency)
        if len(bets) == 1 and "returned" in money and "net" not in money:
            with suppress(ArithmeticError):
                money["net"] = str(Decimal(money["returned"]) - Decimal(bets[0]["amount"]))
        if len(bets) == 1 and "net" in money:
            bets[0]["net"] = money["net"]
        return bets

    def _amount(self, field: str, cell: Cell) -> str | None:
        """A column of one wager's stakes, such as `Tie bet`, holds the field `amount`."""
        return self._amounts.read(field if field in MONEY else "amount", self.names[field], cell)

    def is_marker(self, row: FileRow) -> bool:
        """Whether a row holds only a label, such as `NEW SHOE` or `Total`, and no cards."""
        first = plain(next(iter(row.cells.values())))
        with suppress(Refusal):
            if cards.hand(row.cells.get(self.columns.get("banker", "b1"), "")):
                return False
        alone = len(row.cells) == 1 and "cards" not in self.columns
        return is_total(row) or (alone and bool(_MARKER.search(first)))


def _which_dates(line: int, refusal: cards.DateForHand) -> OpenQuestion:
    cell = str(refusal.values["cell"])
    text = Message(
        "{cell:quoted} looks like a hand such as 3-4 that a spreadsheet turned into a date; save "
        "the column as text, or say how that spreadsheet reads dates",
        cell=cell,
    )
    answers = tuple(
        Answer("date_hands", order, Message(MEANINGS[order])) for order in ("mdy", "dmy")
    )
    return OpenQuestion(line, "date-hands", text, answers, (cell,), has_likely=False)
