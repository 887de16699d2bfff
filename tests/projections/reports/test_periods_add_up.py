"""A period is the sum of its days, in every report that has days, on disordered ledgers."""

from collections import Counter
from decimal import Decimal
from itertools import pairwise

import msgspec
import pytest

import projections
from projections.reports import REPORTS
from tests.support.floors import FLOORS, cases, stored_floor

CASES = cases(
    sqlite="disorder-0 long-0 unruly-1 ahead-2 mishaps-7001 cage-0",
    postgres="messy-1 vip-3",
)

DROP = (
    "fills credits cash_recorded cash_counted markers_issued markers_repaid repaid_in_cash "
    "repaid_in_chips drop win statistical_drop play_win variance commission compared_win"
)
REVENUE = (
    "win credit_issued credit_collected gross_revenue collected_in_pit collected_at_cage "
    "estimated_win uncounted returned_checks"
)
CREDIT = "brought_forward issued transferred collected returned written_off recovered"
MARKERS = "issued repaid transferred paid_at_cage written_off from_deposit advanced returned"
PATRONS = "buy_in markers bets handle theoretical_win recorded_win"
CASH = "cash_in cash_out"

# Questions whose rows each belong to one day, with the totals that add up.
LISTED = {
    "drop": DROP,
    "drop by=day": DROP,
    "drop by=shift": DROP,
    "drop table=B1": DROP,
    "days": "",
    "journal": "debit credit",
    "revenue": REVENUE,
    "credit by=day": CREDIT,
    "worksheet": "",
    "commission": "assessed collected waived",
    "commission by=dealer": "assessed collected waived",
    "commission by=patron": "assessed collected waived",
    "play": "rounds player banker tie void bets handle theoretical_win recorded_win",
    "exceptions": "",
    "slips": "amount fills credits",
    "adjustments": "",
    "matching": "pit_amount cage_amount",
    "boxes": "cash foreign vouchers counted coupons promotional_chips in_drop",
    "patrons by=day": PATRONS,
    "protection": "",
    "trays": "",
    "rolling": "bought returned",
    "play by=hour": "open_tables rounds bets handle theoretical_win commission",
    "ctr": CASH,
    "ctr detail=true": "",
    "mtl": CASH,
    "mtl unnamed=true": "",
    "filings": CASH,
    "alerts": "",
    "history patron=P1": CASH,
}
# Questions whose rows span days, with the columns that name a row, and those that add up.
GROUPED = {
    "drop by=table": ("table", DROP),
    "drop by=game": ("game", DROP),
    "drop by=month": ("month", DROP),
    "revenue by=month": ("month", REVENUE),
    "journal by=account": ("account", "net"),
    "credit": ("holder", CREDIT),
    "credit by=month": ("month holder", CREDIT),
    "drop by=pit": ("pit", DROP),
    "drop by=shift-total": ("shift", DROP),
    "drop by=segment": ("segment", "drop win turnover"),
    "revenue by=segment": ("segment", "win gross_revenue turnover"),
    "programs": ("program", "accrued"),
    "bridge base_from=2020-01-01 base_to=2020-01-01": ("table", "change luck errors unknown"),
    "tolerances": ("table code", "count over short net"),
    "markers": ("marker", MARKERS),
    "deposits": ("patron", "brought_forward deposited withdrawn drawn repaid returned"),
    "patrons": ("patron", PATRONS),
    "patrons by=dealer": ("patron dealer", PATRONS),
    "shoes": ("table shoe", "rounds player banker tie void mispays handle"),
}
# Questions with balances: the columns that name a row, and each opening one with its closing one.
CARRIED = {
    "credit": ("holder", {"opening": "closing"}),
    "credit table=B1": ("holder", {"opening": "closing"}),
    "credit patron=P1": ("holder", {"opening": "closing"}),
    "markers": ("marker", {"opening": "closing", "cage_opening": "at_cage"}),
    "deposits": ("patron", {"opening": "closing"}),
}
# Questions with totals that are as the period's last day leaves them.
STANDING = {
    "credit": "closing unposted",
    "markers": "closing at_cage",
    "commission": "outstanding",
    "receivables": "owed in_pit at_cage written_off front_money unmatched",
}
# These are of how things stand, and not of gaming days.
WITHOUT_DAYS = {"access", "approvals", "batches", "imports", "tables", "todo"}


def is_of_either_day(row):
    """The exceptions that a period shows if it holds either of two days, so that none is missed."""
    is_early = row.get("code") == "unmatched-marker" and "dated before its" in row["message"]
    return is_early or row.get("code") in ("future-time", "back-dated")


def is_of_any_period(row):
    """`same-identity` is listed, once, in any period in which one of its ids has cash."""
    return row.get("code") == "same-identity"


