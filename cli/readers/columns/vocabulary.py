"""Tells the format readers which row is a header, and which JSON objects are rows."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from cli.readers.columns import balances, history, log, paper
from cli.readers.formats.cells import key
from cli.readers.formats.header_row import Fit
from cli.readers.formats.json_rows import paths
from cli.readers.formats.json_values import Shape
from cli.readers.options import Setting
from cli.readers.spellings import section
from cli.readers.values import words

_VALUE = re.compile(r"[-$(\[]*(\d+(?![a-z])|[AJQKT][SHDC]?[-, ])")
_TIME = re.compile(r"\d[-/:.]\d+[-/:.]\d|\d:\d\d")


def judge(setting: Setting, names: Sequence[str]) -> Fit:
    names = [name for name in names if name]
    fields, papers = history.named(names, setting), paper.named(names, setting)
    is_log = log.type_column(setting) in map(key, names) and bool(fields & {"id", "at", "date"})
    # A row in which a bet on Player lost to Banker names both hands too.
    is_data = len(fields) <= 3 and any(map(_VALUE.match, names))
    is_history = history.layout(fields) is not None and not is_data
    # A printed form's titles, such as `Date:` and `Table:`, have their values beside them.
    is_title = any(map(_TIME.search, names)) or any(
        left.endswith(":") and not right.endswith(":") for left, right in pairwise(names)
    )
    has_balances = balances.has_headers(names)
    is_paper = (paper.is_whole(papers) or has_balances) and not is_title
    # The sums in a row of totals could pass for denominations, so those count as one name.
    named = len({name.partition(".")[0] for name in papers}) + has_balances
    known = max(len(fields), named) if is_paper or len(names) == 1 else len(fields)
    return Fit(is_log or is_history or is_paper, known)


def shape(setting: Setting) -> Shape:
    def is_row(members: dict[str, Any]) -> bool:
        by_path = dict(paths(members))
        values = [value for value in by_path.values() if isinstance(value, str)]
        return bool(
            log.record_type(members.get("type", ""))
            or history.layout(history.named(by_path, setting))
            or any(map(history.holds_both_hands, values))
        )

    def is_part(members: dict[str, Any]) -> bool:
        names = [path for path, _ in paths(members)]
        return "amount" in history.named(names, setting) or any(map(words.staked_on, names))

    def is_cell(name: str) -> bool:
        return bool(history.named([name], setting) & {"player", "banker", "cards"})

    def array_name(name: str) -> str:
        return "bets" if key(name) in section("around")["bets"] else name

    return Shape(is_row, is_part, is_cell, array_name)
