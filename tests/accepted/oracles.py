"""What the clouds accept, according to the data in cfn-lint, botocore and Google's API client."""

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import botocore.session

_LINT = "data/schemas/extensions"


@cache
def package_data(package, path):
    # Importing cfn-lint would take seconds.
    return json.loads((Path(find_spec(package).origin).parent / path).read_text())


def numbers(version):
    return tuple(map(int, re.findall(r"[0-9]+", version)))


def _rules(schema, engine):
    return [rule for rule in schema["allOf"] if rule["if"]["properties"]["Engine"].get("const") == engine]


def rds_versions(engine):
    """Return the versions with which RDS creates an instance."""
    (known,) = _rules(package_data("cfnlint", f"{_LINT}/aws_rds_dbinstance/engine_version.json"), engine)
    (old,) = _rules(
        package_data("cfnlint", f"{_LINT}/aws_rds_dbinstance/engine_version_deprecated.json"), engine
    )
    retired = set(old["if"]["properties"]["EngineVersion"]["enum"])
    return set(known["then"]["properties"]["EngineVersion"]["enum"]) - retired, retired


def cache_versions(engine):
    (rule,) = _rules(
        package_data("cfnlint", f"{_LINT}/aws_elasticache_cachecluster/engine_version.json"), engine
    )
    return set(rule["then"]["properties"]["EngineVersion"]["enum"]) - {"6.x"}


def instance_classes(engine):
    """Return RDS's machine types, by region."""
    return {
        region: {
            name
            for rule in _rules(schema, engine)
            for name in rule["then"]["properties"]["DBInstanceClass"]["enum"]
        }
        for region, schema in package_data(
            "cfnlint", f"{_LINT}/aws_rds_dbinstance/dbinstanceclass_enum.json"
        ).items()
    }


def node_types():
    """Return ElastiCache's machine types, by region."""
    regions = package_data("cfnlint", f"{_LINT}/aws_elasticache_cachecluster/cachenodetype_enum.json")
    return {region: set(schema["enum"]) for region, schema in regions.items() if region != "description"}


def iam_actions():
    """Return every action of every service, in lower case."""
    services = package_data("cfnlint", "data/AdditionalSpecs/Policies.json")
    return {f"{service}:{action}" for service, each in services.items() for action in each["Actions"]}


def partitions():
    """Return each region's partition."""
    listed = package_data("botocore", "data/partitions.json")["partitions"]
    return {region: each["id"] for each in listed for region in each["regions"] if "global" not in region}


def rds_documentation(parameter):
    """Return the plain text about a parameter of CreateDBInstance."""
    call = botocore.session.get_session().get_service_model("rds").operation_model("CreateDBInstance")
    return " ".join(re.sub(r"<[^>]+>", " ", call.input_shape.members[parameter].documentation).split())


def google(api):
    """Return an API's schemas."""
    return package_data("googleapiclient", f"discovery_cache/documents/{api}.json")["schemas"]


def cloud_sql_versions():
    listed = google("sqladmin.v1")["DatabaseInstance"]["properties"]["databaseVersion"]
    return {name for name, old in zip(listed["enum"], listed["enumDeprecated"], strict=True) if not old}


def memorystore_versions():
    return set(
        re.findall(r"REDIS_\w+", google("redis.v1")["Instance"]["properties"]["redisVersion"]["description"])
    )
