"""One life of one worker: it takes turns, retries on `Unavailable`, and says what happened."""

import time
import traceback
from functools import cached_property, partial
from random import Random

import httpx

from ledger import Ledger, Unavailable
from ledger.errors import Damaged


class Shift:
    def __init__(self, name, db, url, folder, seed, life, resume, fuse, turns, notes):
        self.name, self.db, self.url, self.folder, self.seed = name, db, url, folder, seed
        self.random, self.resume = Random(life), resume
        self._fuse, self._turns, self._notes = fuse, turns, notes

    def work(self, role, *arguments):
        try:
            role(self, *arguments)
        except Exception:
            self.say("finding", traceback.format_exc()[-3500:])

    def say(self, kind, what):
        """Each note is one short write to a pipe, so a kill cannot leave half of one."""
        self._notes.send((self.name, kind, what))

    def do(self, operation, *arguments):
        """Wait for a turn, and then try until the operation succeeds."""
        self._turns.acquire()
        time.sleep(self.random.uniform(0, 0.05))
        result = self._insist(partial(operation, *arguments))
        self.say("done", result if isinstance(result, dict) else {})
        return result

    def _insist(self, operation):
        rest = 0.05
        while True:
            try:
                return operation()
            except Damaged:
                raise
            except Unavailable as error:
                self.say("unavailable", str(error)[:500])
                time.sleep(rest)
                rest = min(2 * rest, 0.4)

    @cached_property
    def ledger(self):
        """It stays open through every fault."""
        ledger = Ledger.open(self.db, self.folder / "key")
        self._fuse.wire(ledger.database)
        return ledger

    @cached_property
    def http(self):
        # There is no TLS here, and loading the authorities' certificates is slow.
        return httpx.Client(base_url=self.url, trust_env=False, timeout=None, verify=False)

    def request(self, method, address, **how):
        try:
            answer = self.http.request(method, address, **how)
        except httpx.TransportError as error:
            raise Unavailable(f"no answer from the HTTP server: {error!r}") from None
        if answer.status_code == 503:
            raise Unavailable(f"503 for {method} {address}: {answer.text}")
        return answer
