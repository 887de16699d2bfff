"""Groups the exceptions that one fault would account for."""

from collections import defaultdict
from collections.abc import Iterable

from projections.reports.sheet import ReportRow

# Every one of these at a table on a day is mended by the same act.
_MENDED_TOGETHER = ("no-opening", "late-entry", "quarantined", "closed-month")
# A wrong or missing amount behind one of these throws the table's win out by as much.
_THROW_WIN_OUT = (
    *("opener-mismatch", "request-mismatch", "open-request"),
    *("copy-mismatch", "no-cage-copy", "no-pit-copy"),
)
# A tray can have one of these for each of its chip sets, and one explanation answers them all.
_OF_EACH_SET = ("win-variance", "opener-mismatch", "uncounted-set")
# One of these leaves a table's win by the cards unknown.
_HIDE_PLAY = ("gap", "misdeal", "held", "no-opening")


def by_cause(rows: Iterable[ReportRow]) -> list[list[ReportRow]]:
    """Group rows of `exceptions`. A win variance comes last in its group, since it is the effect.

    It joins other findings only if they account for it to the cent, so that a short box cannot
    hide a skimmed tray.
    """
    groups: dict[object, list[ReportRow]] = defaultdict(list)
    at_table: dict[str | None, list[list[ReportRow]]] = defaultdict(list)
    for number, row in enumerate(rows):
        is_shared = row["code"] in _MENDED_TOGETHER
        name = (row["code"], row["position"]) if row["code"] in _OF_EACH_SET else number
        group = groups[(row["code"], row["day"], row["table"]) if is_shared else name]
        group.append(row)
        if row["code"] in ("cash-variance", *_THROW_WIN_OUT):
            at_table[row["table"]].append(group)
    for group in groups.values():
        variance = group[0] if len(group) == 1 else None
        if variance and variance["code"] == "win-variance":
            free = [other for other in at_table[variance["table"]] if len(other) == 1]
            if causes := _causes(variance, free):
                group[:0] = [cause.pop() for cause in causes]
    firsts = {
        (g[0]["table"], g[0]["day"]): g for g in groups.values() if g and g[0]["code"] in _HIDE_PLAY
    }
    for group in groups.values():
        is_effect = group and group[0]["code"] == "unreconciled"
        if is_effect and (cause := firsts.get((group[0]["table"], group[0]["day"]))):
            cause.append(group.pop())
    return [group for group in groups.values() if group]


def is_answered(cause: list[ReportRow]) -> bool:
    """Whether every finding of one cause is explained."""
    return all(row["explained"] for row in cause)


def _causes(variance: ReportRow, groups: list[list[ReportRow]]) -> list[list[ReportRow]]:
    """The groups, each of one finding, that account for a win variance."""
    if variance["amount"] is None:
        return []
    boxes = [g for g in groups if (g[0]["code"], g[0]["day"]) == ("cash-variance", variance["day"])]
    if sum(box["amount"] for [box] in boxes) == variance["amount"]:
        return boxes
    behind = set(variance["positions"])
    for group in groups:
        [row] = group
        is_related = row["day"] == variance["day"] or not behind.isdisjoint(row["positions"])
        is_as_large = abs(row["difference"] or 0) == abs(variance["amount"])
        if row["code"] in _THROW_WIN_OUT and is_related and is_as_large:
            return [group]
    return []
