"""The table of routes, and the one gate through which every request passes."""

import logging
from collections.abc import Awaitable, Callable
from functools import cache, partial
from time import perf_counter
from typing import NamedTuple

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from cli.render.text import json_bytes
from cli.server import openapi, routes, schemas
from cli.server.access import bearer, require
from cli.server.logs import log, log_failure
from cli.server.problems import Problem, unavailable
from cli.server.service import Service
from ledger import Refusal, Unavailable
from ledger.errors import shown
from ledger.tokens import Token

_ANY = ("write", "feed", "read")
_NOBODY = Token("", "", [], "", None)


class Door(NamedTuple):
    method: str
    path: str
    scopes: tuple[str, ...]
    """A token needs one of these. With none, the route needs no token."""
    handle: Callable[[Service, Request, Token], Awaitable[Response]]
    operation: openapi.Operation


async def _schema(service: Service, request: Request, token: Token) -> Response:
    if (name := request.path_params["name"]) not in schemas.SCHEMAS:
        detail = f"there is no schema {shown(name)}; try {', '.join(schemas.SCHEMAS)}"
        raise Problem(404, "not-found", detail)
    return Response(json_bytes(schemas.standalone(name)), media_type=routes.JSON)


async def _openapi(service: Service, request: Request, token: Token) -> Response:
    return Response(_document(), media_type=routes.JSON)


DOORS = (
    Door("POST", "/v1/records", ("write",), routes.records, openapi.RECORDS),
    Door("GET", "/v1/feeds/cage", ("feed",), routes.cage_feed, openapi.FEED),
    Door("GET", "/v1/reports/{name}", ("read",), routes.report, openapi.REPORT),
    Door("GET", "/v1/replay", ("read",), routes.replay, openapi.REPLAY),
    Door("GET", "/v1/checkpoint", ("read",), routes.checkpoint, openapi.CHECKPOINT),
    Door("GET", "/v1/schemas/{name}", _ANY, _schema, openapi.SCHEMA),
    Door("GET", "/openapi.json", _ANY, _openapi, openapi.DOCUMENT),
    Door("GET", "/metrics", ("read",), routes.metrics, openapi.METRICS),
    Door("GET", "/healthz", (), routes.health, openapi.HEALTH),
)


@cache
def _document() -> bytes:
    paths = {
        door.path: {door.method.lower(): openapi.describe(door.operation, door.scopes)}
        for door in DOORS
    }
    return json_bytes(openapi.document(paths))


def application(service: Service) -> Starlette:
    app = Starlette(
        routes=[
            Route(door.path, partial(_gate, service, door), methods=[door.method]) for door in DOORS
        ],
        exception_handlers={HTTPException: _no_route},
        lifespan=service.running,
    )
    app.router.redirect_slashes = False
    return app


async def _gate(service: Service, door: Door, request: Request) -> Response:
    began, token = perf_counter(), _NOBODY
    try:
        if door.scopes:
            token = await bearer(request, service.tokens)
            require(token, door.scopes, door.path)
        response = await door.handle(service, request, token)
    except Exception as error:
        problem = _problem(error)
        response = problem.response()
        service.metrics.refusals.labels(problem.code).inc()
        log(
            "refused",
            logging.ERROR if problem.status >= 500 else logging.WARNING,
            route=door.path,
            status=problem.status,
            code=problem.code,
            holder=token.name or None,
            client=request.client and request.client.host,
            # A refusal quotes its record, which may hold personal details; an outage does not.
            **{"cause": str(error)} if isinstance(error, Unavailable) else {},
        )
    service.metrics.seconds.labels(door.path, response.status_code).observe(perf_counter() - began)
    return response


def _problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case Refusal():
            return Problem.of(error, 400)
        case Unavailable():
            return unavailable()
        case ClientDisconnect():
            return Problem(408, "timeout", "the connection closed before the body had arrived")
    log_failure("unexpected failure")
    return Problem(500, "internal", "the server failed; its log says how")


async def _no_route(request: Request, error: Exception) -> Response:
    detail = f"there is no {request.method} {shown(request.scope['path'])}; see /openapi.json"
    if isinstance(error, HTTPException) and error.status_code == 405:
        return Problem(405, "method-not-allowed", detail).response(error.headers)
    return Problem(404, "not-found", detail).response()
