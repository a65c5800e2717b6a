"""A world's cloud as the clouds' own commands list it, and its claims as `kubectl get` does."""

import json

from click.testing import CliRunner

from function.api import names
from function.cli.repository.documents import loads
from function.main import cli
from function.objects.paths import dig
from tests.facts import facts_of


def listing(world):
    tagged = [
        (facts.listed, {"name": name, "region": "", **resource}, dig(resource, facts.tags.shown))
        for (api_version, kind, name, _), resource in world.cloud.resources.items()
        if (facts := facts_of(api_version, kind)).tags
    ]
    if world.provider == "gcp":
        return [_asset(name, fields, tags) for listed, fields, tags in tagged for name in listed]
    entries = [aws_entry(arn.format(**fields), tags) for listed, fields, tags in tagged for arn in listed]
    return {"ResourceTagMappingList": entries}


def aws_entry(arn, tags):
    return {"ResourceARN": arn, "Tags": [{"Key": key, "Value": value} for key, value in tags.items()]}


def _asset(listed, fields, labels):
    asset_type, name = listed.format(**fields).split()
    return {
        "assetType": asset_type,
        "displayName": fields["name"],
        "labels": labels,
        "location": fields["region"] or fields.get("location", "global").lower(),
        "name": name,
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
