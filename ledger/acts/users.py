"""Users, their roles and passwords, and the controls."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec.structs import asdict

from ledger.acts.declaration import Act, CommandLine, Page, Procedure, Signing, Values
from ledger.acts.outcome import Outcome
from ledger.errors import BadRecord, Refusal
from ledger.events import access
from ledger.messages import Message
from ledger.policy import APPROVING_ROLES, ROLES, Permission
from ledger.records.asking import Ask, Field

if TYPE_CHECKING:
    from ledger.acting.desk import Desk

_User = Annotated[str, Ask(label="User id", option="id")]
_Roles = Annotated[
    list[str],
    Ask(kind="checks", option="role", choices={str(role): may for role, may in ROLES.items()}),
]
_Password = Annotated[str | None, Ask(kind="password", label="New password")]
_Whole = Annotated[int | None, Ask(kind="whole")]
_ONLY_ADMIN = "you are the only administrator, so you can add only the second"


def is_alone(desk: "Desk") -> bool:
    """Whether the ledger has only one administrator, who is at a server.

    A server gives nobody the ledger's key, so there one person can give no access alone.
    """
    return desk.is_remote and len(desk.access.holders("admin")) < 2


def require_second_admin(desk: "Desk") -> None:
    if is_alone(desk) and not desk.access.has_dual_control:
        remedy = "do that first, and the two of you can then do this"
        raise Refusal("missing-role", _ONLY_ADMIN, remedy)


def _told(desk: "Desk", outcome: Outcome, said: Message, had_dual_control: bool) -> Outcome:
    """An outcome that says what was done, and whether that turned dual control on."""
    warnings = []
    if desk.access.has_dual_control and not had_dual_control:
        warnings.append(
            Message(
                "there are two administrators, so dual control is now on. From here on, one of "
                "them proposes each user or token<aside --user>, and the other approves"
            )
        )
    return replace(outcome, said=() if outcome.proposal else [said], warnings=warnings)


class _GivesPassword(Procedure):
    """Under dual control the user gets a one-time code, and otherwise types a password."""

    @classmethod
    def asked(cls, desk: "Desk", known: Values) -> list[Field]:
        others = [field for field in cls.fields() if field.kind != "password"]
        if desk.access.has_dual_control:
            return others
        return [replace(field, required=True) for field in cls.fields()]

    @classmethod
    def introduction(cls, desk: "Desk", known: Values) -> str:
        if desk.access.has_dual_control:
            return (
                "You will get half of a one-time code, and whoever approves this gets the other. "
                "With both, they choose a password that nobody else knows."
            )
        return "Let them type the password: whoever knows it can sign as them."


class AddUser(_GivesPassword, tag="add_user"):
    act = Act(
        title="Add a user",
        about="Add a user.",
        permission=Permission.ADMINISTER,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=access.UserAdded,
        sentence="User {user} was added as {roles}[, {halves}]",
        command=CommandLine(
            "user add",
            ("user",),
            "Under dual control they get a code to `enrol` with; else they type a password.",
        ),
        page=Page("/users/add"),
    )
    user: Annotated[_User, Ask(help="Letters, digits and . _ @ -")]
    roles: _Roles
    new_password: _Password = None

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        return {"roles": ["admin"]} if is_alone(desk) else {}

    @classmethod
    def introduction(cls, desk: "Desk", known: Values) -> str:
        usual = super().introduction(desk, known)
        return f"{_ONLY_ADMIN.capitalize()}. {usual}" if is_alone(desk) else usual

    def check(self, desk: "Desk") -> list[Message]:
        if is_alone(desk) and self.roles != ["admin"]:
            fault = "<field roles> must be admin alone"
            raise BadRecord("too-few-approvers", fault, _ONLY_ADMIN, field="roles")
        return []

    def perform(self, desk: "Desk") -> Outcome:
        had_dual_control = desk.access.has_dual_control
        outcome = desk.users.add(self.user, self.roles, self.new_password)
        return _told(desk, outcome, Message("added {user}", user=self.user), had_dual_control)


class SetRoles(Procedure, tag="set_roles"):
    act = Act(
        title="Set a user's roles",
        about="Give a user exactly these roles, in place of those that they have.",
        permission=Permission.ADMINISTER,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=access.RolesSet,
        sentence="The roles of {user} were set to {roles}",
        command=CommandLine("user roles", ("user",)),
        page=Page("/users/roles", "Set the roles of {subject}", "user"),
    )
    user: _User
    roles: _Roles

    @classmethod
    def require_open_to(cls, desk: "Desk") -> None:
        require_second_admin(desk)

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        return {"roles": list(desk.access.user(known["user"]).grants)}

    def perform(self, desk: "Desk") -> Outcome:
        had_dual_control = desk.access.has_dual_control
        outcome = desk.users.set_roles(self.user, self.roles)
        said = Message("{user} is now {roles}", user=self.user, roles=self.roles)
        return _told(desk, outcome, said, had_dual_control)


class ResetPassword(_GivesPassword, tag="reset_password"):
    act = Act(
        title="Reset a password",
        about="Reset a user's password, and end a lock-out.",
        permission=Permission.ADMINISTER,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=access.PasswordReset,
        sentence="The password of {user} was reset[, {halves}]",
        command=CommandLine("user password", ("user",)),
        page=Page("/users/password", "Reset the password of {subject}", "user"),
    )
    user: _User
    new_password: _Password = None

    @classmethod
    def require_open_to(cls, desk: "Desk") -> None:
        require_second_admin(desk)

    def perform(self, desk: "Desk") -> Outcome:
        outcome = desk.users.set_password(self.user, self.new_password)
        return _told(desk, outcome, Message("{user} has a new password", user=self.user), True)


class DisableUser(Procedure, tag="disable_user"):
    act = Act(
        title="Disable a user",
        about="Shut a user out at once. It needs no approval, and their proposals go stale.",
        permission=Permission.ADMINISTER,
        signing=Signing.ONE_PROVEN,
        event=access.UserDisabled,
        sentence="User {user} was disabled",
        command=CommandLine("user disable", ("user",)),
        page=Page("/users/disable", "Disable {subject}", "user"),
    )
    user: _User

    def perform(self, desk: "Desk") -> Outcome:
        outcome = desk.users.disable(self.user)
        return replace(outcome, said=[Message("disabled {user}", user=self.user)])


class EnableUser(Procedure, tag="enable_user"):
    act = Act(
        title="Enable a user",
        about="Let a disabled user in again, with the roles that they had.",
        permission=Permission.ADMINISTER,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=access.UserEnabled,
        sentence="User {user} was enabled again",
        command=CommandLine("user enable", ("user",)),
        page=Page("/users/enable", "Enable {subject}", "user"),
    )
    user: _User

    @classmethod
    def require_open_to(cls, desk: "Desk") -> None:
        require_second_admin(desk)

    def perform(self, desk: "Desk") -> Outcome:
        had_dual_control = desk.access.has_dual_control
        outcome = desk.users.enable(self.user)
        return _told(desk, outcome, Message("enabled {user}", user=self.user), had_dual_control)


class SetControls(Procedure, tag="set_controls"):
    act = Act(
        title="Set the controls",
        about="Change the controls. Under dual control a change is a proposal.",
        permission=Permission.ADMINISTER,
        signing=Signing.TWO_UNDER_DUAL_CONTROL,
        event=access.ControlsSet,
        sentence="The controls were set[; dual control {dual_control}]"
        "[; trusted holders {trusted}][; passwords of {min_length} characters]"
        "[; lock-out after {attempts} failures][; lock-out for {lock_minutes} minutes]"
        "[; passwords last {password_days} days]",
        command=CommandLine("controls", more="With no option, it shows them."),
        # So that a proposal undoes no other change that is approved before it.
        page=Page("/users/controls", sends_only_changes=True),
    )
    dual_control: Annotated[
        Literal["on", "off"] | None,
        Ask(help="Whether it takes two.", choices={"on": "On", "off": "Off"}),
    ] = None
    min_length: Annotated[
        _Whole, Ask(label="Shortest password", help="In characters. It starts at 8.")
    ] = None
    attempts: Annotated[
        _Whole,
        Ask(label="Wrong passwords before a lock-out", help="At one address. It starts at 5."),
    ] = None
    lock_minutes: Annotated[_Whole, Ask(label="Minutes of lock-out", help="It starts at 30.")] = (
        None
    )
    password_days: Annotated[
        _Whole, Ask(label="Days that a password lasts", help="0 is for ever. It starts at 90.")
    ] = None
    trusted: Annotated[
        list[str] | None,
        Ask(
            kind="lines",
            label="Trusted holders of tokens",
            option="trust",
            help="Name them all. The signers that they state are taken under dual control. "
            "A holder's earlier tokens end.",
        ),
    ] = None

    @classmethod
    def require_open_to(cls, desk: "Desk") -> None:
        require_second_admin(desk)

    @classmethod
    def initial(cls, desk: "Desk", known: Values) -> Values:
        return asdict(desk.access.controls)

    def perform(self, desk: "Desk") -> Outcome:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if self.trusted is not None:
            given["trusted"] = tuple(sorted(set(self.trusted)))
        outcome = desk.users.set_controls(**given)
        outcome = _told(desk, outcome, Message("the controls are changed"), True)
        if self.dual_control != "on":
            return outcome
        few = [role for role in APPROVING_ROLES if len(desk.access.holders(role)) < 2]
        warning = "fewer than two users are {role}, so that role's proposals will wait"
        return replace(outcome, warnings=[Message(warning, role=role) for role in few])
