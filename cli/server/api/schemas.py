"""JSON Schemas of records and feed events, generated from the types that read and write them."""

from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import json

from ledger.records import AnyRecord
from projections.cage_feed.schema_v1 import SHAPES, CloudEvent, type_name

Schema = dict[str, Any]
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_DECIMAL = r"^-?[0-9]+(\.[0-9]+)?$"


def record(refs: str) -> tuple[Schema, Schema]:
    """A schema, and the definitions that it refers to under `refs`."""
    (schema,), definitions = json.schema_components([AnyRecord], ref_template=refs + "{name}")
    # The mapping is for code generators; in plain JSON Schema the keyword does not exist.
    schema.pop("discriminator")
    return schema, _with_decimals(definitions, {"type": ["string", "number"]})


def feed_event(refs: str) -> tuple[Schema, Schema]:
    (envelope, *shapes), definitions = json.schema_components(
        [CloudEvent, *SHAPES.values()], ref_template=refs + "{name}"
    )
    choices = [
        {"properties": {"type": {"const": type_name(name)}, "data": shape}}
        for name, shape in zip(SHAPES, shapes, strict=True)
    ]
    definitions = _with_decimals(definitions, {"type": "string", "pattern": _DECIMAL})
    return {"allOf": [envelope], "oneOf": choices}, definitions


def _with_decimals(schema: Any, decimal: Schema) -> Any:
    """msgspec calls a decimal a string of no set form. Records may also give a JSON number."""
    if isinstance(schema, list):
        return [_with_decimals(item, decimal) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("format") == "decimal":
        return {key: value for key, value in schema.items() if key != "format"} | decimal
    return {key: _with_decimals(value, decimal) for key, value in schema.items()}


SCHEMAS: dict[str, Callable[[str], tuple[Schema, Schema]]] = {
    "record": record,
    "cage-event": feed_event,
}


@cache
def standalone(name: str) -> Schema:
    schema, definitions = SCHEMAS[name]("#/$defs/")
    return {"$schema": _DIALECT, "title": name, **schema, "$defs": definitions}
