"""One record: what it states, who sent and signed it, and what became of it."""

from collections.abc import Iterator

from cli.server.workbench.act_forms import desk_of
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import position_in
from cli.server.workbench.visit import Visit
from ledger import Refusal
from ledger.acting import pipeline
from ledger.acts import ACTS
from ledger.aggregates.act import permission_for
from ledger.events import Event, streams
from ledger.events.amendments import RecordVoided
from ledger.events.base import Ref
from ledger.events.cash import CageCash
from ledger.events.holds import HoldEnded, HoldReleased, RecordHeld
from ledger.policy import Permission
from projections.books.origins import origin_of
from projections.descriptions.sentences import record_type
from projections.reports.admin.approvals import proposals_about
from projections.reports.surveillance.lookups import event_at, record_of, trail_rows

_FATES = {"release": "released", "dismiss": "dismissed", "replace": "accepted since"}
_RELEASE = HoldReleased(Ref(""), "", {})


def record(visit: Visit) -> PageResponse:
    with visit.as_of() as as_of:
        event = event_at(as_of, position_in(visit))
        own, amendments = record_of(as_of, event)
        first = own[0]
        signatures = as_of.reader.at([first.proof, first.position - 1]) if first.proof else []
        [row], story = trail_rows(as_of, [event]), trail_rows(as_of, amendments)
        events, signed = trail_rows(as_of, own), trail_rows(as_of, signatures)
        day, table = as_of.place_of(event)
        waiting = proposals_about(as_of, first)
        origin, cause = origin_of(as_of, first), as_of.taken_back.cause_of(first.position)
        story += trail_rows(as_of, [cause] if cause else [])
    row |= {"day": day, "table": table}
    is_void = any(isinstance(one, RecordVoided) for one in amendments)
    ended = [record_type(one) or "replace" for one in amendments if isinstance(one, HoldEnded)]
    may_amend = not (visit.is_past or is_void or ended or cause)
    is_held = isinstance(first, RecordHeld) and not (ended or cause)
    type = record_type(first)
    if isinstance(event, RecordHeld):
        # Its sentence has these, in the words of the record that is held.
        row["data"] |= {"amount": None, "kind": None, "of": None}
    return visit.page(
        "record",
        row=row,
        type=type,
        first=first.position,
        events=visit.paged(events),
        amendments=story,
        signatures=signed,
        is_void=is_void,
        is_taken_back=cause is not None,
        origin=origin,
        may_undo=is_void and not (visit.is_past or cause) and _may(visit, "undo_void", first),
        waiting=waiting,
        hold=("held" if is_held else _FATES[ended[0]] if ended else None),
        may_answer=is_held and may_amend and visit.may(permission_for(_RELEASE, first)),
        is_play=not cause and event.stream.startswith((*streams.SHOES, streams.MISDRAWS)),
        fates=[act for act in _fates_of_payment(first) if may_amend and visit.may_do(act)],
        may_correct=may_amend and desk_of(visit).correctable(first),
        may_name_party=may_amend and _may(visit, "name_party", first, patron="any", role="agent"),
        may_void=may_amend and _may(visit, "void", first),
        another=ACTS[type].act
        if visit.notice and type in ACTS and visit.may(Permission.ENTER_PAPERWORK)
        else None,
    )


def _fates_of_payment(event: Event) -> Iterator[str]:
    """The acts that can follow a payment or a deposit at the cage."""
    if isinstance(event, CageCash) and event.kind in ("marker_payment", "deposit"):
        if event.paid_in == "check":
            yield "return_check"
        if event.kind == "marker_payment" and event.marker is None:
            yield "apply_payment"


def _may(visit: Visit, act: str, target: Event, **values: str) -> bool:
    """Whether the rules would now let this user propose it."""
    desk, of = desk_of(visit), {"id": target.record, "source": target.source}
    given = {"type": act, "of": of} | (values or {"reason": "any"})
    try:
        pipeline.check(desk, pipeline.prepare(desk, given))
    except Refusal:
        return False
    return True


def receipt(visit: Visit) -> PageResponse:
    with visit.as_of() as as_of:
        position = event_at(as_of, position_in(visit)).position
    return visit.download(f"receipt-{position}.txt", visit.ledger.prove(position).encode())
