"""Reads the clouds' API models in the packages that ship them, and translates their field names."""

import re
from functools import cache

import botocore.session

from tests.accepted.oracles import google, package_data

# Where a provider's name for a field is more than another spelling of the API's.
_RENAMED = {
    "CacheSubnetGroupName": "subnetGroupName",
    "DBInstanceIdentifier": "identifier",
    "MasterUsername": "username",
    "MessageRetentionPeriod": "messageRetentionSeconds",
    "QueueName": "name",
    "ReceiveMessageWaitTimeSeconds": "receiveWaitTimeSeconds",
    "VisibilityTimeout": "visibilityTimeoutSeconds",
}


def folded(names):
    """Return field names in a spelling that the API's and the provider's have in common."""
    return {_RENAMED.get(name, name).lower() for name in names}


def cloudformation(type_name):
    digest = package_data("cfnlint", "data/schemas/providers/us-east-1.json")[type_name]
    return package_data("cfnlint", f"data/schemas/resources/{digest}.json")


def create_only(type_name):
    paths = cloudformation(type_name)["createOnlyProperties"]
    return folded(path.removeprefix("/properties/") for path in paths)


@cache
def _session():
    return botocore.session.get_session()


def parameters(service, operation):
    return _session().get_service_model(service).operation_model(operation).input_shape.members


def waiter(service, name):
    """Return what AWS's own waiter makes of each status that it knows."""
    acceptors = _session().get_waiter_model(service).get_waiter(name).acceptors
    return {each.expected: each.state for each in acceptors}


def queue_defaults():
    text = re.sub(r"<[^>]+>", "", parameters("sqs", "CreateQueue")["Attributes"].documentation)
    found = re.findall(r"(\w+) \u2013 [^\u2013]*?Default: ([0-9,]*[0-9])", text)
    return {folded([name]).pop(): int(value.replace(",", "")) for name, value in found}


def google_field(model, path):
    """Return a field of a discovery document's schema, or None if the API has none of that name."""
    api, name = model.split()
    field = {"$ref": name}
    for step in path.split("."):
        field = google(api)[field["$ref"]]["properties"].get(step)
    return field


def api_has(facts, path):
    if facts.model.startswith("AWS::"):
        return path.lower() in folded(cloudformation(facts.model)["properties"])
    return google_field(facts.model, path) is not None
