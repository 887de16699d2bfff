"""Shows on standard error how far an import, or a long fold of the views, has got."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from cli.commands.common import say
from cli.render.text import inert
from projections.views.progress import LONG_FOLD, Watcher, folds_watched

_LINES_A_FOLD = 10


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    """A bar on the terminal. The function takes what is being done, how much is, and the total."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda doing, done, total: bar.update(
            task, description=inert(doing), completed=done, total=total or None
        )


@contextmanager
def import_bar() -> Iterator[Watcher]:
    """A terminal has room for one bar, so this one also shows any fold that the import needs."""
    with progress_bar() as show, long_folds_shown(lambda: nullcontext(show)):
        yield show


@contextmanager
def progress_lines() -> Iterator[Watcher]:
    """Like `progress_bar`, for a log: a line at each tenth of the work."""
    last_step = -1

    def show(doing: str, done: int, total: int) -> None:
        nonlocal last_step
        if (step := done * _LINES_A_FOLD // total) > last_step:
            last_step = step
            say(f"{doing}: {done * 100 // total}% of {total:,} events", err=True)

    yield show


@contextmanager
def long_folds_shown(display: Callable[[], AbstractContextManager[Watcher]]) -> Iterator[None]:
    """Open a display for each long fold inside the block, and close it when that fold ends."""
    shown_view = ""
    show: Watcher | None = None

    def watch(view: str, reached: int, target: int) -> None:
        nonlocal shown_view, show
        if view != shown_view and target - reached >= LONG_FOLD:
            displays.close()
            shown_view, show = view, displays.enter_context(display())
        if show and view == shown_view:
            show(f"Updating the view {view}", reached, target)
            if reached == target:
                displays.close()
                shown_view, show = "", None

    with ExitStack() as displays, folds_watched(watch):
        yield


def long_folds_shown_or_logged() -> AbstractContextManager[None]:
    """For a command whose work is to fold, which a script may run."""
    return long_folds_shown(progress_bar if sys.stderr.isatty() else progress_lines)
