"""Does an act through Python, a command, the route or a form. Each gives its refusal's code."""

import json

from ledger import Refusal, Session
from ledger.acts import ACTS
from ledger.acts.declaration import Procedure
from tests.support.browsing import Page, Visitor
from tests.support.people import PASSWORD

DONE = ""


class InPython:
    def __init__(self, ledger):
        self.ledger = ledger

    def __call__(self, user, name, values):
        try:
            Session.sign_in(self.ledger, user, PASSWORD).submit({"type": name, **values})
        except Refusal as refusal:
            return refusal.code
        return DONE


class ByCommand:
    _MORE = {"read_case": ["--output", "case.html"], "read_identity": ["--full"]}  # noqa: RUF012

    def __init__(self, pitledger):
        self.pitledger = pitledger

    def __call__(self, user, name, values):
        kind = ACTS[name]
        line, fields = kind.command_line(), {field.name: field for field in kind.fields()}
        words = [*line.name.split(), *(values[field] for field in line.arguments)]
        for field in values.keys() - set(line.arguments):
            words += self._option(fields[field], values[field])
        words += self._MORE.get(name, ["--format", "json"])
        done = self.pitledger(*words, "--user", user, *self._yes(kind), status=None)
        if done.exit_code == 0:
            return DONE
        return done.json()["code"] if "json" in words else done.stderr.split(": ")[1]

    @staticmethod
    def _yes(kind):
        asks = not issubclass(kind, Procedure) and "check" in vars(kind)
        return ["--yes"] if asks else []

    @staticmethod
    def _option(field, value):
        flag = f"--{(field.option or field.name).replace('_', '-')}"
        if value is True:
            return [flag]
        if field.kind == "cards":
            return [flag, " ".join(value)]
        if field.kind == "group":
            return [flag, json.dumps(value)]
        if isinstance(value, dict):
            value = [f"{key}={one}" for key, one in value.items()]
        return [
            word for one in (value if isinstance(value, list) else [value]) for word in (flag, one)
        ]


class ByRoute:
    def __init__(self, server):
        self.server = server

    def __call__(self, user, name, values):
        answer = self.server.http.post(
            f"{self.server.url}/v1/acts?confirm=true",
            content=json.dumps({"type": name, **values}),
            auth=(user, PASSWORD),
        )
        return DONE if answer.status_code == 200 else answer.json()["code"]


class ByForm:
    """A user to whom the form is not shown sends it all the same."""

    def __init__(self, server):
        self.server, self.visitors = server, {}

    def __call__(self, user, name, values):
        return self.page(user, name, values).refusal

    def page(self, user, name, values):
        """The one at which the act ends."""
        if user not in self.visitors:
            self.visitors[user] = Visitor(self.server, user)
        visitor, kind = self.visitors[user], ACTS[name]
        query, typed = self._typed(kind, dict(values))
        form = Page(visitor.http.get(kind.address(), params=query))
        if form.refusal:
            # Every page has the form for signing out.
            hidden = dict(form.form(0)[1])
            data = hidden | typed | {"password": PASSWORD, "step": "sign"}
            return Page(visitor.http.post(kind.address(), params=query, data=data))
        if issubclass(kind, Procedure):
            return visitor.send(form, password=PASSWORD, **typed)
        review = visitor.send(form, **typed)
        return review if review.refusal else visitor.sign(review)

    @staticmethod
    def _typed(kind, values):
        """The address's parameters, and what goes in the boxes."""
        page, query, typed = kind.act.page, {}, {}
        if page and page.subject:
            query[page.parameter] = values.pop(page.subject)
        if kind.act_name() == "explain":
            query["finding"] = f"{values.pop('code')}:{values.pop('position')}"
        for field in kind.fields():
            value = values.get(field.name)
            if value is None:
                continue
            if field.kind == "names":
                typed[field.name] = ", ".join(value)
            elif field.kind in ("signers", "group"):
                typed |= {f"{field.name}.{role}": who for role, who in value.items()}
            elif field.kind == "chips":
                typed |= {"chips.key": list(value), "chips.value": list(value.values())}
            elif field.kind == "cards":
                typed[field.name] = " ".join(value)
            else:
                typed["record" if field.is_target else field.name] = value
        return query, typed
