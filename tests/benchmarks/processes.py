"""Whole processes, timed from outside."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from time import perf_counter

PITLEDGER = Path(sys.executable).with_name("pitledger")


def resident(pid):
    """Bytes in memory, for a process and all that it started. Linux only."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            c
            for file in Path(f"/proc/{pid}/task").glob("*/children")
            for c in file.read_text().split()
        ]
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident, children))
    return 0


def timed(*command, stdout=subprocess.DEVNULL):
    """Seconds, and the peak of memory in MB, sampled ten times a second."""
    start, peaks, done = perf_counter(), [0], Event()
    process = subprocess.Popen(list(map(str, command)), stdout=stdout)

    def watch():
        while not done.wait(0.1):
            peaks.append(resident(process.pid))

    Thread(target=watch).start()
    status, seconds = process.wait(), perf_counter() - start
    done.set()
    if status:
        raise RuntimeError(f"{command} exited with {status}")
    return seconds, max(peaks) / 1e6
