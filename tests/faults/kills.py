"""The faults that are the same on either database: `kill -9`, in the middle of some work."""

from functools import partial


def _at_work(role, crew, random):
    crew.kill(random.choice(crew.named(role)), statements=random.randint(1, 16))


def _after_commit(crew, random):
    crew.kill(random.choice(crew.named("writer", "importer")), commits=random.randint(1, 3))


KILLS = {
    f"kill-{role}": partial(_at_work, role) for role in ("writer", "importer", "runner", "reader")
} | {"kill-after-commit": _after_commit}
