"""`Visit`: one request for a page, as the function of its screen sees it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, lru_cache
from itertools import islice
from secrets import token_hex
from typing import Any, Generic, Literal, NamedTuple, TypeVar, cast
from urllib.parse import quote_plus, urlencode

from cli.actions.verifications import Verification, kept_in, standing_failures
from cli.server.workbench.badges import open_counts
from cli.server.workbench.forms import Field, Form, Typed
from cli.server.workbench.messages import PageRequest, PageResponse
from cli.server.workbench.suggestions import Suggestions
from cli.server.workbench.templating import render
from cli.server.workbench.wording import PAGES
from cli.server.workbench.words import OF_CHIP_SETS
from ledger import Ledger, Refusal, Session
from ledger.acts import ACTS
from ledger.admin.sessions import BrowserSessions
from ledger.aggregates.access import User
from ledger.errors import BadRecord
from ledger.messages import PLAIN, Wording
from ledger.policy import Permission
from ledger.values.days import add_days, days_of_month
from projections import Report
from projections.books.as_of import AsOf, ledger_as_of, position_at
from projections.books.index import Index
from projections.books.period import Period
from projections.books.snapshot import has_chip_sets
from projections.compliance.thresholds import Thresholds
from projections.reports import DECLARATIONS, REPORTS, open_report_at, report_at
from projections.reports.declaration import LogReading
from projections.reports.query import Query
from projections.reports.sheet import ListedRows
from projections.views.storage import View

T = TypeVar("T")
PERIOD = "day", "month", "from", "to", "period"
IDS = "id", "patron", "table", "dealer", "shoe", "staff", "program"
RECENT_DAYS = 31
ROWS_A_PAGE, CAUSES_A_PAGE = 100, 25
# A page's links name the same few days and tables again and again.
_quoted = lru_cache(maxsize=1024)(quote_plus)


class Screen(NamedTuple):
    path: str
    show: Callable[["Visit"], PageResponse]
    permissions: tuple[Permission, ...]
    """A user needs one of these. With none, the screen needs no session."""
    takes: tuple[str, ...] = ()
    """The parameters that a link to it carries over."""
    methods: tuple[str, ...] = ("GET",)
    seconds: int | None = None
    """For a long job, which has workers of its own: how long it may take."""

    @property
    def is_confidential(self) -> bool:
        """The server's log must not show whom compliance looked at, or what it did."""
        return self.permissions in ((Permission.COMPLY,), (Permission.READ_CASH,))

    @property
    def takes_large_files(self) -> bool:
        return self.path in ("/import", "/compliance/answer")


def at_one_position(show: Callable[["Visit"], PageResponse]) -> Callable[["Visit"], PageResponse]:
    """For a screen that only reads, and asks for several reports."""

    def shown(visit: Visit) -> PageResponse:
        with visit.as_of():
            return show(visit)

    return shown


class Paged(NamedTuple, Generic[T]):
    items: list[T]
    first: int
    """The number of its first item, from 1."""
    total: int | None
    before: str | None
    after: str | None


