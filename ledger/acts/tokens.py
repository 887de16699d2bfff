"""The tokens by which other systems use the HTTP API."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from ledger.acts.declaration import Act, CommandLine, Page, Procedure, Signing
from ledger.acts.outcome import Outcome
from ledger.acts.users import require_second_admin
from ledger.events import Event, access
from ledger.messages import Message
from ledger.policy import ON_TOP_OF, SCOPES, Permission, idle_scopes
from ledger.records.asking import Ask

if TYPE_CHECKING:
    from ledger.acting.desk import Desk


class MakeToken(Procedure, tag="make_token"):
    act = Act(
        title="Make a token",
        about="Make a token for a table, the cage or another system. It is shown once.",
        permission=Permission.ADMINISTER,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=access.TokenMade,
        sentence="Token {sha256} was made for {holder}, with the scopes {scopes}"
        "[, until {expires_at:time}]",
        command=CommandLine(
            "token create",
            ("name",),
            "NAME is recorded as the sender of all that it posts. Under dual control an "
            "administrator proposes it (--user), and it works once another approves.",
            wrong_usage=("bad-option", "bad-time", "bad-value", "missing-field"),
        ),
        page=Page("/tokens/create"),
    )
    name: Annotated[str, Ask(label="Holder", help="It is recorded as the sender.")]
    scopes: Annotated[
        list[str],
        Ask(
            kind="checks",
            label="What it may do",
            option="scope",
            choices={str(scope): may for scope, may in SCOPES.items()},
            rank=1,
        ),
    ]
    expires: Annotated[
        str | None,
        Ask(help="When it stops working: after 90d, 12h, 30m or 5s, or at a date or a time."),
    ] = None

    @classmethod
    def require_open_to(cls, desk: "Desk") -> None:
        require_second_admin(desk)

    @classmethod
    def cautions(cls, desk: "Desk", act: Event) -> list[Message]:
        if isinstance(act, access.TokenMade) and act.holder in desk.access.controls.trusted:
            trusted = "{holder} is trusted, so whoever has this token can state any signers"
            return [Message(trusted, holder=act.holder)]
        return []

    def perform(self, desk: "Desk") -> Outcome:
        secret, outcome = desk.users.make_token(self.name, self.scopes, self.expires)
        idle = "<field {scope}> does nothing without <field {base}>"
        warnings = [
            Message(idle, scope=scope, base=ON_TOP_OF[scope]) for scope in idle_scopes(self.scopes)
        ]
        return replace(outcome, secret=secret, warnings=warnings)


class RevokeToken(Procedure, tag="revoke_token"):
    act = Act(
        title="Revoke a token",
        about="Stop a token at once, on every server. It needs no approval.",
        permission=Permission.ADMINISTER,
        signing=Signing.ONE,
        event=access.TokenRevoked,
        sentence="Token {sha256} of {holder} was revoked[: {reason}]",
        command=CommandLine(
            "token revoke", ("token",), "Give one token's id, or a holder's name for all of theirs."
        ),
        page=Page("/tokens/revoke", "Revoke the token of {subject}", "token"),
    )
    token: Annotated[str, Ask(option="name_or_id", help="Its id, or its holder's name.")]

    def perform(self, desk: "Desk") -> Outcome:
        count = desk.users.revoke_tokens(self.token)
        said = Message("revoked {count} token(s)", count=count)
        return Outcome(details={"revoked": count}, said=[said])
