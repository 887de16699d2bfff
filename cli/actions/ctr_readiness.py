"""Sorts the CTRs that wait into those that a batch can hold now, and those that it cannot."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from cli.render.fincen import Filing
from ledger import Unavailable
from ledger.aggregates.office import Links
from ledger.identities import PatronIdentity, Vault
from ledger.identities.fincen_errors import FilingError, Level, patron_errors
from ledger.identities.places import countries
from ledger.identities.status import IdentityStatus, statuses
from ledger.messages import ByInterface, Joined, Message, Text
from projections.compliance.cash_book import SIDES, positions_of, side_of
from projections.compliance.ctr import Ctr
from projections.descriptions.sentences import named

_MOST_DIGITS, _LEAST_DOLLARS, _MOST_PARTIES = 15, 10_001, 999
_IF_UNKNOWN = Message(
    ByInterface(
        "add details with <command patron set PATRON>, or file what cannot be had as unknown with "
        "<option allow_unknown>",
        page="enter the details, or tick <option allow_unknown> for what cannot be had",
    )
)
_IF_RIGHT = Message("a value that is right as it stands is filed with <option allow_warnings>")


class BatchChoices(NamedTuple):
    allow_unknown: bool = False
    """Missing details are marked unknown."""
    allow_warnings: bool = False
    """Values are filed even if FinCEN would answer them with a warning."""
    send_on: str | None = None


class LeftOut(NamedTuple):
    ctr: Ctr
    faults: list[Text]
    lacks_agent: bool = False
    proposal: int | None = None

    @property
    def text(self) -> Message:
        return Message("{who}: {faults}", who=who(self.ctr), faults=Joined("; ", [*self.faults]))


class Readiness:
    """`ready` is in the order of the CTRs. `notes` tell of what is filed though it is doubtful."""

    def __init__(self, vault: Vault, ctrs: list[Ctr], choices: BatchChoices, sent: str) -> None:
        self.ready: list[Filing] = []
        self.left_out: list[LeftOut] = []
        self.notes: list[Text] = []
        self._vault, self._choices, self._sent = vault, choices, sent
        self._rows, self._damaged = _open_rows(vault, ctrs)
        for ctr in ctrs:
            self._judge(ctr)

    def _judge(self, ctr: Ctr) -> None:
        if not ctr.cash.patron:
            self.left_out.append(LeftOut(ctr, [self._nameless(ctr)]))
            return
        people = {
            person: self._rows.get(status.under, PatronIdentity())
            for person, status in ctr.identities.items()
        }
        faults = [
            f for person, status in ctr.identities.items() for f in self._unusable(person, status)
        ]
        faults += self._of_another_person(ctr)
        gaps = [] if faults else list(_gaps(ctr, people))
        errors = list(_errors_of_cash(ctr, people, self._sent))
        for person, identity in people.items():
            for error in patron_errors(identity, ctr.cash.day):
                whose = "{error}" if person == ctr.cash.patron else "for {person}, {error}"
                errors.append(
                    error._replace(message=Message(whose, person=person, error=error.message))
                )
        if gaps and not self._choices.allow_unknown:
            faults += [*gaps, _IF_UNKNOWN]
        faults += [error.text for error in errors if error.level == "fatal"]
        warned = [error.text for error in errors if error.level == "warning"]
        if warned and not self._choices.allow_warnings:
            faults += [*warned, _IF_RIGHT]
        if faults:
            self.left_out.append(LeftOut(ctr, faults, bool(_companies_alone(ctr, people))))
            return
        self.ready.append(Filing(ctr, people))
        self.notes += [
            Message("Marked unknown, for {who}: {gap}.", who=who(ctr), gap=gap) for gap in gaps
        ]
        self.notes += [Message("Check {who}: {error}.", who=who(ctr), error=e.text) for e in errors]
        if ctr.filing and ctr.filing.to_correct:
            answered = "Check that what FinCEN faulted in {who} is mended: {errors}."
            faulted = Joined("; ", [*ctr.filing.errors])
            self.notes.append(Message(answered, who=who(ctr), errors=faulted))

    def _unusable(self, person: str, status: IdentityStatus) -> Iterator[Text]:
        if status.state == "conflicting":
            yield Message(
                "the linked ids {ids} have different identities; choose the right one"
                "<aside pitledger patron choose>",
                ids=Joined(" and ", [*status.rows]),
            )
        elif status.state == "unconfirmed":
            yield Message(
                "the identity of {id} was changed during a link that is void, and may hold the "
                "other id's details; mend it, and confirm it<aside pitledger patron choose>",
                id=status.under,
            )
        elif status.edition is not None and status.under not in self._rows:
            is_damaged = status.under in self._damaged
            damaged = "the identity of {patron} is damaged; use <command patron restore>"
            yield (
                Message(damaged, patron=person)
                if is_damaged
                else self._vault.absent(status.under).text
            )

    def _of_another_person(self, ctr: Ctr) -> Iterator[Text]:
        """After the void of a link, an amendment could report someone who is not reportable."""
        if not ctr.filing or ctr.is_over:
            return
        reader, patron = self._vault.ledger.reader.until(ctr.filing.basis), ctr.filing.patron
        filed = statuses(reader, reader.links(), [patron])[patron]
        if filed.edition is not None and filed.under not in self._links.aliases(patron):
            yield Message(
                "filing {bsa_id} names the person of {other}, by a link that is void, and {patron} "
                "needs no CTR; amend it to nothing on FinCEN's own form, and record that with "
                "<command ctr filed>",
                bsa_id=ctr.filing.bsa_id,
                other=filed.under,
                patron=patron,
            )

    @cached_property
    def _links(self) -> Links:
        return self._vault.ledger.reader.links()

    def _nameless(self, ctr: Ctr) -> Message:
        events = self._vault.ledger.reader.at([moved.position for moved in ctr.cash.transactions])
        return Message(
            ByInterface(
                "no patron is named in {records}; two officers <act correct> it with --patron ID, "
                "or with --unknown if nobody knows who it was",
                page="no patron is named in {records}; name one, or file it as unknown",
            ),
            records=[Message("record {id}", id=named(event).id) for event in events],
        )


def who(ctr: Ctr) -> str:
    return f"{ctr.cash.patron or 'Unnamed cash'} ({ctr.cash.day})"


def _open_rows(vault: Vault, ctrs: list[Ctr]) -> tuple[dict[str, PatronIdentity], set[str]]:
    """The identities, and the ids whose rows do not open. If none opens, the key is wrong."""
    every = (status for ctr in ctrs for status in ctr.identities.values())
    wanted = sorted({status.under for status in every if status.edition is not None})
    try:
        return (vault.unlogged(wanted) if wanted else {}), set()
    except Unavailable:
        rows, damaged = dict[str, PatronIdentity](), set[str]()
        for patron in wanted:
            try:
                rows |= vault.unlogged([patron])
            except Unavailable:
                damaged.add(patron)
        if not rows:
            raise
        return rows, damaged


def _gaps(ctr: Ctr, people: Mapping[str, PatronIdentity]) -> Iterator[Message]:
    """What would have to be marked unknown."""
    for person, status in ctr.identities.items():
        if status.edition is None and status.state != "unknown":
            erased = " (erased)" if status.state == "erased" else ""
            yield Message("{id} has no identity on file{erased}", id=person, erased=erased)
        elif status.edition is not None and (missing := people[person].missing()):
            details = [Message("<choice {name}>", name=name) for name in missing]
            yield Message("{id} lacks {details}", id=person, details=details)
    for id in _companies_alone(ctr, people):
        alone = "{id} is a company, so name who handled its cash with <command ctr party>"
        yield Message(alone, id=id)


def _companies_alone(ctr: Ctr, people: Mapping[str, PatronIdentity]) -> list[str]:
    """Those with cash that no person is said to have handled."""
    alone = (party.patron for party in ctr.parties if party.role is None)
    return [id for id in alone if people[id].company]


def _errors_of_cash(
    ctr: Ctr, people: Mapping[str, PatronIdentity], sent: str
) -> Iterator[FilingError]:
    def error(code: str, template: str, level: Level, **values: object) -> FilingError:
        at = ", ".join(map(str, positions_of(ctr.cash.transactions)))
        return FilingError(code, Message(template, events=f"event {at}", **values), level)

    if ctr.cash.day > sent:
        yield error("D3", "the cash is dated in the future; check {events}", "fatal")
    if len(ctr.parties) >= _MOST_PARTIES:
        yield error("C3", "it has more people than a CTR can name; file it by hand", "fatal")
    for party in ctr.parties:
        if party.role == "agent" and people[party.patron].company:
            fault = "{id} is a company, and only a person can handle cash; check {events}"
            yield error("item 2", fault, "fatal", id=party.patron)
    for foreign in ctr.foreign:
        if foreign.country not in countries():
            fault = (
                "its {currency} names no known <field country> that issued it; void that record, "
                "and enter it again with one ({events})"
            )
            code = "D24" if foreign.side == "in" else "D38"
            yield error(code, fault, "warning", currency=foreign.currency)
        if len(str(foreign.amount)) > _MOST_DIGITS:
            yield error("A22", "the foreign cash is too much to file; check {events}", "fatal")
    for side, code in zip(SIDES, ("D13", "D27"), strict=True):
        dollars = sum(amount for kind, amount in ctr.lines.items() if side_of(kind) == side)
        if len(str(dollars)) > _MOST_DIGITS:
            yield error("A22", "the cash is too much to file; check {events}", "fatal")
        elif 0 < dollars < _LEAST_DOLLARS and not ctr.filing:
            fault = "cash {side} is not over $10,000; check the thresholds"
            yield error(code, fault, "advice", side=side)
