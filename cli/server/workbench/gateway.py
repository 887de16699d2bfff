"""Takes a browser's request, checks its cookie, origin and size, and hands it to a worker."""

import logging
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from hmac import compare_digest
from time import perf_counter

from starlette import routing
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message

from cli.server import limits
from cli.server.logs import log, log_failure
from cli.server.problems import HttpProblem, Updating, within
from cli.server.requests import client_address, read_body, while_connected
from cli.server.service import Service
from cli.server.workbench.dispatch import answer
from cli.server.workbench.forms import Typed
from cli.server.workbench.messages import (
    PageRequest,
    PageResponse,
    Settings,
    csrf_token,
    to_sign_in,
)
from cli.server.workbench.pages.errors import failed
from cli.server.workbench.screens import NOT_FOUND, SCREENS
from cli.server.workbench.templating import ASSETS, asset
from cli.server.workbench.turns import Turns
from cli.server.workbench.visit import Screen
from ledger import Ledger, Unavailable
from ledger.admin.sessions import BrowserSessions, new_secret

_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_MOST_FIELDS = 2000
_CONFIDENTIAL = "/compliance"


class Gateway:
    def __init__(self, service: Service, settings: Settings) -> None:
        self._service, self._settings = service, settings
        self._turns = Turns()
        # Cookies do not tell ports apart, and one host may serve several ledgers.
        origin = service.reader.created.origin
        self._cookie = f"pitledger-{sha256(origin.encode()).hexdigest()[:8]}"

    def routes(self) -> Iterator[routing.Route]:
        for name in ASSETS:
            yield routing.Route(f"/static/{name}", partial(_asset, name))
        for path, screen in SCREENS.items():
            yield routing.Route(path, partial(self._handle, screen), methods=screen.methods)

    async def not_found(self, request: Request) -> Response:
        return await self._handle(SCREENS[NOT_FOUND], request)

    async def _handle(self, screen: Screen, request: Request) -> Response:
        began, is_secure = perf_counter(), request.scope["scheme"] == "https"
        cookie = f"__Host-{self._cookie}" if is_secure else self._cookie
        try:
            page = await self._page(screen, request, request.cookies.get(cookie, ""))
        except HttpProblem as problem:
            page = failed(problem.status, problem.code)
        except ClientDisconnect:
            page = failed(408, "timeout")
        except Updating:
            page = failed(503, "updating")
        except Unavailable as error:
            log("page not served", logging.ERROR, route=screen.path, cause=str(error))
            page = failed(503, "unavailable")
        except Exception:
            log_failure("unexpected failure")
            page = failed(500, "internal")
        response = Response(page.body, page.status, _HEADERS | page.headers)
        if page.secret is not None:
            # Lax, so that a link from a colleague opens. Only a POST changes anything.
            age = None if page.secret else 0
            response.set_cookie(cookie, page.secret, age, secure=is_secure, httponly=True)
        route = _CONFIDENTIAL if screen.is_confidential else screen.path
        self._service.metrics.seconds.labels(route, page.status).observe(perf_counter() - began)
        if screen.path != "/" or "refresh" not in request.query_params:
            is_secret = screen.is_confidential or page.is_for_compliance
            log(
                "page",
                user=page.user,
                client=request.client and request.client.host,
                method=request.method,
                path=route if is_secret else request.scope["path"],
                # These others may hold what a user typed into a form, or a name.
                options={k: v for k, v in request.query_params.items() if k not in ("q", "next")}
                if not (is_secret or screen.path.startswith("/acts"))
                else {},
                status=page.status,
            )
        return response

    async def _page(self, screen: Screen, request: Request, secret: str) -> PageResponse:
        def look(ledger: Ledger) -> tuple[bool, int]:
            return BrowserSessions(ledger, self._settings.idle).exists(secret), ledger.position

        is_known, position = (
            await self._service.read(look) if screen.permissions and secret else (False, 0)
        )
        is_upload = screen.takes_large_files
        form, uploads = Typed(), dict[str, tuple[str, bytes]]()
        if request.method == "POST" and (is_known or not is_upload):
            most = limits.FORM_BYTES
            if is_upload:
                # A file comes back from its preview in base64, which is a third longer.
                most += limits.UPLOAD_BYTES * 4 // 3
            form, uploads = await _form(request, most)
        asked = PageRequest(
            *(screen.path, request.method, request.scope["path"], dict(request.path_params)),
            *(Typed(request.query_params.multi_items()), form, uploads),
            *(secret or new_secret(), self._settings, position),
            client_address(request),
        )
        is_interrupted = bool(form and secret) and "GET" in screen.methods
        if screen.permissions and not (
            is_known or (is_interrupted and _is_own(request, form, secret))
        ):
            return to_sign_in(asked)
        if request.method == "POST" and not _is_own(request, form, secret):
            raise HttpProblem(403, "foreign-form", "")
        page = await self._work(screen, request, asked)
        if not secret and page.secret is None:
            page.secret = asked.secret
        return page

    async def _work(self, screen: Screen, request: Request, asked: PageRequest) -> PageResponse:
        """Only a long reading is dropped when its client leaves, since that costs a process."""
        service = self._service
        if not screen.seconds:
            page = self._turns.take(partial(service.page_workers.run, answer, asked))
            return await within(limits.PAGE_SECONDS, page)
        job = within(screen.seconds, service.job_workers.run(answer, asked))
        return await (job if request.method == "POST" else while_connected(request, job))


async def _asset(name: str, request: Request) -> Response:
    headers = _HEADERS | {
        "content-type": f"{ASSETS[name][0]}; charset=utf-8",
        "cache-control": "max-age=31536000, immutable",
    }
    return Response(asset(name), headers=headers)


async def _form(request: Request, most: int) -> tuple[Typed, dict[str, tuple[str, bytes]]]:
    """The fields of a form, and the name and content of each of its files."""
    body = await read_body(request, most)

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    fields, uploads = [], {}
    try:
        async with Request(request.scope, receive).form(
            max_files=2, max_fields=_MOST_FIELDS, max_part_size=most
        ) as form:
            for name, value in form.multi_items():
                if isinstance(value, str):
                    fields.append((name, value))
                elif value.filename:
                    uploads[name] = value.filename, await value.read()
    except (HTTPException, MultiPartException, ValueError):
        raise HttpProblem(400, "bad-form", "") from None
    if any(len(content) > limits.UPLOAD_BYTES for _, content in uploads.values()):
        raise HttpProblem(413, "too-large", "")
    return Typed(fields), uploads


def _is_own(request: Request, form: Typed, secret: str) -> bool:
    """Whether a form is from one of our pages.

    Another port or subdomain can plant a cookie, so the browser's word counts too.
    """
    is_own = request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    sent = form.get("csrf", "").encode(errors="replace")
    return is_own and bool(secret) and compare_digest(sent, csrf_token(secret).encode())
