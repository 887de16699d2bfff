"""Tells whoever is watching how far a fold has got. By default nobody is.

Any report may have to fold first, so the watcher is set around a block and is not passed down.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LONG_FOLD = 50_000
"""The number of events that keeps a reader waiting for seconds."""
Watcher = Callable[[str, int, int], object]
"""It is given a view's name, the position that its fold has reached, and the fold's target."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def folds_watched(watcher: Watcher) -> Iterator[None]:
    before = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(before)


def tell_progress(view: str, reached: int, target: int) -> None:
    if watcher := _watcher.get():
        watcher(view, min(reached, target), target)
