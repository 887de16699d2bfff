"""Every screen: its address, who may open it, and the parameters that carry over to it."""

from cli.server import limits
from cli.server.workbench.pages import (
    acts,
    approvals,
    batches,
    cases,
    compliance,
    days,
    errors,
    evidence,
    exceptions,
    floor,
    identities,
    imported,
    importing,
    month_end,
    programs,
    protection,
    records,
    registers,
    replay,
    reports,
    round_evidence,
    search,
    sign_in,
    tables,
    todo,
    tokens,
    users,
    win,
)
from cli.server.workbench.visit import PERIOD, Screen
from ledger.acts import ACTS
from ledger.policy import Permission

NOT_FOUND = "/not-found"
_PAST = ("as_of",)
_DAY = "day", *_PAST
_ANY = *PERIOD, "table", *_PAST
_FORM, _POST, _LONG = ("GET", "POST"), ("POST",), limits.REPORT_SECONDS
_SIGNED_IN, _ACCESS = (Permission.SIGN_IN,), (Permission.READ_ACCESS,)
_BOOKS, _CASH = (Permission.READ_BOOKS,), (Permission.READ_CASH,)
_INVESTIGATING, _VERIFYING = (Permission.INVESTIGATE,), (Permission.VERIFY,)
_PAPERWORK, _COMPLIANCE = (Permission.ENTER_PAPERWORK,), (Permission.COMPLY,)
_ADMIN = (Permission.ADMINISTER,)
_ACTING = tuple(dict.fromkeys(kind.act.permission for kind in ACTS.values() if kind.act.group))

SCREENS = {
    screen.path: screen
    for screen in (
        Screen("/sign-in", sign_in.sign_in, (), (), _FORM),
        Screen("/enrol", sign_in.enrol, (), (), _FORM),
        Screen("/sign-out", sign_in.sign_out, _SIGNED_IN, (), _POST),
        Screen("/password", sign_in.change_password, _SIGNED_IN, (), _FORM),
        Screen(NOT_FOUND, errors.not_found, _SIGNED_IN),
        Screen("/todo", todo.todo, _SIGNED_IN, _PAST),
        Screen("/", floor.floor, _SIGNED_IN, _DAY),
        Screen("/trends", floor.trends, _BOOKS, _DAY),
        Screen("/win", win.explained, _BOOKS, _ANY, seconds=_LONG),
        Screen("/days", days.calendar, _BOOKS, ("month", *_DAY)),
        Screen("/day", days.audit, _BOOKS, _DAY),
        Screen("/table", days.worksheet, _BOOKS, ("table", *_DAY)),
        Screen("/exceptions", exceptions.queue, _BOOKS, _ANY),
        Screen("/month", month_end.month, _BOOKS, ("month", *_DAY), _FORM, _LONG),
        Screen("/month/post", month_end.post, (Permission.AUDIT,), (), _POST, _LONG),
        Screen("/month/chart", month_end.chart, _BOOKS, _PAST, _FORM),
        Screen("/month/blank", month_end.blank, _BOOKS),
        Screen("/certificate", month_end.of_day, _BOOKS, _DAY),
        Screen("/acts", acts.menu, _ACTING, ("day", "table")),
        Screen("/acts/{type}", acts.act, _SIGNED_IN, ("day", "table"), _FORM),
        Screen("/approvals", approvals.inbox, _ACCESS, _PAST, _FORM),
        Screen("/approvals/{position}", approvals.proposal, _ACCESS, (), _FORM),
        Screen("/records/{position}", records.record, _BOOKS, _PAST),
        Screen("/records/{position}/receipt", records.receipt, _CASH),
        Screen("/replay", replay.find, _BOOKS, ("table", "period", *_DAY)),
        Screen("/rounds/{position}", replay.round, _BOOKS, _PAST),
        Screen("/evidence-file/{position}", round_evidence.offer, _INVESTIGATING),
        Screen("/protection", protection.leads, _INVESTIGATING, _ANY, seconds=_LONG),
        Screen("/tables", tables.register, _BOOKS, _PAST, _FORM),
        Screen("/patrons", registers.patrons, _BOOKS, _ANY),
        Screen("/patron", registers.patron, _BOOKS, (*PERIOD, *_PAST)),
        Screen("/markers", registers.markers, _BOOKS, _ANY),
        Screen("/marker", registers.marker, _BOOKS, _PAST),
        Screen("/programs", programs.programs, _BOOKS, (*PERIOD, *_PAST)),
        Screen("/program", programs.program, _BOOKS, _PAST),
        Screen("/slips", registers.slips, _BOOKS, _ANY),
        Screen("/search", search.results, _BOOKS, _DAY),
        Screen("/import", importing.upload, _PAPERWORK, (), _FORM, _LONG),
        Screen("/import/blank", importing.blank, _PAPERWORK),
        Screen("/imports/{position}", imported.one_import, _BOOKS, _PAST),
        Screen("/reports", reports.menu, _ACCESS, _ANY),
        Screen("/reports/{name}", reports.report, _ACCESS, _ANY, seconds=_LONG),
        Screen("/compliance", compliance.overview, _COMPLIANCE, _ANY),
        Screen("/compliance/batch", batches.write, _COMPLIANCE, (*PERIOD, "table"), _FORM, _LONG),
        Screen("/compliance/answer", batches.answer, _COMPLIANCE, (), _FORM, _LONG),
        Screen("/batch/{step}", batches.step, _COMPLIANCE, (), _FORM, _LONG),
        Screen("/compliance/find", identities.find, _COMPLIANCE, (), _FORM),
        Screen("/compliance/patron", identities.patrons_file, _COMPLIANCE, (*PERIOD, *_PAST)),
        Screen("/cases", cases.overview, _COMPLIANCE, (*PERIOD, *_PAST)),
        Screen("/case", cases.case, _COMPLIANCE, _PAST),
        Screen("/case/{step}", cases.step, _COMPLIANCE, (), _FORM),
        Screen("/identity", identities.identity, _COMPLIANCE),
        Screen("/identity/{action}", identities.change, _COMPLIANCE, (), _FORM),
        Screen("/evidence", evidence.overview, _ACCESS),
        Screen("/evidence/checkpoint", evidence.checkpoint, _ACCESS),
        Screen("/evidence/verify", evidence.verify, _VERIFYING, (), _POST, limits.VERIFY_SECONDS),
        Screen("/users", users.overview, _ADMIN),
        Screen("/users/{action}", users.change, _ADMIN, (), _FORM),
        Screen("/tokens/create", tokens.create, _ADMIN, (), _FORM),
        Screen("/tokens/revoke", tokens.revoke, _ADMIN, (), _FORM),
    )
}
