"""What a property's own books call each of the journal's accounts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from ledger.errors import BadRecord
from ledger.events import streams
from ledger.events.accounting import ChartSet, MappedAccount
from ledger.messages import Message, Text
from ledger.store.reader import EventReader
from projections.books.snapshot import has_chip_sets
from projections.journal.accounts import CHART, TABLE, chart_for, in_chart, of_table

_EACH = "{table}"
# `4100-TABLE` follows the journal's own names, where `TABLE GAMES` is a name.
_EACH_AS_TYPED = re.compile(r"\{ *(?i:table) *\}|(?<=[-:._/])TABLE$")
# What an account's name must be like in a format, and that in words.
_NAMES = {
    "beancount": (
        r"(Assets|Liabilities|Equity|Income|Expenses)(:[^\W_]([^\W_]|-)*)+",
        "start with Assets, Liabilities, Equity, Income or Expenses, and go on in parts that "
        "start with a capital or a digit and have no spaces, as in Income:4100",
    ),
    "hledger": (
        r"[^\s(\[*!;#](\S| (?! ))*",
        "have no two spaces together, and no bracket or sign first",
    ),
    "xero": (r".{1,10}", "be an account's code, of up to 10 characters"),
}


def kept_chart(reader: EventReader) -> Sequence[MappedAccount]:
    """The mapping that the ledger was last given."""
    settings = [e for e in reader.in_streams([streams.CHART]) if isinstance(e, ChartSet)]
    return settings[-1].accounts if settings else ()


def whole_chart(reader: EventReader) -> list[MappedAccount]:
    """`kept_chart`, with an empty row for each account that it lacks."""
    rows = {account: MappedAccount(account) for account in chart_for(has_chip_sets(reader))}
    return list((rows | {row.account: row for row in kept_chart(reader)}).values())


class AccountMapping:
    """A row for one table's account comes before the row for every table's."""

    def __init__(
        self,
        rows: Iterable[MappedAccount],
        tables: Collection[str],
        source: str = "",
        lines: Sequence[int] = (),
    ) -> None:
        """A refusal names the `source` of the rows, and for a file the line of the one at fault."""
        self._source, self._rows = source, dict[str, MappedAccount]()
        self._lines: dict[str, int] = {}
        self._known = {account: account for account in CHART}
        for account in (account for account in CHART if account.endswith(TABLE)):
            parent = account.rpartition(":")[0]
            self._known |= dict.fromkeys((parent, f"{parent}:*", f"{parent}:{_EACH}"), account)
            for table in tables:
                self._known |= dict.fromkeys(
                    (f"{parent}:{table}", of_table(account, table)), of_table(account, table)
                )
        for number, row in enumerate(rows):
            self._add(row, lines[number] if lines else 0)

    @property
    def rows(self) -> list[MappedAccount]:
        """Under the journal's own spelling of each account."""
        return list(self._rows.values())

    def _refusal(self, line: int, fault: Message, remedy: Text = "") -> BadRecord:
        return fault_of_mapping(self._source, line, fault, remedy)

    def _add(self, row: MappedAccount, line: int) -> None:
        account = self._known.get(row.account) or self._alike(row, line)
        if account in self._rows:
            twice = "{account} is on line {line} already" if line else "{account} is given twice"
            fault = Message(twice, account=account, line=self._lines[account])
            raise self._refusal(line, fault, "keep one")
        name = _EACH_AS_TYPED.sub(_EACH, row.maps_to)
        rest = name.replace(_EACH, "") if in_chart(account)[1] else name
        if not rest.isprintable() or "{" in rest or "}" in rest:
            raise self._refusal(
                line,
                Message("{name:quoted} has a brace or a hidden character", name=name),
                Message("only an account that each table has may hold {each}", each=_EACH),
            )
        self._rows[account] = replace(row, account=account, maps_to=name)
        self._lines[account] = line

    def _alike(self, row: MappedAccount, line: int) -> str:
        """The one account that differs from the row's by case and spaces alone."""
        folded = defaultdict(set)
        for name, account in self._known.items():
            folded["".join(name.casefold().split())].add(account)
        typed = "".join(row.account.casefold().split())
        if len(folded.get(typed, ())) == 1:
            return min(folded[typed])
        hint = Message("<command template accounts> lists them")
        parent, _, table = row.account.rpartition(":")
        if f"{parent}:{TABLE}" in CHART:
            hint = Message(
                "the ledger has no table {table:quoted}, so check it or take the row out",
                table=table,
            )
        elif near := get_close_matches(typed, folded, 1):
            hint = Message("did you mean {account}?", account=min(folded[near[0]]))
        fault = Message("the journal has no account {account:quoted}", account=row.account)
        raise self._refusal(line, fault, hint)

    def _rows_for(self, account: str) -> list[MappedAccount]:
        return [self._rows[name] for name in (account, in_chart(account)[0]) if name in self._rows]

    def row_of(self, account: str) -> MappedAccount | None:
        """The row that maps an account, if any does."""
        return next((row for row in self._rows_for(account) if row.maps_to), None)

    def name_of(self, account: str) -> str:
        row = self.row_of(account)
        return row.maps_to.replace(_EACH, in_chart(account)[1] or "") if row else account

    def tax_rate_of(self, account: str) -> str:
        return next((row.tax_rate for row in self._rows_for(account) if row.tax_rate), "")

    def require_valid(self, accounts: Collection[str], form: str) -> None:
        """Every row is checked, and not only those that these accounts use."""
        pattern, rule = _NAMES.get(form, (".*", ""))
        for account in (*self._rows, *sorted(accounts)):
            name, row = self.name_of(account), self.row_of(account)
            # Beancount wants a capital or a digit, which a pattern cannot say for every alphabet.
            starts = (part[:1] for part in name.split(":") if form == "beancount")
            is_valid = re.fullmatch(pattern, name) and all(
                c.isupper() or c.isdecimal() for c in starts
            )
            is_pattern = account.endswith(TABLE) and row and _EACH in row.maps_to
            if row and not (is_valid or is_pattern):
                fault = "for {form}, {name:quoted} must {rule}"
                line = self._lines[row.account]
                raise self._refusal(line, Message(fault, form=form, name=name, rule=rule))


def fault_of_mapping(source: str, line: int, fault: Text, remedy: Text | None) -> BadRecord:
    place: list[Text] = [source] if source else []
    if line:
        place.append(Message("line {line}", line=line))
    return BadRecord(
        "bad-value",
        "{place}: {fault}" if place else "{fault}",
        "{remedy}" if remedy else "",
        field="accounts",
        place=place,
        fault=fault,
        remedy=remedy,
    )
