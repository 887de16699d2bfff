"""A patron's identity, which is kept encrypted outside the log: set, read in full, or erased."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from msgspec.structs import asdict

from ledger.acts.declaration import Act, CommandLine, Page, Procedure, Signing, Values
from ledger.acts.outcome import Outcome
from ledger.errors import BadRecord, Refusal, raise_all
from ledger.events import compliance
from ledger.messages import ByInterface, Message, Text
from ledger.policy import Permission
from ledger.records.asking import Ask, Field
from ledger.records.base import Reason

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_Patron = Annotated[str, Ask(help="Their id in the records.")]
_Detail = str | None
"""One that is left out stays as it is, and "" clears it."""
_Date = Annotated[_Detail, Ask(kind="date")]
_State = Annotated[_Detail, Ask(help="Two letters, such as NV. A filing needs it in the US.")]
_Country = Annotated[_Detail, Ask(help="Two letters, such as US.")]
_COPY_REMAINS = {
    "sqlite": Message(
        "an encrypted copy is still in the ledger's files, since another program is reading or "
        "writing them. It goes as later records overwrite it, or once every program has closed "
        "the ledger"
    ),
    "postgres": Message(
        "an encrypted copy stays in PostgreSQL's files until its owner runs {sql}, and in its WAL "
        "until that is recycled",
        sql=Message(
            ByInterface("`VACUUM FULL identities, batches`", "“VACUUM FULL identities, batches”")
        ),
    ),
}


def _page(action: str, heading: str) -> Page:
    return Page(f"/identity/{action}", heading, "patron", "patron")


class SetIdentity(Procedure, tag="set_identity"):
    act = Act(
        title="Enter an identity",
        about="Set some of one patron's details. One that is left out stays as it is.",
        permission=Permission.COMPLY,
        signing=Signing.NONE,
        event=compliance.IdentitySet,
        sentence="The identity of {patron} was set",
        command=CommandLine(
            "patron set",
            ("patron",),
            "An empty value clears one. With no details given it asks for each, which keeps them "
            "out of the shell's history.",
        ),
        page=_page("set", "Enter the details of {subject}"),
    )
    patron: _Patron
    last_name: Annotated[_Detail, Ask(help="Family name.")] = None
    first_name: Annotated[_Detail, Ask(help="Given name.")] = None
    middle_name: _Detail = None
    suffix: Annotated[_Detail, Ask(help="Such as JR or III, if it is part of the name.")] = None
    company: Annotated[
        _Detail, Ask(help="Only for a patron that is no individual: its legal name.")
    ] = None
    other_name: Annotated[_Detail, Ask(help="An alias, or a company's trade name.")] = None
    birth_date: _Date = None
    gender: Annotated[_Detail, Ask(choices={"female": "", "male": ""}, help="Female or male.")] = (
        None
    )
    street: Annotated[_Detail, Ask(help="Of their home, with its number.")] = None
    city: _Detail = None
    state: _State = None
    zip: Annotated[
        _Detail, Ask(label="ZIP code", help="Or the postal code. A US address needs it.")
    ] = None
    country: _Country = None
    tax_number: Annotated[_Detail, Ask(help="Social Security or other taxpayer number.")] = None
    tax_kind: Annotated[
        _Detail,
        Ask(
            label="Kind of tax number",
            help="Which that is: ssn, itin, ein or foreign.",
            choices=dict.fromkeys(("ssn", "itin", "ein"), "") | {"foreign": "Foreign"},
        ),
    ] = None
    id_kind: Annotated[
        _Detail,
        Ask(label="Document", help="License, passport, alien registration, or a description."),
    ] = None
    id_number: Annotated[_Detail, Ask(label="Document number")] = None
    id_country: Annotated[_Country, Ask(label="Issuing country")] = None
    id_state: Annotated[_State, Ask(label="Issuing state")] = None
    occupation: Annotated[_Detail, Ask(help="Or their type of business.")] = None
    id_expiry: Annotated[_Date, Ask(label="Document expires")] = None
    phone: Annotated[_Detail, Ask(help="Outside North America, with its country code.")] = None
    email: Annotated[_Detail, Ask(label="E-mail address")] = None
    naics: Annotated[_Detail, Ask(label="NAICS code", help="Of the occupation or business.")] = None
    player_account: Annotated[_Detail, Ask(help="Its number is filed with all their cash.")] = None
    deposit_account: Annotated[
        _Detail, Ask(help="Its number is filed with deposits and withdrawals.")
    ] = None
    credit_account: Annotated[
        _Detail, Ask(help="Its number is filed with marker payments and advances.")
    ] = None
    clear: Annotated[
        list[str] | None, Ask(kind="checks", label="Remove", help="The details to remove.")
    ] = None

    @classmethod
    def fields(cls) -> list[Field]:
        patron, *details, clear = super().fields()
        choices = {detail.name: "" for detail in details}
        return [patron, *details, replace(clear, choices=choices)]

    @classmethod
    def asked(cls, desk: "Desk", known: Values) -> list[Field]:
        """It marks the details that a filing still needs, and those that are on file."""
        patron, *details, clear = cls.fields()
        masked, missing = desk.vault.on_file(known["patron"])
        on_file = [name for name in clear.choices or () if masked[name]]
        marked = [
            replace(detail, help=f"On file: {masked[detail.name]}")
            if detail.name in on_file
            else replace(detail, is_wanted=detail.name in missing)
            for detail in details
        ]
        if on_file:
            marked.append(replace(clear, choices=dict.fromkeys(on_file, "")))
        return [patron, *marked]

    @classmethod
    def introduction(cls, desk: "Desk", known: Values) -> Text:
        template = "A filing still needs those that have a *. Spell names in Latin letters."
        if (row := desk.linking.row_of(known["patron"])) != known["patron"]:
            template += " This person's one identity is kept under {row}."
        return Message(template, row=row)

    def _changes(self) -> dict[str, str]:
        given = asdict(self)
        del given["patron"], given["clear"]
        changes = dict.fromkeys(self.clear or (), "")
        for name in changes:
            if given[name]:
                fault = "<field {name}> is both given and to be removed"
                raise BadRecord("conflicting-values", fault, "do one", field=name, name=name)
        return changes | {name: value for name, value in given.items() if value is not None}

    def check(self, desk: "Desk") -> list[Message]:
        if not self._changes():
            raise BadRecord("missing-field", "no details were given", "give at least one")
        raise_all(desk.vault.faults(desk.linking.row_of(self.patron), self._changes()))
        return []

    def perform(self, desk: "Desk") -> Outcome:
        patron = self.patron
        changed, warnings = desk.store_identities({patron: self._changes()})
        _, missing = desk.vault.on_file(patron)
        lacks = [Message("<choice {name}>", name=name) for name in missing]
        state = Message("a filing still needs {lacks}" if lacks else "it is complete", lacks=lacks)
        said = Message(
            "the identity of {patron} is {fate}; {state}",
            patron=patron,
            fate="stored" if changed else "unchanged",
            state=state,
        )
        details = {"changed": bool(changed), "missing": missing}
        return Outcome(details=details, said=[said], warnings=warnings)


class ReadIdentity(Procedure, tag="read_identity"):
    act = Act(
        title="Read an identity",
        about="Read a patron's details in full. The ledger records who read them, and why.",
        permission=Permission.COMPLY,
        signing=Signing.NONE,
        event=compliance.IdentityRead,
        sentence="The identity of {patron} was read in full: {reason}",
        command=CommandLine("patron show", ("patron",)),
        page=_page("read", "Read the identity of {subject}"),
    )
    patron: _Patron
    reason: Reason

    def perform(self, desk: "Desk") -> Outcome:
        row = desk.linking.row_of(self.patron)
        identity = desk.vault.read([row], self.reason)[row]
        return Outcome(details={"identity": asdict(identity), "earlier": desk.vault.replaced(row)})


class ChooseIdentity(Procedure, tag="choose_identity"):
    act = Act(
        title="Choose an identity",
        about="Say that this id has the person's right details. Those of linked ids are set aside.",
        permission=Permission.COMPLY,
        signing=Signing.ONE,
        event=compliance.IdentityChosen,
        sentence="The identity of {patron} was chosen for all of that person's ids",
        command=CommandLine("patron choose", ("patron",)),
        page=_page("choose", "Use the identity of {subject}"),
    )
    patron: _Patron

    def perform(self, desk: "Desk") -> Outcome:
        patron, status = self.patron, desk.linking.status(self.patron)
        if patron not in status.rows:
            raise desk.vault.absent(patron)
        others = sorted(desk.links().aliases(patron) - {patron})
        if not others and status.state != "unconfirmed":
            fault = "{patron} is linked to no other id, so there is nothing to choose"
            raise BadRecord("conflicting-values", fault, field="patron", patron=patron)
        with desk.ledger.writer.appending():
            outcome = desk.actor.issue(compliance.IdentityChosen(patron))
            if desk.linking.status(patron).state == "unconfirmed":
                desk.vault.confirm(patron)
        said = "the identity of {patron} " + (
            "now stands for {others} too" if others else "is confirmed"
        )
        return replace(outcome, said=[Message(said, patron=patron, others=others)])


class EraseIdentity(Procedure, tag="erase_identity"):
    """An erasure is not signed. What two officers sign is leave for one that is early."""

    act = Act(
        title="Erase an identity",
        about="Erase a patron's details for good. Their cash and play stay, under their id.",
        permission=Permission.COMPLY,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=compliance.ErasureAllowed,
        sentence="An early erasure of the identity of {patron} was allowed: {reason}",
        command=CommandLine("patron erase", ("patron",)),
        page=_page("erase", "Erase the identity of {subject}"),
    )
    patron: _Patron
    reason: Reason
    override_retention: Annotated[
        bool, Ask(label="Erase it all the same", help="Even if it must still be kept.", rank=5)
    ] = False

    def perform(self, desk: "Desk") -> Outcome:
        patron, vault, status = self.patron, desk.vault, desk.linking.status(self.patron)
        if status.rows and patron not in status.rows:
            fault, remedy = "the identity of {patron} is kept under {row}", "erase that"
            row = status.rows[0] if status.edition is None else status.under
            raise Refusal(
                "unknown-reference", fault, remedy, field="patron", patron=patron, row=row
            )
        try:
            is_wiped = vault.erase(patron, self.reason, override=self.override_retention)
        except Refusal as refusal:
            if refusal.code != "approval-required" or not desk.user:
                raise
            again = ByInterface(
                "then run this command again, to erase it",
                "once another officer has approved it, erase it again here",
            )
            proposed = desk.actor.issue(compliance.ErasureAllowed(patron, self.reason))
            return replace(proposed, said=[Message(again)])
        erased = (
            "the identity of {patron} is erased, with its CTRs in the kept batches. "
            "Backups made before now still hold it"
        )
        said = [Message(erased, patron=patron)]
        if not is_wiped:
            said.append(_COPY_REMAINS[vault.db.dialect])
        others = sorted(desk.links().aliases(patron).intersection(vault.patrons()))
        for other in others:
            still = "{other} is the same person, and still has an identity on file"
            said.append(Message(still, other=other))
        return Outcome(details={"other_ids": others}, said=said)
