"""A ledger with a user in each role."""

import pytest

from ledger import Actor, Refusal, Session, Users
from ledger.admin.credentials import current_access

PASSWORD = "correct horse battery"
ROLES = ["viewer", "clerk", "auditor", "compliance", "surveillance", "admin"]


class Staff:
    """Each role's user is named after it. There is also an `auditor2` and a `compliance2`."""

    def __init__(self, ledger):
        self.ledger, self.holder = ledger, Users(Actor(ledger))
        for id in (*ROLES, "auditor2", "compliance2"):
            self.holder.add(id, [id.rstrip("2")], PASSWORD)

    def __getattr__(self, id):
        return Session.sign_in(self.ledger, id, PASSWORD)

    def dual_control(self):
        """Add `admin2`, which turns it on."""
        self.holder.add("admin2", ["admin"], PASSWORD)
        return self

    def approved(self, outcome, by="admin2"):
        return getattr(self, by).approve(outcome.proposal)

    def enrol(self, user, roles, password=PASSWORD):
        """Add a user under dual control."""
        proposed = Users(self.admin).add(user, roles)
        self.holder.enrol(user, proposed.code + self.approved(proposed).code, password)


def make_token(ledger, holder, scopes, expires=None):
    """Its secret. Under dual control, `admin` and `admin2` make it."""
    if not current_access(ledger).has_dual_control:
        return Users(Actor(ledger)).make_token(holder, scopes, expires)[0]
    first, second = (Session.sign_in(ledger, id, PASSWORD) for id in ("admin", "admin2"))
    secret, proposed = Users(first).make_token(holder, scopes, expires)
    second.approve(proposed.proposal)
    return secret


def refused(ledger, code, act, *arguments):
    """Check that the act is refused with this code and stores nothing. Returns the message."""
    before = ledger.position
    with pytest.raises(Refusal) as raised:
        act(*arguments)
    assert (raised.value.code, ledger.position) == (code, before)
    return raised.value.message


def void(record, **more):
    return {"type": "void", "of": record, "reason": "a reason", **more}
