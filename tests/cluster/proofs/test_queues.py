"""A queue's messages, dead letters among them, outlive its claim until that is armed.

On AWS they go through boto3 and moto. On GCP the stand-in moves them as Google's documentation says.
"""

import base64

import pytest

from tests.cluster.harness.objects import ref
from tests.cluster.harness.plane import CLOUDS
from tests.cluster.harness.provider.gcp.common import PUBSUB_AGENT
from tests.cluster.harness.provider.gcp.pubsub import Topic
from tests.cluster.harness.provider.real import needs_stand_in
from tests.cluster.harness.team import Team, cloud_name
from tests.cluster.harness.waiting import until
from tests.cluster.proofs.steps import comes_to_rest, delete_everything

pytestmark = pytest.mark.side_by_side

ATTEMPTS = 5
# The Secret's keys for where to send, where to receive, and where to receive dead letters.
KEYS = {"aws": ("url", "url", "deadLetterUrl"), "gcp": ("topic", "subscription", "deadLetterQueue")}


def queue_team(plane, cloud, label):
    needs_stand_in("that program need not have the SQS controllers")
    return Team(plane, cloud, label)


def addresses(team):
    data = team.kube.get(ref("v1", "Secret", "jobs-queue", team.namespace))["data"]
    return [base64.b64decode(data[key]).decode() for key in KEYS[team.cloud.name]]


def stores(team, claim):
    """Return what the cloud holds of a stored claim's queue and its dead-letter queue."""
    outputs = claim["status"]["outputs"]
    return [team.cloud.store("QueueClaim", outputs[key]) for key in ("queue", "deadLetterQueue")]


def allowed(team, identity):
    """Return what the cloud's policies let a stored identity do, and to which queue or topic."""
    verbs = {"sqs:SendMessage": "send", "sqs:ReceiveMessage": "receive"}
    verbs |= {"roles/pubsub.publisher": "send", "roles/pubsub.subscriber": "receive"}
    found = set()
    if team.cloud.name == "gcp":
        for entry in list(team.cloud.entries):
            if cloud_name(identity) in entry.member and entry.role in verbs:
                found.add((verbs[entry.role], entry.resource.rpartition("/")[2]))
        return found
    role = {"RoleName": cloud_name(identity)}
    for name in team.cloud.iam.list_role_policies(**role)["PolicyNames"]:
        for each in team.cloud.iam.get_role_policy(**role, PolicyName=name)["PolicyDocument"]["Statement"]:
            actions = verbs.keys() & each["Action"] if each["Effect"] == "Allow" else ()
            found |= {(verbs[one], arn.rpartition(":")[2]) for one in actions for arn in each["Resource"]}
    return found


@pytest.mark.parametrize("cloud", CLOUDS)
def test_messages_and_dead_letters_outlive_the_claim_and_its_grants_until_it_is_armed(plane, cloud):
    with queue_team(plane, cloud, "queue") as team:
        claim = team.claim("QueueClaim", deadLetterAfter=ATTEMPTS)
        stored, identity = team.bring_up(claim, team.identity(claim))
        name, dead_name = (stored["status"]["outputs"][key] for key in ("queue", "deadLetterQueue"))
        everything = {("send", name), ("receive", name), ("receive", dead_name)}
        until(lambda: allowed(team, identity) == everything, lambda: f"grants: {allowed(team, identity)}")
        inbox, source, dead = before = addresses(team)
        team.cloud.send(inbox, "poison")
        assert [team.cloud.receive(source) for _ in range(ATTEMPTS + 1)] == [["poison"]] * ATTEMPTS + [[]]
        team.cloud.send(inbox, "order")

        delete_everything(team, identity, claim)
        assert team.cloud.leftovers(cloud_name(identity)) == []
        team.cloud.send(inbox, "sent while there was no claim")
        earlier = len(team.cloud_writes)
        # Ordering cannot change. On AWS it is part of the name, so this claim would get a second queue.
        reordered = team.claim("QueueClaim", ordered=True)
        team.kube.apply(reordered)
        refused = team.stalled(reordered, {"aws": "OtherOrigin", "gcp": "InvalidClaim"}[cloud])
        assert "ordered: false" in refused["status"]["message"]
        delete_everything(team, reordered)
        [successor] = team.bring_up(claim)

        assert successor["status"]["origin"] == "Adopted"
        assert addresses(team) == before
        assert team.cloud.receive(source) == ["order", "sent while there was no claim"]
        assert team.cloud.receive(dead) == ["poison"]
        assert [write for write in team.cloud_writes[earlier:] if write.verb != "update"] == []

        # Without the field, the claim still answers for the dead letters that it has.
        del claim["spec"]["deadLetterAfter"]
        [armed] = team.bring_up(team.armed(claim))
        comes_to_rest(team)
        assert all(team.cloud.receive(source) for _ in range(ATTEMPTS + 1))
        assert team.cloud.receive(dead) == ["poison"]
        delete_everything(team, armed)

        assert stores(team, stored) == [None, None]
        if cloud == "gcp":
            assert [line for line in team.cloud.leftovers(PUBSUB_AGENT) if name in line] == []
            assert [topic for topic in team.cloud.service(Topic).records if name in topic] == []


@pytest.mark.parametrize("cloud", CLOUDS)
def test_twin_without_revocation_and_retention_the_grants_stay_and_the_queues_go(plane, twins, cloud):
    with queue_team(plane, cloud, "queue-lost") as team:
        claim = twins.without("retention", team.claim("QueueClaim", deadLetterAfter=ATTEMPTS))
        stored, identity = team.bring_up(claim, twins.without("revocation", team.identity(claim)))
        assert all(stores(team, stored))

        team.kube.delete(identity)
        team.kube.wait_gone(identity)
        until(lambda: not team.parts("Role") + team.parts("ServiceAccount"), "the identity's parts to go")
        assert ("receive", cloud_name(stored)) in allowed(team, identity)
        delete_everything(team, claim)

        assert stores(team, stored) == [None, None]


def test_twin_without_the_probe_a_claim_that_comes_back_ordered_is_green_and_empty(plane, twins):
    with queue_team(plane, "aws", "queue-reordered") as team:
        [first] = team.bring_up(team.claim("QueueClaim"))
        team.cloud.send(first["status"]["outputs"]["url"], "order")
        delete_everything(team, first)

        [second] = team.bring_up(twins.without("other_order", team.claim("QueueClaim", ordered=True)))

        assert second["status"]["outputs"]["url"] == first["status"]["outputs"]["url"] + ".fifo"
        assert team.cloud.receive(second["status"]["outputs"]["url"]) == []
