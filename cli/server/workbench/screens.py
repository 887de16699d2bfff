"""Every screen: its address, who may open it, and the parameters that carry over to it."""

from cli.server import limits
from cli.server.workbench.pages import (
    acts,
    approvals,
    cases,
    compliance,
    days,
    errors,
    evidence,
    exceptions,
    floor,
    identities,
    importing,
    month_end,
    protection,
    records,
    registers,
    replay,
    reports,
    round_evidence,
    search,
    sign_in,
    tokens,
    users,
)
from cli.server.workbench.visit import PERIOD, Screen
from projections.reports.visibility import EVERYONE, INVESTIGATORS, READERS

NOT_FOUND = "/not-found"
_PAST = ("as_of",)
_DAY = "day", *_PAST
_ANY = *PERIOD, "table", *_PAST
_FORM, _POST, _LONG = ("GET", "POST"), ("POST",), limits.REPORT_SECONDS
_ACTING, _COMPLIANCE, _ADMIN = ("clerk", "auditor", "compliance"), ("compliance",), ("admin",)
_VERIFYING = *INVESTIGATORS, "admin"

SCREENS = {
    screen.path: screen
    for screen in (
        Screen("/sign-in", sign_in.sign_in, (), (), _FORM),
        Screen("/enrol", sign_in.enrol, (), (), _FORM),
        Screen("/sign-out", sign_in.sign_out, EVERYONE, (), _POST),
        Screen("/password", sign_in.change_password, EVERYONE, (), _FORM),
        Screen(NOT_FOUND, errors.not_found, EVERYONE),
        Screen("/", floor.floor, EVERYONE, _DAY),
        Screen("/trends", floor.trends, READERS, _DAY),
        Screen("/days", days.calendar, READERS, ("month", *_DAY)),
        Screen("/day", days.audit, READERS, _DAY),
        Screen("/table", days.worksheet, READERS, ("table", *_DAY)),
        Screen("/exceptions", exceptions.queue, READERS, _ANY),
        Screen("/month", month_end.month, READERS, ("month", *_DAY), _FORM, _LONG),
        Screen("/month/blank", month_end.blank, READERS),
        Screen("/certificate", month_end.of_day, READERS, _DAY),
        Screen("/acts", acts.menu, _ACTING, ("day", "table")),
        Screen("/acts/{type}", acts.act, _ACTING, ("day", "table"), _FORM),
        Screen("/approvals", approvals.inbox, EVERYONE, _PAST, _FORM),
        Screen("/approvals/{position}", approvals.proposal, EVERYONE, (), _FORM),
        Screen("/records/{position}", records.record, READERS, _PAST),
        Screen("/records/{position}/receipt", records.receipt, _COMPLIANCE),
        Screen("/replay", replay.find, READERS, ("table", "period", *_DAY)),
        Screen("/rounds/{position}", replay.round, READERS, _PAST),
        Screen("/evidence-file/{position}", round_evidence.offer, INVESTIGATORS),
        Screen("/protection", protection.leads, INVESTIGATORS, _ANY, seconds=_LONG),
        Screen("/patrons", registers.patrons, READERS, _ANY),
        Screen("/patron", registers.patron, READERS, (*PERIOD, *_PAST)),
        Screen("/markers", registers.markers, READERS, _ANY),
        Screen("/marker", registers.marker, READERS, _PAST),
        Screen("/slips", registers.slips, READERS, _ANY),
        Screen("/search", search.results, READERS, _DAY),
        Screen("/import", importing.upload, ("clerk",), (), _FORM, _LONG),
        Screen("/import/blank", importing.blank, ("clerk",)),
        Screen("/reports", reports.menu, EVERYONE, _ANY),
        Screen("/reports/{name}", reports.report, EVERYONE, _ANY, seconds=_LONG),
        Screen("/compliance", compliance.overview, _COMPLIANCE, _ANY),
        Screen(
            "/compliance/batch", compliance.batch, _COMPLIANCE, (*PERIOD, "table"), _FORM, _LONG
        ),
        Screen("/compliance/answer", compliance.answer, _COMPLIANCE, (), _FORM, _LONG),
        Screen("/compliance/find", identities.find, _COMPLIANCE, (), _FORM),
        Screen("/compliance/patron", identities.patrons_file, _COMPLIANCE, (*PERIOD, *_PAST)),
        Screen("/cases", cases.overview, _COMPLIANCE, (*PERIOD, *_PAST)),
        Screen("/case", cases.case, _COMPLIANCE, _PAST),
        Screen("/case/{step}", cases.step, _COMPLIANCE, (), _FORM),
        Screen("/identity", identities.identity, _COMPLIANCE),
        Screen("/identity/{action}", identities.change, _COMPLIANCE, (), _FORM),
        Screen("/evidence", evidence.overview, EVERYONE),
        Screen("/evidence/checkpoint", evidence.checkpoint, EVERYONE),
        Screen("/evidence/verify", evidence.verify, _VERIFYING, (), _POST, limits.VERIFY_SECONDS),
        Screen("/users", users.overview, _ADMIN),
        Screen("/users/{action}", users.change, _ADMIN, (), _FORM),
        Screen("/tokens/create", tokens.create, _ADMIN, (), _FORM),
        Screen("/tokens/revoke", tokens.revoke, _ADMIN, (), _FORM),
    )
}
