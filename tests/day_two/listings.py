"""A world's cloud as the clouds' own commands list it, and its claims as `kubectl get` does."""

import json

from click.testing import CliRunner

from function.api import names
from function.cli.repository.documents import loads
from function.main import cli
from function.objects.paths import dig
from tests.world.cloud import kind_of

_ELASTICACHE = "arn:aws:elasticache:{region}:111122223333:"
_RDS = "arn:aws:rds:{region}:111122223333:"
# A cache's nodes and a database's automated snapshots inherit its tags.
_ARNS = {
    "Bucket": ["arn:aws:s3:::{name}"],
    "Instance": [_RDS + "db:{name}", _RDS + "snapshot:rds:{name}-2026-03-01-04-10"],
    "ReplicationGroup": [_ELASTICACHE + "replicationgroup:{name}", _ELASTICACHE + "cluster:{name}-001"],
    "User": [_ELASTICACHE + "user:{name}"],
    "UserGroup": [_ELASTICACHE + "usergroup:{name}"],
    "Role": ["arn:aws:iam::111122223333:role/{name}"],
}
_ASSETS = {
    "Bucket": ("storage.googleapis.com/Bucket", "//storage.googleapis.com/{name}"),
    "Instance": (
        "redis.googleapis.com/Instance",
        "//redis.googleapis.com/projects/{project}/locations/{region}/instances/{name}",
    ),
    "DatabaseInstance": (
        "sqladmin.googleapis.com/Instance",
        "//cloudsql.googleapis.com/projects/{project}/instances/{name}",
    ),
}


def listing(world):
    tagged = [
        (kind, {"name": name, "region": "", **resource}, dig(resource, tagging.shown))
        for (api_version, kind, name, _), resource in world.cloud.resources.items()
        if (tagging := kind_of({"apiVersion": api_version, "kind": kind}).tags)
    ]
    if world.provider == "gcp":
        return [_asset(*each) for each in tagged]
    entries = [aws_entry(arn.format(**fields), tags) for kind, fields, tags in tagged for arn in _ARNS[kind]]
    return {"ResourceTagMappingList": entries}


def aws_entry(arn, tags):
    return {"ResourceARN": arn, "Tags": [{"Key": key, "Value": value} for key, value in tags.items()]}


def _asset(kind, fields, labels):
    return {
        "assetType": _ASSETS[kind][0],
        "displayName": fields["name"],
        "labels": labels,
        "location": fields["region"] or fields["location"].lower(),
        "name": _ASSETS[kind][1].format(**fields),
        "project": "projects/123456789012",
    }


def kubectl_get(world, environments=True, status=True):
    def wanted(ref):
        return ref.api_version == names.API_VERSION or (environments and ref.kind == names.ENVIRONMENT_KIND)

    items = [
        {key: value for key, value in body.items() if status or key != "status"}
        for ref, body in world.objects.items()
        if wanted(ref)
    ]
    return {"apiVersion": "v1", "kind": "List", "items": items}


def run(*arguments, stdin=None):
    return CliRunner().invoke(cli, ["orphans", *map(str, arguments)], input=stdin, catch_exceptions=False)


def orphans(folder, world, *arguments, cloud=None, **shown):
    """Run the command on a world."""
    (folder / "cloud.json").write_text(json.dumps(listing(world) if cloud is None else cloud))
    result = run(
        "--cloud", folder / "cloud.json", "-", *arguments, stdin=json.dumps(kubectl_get(world, **shown))
    )
    assert result.exit_code == 0, result.output
    return result


def listed(result):
    """Return the cloud names in the table."""
    return [line.split()[1] for line in result.stdout.splitlines()[1:]]


def printed_claims(result):
    return [document.body for document in loads(result.stdout)]
