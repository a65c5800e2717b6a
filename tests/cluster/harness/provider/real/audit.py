"""The API server's record of ProviderConfigUsages that it refused, of which the provider logs nothing."""

import json

from tests.cluster.harness.objects import dig

LOG = "audit.log"
RULE = {
    "level": "Metadata",
    "verbs": ["create"],
    "resources": [{"group": "aws.m.upbound.io", "resources": ["providerconfigusages"]}],
}


def flags(folder):
    """Return the API server's flags that keep the record in a cluster's folder."""
    policy = folder / "audit-policy.json"
    policy.write_text(json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [RULE]}))
    return [f"--audit-policy-file={policy}", f"--audit-log-path={folder / LOG}"]


def refused_usages(folder, namespace):
    *lines, _unfinished = (folder / LOG).read_text().split("\n")
    refusal = f"unable to create new content in namespace {namespace} because"
    return sum(refusal in dig(json.loads(line), "responseStatus", "message", default="") for line in lines)
