"""The server's routes, and the token check, error handling and metrics that they all share."""

import logging
from collections.abc import Awaitable, Callable
from functools import cache, partial
from time import perf_counter
from typing import NamedTuple

from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from cli.render.text import json_bytes
from cli.server.api import acts, openapi, posting, routes, schemas
from cli.server.api.bearer import bearer, require
from cli.server.logs import log, log_failure
from cli.server.problems import HttpProblem, Updating, unavailable
from cli.server.requests import while_connected
from cli.server.service import Service
from cli.server.workbench.gateway import Gateway
from cli.server.workbench.messages import Settings
from ledger import Refusal, Unavailable
from ledger.admin.tokens import Token
from ledger.messages import Message, shown
from ledger.policy import Permission
from projections.reports import REPORTS

_STATUSES = {
    **dict.fromkeys(("wrong-password", "locked-out", "password-expired", "user-disabled"), 401),
    **dict.fromkeys(("missing-role", "own-act"), 403),
    "too-many-attempts": 429,
    **dict.fromkeys(("id-reused", "stale-proposal"), 409),
}
_NOBODY = Token("", "", [], "", None)


class Route(NamedTuple):
    method: str
    path: str
    permissions: tuple[Permission, ...]
    """A token or a user needs one of these. With none, the route needs no token."""
    handle: Callable[[Service, Request, Token], Awaitable[Response]]
    operation: openapi.Operation


async def _schema(service: Service, request: Request, token: Token) -> Response:
    if (name := request.path_params["name"]) not in schemas.SCHEMAS:
        detail = f"there is no schema {shown(name)}; try {', '.join(schemas.SCHEMAS)}"
        raise HttpProblem(404, "not-found", detail)
    return Response(json_bytes(schemas.standalone(name)), media_type=routes.JSON)


async def _openapi(service: Service, request: Request, token: Token) -> Response:
    return Response(_document(), media_type=routes.JSON)


ROUTES = (
    Route(
        "POST",
        "/v1/records",
        (
            Permission.POST_RECORDS,
            Permission.POST_AS_CAGE,
        ),
        posting.records,
        openapi.RECORDS,
    ),
    Route("POST", "/v1/acts", (Permission.SIGN_IN,), acts.act, openapi.ACT),
    Route(
        "POST",
        "/v1/proposals/{position}/approve",
        (Permission.SIGN_IN,),
        acts.approve,
        openapi.APPROVE,
    ),
    Route(
        "POST",
        "/v1/proposals/{position}/reject",
        (Permission.SIGN_IN,),
        acts.reject,
        openapi.REJECT,
    ),
    Route("GET", "/v2/feeds/cage", (Permission.READ_FEED,), routes.cage_feed, openapi.FEED),
    Route("GET", "/v1/credit", (Permission.READ_CREDIT,), routes.credit, openapi.CREDIT),
    Route("GET", "/v1/reports/{name}", (Permission.READ_ACCESS,), routes.report, openapi.REPORT),
    Route("GET", "/v1/replay", (Permission.READ_BOOKS,), routes.replay, openapi.REPLAY),
    Route("GET", "/v1/trail", (Permission.READ_BOOKS,), routes.trail, openapi.TRAIL),
    Route(
        "GET", "/v1/checkpoint", (Permission.READ_ACCESS,), routes.checkpoint, openapi.CHECKPOINT
    ),
    Route("GET", "/v1/schemas/{name}", (Permission.READ_SCHEMAS,), _schema, openapi.SCHEMA),
    Route("GET", "/openapi.json", (Permission.READ_SCHEMAS,), _openapi, openapi.DOCUMENT),
    Route("GET", "/metrics", (Permission.READ_METRICS,), routes.metrics, openapi.METRICS),
    Route("GET", "/healthz", (), routes.health, openapi.HEALTH),
)


@cache
def _document() -> bytes:
    paths = {
        route.path: {route.method.lower(): openapi.describe(route.operation, route.permissions)}
        for route in ROUTES
    }
    for name, kind in REPORTS.items():
        described = openapi.describe(openapi.one_report(name), [kind.permission])
        paths[f"/v1/reports/{name}"] = {"get": described}
    return json_bytes(openapi.document(paths))


def application(service: Service, settings: Settings) -> Starlette:
    workbench = Gateway(service, settings)
    api = [
        routing.Route(route.path, partial(_handle, service, route), methods=[route.method])
        for route in ROUTES
    ]
    app = Starlette(
        routes=[*api, *workbench.routes()],
        exception_handlers={HTTPException: partial(_no_route, workbench)},
        lifespan=service.running,
    )
    app.state.identity_key = settings.identity_key
    app.router.redirect_slashes = False
    return app


async def _handle(service: Service, route: Route, request: Request) -> Response:
    began, token = perf_counter(), _NOBODY
    try:
        if route.permissions:
            token = await bearer(request, service)
            require(token, route.permissions, Message("{path}", path=route.path))
        work = route.handle(service, request, token)
        response = await (while_connected(request, work) if route.method == "GET" else work)
    except Exception as error:
        problem = _problem(error, 422 if route.method == "POST" else 400)
        response = problem.response()
        cause = error.for_log if isinstance(error, Unavailable) else problem.detail
        service.metrics.refusals.labels(problem.code).inc()
        log(
            "refused",
            logging.ERROR if problem.status >= 500 else logging.WARNING,
            route=route.path,
            status=problem.status,
            code=problem.code,
            holder=token.name or None,
            client=request.client and request.client.host,
            **getattr(request.state, "refused", {}),
            # A refusal quotes its record, which may hold personal details; an outage does not.
            **{"cause": cause} if problem.status == 503 else {},
        )
    service.metrics.seconds.labels(route.path, response.status_code).observe(perf_counter() - began)
    return response


def _problem(error: Exception, refused: int) -> HttpProblem:
    match error:
        case HttpProblem():
            return error
        case Refusal():
            return HttpProblem.of(
                error, _STATUSES.get(error.code, refused) if error.cause != "bad-option" else 400
            )
        case Updating():
            return unavailable(f"the reports are being brought up to date: {error}")
        case Unavailable():
            return unavailable()
        case ClientDisconnect():
            return HttpProblem(408, "timeout", "the connection closed before the body had arrived")
    log_failure("unexpected failure")
    return HttpProblem(500, "internal", "the server failed; its log says how")


async def _no_route(workbench: Gateway, request: Request, error: Exception) -> Response:
    if "text/html" in request.headers.get("accept", "") and request.method == "GET":
        return await workbench.not_found(request)
    detail = f"there is no {request.method} {shown(request.scope['path'])}; see /openapi.json"
    if isinstance(error, HTTPException) and error.status_code == 405:
        return HttpProblem(405, "method-not-allowed", detail).response(error.headers)
    if current := _under_another_version(request.scope["path"]):
        detail += f". This release has {current}; if you have upgraded, follow CHANGELOG.md"
    return HttpProblem(404, "not-found", detail).response()


def _under_another_version(path: str) -> str | None:
    """The route that differs from a path only in its first part, such as /v1."""
    wanted = path.split("/")[2:]
    return next((r.path for r in ROUTES if wanted and r.path.split("/")[2:] == wanted), None)
