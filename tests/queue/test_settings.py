"""A queue is as its claim says, and no edit or second claim costs it messages."""

import json

import botocore.session
import pytest

from function.api import names
from function.api.environment import parse_environment
from function.claims import compose
from function.kinds.queue.aws import blueprint as sqs
from function.kinds.queue.gcp import blueprint as pubsub
from tests.day_two.steps import cloud_name
from tests.promises.steps import asked_for, retire
from tests.queue.steps import retention_days
from tests.world import World, environment, queue
from tests.world.claims import KEY_ARN

GCP_KEY = "projects/shop-prod/locations/europe-west1/keyRings/data/cryptoKeys/stores"


def test_an_sqs_queue_is_encrypted_and_takes_only_tls(aws):
    claim = aws.up(queue("jobs"))

    name = "hf-shop-jobs-e59dbb2733eedcb3"
    assert claim.secret == {
        "type": "sqs",
        "provider": "aws",
        "queue": name,
        "region": "eu-west-1",
        "url": claim.in_cloud("queue")["url"],
    }
    assert claim.part("binding/")["metadata"]["name"] == "jobs-queue"
    assert claim.status["outputs"]["arn"] == claim.in_cloud("queue")["arn"]
    assert (claim.asked("queue")["sqsManagedSseEnabled"], retention_days(claim)) == (True, 4)
    [denial] = json.loads(claim.in_cloud("queue-policy")["policy"])["Statement"]
    assert (denial["Effect"], denial["Condition"]) == ("Deny", {"Bool": {"aws:SecureTransport": "false"}})


def test_on_gcp_it_is_a_topic_with_one_subscription(gcp):
    claim = gcp.up(queue("jobs", visibilityTimeoutSeconds=45))

    name = "hf-shop-jobs-cb38eb887dbe3393"
    facts = dict.fromkeys(("queue", "topic", "subscription"), name)
    assert claim.secret == {"type": "pubsub", "provider": "gcp", "project": "shop-prod", **facts}
    assert gcp.cloud.kinds() == ["Subscription", "Topic"]
    assert claim.in_cloud("queue")["topic"] == claim.in_cloud("topic")["id"]
    assert (claim.in_cloud("queue")["ackDeadlineSeconds"], retention_days(claim)) == (45, 4)


@pytest.mark.parametrize(
    ("cloud", "setting", "key", "part", "field"),
    [
        ("aws", "kmsKeyArn", KEY_ARN, "dead-letter", "kmsMasterKeyId"),
        ("aws", "kmsKeyArn", KEY_ARN, "queue", "kmsMasterKeyId"),
        ("gcp", "kmsKeyName", GCP_KEY, "dead-letter-topic", "kmsKeyName"),
        ("gcp", "kmsKeyName", GCP_KEY, "topic", "kmsKeyName"),
    ],
)
def test_the_environments_key_encrypts_it(cloud, setting, key, part, field):
    claim = World(cloud, **{cloud: {setting: key}}).up(queue(deadLetterAfter=5))

    assert claim.in_cloud(part)[field] == key
    assert "sqsManagedSseEnabled" not in claim.asked(part), "the provider refuses it beside a key"


def test_an_idle_subscription_never_expires(gcp):
    claim = gcp.up(queue(deadLetterAfter=5))

    gcp.wait(400 * 86400)

    assert claim.ready


def test_twin_by_default_it_would(gcp, monkeypatch):
    subscription = pubsub._subscription

    def expiring(*arguments):
        part = subscription(*arguments)
        del part.fields["expirationPolicy"], part.expect["expirationPolicy"]
        return part

    monkeypatch.setattr(pubsub, "_subscription", expiring)
    claim = gcp.up(queue())

    gcp.wait(32 * 86400)

    assert claim.reason == "Missing"


