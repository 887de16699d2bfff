"""Other cores, for long work on a large ledger."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from threading import Thread

# Below this many events, starting a process costs more than it saves.
WORTH_SHARING = 150_000


def collect_rarely() -> None:
    """Events come by the million and hold no cycles, so searching for cycles is wasted."""
    gc.set_threshold(200_000, 20, 20)


@contextmanager
def pool(size: int) -> Iterator[Executor]:
    # Spawned, because a forked child would take its parent's SQLite locks for its own.
    executor = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start)
    try:
        yield executor
    except BaseException:
        for worker in multiprocessing.active_children():
            worker.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


def _start() -> None:
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
