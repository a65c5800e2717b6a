"""Turns a model into the structural schema that the Kubernetes API server accepts."""

from typing import Any

from pydantic import BaseModel

from function.api.base import IMMUTABLE

Schema = dict[str, Any]

RULES = "x-kubernetes-validations"
UNCHANGED = "self == oldSelf"

_KEPT = (
    *("description", "type", "enum", "pattern", "minLength", "maxLength", "minimum", "maximum"),
    *("minItems", "maxItems", "maxProperties", "required", RULES),
)


def structural(model: type[BaseModel], defaults: bool = True) -> Schema:
    """Return a model's schema with no references, no unions and CEL for the fields that cannot change."""
    source = model.model_json_schema()
    return _convert(source, source.get("$defs", {}), defaults)


def _convert(node: Schema, definitions: Schema, defaults: bool) -> Schema:
    node = _resolved(node, definitions)
    schema = {key: node[key] for key in _KEPT if key in node}
    if "const" in node:
        schema["enum"] = [node["const"]]
    # An empty default says nothing, and the API server would write it into every claim.
    if defaults and node.get("default") not in (None, "", [], {}):
        schema["default"] = node["default"]
    if "items" in node:
        schema["items"] = _convert(node["items"], definitions, defaults)
    if "properties" in node:
        fields = node["properties"]
        schema["properties"] = {
            name: _convert(field, definitions, defaults) for name, field in fields.items()
        }
        for name in (name for name, field in fields.items() if IMMUTABLE.items() <= field.items()):
            _freeze(schema, name)
    elif node["type"] == "object":
        # Kubernetes cannot constrain a map's keys; the function still does.
        values = next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))
        if isinstance(values, dict):
            schema["additionalProperties"] = _convert(values, definitions, defaults)
        else:
            schema["x-kubernetes-preserve-unknown-fields"] = True
    return schema


def _resolved(node: Schema, definitions: Schema) -> Schema:
    """Inline a reference or an optional. The field's own words win over its type's."""
    own = {key: value for key, value in node.items() if key not in ("$ref", "anyOf")}
    if "$ref" in node:
        return _resolved(definitions[node["$ref"].rpartition("/")[2]] | own, definitions)
    if "anyOf" in node:
        choices = [choice for choice in node["anyOf"] if choice.get("type") != "null"]
        if len(choices) != 1:
            raise TypeError(f"a structural schema cannot hold a union of types: {choices}")
        return _resolved(choices[0] | own, definitions)
    return node


def _freeze(parent: Schema, name: str) -> None:
    field = parent["properties"][name]
    field[RULES] = [*field.get(RULES, ()), {"rule": UNCHANGED, "message": f"{name} cannot change"}]
    if "default" not in field and name not in parent.get("required", ()):
        # A field's own rule runs only when both versions have it, so removing and re-adding would pass.
        presence = {
            "rule": f"has(self.{name}) == has(oldSelf.{name})",
            "message": f"{name} cannot change, nor be added or removed",
            "fieldPath": f".{name}",
        }
        parent[RULES] = [*parent.get(RULES, ()), presence]
