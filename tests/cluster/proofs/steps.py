"""Steps that several proofs take."""

import re
import time

from function.api import names
from tests.cluster.harness.kube import ApiError
from tests.cluster.harness.objects import dig
from tests.cluster.harness.provider.real import PROGRAM
from tests.cluster.harness.team import STORAGE, cloud_name
from tests.cluster.harness.waiting import until

CONTENTS = {"2026/invoice-1.txt": "paid"}
GRANT_KINDS = {
    "aws": ("RolePolicy", "RolePolicyAttachment"),
    "gcp": ("BucketIAMMember", "ProjectIAMMember", "ServiceAccountIAMMember"),
}
BUCKET_GRANT = {"aws": "RolePolicy", "gcp": "BucketIAMMember"}
# Longer than the provider leaves between two rounds of a write loop. The real one waits a minute for RDS.
SILENCE = 75 if PROGRAM else 5


def shop(team):
    """Return the example shop's three storage claims and its identity."""
    return [team.claim(kind) for kind in (*STORAGE, "IdentityClaim")]


def filled(team, bucket):
    """Bring a bucket claim up, put an object in it, and return the bucket's name in the cloud."""
    [stored] = team.bring_up(bucket)
    for key, text in CONTENTS.items():
        team.cloud.put_object(cloud_name(stored), key, text)
    return cloud_name(stored)


def refusal(action):
    """Return the API server's refusal of an action, or None if it went through."""
    try:
        action()
    except ApiError as error:
        return error
    return None


def delete_when_free(team, claim, propagation="Background"):
    """Delete a claim, trying again while it is in use, as a GitOps engine does."""

    def accepted():
        error = refusal(lambda: team.kube.delete(claim, propagation))
        assert not error or error.status == 409, error
        return not error

    until(accepted, f"{claim['kind']} to be free", every=1)


def delete_everything(team, *claims, propagation="Background"):
    """Delete claims, and wait until the provider has let go of all their parts."""
    for claim in claims:
        delete_when_free(team, claim, propagation)
    for claim in claims:
        team.kube.wait_gone(claim)
    team.wait_for_no_parts()


def bucket_grants(team, identity, bucket):
    """Return the grants in the cloud that let a stored identity use a stored bucket claim."""
    return [line for line in team.cloud.leftovers(cloud_name(identity)) if cloud_name(bucket) in line]


def reported(team, claim):
    """Wait until the claim's status describes its present spec."""

    def current(found):
        return dig(found, "status", "observedGeneration") == found["metadata"]["generation"]

    return team.kube.wait(claim, current, "reported on")


def owner_tag(team, claim):
    """Apply a claim that imports, and return the tag that its message asks the store's owner to add."""
    team.kube.apply(claim)
    advice = team.stalled(claim, "NotOwned")["status"]["message"]
    return {names.TAG_OWNER_ID: re.search(rf"{names.TAG_OWNER_ID}=(\w+)", advice)[1]}


def annotation_asked_for(claim, annotation):
    """Return the annotation that a held claim's message gives."""
    return {annotation: re.search(rf'{annotation}: "(.*?)"', claim["status"]["message"])[1]}


def comes_to_rest(team):
    """Wait for a silence after a poll, in which the provider writes nothing and no part's spec changes."""

    def activity():
        return team.cloud_writes, {p["metadata"]["name"]: p["metadata"]["generation"] for p in team.parts()}

    def silent():
        before = activity()
        team.provider.poll(team.namespace)
        time.sleep(SILENCE)
        return activity() == before

    until(silent, lambda: f"the provider to rest: {team.cloud_writes[-5:]}, {activity()[1]}")
