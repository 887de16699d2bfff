"""The faults that are the same on either database: `kill -9`, in the middle of some work."""

from functools import partial

from tests.faults.crew import SERVER

_NO_SERVER = "no answer from the HTTP server"


def commit_of_a_form(random):
    """A signed form commits the check of its password, its act, and then where it led."""
    return random.choice((1, 2, 2, 3))


def _kill(crew, name, **counts):
    crew.light(name, **counts)
    crew.await_kill(name, name)
    crew.start(name)


def _at_work(role, crew, random):
    _kill(crew, random.choice(crew.named(role)), statements=random.randint(1, 16))


def _after_commit(crew, random):
    _kill(crew, random.choice(crew.named("writer", "importer")), commits=random.randint(1, 3))


def _server(crew, random):
    since = len(crew.notes)
    crew.processes[SERVER].kill()
    crew.await_kill(SERVER)
    crew.feel(_NO_SERVER, since)
    crew.start(SERVER)


def _page(crew, **counts):
    since = len(crew.notes)
    crew.light(SERVER, **counts)
    crew.wait("a form to be signed", lambda: not crew.fuses[SERVER].is_lit, "person")
    crew.feel("^503 for (?!POST /v1)", since, "person")


def _server_in_form(crew, random):
    since = len(crew.notes)
    crew.light(SERVER, partner=crew.processes[SERVER].pid, commits=commit_of_a_form(random))
    crew.await_kill(SERVER, "person")
    crew.feel(_NO_SERVER, since)
    crew.start(SERVER)


KILLS = {
    f"kill-{role}": partial(_at_work, role) for role in ("writer", "importer", "runner", "reader")
} | {
    "kill-after-commit": _after_commit,
    "kill-server": _server,
    "kill-page": lambda crew, random: _page(crew, statements=random.randint(1, 60)),
    "kill-page-after-commit": lambda crew, random: _page(crew, commits=commit_of_a_form(random)),
    "kill-server-in-form": _server_in_form,
}
