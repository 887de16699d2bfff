"""Builds the casino of `make serve`: its past, with the office's work, and then its live play."""

import csv
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from secrets import choice
from threading import Event
from typing import Any

import projections
from cli.actions.demo_cage import DemoCage
from cli.simulator.casino import Casino, local
from cli.simulator.identities import FILER, made_up
from cli.simulator.table import Record
from ledger import Actor, Ledger, Refusal, Session, Unavailable, Users
from ledger.identities import Vault
from ledger.values.days import elapsed, instant, now, simulated_time

USERS = (
    *("auditor", "auditor2", "clerk", "compliance", "compliance2"),
    *("surveillance", "viewer", "admin", "admin2"),
)
"""Each is named after its role. The second administrator turns dual control on, so comes last."""
_SENDER = "floor"
_EXPLANATIONS = {
    "cash-variance": "Recounted with the same result; passed to surveillance",
    "win-variance": "Passed to surveillance",
    "missing-signature": "The guard signed the cage's copy",
    "void-round": "Seen on camera: no card had left the shoe",
}


def _password() -> str:
    return "-".join(
        "".join(choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in "1234") for _ in "123"
    )


def _instant(record: Record) -> str:
    return f"{record['at'][:19]}.000000Z"


class DemoCasino:
    """The ledger must be new, and have been created no later than `opened_at`."""

    def __init__(self, ledger: Ledger, today: date, days: int) -> None:
        self.ledger, self.today, self.casino = ledger, today, Casino(today, days)
        self.passwords = {user: _password() for user in USERS}
        self._records, self._cage = self.casino.records(), DemoCage(ledger)
        self._next = next(self._records, None)
        self._sessions: dict[str, Session] = {}

    @staticmethod
    def opened_at(today: date, days: int) -> str:
        return instant(local(today - timedelta(days + 1), 9))

    def build(self, paper: Path) -> None:
        """Record all up to now. A count that was not sent is written to `paper`, for a clerk."""
        with simulated_time(self.ledger.created.recorded_at):
            entries = [entry | {"at": now()} for entry in self.casino.register()]
            self.ledger.submit(entries, sender=_SENDER)
            users = Users(Actor(self.ledger, _SENDER))
            for user, password in self.passwords.items():
                users.add(user, [user.rstrip("2")], password)
            self.ledger.submit(FILER | {"at": now()}, sender=_SENDER)
        end = now()
        for at, work in sorted(self._office_work(), key=lambda job: job[0]):
            if at < end:
                self._play_until(at)
                with simulated_time(at):
                    work()
        self._play_until(end)
        self._identify(leave_out=1)
        Users(self._as("admin2")).add("trainee", ["clerk"])
        projections.catch_up(self.ledger)
        self._cage.take_feed()
        with paper.open("w", newline="") as file:
            sheet = csv.DictWriter(file, ("id", "type", "at", "table", "day", "shift", "amount"))
            sheet.writeheader()
            sheet.writerows(self.casino.unsent_counts)

    def go_on(self, stopped: Event) -> None:
        """Send each record when its time comes. Users' acts may well get some refused."""
        while self._next and not stopped.wait(elapsed(now(), _instant(self._next)).total_seconds()):
            try:
                self._send([self._next])
                self._cage.see(self._next)
                self._cage.send_copies()
            except Refusal:
                pass
            except Unavailable:
                stopped.wait(5)
                continue
            self._next = next(self._records, None)

    def _due(self, end: str) -> Iterator[Record]:
        while self._next and _instant(self._next) <= end:
            yield self._next
            self._next = next(self._records, None)

    def _play_until(self, end: str) -> None:
        """Each hour's records are recorded at its end, so that `as_of` finds a past."""
        for _, records in groupby(self._due(end), lambda record: record["at"][:13]):
            batch = list(self._cage.beside(records))
            with simulated_time(_instant(batch[-1])):
                self._send(batch)
                self._cage.send_copies()

    def _send(self, records: list[Record]) -> None:
        """The floor's system sends all but a programme's settlement, which two users sign."""
        for is_signed, run in groupby(records, lambda record: record["type"] == "settle_program"):
            if not is_signed:
                self.ledger.submit(list(run), sender=_SENDER)
            for record in run if is_signed else ():
                typed = {name: record[name] for name in ("type", "program", "at")}
                self._as("auditor2").approve(self._as("clerk").submit(typed).proposal or 0)

    def _office_work(self) -> Iterator[tuple[str, Callable[[], None]]]:
        for day in self.casino.days:
            age = (self.today - day).days
            # When, in hours after the day's midnight, and whether it has been done.
            for hours, work, is_done in (
                (34, self._audit, age > 2),
                (35, self._propose_the_right_fill, age == 2),
                (83, self._file_ctrs, age > 5),
                (87, self._find_the_money, age == 5),
            ):
                if is_done:
                    yield instant(local(day, hours)), partial(work, day.isoformat())

    def _as(self, user: str) -> Session:
        if user not in self._sessions:
            self._sessions[user] = Session.sign_in(self.ledger, user, self.passwords[user])
        return self._sessions[user]

    def _rows(self, report: str, **options: object) -> list[dict[str, Any]]:
        return list(projections.report(self.ledger, report, roles=None, **options).rows)

    def _audit(self, day: str) -> None:
        for row in self._rows("exceptions", day=day):
            finding = {"code": row["code"], "position": row["position"], "day": day}
            reason = _EXPLANATIONS.get(row["code"], "Looked into")
            self._as("auditor").submit({"type": "explain", "reason": reason} | finding)
        self._as("auditor").submit({"type": "close_day", "day": day})

    def _propose_the_right_fill(self, day: str) -> None:
        for row in self._rows("slips", day=day):
            if row["amount"] == 1000:
                fix = {"of": row["record"], "amount": "10000", "reason": "The slip says 10,000"}
                self._as("auditor2").submit({"type": "correct"} | fix)

    def _find_the_money(self, day: str) -> None:
        for row in self._rows("exceptions", day=day, code="cash-variance"):
            reason = "Five notes were found behind the box's slide"
            fix = {"of": row["record"], "amount": row["expected"], "reason": reason}
            proposed = self._as("auditor").submit({"type": "correct"} | fix)
            self._as("auditor2").approve(proposed.proposal or 0)

    def _identify(self, leave_out: int = 0, **period: object) -> None:
        """Put identities on file, but for those of the last few CTRs."""
        lacking = [row for row in self._rows("filings", **period) if row["identity"] == "missing"]
        patrons = {row["patron"] for row in lacking[: len(lacking) - leave_out]}
        patrons -= {row["patron"] for row in lacking[len(lacking) - leave_out :]}
        Vault(self.ledger, sender="user:compliance").set(made_up(patrons))

    def _file_ctrs(self, day: str) -> None:
        self._identify(day=day)
        for row in self._rows("filings", day=day):
            position = self.ledger.position
            bsa_id = f"31{position:012}"
            filing = {"day": day, "patron": row["patron"], "bsa_id": bsa_id, "position": position}
            filed = self._as("compliance").submit({"type": "file_ctr", **filing})
            self._as("compliance2").approve(filed.proposal or 0)
