"""The chart's policies on deleting namespaces and identities, as its default values have them."""

from tests.cluster.chart import helm

EXEMPTION = "holdfast.test/without"
TEMPLATES = ("teardown", "orphaning")


def install(kube):
    """Apply them, so that a twin can take one namespace out of one policy."""
    for obj in helm.render(*(f"--show-only=templates/admission/{name}.yaml" for name in TEMPLATES)):
        if obj["kind"] == "ValidatingAdmissionPolicyBinding":
            others = {"key": EXEMPTION, "operator": "NotIn", "values": [obj["metadata"]["name"]]}
            obj["spec"]["matchResources"] = {"namespaceSelector": {"matchExpressions": [others]}}
        kube.apply(obj)


def without(policy, team):
    """Return a team, not yet entered, to whose namespace `holdfast-POLICY` does not apply."""
    team.home["metadata"]["labels"] = {EXEMPTION: f"holdfast-{policy}"}
    return team
