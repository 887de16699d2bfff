"""What an officer can do next about a CTR, cash, a batch or an alert."""

from typing import NamedTuple

from cli.actions.ctr_readiness import LeftOut
from cli.server.workbench.visit import Visit
from projections.reports.sheet import ReportRow


class Step(NamedTuple):
    text: str
    address: str


def of_ctr(visit: Visit, row: ReportRow) -> list[Step]:
    url, day, patron, bsa_id = visit.url, row["day"], row["patron"], row["bsa_id"]
    if row["status"] == "withdrawn":
        return []
    if not patron:
        return of_unnamed_ctr(visit, day, None if row["positions"][1:] else row["positions"][0])
    if row["status"] == "filed":
        return [Step("Amend", url("/acts/amend_ctr", day=day, bsa_id=bsa_id))]
    filing = url("/acts/file_ctr", day=day, patron=patron, amends=bsa_id, part=row["part"])
    return [*_of_batched(row["status"]), Step("Record its filing", filing)]


def of_cash(visit: Visit, row: ReportRow) -> list[Step]:
    return [] if row["patron"] else _of_unnamed_cash(visit, row["position"])


def of_batch(visit: Visit, row: ReportRow) -> list[Step]:
    url, number, status, steps = visit.url, row["batch"], row["status"], []
    if number and status != "superseded":
        steps.append(Step("Save it", url("/batch/save", id=number)))
    sent, void = url("/batch/sent", id=number), _void(visit, row["position"])
    if status == "superseded":
        steps += [Step("Void it", void), Step("It has left already", sent)]
    elif status == "written":
        steps += [Step("Mark as sent", sent), Step("Void it", void)]
    elif status == "sent":
        steps += [*_of_batched(status), Step("Void it", void)]
    return steps


def _void(visit: Visit, position: int) -> str:
    return visit.url("/acts/void", of=position, day=None, table=None)


def of_alert(visit: Visit, row: ReportRow) -> list[Step]:
    steps = []
    if row["code"] in ("same-identity", "lookalike-ids"):
        first, second = row["patrons"][:2]
        steps.append(
            Step("Link them", visit.url("/acts/link_patron", patron=second, same_as=first))
        )
    if row["code"] == "lookalike-ids":
        differ = visit.url("/acts/distinguish_patrons", patron=second, other=first)
        steps.append(Step("They differ", differ))
    if row.get("status") != "in review":
        steps.append(Step("Take it up", visit.url("/case/take", alert=row["id"])))
    return steps


def of_ctr_to_do(visit: Visit, item: ReportRow) -> list[Step]:
    url, patron = visit.url, item["id"]
    if item["code"] == "superseded":
        return [Step("Void the batch", _void(visit, item["position"]))]
    if item["code"] == "proposed":
        return [_of_proposal(item["position"])]
    if not patron:
        return of_unnamed_ctr(visit, item["day"], item["position"])
    if item["code"] == "no identity":
        return [Step("Enter the identity", url("/identity/set", patron=patron))]
    if item["code"] == "conflicting":
        return [Step("Choose the identity", url("/identity", patron=patron))]
    if item["code"] == "unconfirmed":
        return [Step("Confirm the identity", url("/identity", patron=patron))]
    if steps := _of_batched(item["code"]):
        return steps
    if item["code"] == "faulted":
        steps.append(Step("Check the identity", url("/identity", patron=patron)))
    if visit.is_under_fincen(item["day"]):
        return [*steps, Step("Write a batch", "/compliance/batch")]
    return [Step("Record its filing", url("/acts/file_ctr", day=item["day"], patron=patron))]


def of_left_out(visit: Visit, left: LeftOut) -> list[Step]:
    url, cash = visit.url, left.ctr.cash
    if left.proposal:
        return [_of_proposal(left.proposal)]
    if not cash.patron:
        first, *others = cash.transactions
        return of_unnamed_ctr(visit, cash.day, None if others else first.position)
    steps = [Step(f"Identity of {id}", url("/identity", patron=id)) for id in left.ctr.people]
    alone = [moved.position for moved in cash.transactions if not moved.other]
    if left.lacks_agent and alone:
        steps.append(Step("Name a second person", f"/acts/name_party?of={alone[0]}"))
    if not visit.asked("patron"):
        steps.append(
            Step("File it alone", url("/compliance/batch", day=cash.day, patron=cash.patron))
        )
    return steps


def _of_proposal(position: int) -> Step:
    return Step("See the proposal", f"/approvals/{position}")


def _of_batched(status: str) -> list[Step]:
    if status == "written":
        return [Step("See its batch", "/compliance#batches")]
    return [Step("Record the answer", "/compliance/answer")] if status == "sent" else []


def of_unnamed_ctr(visit: Visit, day: str, only_cash: int | None) -> list[Step]:
    if only_cash:
        return _of_unnamed_cash(visit, only_cash)
    return [Step("Name each patron", visit.url("/reports/ctr", day=day, detail="true"))]


def _of_unnamed_cash(visit: Visit, position: int) -> list[Step]:
    return [
        Step("Name its patron", f"/acts/correct?of={position}&only=patron"),
        Step("File it as unknown", f"/acts/correct?of={position}&unknown=true&only=unknown"),
    ]
