"""Compliance's settings: the cash thresholds, and the filer."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict

from ledger.acts.declaration import Act, CommandLine, Declared, Signing, Values
from ledger.errors import BadRecord
from ledger.events import Event, compliance, streams
from ledger.events.compliance import Comparator, Counts, DueIn, Regime, Window
from ledger.messages import Message, Text
from ledger.policy import Permission
from ledger.records.asking import Ask, fields_of
from ledger.records.base import Day, Money, Record, like
from ledger.records.regimes import (
    CURRENCY_OF,
    REGIMES,
    US_DUE_DAYS,
    US_RETENTION_YEARS,
    public_holidays,
)
from ledger.values.days import read_day
from ledger.values.money import Currency

if TYPE_CHECKING:
    from ledger.acting.desk import Desk


def _words(example: str, most: int) -> Meta:
    return like(r"[^\x00-\x1f]*[A-Za-z0-9][^\x00-\x1f]*", example, most)


class SetThresholds(Record, Declared, tag="set_thresholds"):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="Cash thresholds",
        about="Set the rules by which cash is logged and reported, from a gaming day on.",
        group="Compliance",
        permission=Permission.COMPLY,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=compliance.ThresholdsSet,
        sentence="From {from_day}, cash is reported {comparator} {ctr} and logged {comparator} "
        "{mtl}[, under the regime {regime}][, with the public holidays of {holidays}]",
        command=CommandLine(
            "ctr thresholds",
            more="Give them in the currency's main unit: 10000 is $10,000. A ledger in dollars "
            "starts with the US values.",
            wrong_usage=("missing-field",),
        ),
    )
    day: Annotated[Day, Ask(help="The first day on which they hold.")]
    regime: Annotated[Regime | None, Ask(help="It fills in all that you leave out.")] = None
    ctr: Annotated[
        Money | None,
        Ask(label="CTR", help="The threshold for a report, in or out. Needed with no regime."),
    ] = None
    mtl: Annotated[
        Money | None,
        Ask(label="Transaction log", help="The threshold for the log. Needed with no regime."),
    ] = None
    suspicious: Annotated[
        Money | None,
        Ask(help="The least sum for an alert of minimal gaming or chip walking: half a CTR's."),
    ] = None
    large_bet: Annotated[
        Money | None,
        Ask(help="The least stake for an alert of offsetting bets: a twentieth of a CTR's."),
    ] = None
    comparator: Annotated[
        Comparator | None,
        Ask(label="Reported when the sum is", help="Over the threshold, if it is left out."),
    ] = None
    window: Annotated[
        Window | None, Ask(label="What is added up", help="A gaming day, if it is left out.")
    ] = None
    counts: Annotated[
        Counts | None, Ask(label="What counts", help="Cash alone, if it is left out.")
    ] = None
    due_days: (
        Annotated[
            int,
            Meta(ge=0, le=366),
            Ask(kind="whole", help="From the gaming day to the deadline: the regime's, or 15."),
        ]
        | None
    ) = None
    due_in: Annotated[
        DueIn | None, Ask(label="Which days count", help="Calendar days, if it is left out.")
    ] = None
    holidays: (
        Annotated[
            str,
            like("[A-Z]{2}(-[A-Z0-9]{1,3})?", "AU-NSW"),
            Ask(
                label="Public holidays",
                help="For business days: those of a country, or of a state such as AU-NSW. "
                "The regime's country, if it is left out.",
            ),
        ]
        | None
    ) = None
    retention_years: Annotated[
        int,
        Meta(ge=0, le=100),
        Ask(kind="whole", help="For which an identity is kept: 5, if it is left out."),
    ] = US_RETENTION_YEARS

    @classmethod
    def introduction(cls, desk: "Desk", known: Values) -> Text:
        if not (limits := desk.books.thresholds()):
            return "No thresholds are in force, so no cash is examined."
        return Message(
            "In force{since}: cash of {size} {ctr} is reported within {days} <choice {due_in}>, "
            "and cash of {size} {mtl} is logged.",
            since=f" since {limits.from_day}" if limits.from_day else "",
            size=Message("more than" if limits.comparator == "over" else "at least"),
            ctr=desk.ledger.currency.decimal(limits.ctr),
            mtl=desk.ledger.currency.decimal(limits.mtl),
            days=limits.due_days,
            due_in=limits.due_in,
        )

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        """What follows from the regime is left empty, so that another regime can fill it in."""
        if not (limits := desk.books.thresholds()):
            return {"day": desk.today}
        money, regime = desk.ledger.currency.decimal, limits.regime if limits.position else "us"
        given: Values = {"day": desk.today, "regime": regime, "ctr": money(limits.ctr)}
        given |= {"mtl": money(limits.mtl), "retention_years": limits.retention_years}
        usual = cls(id="", at="", **given).proposal(desk.ledger.currency)
        for name, field in fields_of(cls).items():
            if name not in (*given, *fields_of(Record)):
                value = getattr(limits, name)
                if value != getattr(usual, name):
                    given[name] = money(value) if field.kind == "money" else value
        return {name: value for name, value in given.items() if value is not None}

    def proposal(self, currency: Currency) -> Event:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        rules = (REGIMES[self.regime] if self.regime else {}) | given
        for name in ("ctr", "mtl"):
            if name not in rules:
                raise BadRecord(
                    "missing-field",
                    "<field {name}> is missing",
                    "add it, or give a <field regime>",
                    field=name,
                    name=name,
                )
        ctr, mtl = currency.unsigned(rules["ctr"], "ctr"), currency.unsigned(rules["mtl"], "mtl")
        if mtl > ctr:
            raise BadRecord(
                "conflicting-values",
                "<field mtl> {mtl} is above <field ctr> {ctr}",
                "give a lower one, or swap them",
                field="mtl",
                mtl=rules["mtl"],
                ctr=rules["ctr"],
            )
        suspicious, large_bet = (
            currency.unsigned(rules[name], name) if name in rules else max(ctr // share, 1)
            for name, share in (("suspicious", 2), ("large_bet", 20))
        )
        others = "regime", "comparator", "window", "counts", "due_in", "holidays"
        if self.holidays:
            public_holidays(self.holidays)
        return compliance.ThresholdsSet(
            *(read_day(self.day), ctr, mtl, suspicious, large_bet),
            due_days=rules.get("due_days", US_DUE_DAYS),
            retention_years=self.retention_years,
            **{name: rules[name] for name in others if name in rules},
        )

    def check(self, desk: "Desk") -> list[Message]:
        if self.regime:
            theirs, ours = CURRENCY_OF[self.regime], desk.ledger.currency.code
            if theirs == ours:
                return []
            doubt = "that regime reports in {theirs}, but the thresholds are in {ours}"
            return [Message(doubt, theirs=theirs, ours=ours)]
        earlier = desk.ledger.reader.in_streams([streams.THRESHOLDS])
        regimes = {one.regime for one in earlier if isinstance(one, compliance.ThresholdsSet)}
        doubt = (
            "this names no <field regime>, so it does not keep the rules of {name}; give that too"
        )
        return [Message(doubt, name=name) for name in sorted(filter(None, regimes - {"us"}))]

    @classmethod
    def cautions(cls, desk: "Desk", act: Event) -> list[Message]:
        assert isinstance(act, compliance.ThresholdsSet)
        currency = desk.ledger.currency
        if not act.regime or CURRENCY_OF[act.regime] != currency.code:
            return []
        given, legal = currency.decimal(act.ctr), REGIMES[act.regime]["ctr"]
        doubt = "the law's threshold is {legal}, so {given} leaves out reports that are due"
        return [Message(doubt, legal=legal, given=given)] if given > legal else []


class SetFiler(Record, Declared, tag="set_filer", kw_only=True):
    posted_with = Permission.POST_AUDIT
    act = Act(
        title="The casino's details",
        about="Give the casino's own details, which every filing carries.",
        group="Compliance",
        permission=Permission.COMPLY,
        signing=Signing.ONE,
        event=compliance.FilerSet,
        sentence="Filings are made as {name}[, trading as {trade_name}]",
        command=CommandLine("ctr filer"),
    )
    name: Annotated[str, _words("Example Casino LLC", 150), Ask(help="The casino's legal name.")]
    trade_name: Annotated[
        Annotated[str, _words("The Example", 150)] | None,
        Ask(help="The name that it does business as, if that is another."),
    ] = None
    ein: Annotated[
        str,
        like("[0-9]{2}-?[0-9]{7}", "00-0000001"),
        Ask(label="EIN", help="Its employer identification number: nine digits."),
    ]
    tcc: Annotated[
        str,
        like("[A-Z0-9]{8}", "PEXAMPLE", 8),
        Ask(
            label="Transmitter control code",
            help="P and seven characters, from FinCEN. TBSATEST is for its test system.",
        ),
    ]
    street: Annotated[str, _words("1 Example Way", 100), Ask(help="With its number.")]
    city: Annotated[str, _words("Reno", 50)]
    state: Annotated[str, like("[A-Z]{2}", "NV", 2), Ask(help="Two capitals, such as NV.")]
    zip: Annotated[str, like("[0-9]{5}(-?[0-9]{4})?", "89501"), Ask(label="ZIP code")]
    phone: Annotated[
        str,
        like("[ ()+.-]*([0-9][ ().-]*){10,16}", "702-555-0100", 32),
        Ask(help="That of the office to contact."),
    ]
    office: Annotated[
        str,
        _words("Compliance Office", 150),
        Ask(help="An office to contact, and not a person. By default, the Compliance Office."),
    ] = "Compliance Office"
    kind: Annotated[
        Literal["state", "tribal", "card_club"], Ask(help="A state casino, if it is left out.")
    ] = "state"

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        filers = desk.ledger.reader.in_streams([streams.FILER])[-1:]
        return {field.name: getattr(last, field.name) for last in filers for field in cls.fields()}

    def proposal(self, currency: Currency) -> compliance.FilerSet:
        words = {"name": self.name, "street": self.street, "city": self.city, "office": self.office}
        words["trade_name"] = self.trade_name or ""
        words = {field: " ".join(text.split()) for field, text in words.items()}
        for field, text in words.items():
            if not text.isprintable():
                fault = "the filer's text has a hidden character"
                raise BadRecord("bad-value", fault, "type it again", field=field)
        name, street, city, office, trade_name = words.values()
        ein, code, phone = (
            "".join(filter(str.isdigit, text)) for text in (self.ein, self.zip, self.phone)
        )
        return compliance.FilerSet(
            name,
            self.kind,
            ein,
            self.tcc,
            street,
            city,
            self.state,
            code,
            phone,
            office,
            trade_name,
        )

    def check(self, desk: "Desk") -> list[Message]:
        return desk.filer_errors(self.proposal(desk.ledger.currency))
