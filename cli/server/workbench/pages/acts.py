"""A person's act: its form, then a review of its effect, then their signature."""

from contextlib import suppress
from datetime import date
from hashlib import sha256
from typing import Any

from cli.render.answers import finding_name
from cli.server.workbench.act_forms import as_typed, boxes_of, desk_of
from cli.server.workbench.forms import PASSWORD, Field, Form, id_in
from cli.server.workbench.messages import PageResponse
from cli.server.workbench.pages.errors import as_position
from cli.server.workbench.pages.signing import act_at, after, procedure_form
from cli.server.workbench.sheets import Sheet
from cli.server.workbench.visit import Visit
from ledger import Outcome, Refusal
from ledger.acting import pipeline
from ledger.acting.desk import Desk
from ledger.acting.pipeline import AnySource, Prepared
from ledger.acting.reading import names_in
from ledger.acts import ACTS
from ledger.acts.audit import finding_named
from ledger.acts.declaration import Declared, Procedure, Values
from ledger.acts.links import LinkPatron
from ledger.errors import BadRecord
from ledger.events import Event
from ledger.messages import Message
from ledger.values.days import now
from projections.books.doubts import twin_of
from projections.books.early_dates import LONG_AGO
from projections.descriptions.sentences import named
from projections.reports.admin.approvals import proposals_about
from projections.reports.surveillance.lookups import event_at, other_counts, record_of, trail_rows
from projections.reports.visibility import may_see, target_of

_CHANGED = "the day changed while you were reading, so nothing was signed. This is how it is now"
_IS_ANOTHER = Field("is_another", "flag", title="This is another one, and not that record again")


def menu(visit: Visit) -> PageResponse:
    offered = {
        name: ACTS[name].act
        for name in visit.offered(ACTS)
        if ACTS[name].act.group and visit.may_do(name)
    }
    return visit.page("acts", acts=offered)


def act(visit: Visit) -> PageResponse:
    kind, desk = act_at(visit), desk_of(visit)
    if issubclass(kind, Procedure):
        return procedure_form(visit, kind, "/acts")
    type = pipeline.act_named(desk, kind.act_name()).act_name()
    linked = _linked(visit)
    given = {"record": named(linked).id, "source": named(linked).source} if linked else {}
    given |= {"import_id": number} if (number := visit.asked("import")) else {}
    ticked = {field.name: field.default for field in kind.fields() if field.default is True}
    initial = as_typed(ticked | kind.initial(desk, {"table": visit.asked("table")}))
    form = visit.form([], **{"at": _usual_time(visit, type)} | initial, **given)
    target = _target(visit, desk, form)
    form.fields = boxes_of(kind.asked(desk, {"of": target, **_ids(visit, form)}))
    if only := visit.asked("only"):
        form.fields = [f for f in form.fields if f.required or f.name in (only, "source")]
    if type == "explain":
        form.fields.append(Field("finding", "hidden"))
    if visit.is_post and visit.request.form.get("step") != "edit":
        with form.marking():
            prepared = form.read_by(lambda typed: _prepared(visit, desk, kind, typed))
            return _review_or_sign(visit, desk, form, prepared)
    return show_form(visit, kind, form, target)


def show_form(
    visit: Visit, kind: type[Declared], form: Form, target: Event | None = None
) -> PageResponse:
    story, boxes, waiting, desk = [], [], [], desk_of(visit)
    if target:
        with visit.as_of() as as_of:
            story = trail_rows(as_of, [target, *record_of(as_of, target)[1]])
            boxes = trail_rows(as_of, other_counts(as_of, target))
            waiting = proposals_about(as_of, target)
    return visit.page(
        "act",
        type=kind.act_name(),
        act=kind.act,
        address=kind.address(),
        form=form,
        introduction=kind.introduction(desk, {}),
        compared=kind is LinkPatron and desk.linking.comparison(**_ids(visit, form)),
        story=story,
        boxes=boxes,
        waiting=waiting,
        findings=_findings(visit, form) if kind.act_name() == "explain" else [],
    )


def _ids(visit: Visit, form: Form) -> dict[str, str]:
    """The two ids of a link, as they were typed or as the address gives them."""
    ids = {name: form.typed.get(name, "") for name in ("patron", "same_as")}
    return {name: id_in(id.strip()) if visit.request.form else id for name, id in ids.items()}


def _usual_time(visit: Visit, type: str) -> str:
    """For another day's paperwork only the date is offered, so that the time has to be typed."""
    if type != "count" and visit.day != visit.today:
        return f"{visit.day} "
    return visit.calendar.local(now())[:19].replace("T", " ")


def _linked(visit: Visit) -> Event | None:
    """The record that the link to this form gave by its position, or the one which that amends."""
    if not (position := visit.asked("of") or visit.request.form.get("of")):
        return None
    with visit.as_of() as as_of:
        event = event_at(as_of, as_position(position))
        return target_of(as_of.reader, event) or event


def _reference(visit: Visit, record: str, source: str) -> AnySource | Values:
    """An empty box can mean a record with no source, and only the link can tell."""
    if source:
        return {"id": record, "source": source}
    linked = _linked(visit)
    if linked and named(linked).id == record:
        return {"id": record, "source": named(linked).source}
    return AnySource(record)