def test_a_shorter_retention_waits_for_its_confirmation(world):
    claim = world.up(queue(retentionDays=7))

    claim.edit(retentionDays=2).settle()

    assert (claim.reason, retention_days(claim)) == ("ExpiryNotConfirmed", 7)
    assert asked_for(claim) == {names.CONFIRM_EXPIRY: "2"}
    assert (claim.edit(annotations=asked_for(claim)).settle().ready, retention_days(claim)) == (True, 2)
    assert (claim.edit(retentionDays=9).settle().ready, retention_days(claim)) == (True, 9)


def test_so_does_a_new_claim_whose_default_is_shorter_than_the_retained_queues(world):
    retire(world.up(queue(retentionDays=14)))

    claim = world.add(queue()).settle()

    assert (claim.reason, retention_days(claim)) == ("ExpiryNotConfirmed", 14)


def test_part_of_a_day_is_not_cut_off_unconfirmed(aws):
    claim = aws.up(queue())
    claim.in_cloud("queue")["messageRetentionSeconds"] += 3600
    aws.cloud.frozen.add("")
    retire(claim)
    aws.cloud.frozen.clear()
    aws.settle()

    assert aws.add(queue()).settle().reason == "ExpiryNotConfirmed"


def test_twin_unchecked_it_deletes_the_older_messages(world, monkeypatch):
    monkeypatch.setattr(compose, "check_confirmed", lambda *_: {})

    assert retention_days(world.up(queue(retentionDays=7)).edit(retentionDays=2).settle()) == 2


@pytest.mark.parametrize("ordered", [True, False])
def test_a_claim_applied_again_with_the_other_order_makes_no_second_queue(world, ordered):
    retire(world.up(queue(ordered=ordered)))

    claim = world.add(queue(ordered=not ordered)).settle()

    assert (claim.phase, world.cloud.changes, claim.keys("binding/")) == ("Stalled", [], [])
    assert f"again with ordered: {json.dumps(ordered)}" in claim.message
    retire(claim)
    assert world.up(queue(ordered=ordered)).status["origin"] == "Adopted"


def test_twin_without_a_look_at_the_other_name_it_is_ready_and_empty(aws, monkeypatch):
    monkeypatch.setattr(sqs, "_other_order", lambda *_: [])
    retire(aws.up(queue(ordered=True)))

    assert aws.up(queue()).status["origin"] == "Created"


def test_the_longest_names_fit(world):
    claim = world.up(queue("n" * 63, "s" * 63, ordered=True, deadLetterAfter=5))

    assert cloud_name(claim).endswith(".fifo") == (world.provider == "aws")


@pytest.mark.parametrize(
    ("cloud", "field", "inside", "outside"),
    [
        ("aws", "retentionDays", 14, 15),
        ("gcp", "visibilityTimeoutSeconds", 10, 9),
        ("gcp", "visibilityTimeoutSeconds", 600, 601),
        ("gcp", "deadLetterAfter", 5, 4),
        ("gcp", "deadLetterAfter", 100, 101),
    ],
)
def test_a_value_that_the_cloud_would_refuse_is_never_sent(cloud, field, inside, outside):
    claim = World(cloud).up(queue(**{field: inside}))

    claim.edit(**{field: outside}).settle()

    assert claim.reason == "InvalidClaim"
    assert claim.message.startswith(f"spec.{field}: is {outside}")


def test_the_url_is_at_the_endpoint_that_the_sdk_uses():
    session = botocore.session.get_session()
    endpoints = session.get_component("data_loader").load_data("endpoints")
    for partition in endpoints["partitions"]:
        for region in partition["regions"]:
            data = environment(aws={"region": region})["data"]

            assert parse_environment(data).cloud.domain == partition["dnsSuffix"], region


def test_its_own_subscription_is_not_ready_once_it_pushes(gcp):
    claim = gcp.up(queue())

    claim.in_cloud("queue")["pushConfig"] = {"pushEndpoint": "https://example.com"}

    assert not (claim.settle().ready and claim.in_cloud("queue").get("pushConfig"))
