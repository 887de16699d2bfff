"""Reads and checks a whole file of patrons' details, so that all or none can be stored."""

from cli.readers import Options, Unreadable
from cli.readers.records.patrons import PatronRow, read_patrons
from cli.readers.remarks import Caution
from ledger.identities import PatronIdentity, Vault
from ledger.messages import Message
from projections.descriptions.sentences import some

_PASSED_OVER = {
    "company": "beside a person's name, it is taken for their employer",
    "gender": "a CTR has only female and male",
    "email": "it is not one address",
}


def _fits(name: str, details: dict[str, str]) -> bool:
    if name == "company":
        return details.keys().isdisjoint(("last_name", "first_name"))
    return not PatronIdentity().checked({name: details[name]})[1]


class Roster:
    """If it has `faults`, none of its `changes` may be stored."""

    def __init__(self, vault: Vault, file: str, options: Options) -> None:
        self.changes: dict[str, dict[str, str]] = {}
        self.faults: list[tuple[int, Message]] = []
        self.warnings: list[Message] = []
        self._vault = vault
        self._of_people: dict[str, PatronIdentity] = {}
        rows = []
        try:
            for item in read_patrons(file, options):
                if isinstance(item, Caution):
                    self.warnings.append(item.text)
                elif isinstance(item, PatronRow):
                    rows.append(item)
        except Unreadable as fault:
            self.faults.append((fault.line, fault.text))
        self._pass_over(rows)
        kept_under = vault.rows_for(row.patron or "?" for row in rows)
        for row in rows:
            self._add(row, kept_under[row.patron or "?"])
        self.faults.sort(key=lambda fault: fault[0])

    def _pass_over(self, rows: list[PatronRow]) -> None:
        """Leave out the cells that a filing does not need and cannot take."""
        for name, why in _PASSED_OVER.items():
            unfit = [row for row in rows if name in row.details and not _fits(name, row.details)]
            for row in unfit:
                del row.details[name]
            if unfit:
                said = "<field {name}> is not read in line {lines}: {why}"
                lines = some([row.line for row in unfit])
                self.warnings.append(Message(said, name=name, lines=lines, why=why))

    def _add(self, row: PatronRow, kept_under: str) -> None:
        details = row.details if kept_under == (row.patron or "?") else self._new_in(row)
        faults = [
            refusal.text for refusal in (*row.faults, *self._vault.faults(kept_under, details))
        ]
        if row.patron and self.changes.setdefault(row.patron, details) != details:
            other = "an earlier row gives {patron} other details; keep one"
            faults.append(Message(other, patron=row.patron))
        elif row.patron and not faults and not self._agrees(kept_under, details):
            other = (
                "an earlier row gives other details for an id that is linked to {patron}; keep one"
            )
            faults.append(Message(other, patron=row.patron))
        self.faults += [(row.line, fault) for fault in faults]

    def _new_in(self, row: PatronRow) -> dict[str, str]:
        """A roster goes on listing the details that a link set aside. They are no change."""
        aside = self._vault.unlogged([row.patron]).get(row.patron)
        if aside is None:
            return row.details
        typed, faults = aside.checked(row.details)
        changed = typed.differences(aside) + [fault.field or "" for fault in faults]
        return {name: value for name, value in row.details.items() if name in changed}

    def _agrees(self, kept_under: str, details: dict[str, str]) -> bool:
        """Whether these details only add to those that the file has given for the same person."""
        earlier = self._of_people.get(kept_under, PatronIdentity())
        self._of_people[kept_under] = both = earlier.checked(details)[0]
        return not any(getattr(earlier, name) for name in both.differences(earlier))
