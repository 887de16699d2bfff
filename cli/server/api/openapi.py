"""The OpenAPI document, generated from the table of routes and the types behind them."""

from collections.abc import Iterable
from http import HTTPStatus
from importlib.metadata import version
from typing import NamedTuple

from msgspec import Struct, json

from cli.render import FORMATS
from cli.server import limits, problems
from cli.server.api import routes, schemas
from cli.server.api.schemas import Schema
from ledger import Receipt
from projections.reports import REPORTS
from projections.reports.query import ReplayQuery, ReportQuery

_REFS = "#/components/schemas/"


class Operation(NamedTuple):
    summary: str
    answers: dict[str, Schema]
    """The schema of a good answer, by its media type."""
    problems: tuple[int, ...] = ()
    parameters: tuple[Schema, ...] = ()
    body: Schema | None = None


def _ref(name: str) -> Schema:
    return {"$ref": _REFS + name}


def _fields(query: type[Struct]) -> tuple[Schema, ...]:
    fields = json.schema(query)["$defs"][query.__name__]["properties"]
    # A parameter that may be null is one that may be left out.
    return tuple(
        {"name": name, "in": "query", "schema": field.get("anyOf", [field])[0]}
        for name, field in fields.items()
    )


def _format(forms: Iterable[str], default: str) -> Schema:
    schema = {"type": "string", "enum": list(forms), "default": default}
    return {"name": "format", "in": "query", "schema": schema}


def _name(names: Iterable[str]) -> Schema:
    schema = {"type": "string", "enum": list(names)}
    return {"name": "name", "in": "path", "required": True, "schema": schema}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


_INTEGER, _STRING, _OBJECT = {"type": "integer"}, {"type": "string"}, {"type": "object"}
_ANSWER = _object(position=_INTEGER, root=_STRING, rows={"type": "array", "items": _OBJECT})
_ANSWERS: dict[str, Schema] = {kind: {} for _, kind in FORMATS.values()} | {routes.JSON: _ANSWER}
_RECORDS = {"type": "array", "items": _ref("Record"), "maxItems": limits.RECORDS}

RECORDS = Operation(
    f"Store one record, or an array whole or not at all, of up to {limits.BODY_BYTES:,} bytes",
    {routes.JSON: _object(**dict.fromkeys(Receipt._fields, _INTEGER))},
    (400, 408, 409, 413, 422),
    body={"anyOf": [_ref("Record"), _RECORDS]},
)
FEED = Operation(
    "The cage feed's next events, oldest first",
    {routes.BATCH: {"type": "array", "items": _ref("CageEvent")}},
    (400,),
    _fields(routes.FeedQuery),
)
REPORT = Operation(
    "A report",
    _ANSWERS,
    (400, 404),
    (_name(REPORTS), *_fields(ReportQuery), _format(FORMATS, "json")),
)
REPLAY = Operation(
    "Rounds, card by card and bet by bet",
    _ANSWERS,
    (400,),
    (*_fields(ReplayQuery), _format(FORMATS, "json")),
)
CHECKPOINT = Operation(
    "The signed checkpoint",
    {
        routes.TEXT: _STRING,
        routes.JSON: _object(origin=_STRING, position=_INTEGER, root=_STRING, checkpoint=_STRING),
    },
    (400,),
    (_format(("table", "json"), "table"),),
)
SCHEMA = Operation("A JSON Schema", {routes.JSON: _OBJECT}, (404,), (_name(schemas.SCHEMAS),))
DOCUMENT = Operation("This document", {routes.JSON: _OBJECT})
METRICS = Operation("Prometheus metrics", {"text/plain": _STRING})
HEALTH = Operation("200 while the store answers", {routes.JSON: _OBJECT})


def describe(operation: Operation, scopes: tuple[str, ...]) -> Schema:
    problem = {problems.MEDIA_TYPE: {"schema": _ref("ProblemDetails")}}
    answers = {kind: {"schema": schema} for kind, schema in operation.answers.items()}
    statuses = sorted((200, *operation.problems, *((401, 403) if scopes else ()), 503))
    described: Schema = {
        "summary": operation.summary,
        "security": [{"token": [scope]} for scope in scopes],
        "parameters": operation.parameters,
        "responses": {
            str(status): {
                "description": HTTPStatus(status).phrase,
                "content": answers if status == 200 else problem,
            }
            for status in statuses
        },
    }
    if operation.body:
        content = {routes.JSON: {"schema": operation.body}}
        described["requestBody"] = {"required": True, "content": content}
    return described


def document(paths: Schema) -> Schema:
    record, of_records = schemas.record(_REFS)
    event, of_events = schemas.feed_event(_REFS)
    _, of_problems = json.schema_components(
        [problems.ProblemDetails], ref_template=_REFS + "{name}"
    )
    named = {"Record": record, "CageEvent": event}
    return {
        "openapi": "3.1.0",
        "info": {"title": "pitledger", "version": version("pitledger")},
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": named | of_records | of_events | of_problems,
        },
    }
