"""Limits the failed sign-ins from one address, whichever users they name."""

from collections import deque
from time import monotonic

from cli.server import limits


class Attempts:
    """An attempt counts as a failure from when it starts, so many at once gain nothing."""

    def __init__(self) -> None:
        self._failures: deque[tuple[float, str]] = deque()

    def begin(self, client: str) -> tuple[float, str] | None:
        """The attempt, or None if this client has failed too often of late."""
        while self._failures and self._failures[0][0] < monotonic() - limits.SIGN_IN_SECONDS:
            self._failures.popleft()
        if sum(other == client for _, other in self._failures) >= limits.SIGN_IN_FAILURES:
            return None
        self._failures.append(attempt := (monotonic(), client))
        return attempt

    def forgive(self, attempt: tuple[float, str] | None) -> None:
        if attempt and attempt in self._failures:
            self._failures.remove(attempt)