def is_only_a_balance(row):
    """`credit` has rows for a day with no movement only if it is asked for no day that has one."""
    return "holder" in row and not any(row[flow] for flow in CREDIT.split())


class Asked:
    """A ledger that remembers its answers."""

    def __init__(self, ledger, days):
        self.ledger, self.days, self._answers = ledger, days, {}

    def __call__(self, question, first, last):
        if (key := (question, first, last)) not in self._answers:
            name, *words = question.split()
            period = {"day": first} if first and first == last else {"since": first, "until": last}
            options = dict(word.split("=") for word in words)
            self._answers[key] = projections.report(self.ledger, name, **options, **period)
        return self._answers[key]

    def periods(self, question):
        """All the floor's days, and the middle ones: the answer for each, and for its days."""
        edge = max(len(self.days) // 4, 1)
        for days in self.days, self.days[edge:-edge]:
            yield self(question, days[0], days[-1]), [self(question, day, day) for day in days]

    def listed(self, rows):
        """The rows as text, without what is set apart on purpose."""
        found = Counter()
        for row in rows:
            if "unexplained" in row and self._has_one_of_either_day(row["day"]):
                # `days` counts those exceptions where `exceptions` shows them.
                row = row | {"exceptions": None, "unexplained": None}
            if not (is_of_either_day(row) or is_of_any_period(row) or is_only_a_balance(row)):
                found[msgspec.json.encode(row).decode()] += 1
        return found

    def _has_one_of_either_day(self, day):
        return any(map(is_of_either_day, self("exceptions", day, day).rows))


@pytest.fixture(scope="module", params=CASES)
def ask(request):
    with stored_floor(request) as ledger:
        yield Asked(ledger, FLOORS[request.param.split("-")[1]].days)


def sums(rows, keys, columns):
    """Those that are not 0. Null, which is what cannot be known, adds nothing."""
    found = Counter()
    for row in rows:
        for column in columns.split():
            value = row["debit"] - row["credit"] if column not in row else row[column]
            found[*(row[key] for key in keys.split()), column] += Decimal(value or 0)
    return {key: total for key, total in found.items() if total}


def rows_of(answers):
    return [row for answer in answers for row in answer.rows]


def assert_same_rows(of_period, of_days):
    only_period, only_days = list(of_period - of_days), list(of_days - of_period)
    assert not (only_period or only_days), f"in the period: {only_period}\nin its days: {only_days}"


def test_every_report_is_asked():
    questions = [*LISTED, *GROUPED, *CARRIED, *STANDING]
    assert {question.split()[0] for question in questions} == REPORTS.keys() - WITHOUT_DAYS


@pytest.mark.parametrize("question", LISTED)
def test_a_period_lists_the_rows_of_its_days(ask, question):
    for period, days in ask.periods(question):
        assert_same_rows(ask.listed(period.rows), ask.listed(rows_of(days)))
        flows = LISTED[question]
        assert sums([period.totals], "", flows) == sums([day.totals for day in days], "", flows)
    always = [row for row in ask(question, None, None).rows if row["day"] in ask.days]
    each = rows_of(ask(question, day, day) for day in ask.days)
    assert_same_rows(ask.listed(always), ask.listed(each))


@pytest.mark.parametrize("question", GROUPED)
def test_a_periods_flows_are_the_sums_of_its_days(ask, question):
    for period, days in ask.periods(question):
        assert sums(period.rows, *GROUPED[question]) == sums(rows_of(days), *GROUPED[question])


@pytest.mark.parametrize("question", CARRIED)
def test_each_day_opens_as_the_last_one_closed(ask, question):
    keys, balances = CARRIED[question]

    def held(answer, column):
        return {key[:-1]: total for key, total in sums(answer.rows, keys, column).items()}

    for period, days in ask.periods(question):
        for opening, closing in balances.items():
            assert held(period, opening) == held(days[0], opening)
            assert held(period, closing) == held(days[-1], closing)
            for before, day in pairwise(days):
                assert held(day, opening) == held(before, closing), day.period


@pytest.mark.parametrize("question", STANDING)
def test_a_period_ends_with_the_balances_of_its_last_day(ask, question):
    for day in ask.days[1::2]:
        alone = ask(question, day, day)
        for first in ask.days[0], None:
            period = ask(question, first, day)
            for total in STANDING[question].split():
                assert period.totals[total] == alone.totals[total], (total, period.period)
            if question == "receivables":
                assert_same_rows(ask.listed(period.rows), ask.listed(alone.rows))


def test_an_exception_of_either_day_is_in_a_period_once_if_it_is_in_any_of_its_days(ask):
    def named(rows):
        return [(row["code"], row["position"]) for row in rows if is_of_either_day(row)]

    for period, days in ask.periods("exceptions"):
        assert sorted(named(period.rows)) == sorted(set(named(rows_of(days))))
