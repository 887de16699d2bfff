"""The certificate of a signed gaming day: who signed, for which figures, and what came after."""

from msgspec.structs import replace

from cli.render import Document
from cli.render.layout import with_only
from cli.render.text import readable
from ledger.events import streams
from ledger.events.office import DayClosed
from projections.books.as_of import AsOf
from projections.descriptions.controls import exceptions_to_dual_control
from projections.descriptions.sentences import signers
from projections.reports import report_at
from projections.reports.audit.matching import in_one_sentence, only_unmatched
from projections.reports.sheet import ReportRow

_SIGNATURE = {
    "proven": "Proven: it was made with the signer's own key.",
    "stated": "Stated: the record names its signers, and nothing proves that they signed.",
}
_DROP = """table opener fills credits closer cash_counted markers_issued markers_repaid
    free_items drop goodwill win hold statistical_drop statistical_hold commission status"""
_EXCEPTIONS = "code table expected actual message explanation"
_MATCHING = "table kind series number pit_amount cage_amount status differs_in"
_ADJUSTMENTS = "table recorded_at what win_before win_after who"


def certificate(as_of: AsOf, day: str) -> Document:
    """Refuses a day that is not signed."""
    as_of = as_of.for_a_file()
    drop, exceptions = (
        report_at(as_of, name, day=day, as_signed=True) for name in ("drop", "exceptions")
    )
    matching = report_at(as_of.earlier(drop.position), "matching", day=day)
    match, now = (
        in_one_sentence(r.rows) for r in (matching, report_at(as_of, "matching", day=day))
    )
    later = report_at(as_of, "adjustments", day=day)
    [state] = report_at(as_of, "days", day=day).rows
    unexplained = sum(not row["explained"] for row in exceptions.rows)
    facts = [
        ("sign-off", f"{drop.as_signed}."),
        *_earlier_sign_offs(as_of, day),
        ("signature", _SIGNATURE[state["signers"]]),
        (
            "figures",
            "They are as the ledger held them at the sign-off."
            if drop.rows
            else "The day had no table's play or money at the sign-off.",
        ),
        (
            "exceptions",
            f"{len(list(exceptions.rows))} at the sign-off, of which {unexplained} unexplained.",
        ),
        (
            "match_with_the_cage",
            match if match == now else f"{match} That has changed since. {now}",
        ),
        ("since_then", _since(state, as_of.position)),
        ("dual_control", exceptions_to_dual_control(as_of.reader)),
        ("to_check_it", f"pitledger report drop --day {day} --as-of {drop.position}"),
    ]
    unused = [key for key in ("free_items", "goodwill") if not drop.totals.get(key)]
    sections = [with_only(drop, " ".join(key for key in _DROP.split() if key not in unused))] + [
        with_only(report, keys)
        for report, keys in (
            (replace(only_unmatched(matching), notes=[]), _MATCHING),
            (exceptions, _EXCEPTIONS),
            (later, _ADJUSTMENTS),
        )
        if report.rows
    ]
    head = replace(drop, title=f"Certificate of gaming day {day}", notes=[], as_signed=None)
    if state["status"] == "changed":
        head.caution = " ".join(
            filter(
                None, ("Records have been entered for this day since it was signed.", head.caution)
            )
        )
    return Document(head, facts, sections)


def _earlier_sign_offs(as_of: AsOf, day: str) -> list[tuple[str, str]]:
    """A day that is signed again must not look as if it had never changed."""
    *earlier, _ = as_of.reader.in_streams([streams.sign_offs(day)])
    said = [
        f"By {' and '.join(event.signed.values())} at "
        f"{readable(as_of.ledger.calendar.local(event.at or event.recorded_at), 'time')} "
        f"({signers(event)}), at position {event.position}."
        for event in earlier
        if isinstance(event, DayClosed)
    ]
    if not said:
        return []
    return [
        ("earlier_sign-offs", " ".join([*said, "What changed after the first is listed below."]))
    ]


def _since(state: ReportRow, position: int) -> str:
    if not state["late_records"]:
        return f"No play or money has been entered or amended for it, up to position {position}."
    change = (
        f"changed its win by {readable(state['win_change'])}"
        if state["win_change"]
        else "left its win as it was"
    )
    if state["win_change"] is None:
        change = "left a table open, so that its win is not known"
    return f"Up to position {position}, {state['late_records']} later record(s) {change}."
