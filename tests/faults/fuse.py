"""A fault from outside would mostly find a process at rest, so a fuse times it from within."""

import ctypes
import os
import signal
import time
from random import uniform
from threading import Timer


class Fuse(ctypes.Structure):
    """It is in shared memory. The harness lights it by setting one of its counts."""

    _fields_ = (
        # The process is killed once it has begun so many more statements.
        ("statements", ctypes.c_int),
        # Or once it has made so many more commits that wrote. `partner` is killed first.
        ("commits", ctypes.c_int),
        ("partner", ctypes.c_int),
        # Or it stops short of such a commit, and waits until `backend` is cleared again.
        ("commits_begun", ctypes.c_int),
        ("backend", ctypes.c_int),
    )

    @property
    def is_lit(self):
        return max(self.statements, self.commits, self.commits_begun) > 0

    def wire(self, db):
        query, has_written = db.query, False

        def burning(sql, *parameters):
            nonlocal has_written
            is_commit = has_written and sql == "COMMIT"
            has_written |= sql.startswith(("INSERT", "UPDATE", "DELETE"))
            has_written &= sql not in ("COMMIT", "ROLLBACK")
            if self._burns_out("statements"):
                Timer(uniform(0, 0.001), _kill, [os.getpid()]).start()
            if is_commit and self.commits_begun > 0:
                self._hold(query("SELECT pg_backend_pid()")[0][0])
            rows = query(sql, *parameters)
            if is_commit and self._burns_out("commits"):
                if self.partner:
                    _kill(self.partner)
                _kill(os.getpid())
            return rows

        db.query = burning

    def _hold(self, backend):
        if self._burns_out("commits_begun"):
            self.backend = backend
            while self.backend:
                time.sleep(0.01)

    def _burns_out(self, count):
        if (left := getattr(self, count)) > 0:
            setattr(self, count, left - 1)
        return left == 1


def _kill(pid):
    os.kill(pid, signal.SIGKILL)
