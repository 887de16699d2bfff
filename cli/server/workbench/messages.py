"""A request for a page, and its answer, as they pass between the server and a worker process."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from cli.server import limits
from cli.server.workbench.forms import Typed


class Settings(NamedTuple):
    idle: timedelta = timedelta(minutes=limits.SESSION_IDLE_MINUTES)
    identity_key: Path | None = None


@dataclass
class PageRequest:
    """All that a worker process needs of a request."""

    screen: str
    method: str
    path: str
    parts: dict[str, Any]
    query: Typed
    form: Typed
    uploads: dict[str, tuple[str, bytes]]
    """The name and content of each file, under its field's name."""
    secret: str
    settings: Settings
    arrived_at: int = 0
    """The ledger's position when the request came. Its page shows at least that much."""
    client: str = "unknown"
    """The address from which it came."""

    @property
    def csrf(self) -> str:
        return csrf_token(self.secret)

    @property
    def form_id(self) -> str:
        """The same for a form that is sent again, and different once anything in it changes."""
        typed = [pair for pair in self.form.multi_items() if not pair[0].endswith("password")]
        return sha256(ascii((self.path, typed)).encode()).hexdigest()[:32]

    def address(self, more: Iterable[tuple[str, str]] = ()) -> str:
        query = [pair for pair in self.query.multi_items() if pair[0] not in ("refresh", "done")]
        return f"{self.path}?{urlencode([*query, *more])}".rstrip("?")


@dataclass
class PageResponse:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    secret: str | None = None
    """A new value for the session's cookie."""
    done: tuple[str, str] | None = None
    """If a form has acted: where to go next, and what to say there."""
    user: str | None = None
    is_for_compliance: bool = False


def csrf_token(secret: str) -> str:
    """Only a page that was sent to the holder of the cookie can know it."""
    return sha256(f"csrf {secret}".encode()).hexdigest()


def redirect(address: str) -> PageResponse:
    return PageResponse(status=303, headers={"location": address})


def to_sign_in(request: PageRequest) -> PageResponse:
    """Afterwards the user comes back here."""
    back = request.address() if request.path != "/sign-out" else "/"
    return redirect("/sign-in" + (f"?{urlencode({'next': back})}" if back != "/" else ""))
