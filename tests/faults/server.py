"""`pitledger serve`, with a fuse in the processes that work out its pages."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.synchronize import sem_unlink
from unittest.mock import patch

from cli.main import main
from cli.server.workbench import dispatch
from tests.faults.forks import FORKS


def serve(db, folder, port, fuse):
    with (folder / "server.log").open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())

    def pool(size, _, start):
        return ProcessPoolExecutor(size, FORKS, partial(_start_worker, start, fuse))

    def note_semaphore(name, _):
        with (folder / "semaphores").open("a") as names:
            print(name, file=names)

    patch("ledger.processes.ProcessPoolExecutor", pool).start()
    patch.multiple(resource_tracker, register=note_semaphore, unregister=lambda *_: None).start()
    main(["--db", db, "--key", str(folder / "key"), "serve", "--port", str(port)])


def remove_semaphores(folder):
    """Those of a killed server would otherwise pile up until the whole run ends."""
    with suppress(FileNotFoundError):
        for name in (folder / "semaphores").read_text().split():
            with suppress(FileNotFoundError):
                sem_unlink(name)


def _start_worker(start, fuse):
    start()
    answer = dispatch.answer

    def wired(ledger, request):
        if fuse.is_lit and "password" in request.form:
            fuse.wire(ledger.database)
        return answer(ledger, request)

    dispatch.answer = wired