class Visit:
    def __init__(self, ledger: Ledger, request: PageRequest, screens: Mapping[str, Screen]) -> None:
        self.ledger, self.request, self._screens = ledger, request, screens
        self.calendar, self.is_post = ledger.calendar, request.method == "POST"
        self.sessions = BrowserSessions(ledger, request.settings.idle)
        self.account: User | None = None
        self.notice = ""
        self.before_acting: Callable[[], None] = lambda: None
        self._as_of: AsOf | None = None
        taken = self._takes(request.path)
        self._carried = {name: self.asked(name) for name in taken if self.asked(name)}

    @property
    def user(self) -> str:
        return self.account.id if self.account else ""

    @property
    def roles(self) -> frozenset[str]:
        return self.account.roles if self.account else frozenset()

    def may(self, permission: Permission) -> bool:
        return permission.is_held_by(self.roles)

    def may_do(self, act: str) -> bool:
        """Whether an act is offered to this user. The ledger has the last word."""
        return any(map(self.may, ACTS[act].act.permissions))

    def may_decide(self, needs: Iterable[str]) -> bool:
        """Whether this user has one of the roles that a row of `report approvals` lists."""
        return not self.roles.isdisjoint(needs)

    def signer(self, password: str, *, expired: bool = False) -> Session:
        try:
            session = Session.sign_in(
                self.ledger, self.user, password, expired=expired, address=self.request.client
            )
        except Refusal as refusal:
            if refusal.code == "wrong-password":
                raise Refusal(
                    refusal.code, "that is not your password", "type it again", field="password"
                ) from None
            raise
        self.before_acting()
        return session

    def refuse_repeated_parameters(self) -> None:
        """Only the form of an act takes lists from its address, such as several findings."""
        if self.request.path.startswith("/acts/"):
            return
        for name in self.request.query:
            if len(self.request.query.getlist(name)) > 1:
                raise BadRecord(
                    "bad-option", "the address gives {name:quoted} twice", "give it once", name=name
                )

    def asked(self, name: str) -> str:
        """A parameter of the address. An id keeps its spaces, which may tell it from another."""
        text = self.request.query.get(name, "").replace("\0", "\ufffd")
        return text if name in IDS and text.strip() else text.strip()

    # What the page is about.

    @cached_property
    def position(self) -> int:
        """Everything on a page is as of this one position."""
        # On a busy floor, the requests that waited while the index was advanced share that work.
        indexed = View(self.ledger.database, Index.name).position()
        present = indexed if 0 < self.request.arrived_at <= indexed else None
        return position_at(self.ledger, self._carried.get("as_of", present))

    @property
    def is_past(self) -> bool:
        return "as_of" in self._carried

    @property
    def has_past(self) -> bool:
        """Whether this screen can be shown as of an earlier position."""
        return "as_of" in self._takes(self.request.path) and not self.is_post

    def forget_the_past(self) -> None:
        """For the page that says why `as_of` cannot be used."""
        self._carried.pop("as_of", None)

    @cached_property
    def known_at(self) -> str:
        """When the last event of a page of the past was recorded, on the property's clock."""
        [last] = self.ledger.reader.at([max(self.position, 1)])
        return self.calendar.local(last.recorded_at)

    @cached_property
    def today(self) -> str:
        return self.calendar.resolve(self.known_at)[1] if self.is_past else self.calendar.today()

    @cached_property
    def day(self) -> str:
        """For a screen of one day."""
        return Query.of({"day": self.asked("day") or self.today}, self.calendar).period()[0] or ""

    @cached_property
    def period(self) -> Period:
        """For a screen of any period. Unless one is asked for, it is the last month or so."""
        given = {name: self.asked(name) for name in PERIOD if self.asked(name)}
        if given.pop("period", None) == "all" or given:
            return Query.of(given, self.calendar).period()
        return Period(add_days(self.today, 1 - RECENT_DAYS), None)

    def default_to_all_days(self) -> None:
        """For a screen of what waits, which must not hide the oldest."""
        if not any(map(self.asked, PERIOD)):
            self.period = Period()

    @property
    def scope(self) -> dict[str, str | None]:
        """The period and the table, as the options of a report."""
        return {
            "since": self.period[0],
            "until": self.period[1],
            "table": self.asked("table") or None,
        }

    @property
    def wording(self) -> Wording:
        """That of its reports. One that is saved as a file is the same as the command's."""
        return PLAIN if self.asked("format") else PAGES

    def report(self, name: str, **options: object) -> Report:
        if isinstance(kind := DECLARATIONS.get(name), LogReading):
            return kind.read(
                self.ledger, roles=self.roles, wording=self.wording, as_of=self.position, **options
            )
        with self.as_of() as as_of:
            return report_at(as_of, name, **options)

    def listing(self, name: str, **options: object) -> Report:
        """Like `report`, but it reads only the rows that are shown. It needs `at_one_position`."""
        if name not in REPORTS:
            return self.report(name, **options)
        if self._as_of is None:
            raise RuntimeError("a listing is read while the ledger is held at one position")
        return open_report_at(self._as_of, name, **options)

    @contextmanager
    def as_of(self) -> Iterator[AsOf]:
        """The reports that are asked inside this block share their work. Nothing can be written."""
        outer = self._as_of
        with nullcontext(outer) if outer else ledger_as_of(self.ledger, self.position) as as_of:
            self._as_of, as_of.roles, as_of.wording = as_of, self.roles, self.wording
            as_of.user, as_of.identity_key = self.user, self.request.settings.identity_key
            if not (outer or self.is_past):
                as_of.by_the_clock()
            try:
                yield as_of
            finally:
                self._as_of = outer

    @cached_property
    def tables(self) -> list[str]:
        with self.as_of() as as_of:
            return as_of.tables()

    @cached_property
    def has_chip_sets(self) -> bool:
        return has_chip_sets(self.ledger.reader.until(self.position))

    def is_under_fincen(self, day: str) -> bool:
        with self.as_of() as as_of:
            return Thresholds(as_of).is_under_fincen(day)

    def offered(self, names: Iterable[str]) -> list[str]:
        """Of some acts, reports or choices, those that this ledger has a use for."""
        return [name for name in names if name not in OF_CHIP_SETS or self.has_chip_sets]

    @cached_property
    def failed_checks(self) -> list[Verification]:
        return standing_failures(kept_in(self.ledger.database))

    @cached_property
    def suggestions(self) -> Suggestions:
        with self.as_of() as as_of:
            return Suggestions(as_of)

    @cached_property
    def open_counts(self) -> dict[str, int]:
        """How many items of each kind are on the user's To do list. The past has none."""
        if self.is_past:
            return {}
        with self.as_of() as as_of:
            return open_counts(as_of)

    # Links.

    def _takes(self, path: str) -> tuple[str, ...]:
        """An address with a variable part has that in its second place."""
        screen = self._screens.get(path) or self._variable_screens.get(path.split("/")[1])
        return screen.takes if screen else ()

    @cached_property
    def _variable_screens(self) -> dict[str, Screen]:
        """By the first part of their address."""
        screens = reversed(list(self._screens.values()))
        return {screen.path.split("/")[1]: screen for screen in screens if "/{" in screen.path}

    def may_open(self, path: str) -> bool:
        return any(map(self.may, self._screens[path].permissions))

    def url(self, path: str, /, anchor: str = "", **given: object) -> str:
        """An address with these parameters, and those of this page that its screen takes."""
        taken, has_period = self._takes(path), not given.keys().isdisjoint(PERIOD)
        carried = {
            name: value
            for name, value in self._carried.items()
            if name in taken and not (has_period and name in PERIOD)
        }
        parameters = {name: value for name, value in (carried | given).items() if value is not None}
        address = f"{path}?{urlencode(parameters, True, quote_via=_quoted)}" if parameters else path
        return f"{address}#{anchor}" if anchor else address

    def of_all_days(self, path: str) -> str:
        """The address of a screen of what is open, which this page's filters must not narrow."""
        return self.url(path, table=None, period=None)

    def here(self, **changes: object) -> str:
        """This page's address with some parameters changed. Its lists start again."""
        dropped = {"refresh", "done", "page", *changes}
        if not changes.keys().isdisjoint(PERIOD):
            dropped |= {*PERIOD}
        kept = [pair for pair in self.request.query.multi_items() if pair[0] not in dropped]
        given = [(name, value) for name, value in changes.items() if value is not None]
        return f"{self.request.path}?{urlencode([*kept, *given])}".rstrip("?")

    def step(self, day: str, days: int, unit: Literal["day", "month"] = "day") -> str:
        """The day or the month that is beside this one."""
        if unit == "day":
            return add_days(day, days)
        first, last = days_of_month(day[:7])
        return add_days(last if days > 0 else first, days)[:7]

    def paged(self, items: Iterable[T], size: int = ROWS_A_PAGE, key: str = "page") -> Paged[T]:
        """One page of a list, or of rows that are read only as far as they are needed."""
        text, total = self.asked(key), None
        if isinstance(items, ListedRows):
            total = items.count
        elif isinstance(items, Sequence):
            total = len(items)
        number = max(int(text), 1) if text.isascii() and text.isdigit() and len(text) < 8 else 1
        if total is not None:
            number = min(number, max(-(-total // size), 1))
        # One row more than is shown tells whether there is a next page.
        start, stop = (number - 1) * size, number * size + 1
        if isinstance(items, ListedRows):
            shown = cast(list[T], items.page(start, stop))
        else:
            shown = list(islice(items, start, stop))
        before = self.here(**{key: number - 1}) if number > 1 else None
        after = self.here(**{key: number + 1}) if shown[size:] else None
        return Paged(shown[:size], start + 1, total, before, after)

    # Answers.

    def form(self, fields: Sequence[Field], **initial: str | Sequence[str]) -> Form:
        """What was typed; or else a new form, filled in from `initial` and then the address."""
        if self.is_post or self.request.form:
            return Form(fields, self.request.form)
        pairs = [
            (name, value)
            for name, values in initial.items()
            if name not in self.request.query
            for value in ([values] if isinstance(values, str) else values)
        ]
        return Form(fields, Typed([*pairs, *self.request.query.multi_items()]))

    def page(self, template: str, /, status: int = 200, **context: Any) -> PageResponse:
        """A page that shows a form's faults has the status 422."""
        faulty = [form for form in context.values() if isinstance(form, Form) and form.faults]
        if faulty:
            context["refusal_code"] = faulty[0].code or "bad-record"
        body = render(template, visit=self, url=self.url, once=token_hex(12), **context)
        return PageResponse(body, 422 if faulty and status == 200 else status)

    def download(self, name: str, content: bytes, type: str = "text/plain") -> PageResponse:
        """`name` must hold nothing that a user typed."""
        saved = {"content-type": type, "content-disposition": f'attachment; filename="{name}"'}
        return PageResponse(content, headers=saved)

    def done(self, address: str, notice: str) -> PageResponse:
        return PageResponse(done=(address, notice))
