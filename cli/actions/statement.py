"""The statement of a rebate programme, for its patron and its agent."""

from msgspec.structs import replace

from cli.render import Document
from cli.render.layout import with_only
from cli.render.text import readable
from projections.books.as_of import AsOf
from projections.books.programs import programs_in
from projections.descriptions.sentences import signers
from projections.reports import report_at
from projections.reports.accounting.programs import term_named
from projections.reports.sheet import ReportRow

_LINES = "day at patron tender bought returned turnover_to_date status record"
_CAUTIONS = {
    "open": "Not settled: the turnover includes the chips in hand, and the rebate may change.",
    "void": "The terms of this programme are void, so it earns no rebate.",
}


def statement(as_of: AsOf, name: str) -> Document:
    """It has none of the house's own figures, such as the expected win."""
    as_of = as_of.for_a_file()
    head, lines = (report_at(as_of, kind, program=name) for kind in ("programs", "rolling"))
    [program] = programs_in(as_of, [term_named(as_of, name).stream])
    row, settled = next(iter(head.rows), None), program.settled
    facts = [] if row is None else _terms(row)
    if row and row["basis"] == "loss":
        loss = (
            as_of.currency.decimal(settled.loss) if settled and settled.loss is not None else None
        )
        if settled and settled.by_the_books:
            then = report_at(as_of.earlier(settled.position), "programs", program=name)
            loss = next(iter(then.rows))["win"]
        loss = row["win"] if settled is None else loss
        said = "Not known" if loss is None else readable(loss) if loss > 0 else "None"
        facts.append(("net_loss", said))
    if row:
        facts.append(("rebate", "Not known" if row["rebate"] is None else readable(row["rebate"])))
    if settled:
        at = readable(as_of.calendar.local(settled.at or ""), "time")
        facts.append(
            (
                "settled",
                f"At {at}, by {' and '.join(settled.signed.values())} ({signers(settled)}). "
                f"The rebate went into the front money of {settled.patron}.",
            )
        )
        facts.append(("patron's_signature", "\n\n"))
        facts += [("agent's_signature", "\n\n")] if row and row["agent"] else []
    head = replace(head, title=f"Statement of programme {name}", notes=[], filters={})
    head.caution = _CAUTIONS.get(row["status"] if row else "void")
    return Document(head, facts, [with_only(lines, _LINES)])


def _terms(row: ReportRow) -> list[tuple[str, str]]:
    rate = row["rate"] and f"{row['rate']} of {row['basis']}"
    if row["least_turnover"]:
        rate += f", from a turnover of {readable(row['least_turnover'])}"
    facts = {
        "patron": row["patron"],
        "other_players": ", ".join(row["players"]),
        "agent": row["agent"],
        "opened": row["opened"],
        "rate": rate,
        "rolling_chips_bought": readable(row["bought"]),
        "rolling_chips_returned": readable(row["returned"]),
        "turnover": readable(row["turnover"]),
    }
    return [(name, text) for name, text in facts.items() if text]
