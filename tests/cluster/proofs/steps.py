"""Steps that several proofs take."""

from tests.cluster.harness.kube import ApiError
from tests.cluster.harness.objects import dig
from tests.cluster.harness.team import STORAGE, cloud_name
from tests.cluster.harness.waiting import until

CONTENTS = {"2026/invoice-1.txt": "paid"}
GRANT_KINDS = {
    "aws": ("RolePolicy", "RolePolicyAttachment"),
    "gcp": ("BucketIAMMember", "ProjectIAMMember", "ServiceAccountIAMMember"),
}
BUCKET_GRANT = {"aws": "RolePolicy", "gcp": "BucketIAMMember"}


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
