"""Starts, kills and restarts the workers, gives them turns, and keeps the log of what they say."""

import re
import signal
import time
from contextlib import ExitStack
from threading import Thread

from tests.faults.forks import FORKS
from tests.faults.fuse import Fuse
from tests.faults.people import admin, approver, clerk
from tests.faults.ports import reserved_port
from tests.faults.server import clear_up, serve
from tests.faults.shift import Shift
from tests.faults.workers import importer, poster, reader, runner, writer
from tests.faults.workload import IMPORTED

# The harness gives up after so many looks, and not at a time, since the machine may be busy.
_LOOKS, _LOOK_SECONDS = 12_000, 0.02

# Two writers race to send the same records, as a client does that retries too soon.
_POSTS = {
    "writer 1": (writer, "A"),
    "writer 2": (writer, "B"),
    "writer 3": (writer, "B"),
    "poster 1": (poster, "C"),
    "importer 1": (importer, IMPORTED),
    "runner 1": (runner,),
    "runner 2": (runner,),
    "reader 1": (reader,),
    "reader 2": (reader,),
    "person 1": (clerk,),
    "person 2": (admin,),
    "person 3": (approver,),
}
_SENDERS = "writer", "poster"
SERVER = "server"


class Failed(Exception):
    """A worker met what it must not, or the ledger did not come back."""


class Crew(ExitStack):
    sources = frozenset(source for _, *own in _POSTS.values() for source in own)

    def __init__(self, site, folder, seed):
        super().__init__()
        self.site, self.folder, self.seed = site, folder, seed
        self.notes, self.processes, self.fuses, self._turns, self._starts = [], {}, {}, {}, 0
        self._has_finding = False

    def __enter__(self):
        self._port = self.enter_context(reserved_port())
        self._inbox, self._outbox = map(self.enter_context, FORKS.Pipe(duplex=False))
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        self.callback(self._dismiss)
        return self

    def _dismiss(self):
        for process in self.processes.values():
            process.kill()
        for process in self.processes.values():
            process.join()
        self._outbox.send(None)
        self._listener.join()
        clear_up(self.folder)

    def _listen(self):
        for note in iter(self._inbox.recv, None):
            self.notes.append(note)
            self._has_finding |= note[1] == "finding"

    def start_all(self):
        for name in (SERVER, *_POSTS):
            self.start(name)
        self.recover()

    def start(self, name):
        fuse = self.fuses[name] = FORKS.RawValue(Fuse)
        if name == SERVER:
            process = FORKS.Process(
                target=serve, args=(self.site.db, self.folder, self._port, fuse)
            )
        else:
            self._starts += 1
            self._turns[name] = FORKS.Semaphore(0)
            shift = Shift(
                *(name, self.site.replica if name == "reader 2" else self.site.db),
                *(f"http://127.0.0.1:{self._port}", self.folder, self.seed),
                *(f"{self.seed}/{self._starts}", self.acknowledged(*_POSTS[name][1:])),
                *(fuse, self._turns[name], self._outbox),
            )
            process = FORKS.Process(target=shift.work, args=_POSTS[name])
        process.start()
        self.processes[name] = process

    def named(self, *roles):
        return [name for name in _POSTS if name.startswith(roles)]

    def said(self, kind, since=0):
        return [(name, what) for name, said, what in self.notes[since:] if said == kind]

    def acknowledged(self, source=None):
        """How many of a source's requests have been answered."""
        answers = [done for _, done in self.said("done") if "source" in done]
        return max((a["request"] + 1 for a in answers if a["source"] == source), default=0)

    def stir(self, random):
        """Set the senders going, and some of the others, so that a fault finds them at work."""
        for name in _POSTS:
            self._allow(name, 2 if name.startswith(_SENDERS) else random.random() < 0.3)

    def _allow(self, name, turns):
        for _ in range(turns - self._turns[name].get_value()):
            self._turns[name].release()

    def light(self, name, **counts):
        for count, value in counts.items():
            setattr(self.fuses[name], count, value)

    def await_kill(self, name, *busy):
        process = self.processes[name]
        self.wait(f"{name} to be killed", lambda: process.exitcode == -signal.SIGKILL, *busy)

    def feel(self, pattern, since, *busy):
        """A fault counts only once a worker has met it."""
        self.wait(
            f"a worker to meet /{pattern}/",
            lambda: any(re.search(pattern, text) for _, text in self.said("unavailable", since)),
            *busy,
        )

    def recover(self):
        """Every worker gets one more turn, unless it has finished one meanwhile."""
        since = len(self.notes)
        for name in _POSTS:
            self._allow(name, 1)
        self._watch(
            "every worker to succeed again",
            lambda: {name for name, _ in self.said("done", since)} == _POSTS.keys(),
            [],
        )

    def wait(self, what, happened, *busy):
        """Meanwhile the workers named by `busy`, or else the senders, get turn after turn."""
        self._watch(what, happened, self.named(*busy or _SENDERS))

    def _watch(self, what, happened, busy):
        for _ in range(_LOOKS):
            if happened():
                return
            if self._has_finding:
                raise Failed(f"stopped waiting for {what}")
            for name in busy:
                self._allow(name, 1)
            time.sleep(_LOOK_SECONDS)
        ends = {name: process.exitcode for name, process in self.processes.items()}
        last = {name: note for name, *note in self.notes}
        raise Failed(f"waited in vain for {what}; exit codes {ends}; last notes {last}")