def _target(visit: Visit, desk: Desk, form: Form) -> Event | None:
    """The record that a form names, if it can be found and the user may see it."""
    record, source = (form.typed.get(name, "").strip() for name in ("record", "source"))
    if not record:
        return None
    with suppress(Refusal):
        reference = _reference(visit, record, source)
        if isinstance(reference, AnySource):
            reference = pipeline.resolved(desk, reference)
        if first := desk.record(reference):
            with visit.as_of() as as_of:
                return event_at(as_of, first.position)
    return None


def _chosen(boxes: list[str]) -> list[str]:
    """The names of the findings that were chosen. One box can stand for all of a cause."""
    return list(dict.fromkeys(names_in(",".join(boxes))))


def _findings(visit: Visit, form: Form) -> list[dict[str, Any]]:
    wanted, day = {*_chosen(form.typed.getlist("finding"))}, form.typed.get("day") or None
    rows = visit.report("exceptions", day=day, waiting=not day).rows if wanted else []
    return [row for row in rows if finding_name(row) in wanted]


def _prepared(visit: Visit, desk: Desk, kind: type[Declared], typed: Values) -> Prepared:
    record, source = typed.pop("record", None), typed.pop("source", "")
    typed.pop("of", None)
    for field in kind.fields():
        if field.is_target and record:
            typed[field.name] = _reference(visit, record, source)
        elif field.kind == "reference" and field.name in typed:
            id = typed[field.name]
            typed[field.name] = {"id": id, "source": source} if source else AnySource(id, True)
    if kind.act_name() == "explain":
        if not (names := _chosen(typed.pop("finding", []))):
            raise BadRecord("missing-field", "first choose an exception in the queue")
        first = finding_named(names[0])
        typed |= {
            "code": first.code,
            "position": first.position,
            "day": first.day,
            "also": names[1:],
        }
    # With an id that follows from the form, even an answer that was lost cannot double a record.
    id = f"{kind.act_name().replace('_', '-')}-{visit.request.form_id[:12]}"
    return pipeline.prepare(desk, {"type": kind.act_name(), "id": id, **typed}, is_typed=True)


def _review_or_sign(visit: Visit, desk: Desk, form: Form, prepared: Prepared) -> PageResponse:
    request, command = prepared
    assert command
    type = request.act_name()
    day = visit.report("drop", day=form.typed["day"].strip()) if type == "close_day" else None
    with visit.as_of() as as_of:
        twin = twin_of(as_of, command)

    def digest(cautions: list[Message]) -> str:
        """Of all that the signer must have read."""
        read = [*map(str, cautions)], day and list(day.rows)
        return sha256(ascii(read).encode()).hexdigest()

    signing = visit.form([_IS_ANOTHER, PASSWORD] if twin else [PASSWORD])
    if visit.request.form.get("step") == "sign":
        present = digest(pipeline.check(desk, prepared))
        with signing.marking():
            if visit.request.form.get("seen") != present:
                raise BadRecord("not-ready-to-sign", _CHANGED)
            values = signing.values()
            if twin and not values["is_another"]:
                fault, remedy = "this is already recorded", "tick the box only if it happened twice"
                raise BadRecord("already-exists", fault, remedy, field="is_another")
            signer = desk_of(visit, visit.signer(values["password"]))
            return _onward(visit, type, pipeline.perform(signer, prepared))
    preview = pipeline.preview(desk, prepared)
    falls_on = command.day if "at" in form.typed and type != "count" else None
    stated_day = form.typed.get("day", "").strip() if type in ("count", "open_table") else None
    return visit.page(
        "review",
        type=type,
        act=request.act,
        form=form,
        preview=preview,
        falls_on=falls_on,
        days_ago=_days_before(stated_day or falls_on, visit.today),
        twin=twin,
        is_new_table=bool(command.table)
        and type != "set_table"
        and command.table not in visit.tables,
        signing=signing,
        seen=digest(preview.cautions),
        day=day and Sheet(visit, day, without=("day", "signers")),
    )


def _days_before(day: str | None, today: str) -> int | None:
    """Only for a day so long ago that its year or its month may be mistyped."""
    with suppress(ValueError):
        age = date.fromisoformat(today) - date.fromisoformat(day or today)
        return age.days if age > LONG_AGO else None
    return None


def _onward(visit: Visit, type: str, outcome: Outcome) -> PageResponse:
    day = visit.request.form.get("day", "").strip() or None
    if type == "close_day":
        return after(visit, outcome, visit.url("/day", day=day), "The day is signed off.")
    if type == "explain":
        queue = visit.url("/exceptions", day=day)
        return after(visit, outcome, queue, "Your explanation is recorded.")
    if month := visit.request.form.get("month", "").strip():
        return after(visit, outcome, visit.url("/month", month=month), "Signed and recorded.")
    reader = visit.ledger.reader
    if not all(may_see(reader, event, visit.roles) for event in reader.at([outcome.position or 0])):
        notice = f"Signed and recorded as {outcome.record}. From now on only compliance sees it."
        return visit.done("/acts", notice)
    return after(visit, outcome, f"/records/{outcome.position}", "Signed and recorded.")
