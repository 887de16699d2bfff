"""Manages users and the controls. A password is stored in the transaction that logs its key."""

from collections.abc import Callable, Iterable
from typing import Any, cast, get_args

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from ledger.admin.actors import Actor, Outcome
from ledger.admin.credentials import Credentials, current_access
from ledger.admin.tokens import require_holder
from ledger.errors import BadRecord
from ledger.events import Event, access
from ledger.events.access import Role
from ledger.signing.personal import LockedKey, public_text


class Users:
    """Each method is an act of `actor`, so under dual control most of them only propose."""

    def __init__(self, actor: Actor) -> None:
        self.actor, self.ledger = actor, actor.ledger

    def add(self, user: str, roles: Iterable[str], password: str) -> Outcome:
        return self._with_key(password, lambda key: access.UserAdded(user, known_roles(roles), key))

    def set_roles(self, user: str, roles: Iterable[str]) -> Outcome:
        return self.actor.issue(access.RolesSet(user, known_roles(roles)))

    def set_password(self, user: str, password: str) -> Outcome:
        """Change one's own password, or reset another's. After a change, sign in again."""
        if user != self.actor.user:
            return self._with_key(password, lambda key: access.PasswordReset(user, key))
        if Credentials(self.ledger).is_current(current_access(self.ledger).user(user), password):
            raise BadRecord("weak-password", "that is the present password; choose a new one")
        return self._with_key(password, lambda key: access.PasswordChanged(user, key))

    def disable(self, user: str) -> Outcome:
        return self.actor.issue(access.UserDisabled(user))

    def enable(self, user: str) -> Outcome:
        return self.actor.issue(access.UserEnabled(user))

    def recover(self, user: str, password: str, reason: str) -> Outcome:
        """Make an administrator on the word of the key's holder alone. `verify` warns of it."""
        if self.actor.user:
            raise BadRecord("bad-option", "only the key's holder recovers; leave the user out")
        return self._with_key(password, lambda key: access.AdminRecovered(user, key, reason))

    def set_controls(self, **changes: Any) -> Outcome:
        """The keywords are the fields of `Controls`."""
        if changes.get("trusted") is not None:
            changes["trusted"] = tuple(sorted(set(map(require_holder, changes["trusted"]))))
        return self.actor.issue(access.ControlsSet(**changes))

    def _with_key(self, password: str, event: Callable[[str], Event]) -> Outcome:
        credentials = Credentials(self.ledger)
        least = current_access(self.ledger).controls.min_length
        if len(password) < least:
            raise BadRecord("weak-password", f"a password needs {least} characters; make it longer")
        key = Ed25519PrivateKey.generate()
        locked = LockedKey.of(key, password)
        with self.ledger.writer.appending():
            outcome = self.actor.issue(event(public_text(key)))
            credentials.store({public_text(key): locked})
        return outcome


def known_roles(roles: Iterable[str]) -> tuple[Role, ...]:
    wanted = set(roles)
    if unknown := sorted(wanted.difference(get_args(Role))):
        known = ", ".join(get_args(Role))
        raise BadRecord("bad-value", f"there is no role {unknown[0]!r}; use {known}")
    return cast(tuple[Role, ...], tuple(sorted(wanted)))
