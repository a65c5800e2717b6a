"""A provider that always succeeds at once, and the loop that lets claims settle against it."""

import base64

from function.api import names
from function.api.reasons import Phase
from function.cli.progress import track
from function.cli.simulation import aws, gcp
from function.cli.simulation.cluster import Cluster, Ref, copied, ref_of, set_condition
from function.cli.simulation.pipeline import Object
from function.engine import clock

# By API group, less the service. Each has `computed` and `connection`.
CLOUDS = {"aws.m.upbound.io": aws, "gcp.m.upbound.io": gcp}

_MAX_ROUNDS = 60
_PAST_ANY_GRACE = 2 * 86400


def at_provider(part: Object, token: str) -> Object:
    """Return what the cloud would show of a part. Values that only it can know are made from `token`."""
    asked = copied(part["spec"]["forProvider"])
    shown: Object = asked | CLOUDS[_cloud(part)].computed(part, token)
    return shown


def publish(cluster: Cluster, part: Object, token: str) -> None:
    """Write the part's connection Secret, if it asks for one."""
    if reference := part["spec"].get("writeConnectionSecretToRef"):
        details = CLOUDS[_cloud(part)].connection(part, token)
        cluster.apply(secret(part["metadata"]["namespace"], reference["name"], details))


def secret(namespace: str, name: str, values: dict[str, str]) -> Object:
    """Return a Secret."""
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name, "namespace": namespace},
        "data": data,
    }


def succeed(cluster: Cluster, part: Object, token: str) -> None:
    """Do for a part whatever its controller would, successfully."""
    if "forProvider" in part.get("spec", {}):
        if "status" not in part and "Create" in part["spec"]["managementPolicies"]:
            part["metadata"]["annotations"][names.CREATE_PENDING] = clock.stamp(cluster.now)
        cluster.mark(part, "Synced", True, "ReconcileSuccess")
        set_condition(part, cluster.now, "Ready", True, "Available")
        part["status"]["atProvider"] = at_provider(part, token)
        if part["status"]["atProvider"].get("dbName") == token:
            # A copy has its source's database, which only the claim can name.
            owner = part["metadata"]["ownerReferences"][0]
            claim = cluster.objects[
                Ref(owner["apiVersion"], owner["kind"], ref_of(part).namespace, owner["name"])
            ]
            part["status"]["atProvider"]["dbName"] = claim["spec"].get("databaseName", token)
        publish(cluster, part, token)
    elif part["kind"] == "Usage":
        cluster.mark(part, "Ready", True, "Available")
    elif part["kind"] == "Job":
        set_condition(part, cluster.now, "Complete", True, "CompletionsReached")


def settle(cluster: Cluster, token: str = "unknown", description: str = "Settling claims") -> None:
    """Reconcile every claim until none has anything left to do. `description` is for the progress bar."""
    # Storage first: identities are composed from its outputs.
    claims = sorted(cluster.claims(), key=lambda claim: claim.kind == "IdentityClaim")
    for claim in track(claims, description):
        _settle_one(cluster, claim, token)
    # A bucket that has withdrawn a share is ready only after its borrower has let go.
    unready = [claim for claim in claims if cluster.objects[claim]["status"].get("phase") != Phase.READY]
    for claim in track(unready, "Retrying unready claims"):
        _settle_one(cluster, claim, token)


def _settle_one(cluster: Cluster, claim: Ref, token: str) -> None:
    before = _standing(cluster.objects[claim])
    for _ in range(_MAX_ROUNDS):
        cluster.advance(claim)
        for part in cluster.parts(claim).values():
            succeed(cluster, part, token)
        after = _standing(cluster.objects[claim])
        if after == before:
            if after.get("phase") != Phase.RETRYING:
                return
            cluster.now += _PAST_ANY_GRACE
        before = after


def _standing(claim: Object) -> Object:
    """Return what must stop changing before a claim has settled."""
    status: Object = claim.get("status", {})
    # A reconcile replaces each of the other values, but edits this list in place.
    standing = {**status, "conditions": list(status.get("conditions", ()))}
    if status.get("phase") == Phase.READY:
        # It catches up one reconcile after the claim turns Ready, and nothing follows from that.
        del standing["observedGeneration"]
    return standing | {"generation": claim["metadata"]["generation"]}


def _cloud(part: Object) -> str:
    group: str = part["apiVersion"].partition("/")[0]
    return group.partition(".")[2]
