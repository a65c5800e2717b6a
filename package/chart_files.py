"""The files of the Helm chart that are made from the function's own code, so that the two cannot drift."""

import json
from pathlib import Path
from typing import Any

import yaml
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from function.api import names
from function.api.claims import CLAIM_KINDS, StorageClaim
from function.api.environment import Environment
from function.clouds import CLOUDS
from function.clouds.gcp.grants import ROLES
from function.engine.blueprint import Kind

CHART = Path(__file__).resolve().parent / "chart"


class _Plain(GenerateJsonSchema):
    """Leaves out what Helm has no use for: titles, defaults, and null as an alternative."""

    def dict_schema(self, schema: Any) -> JsonSchemaValue:
        # pydantic's schema would let a key that breaks the pattern through, with any value.
        result = super().dict_schema(schema)
        return result | {"additionalProperties": False} if "patternProperties" in result else result

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def values_schema() -> str:
    """Return values.schema.json, with which Helm refuses a misspelt environment before claims see it."""
    schema = yaml.safe_load((CHART / "values.schema.yaml").read_text())
    environment = Environment.model_json_schema(ref_template="#/definitions/{model}", schema_generator=_Plain)
    schema["definitions"] |= environment.pop("$defs") | {"Environment": environment}
    notice = {
        "$comment": "Generated from values.schema.yaml and function/api by `make generate`. Do not edit."
    }
    return json.dumps(notice | schema, indent=2) + "\n"


def definition_name(kind: Kind) -> str:
    """Return the name of a managed kind's CRD."""
    singular = kind.kind.lower()
    plural = singular if singular.endswith("s") else f"{singular}s".replace("policys", "policies")
    return f"{plural}.{kind.api_version.partition('/')[0]}"


def catalogue() -> str:
    """Return what the templates must know of the function."""
    facts = {
        "claims": {
            kind: {"plural": claim.plural, "storage": issubclass(claim, StorageClaim)}
            for kind, claim in CLAIM_KINDS.items()
        },
        "kinds": {name: sorted(map(definition_name, cloud.KINDS)) for name, cloud in CLOUDS.items()},
        "partTags": list(names.OWNERSHIP_TAGS),
        "gcpRoles": {kind: sorted(roles) for kind, roles in ROLES.items()},
    }
    notice = "# Generated from function/api and function/clouds by `make generate`. Do not edit.\n"
    return notice + yaml.safe_dump(facts)


def files() -> dict[str, str]:
    return {
        "package/chart/values.schema.json": values_schema(),
        "package/chart/files/catalogue.yaml": catalogue(),
    }
