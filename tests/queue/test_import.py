"""A queue that somebody made by hand keeps what Holdfast does not set."""

import json

import pytest

from function.api import names
from tests.day_two.steps import GRACE, hand_over, tags
from tests.facts import aws as aws_facts
from tests.facts import gcp as gcp_facts
from tests.promises.steps import asked_for, retire
from tests.queue.steps import may
from tests.world import armed, identity, queue, use
from tests.world.claims import KEY_ARN

URL = "https://sqs.eu-west-1.amazonaws.com/111122223333/Orders.fifo"
FROM_SNS = json.dumps({"Statement": [{"Effect": "Allow", "Principal": {"Service": "sns.amazonaws.com"}}]})
SQS_OWN = {
    "contentBasedDeduplication": True,
    "delaySeconds": 15,
    "fifoQueue": True,
    "kmsMasterKeyId": "alias/aws/sqs",
    "maxMessageSize": 1048576,
    "receiveWaitTimeSeconds": 20,
    "redrivePolicy": '{"deadLetterTargetArn":"arn:aws:sqs:eu-west-1:111122223333:Bad","maxReceiveCount":3}',
}
PUBSUB_OWN = {
    "deadLetterPolicy": {"deadLetterTopic": "projects/shop-prod/topics/Failed", "maxDeliveryAttempts": 9},
    "enableExactlyOnceDelivery": True,
    "enableMessageOrdering": True,
    "filter": 'attributes.kind = "order"',
    "retryPolicy": {"minimumBackoff": "20s"},
    "topic": "projects/shop-prod/topics/Events",
}


def on_sqs(world, **spec):
    made = {"region": "eu-west-1", "name": "Orders.fifo", "tagsAll": {"team": "legacy"}, **SQS_OWN}
    world.cloud.resources[*aws_facts.QUEUE.type, URL, None] = aws_facts.QUEUE.defaults | made
    world.cloud.resources[*aws_facts.QUEUE_POLICY.type, URL, None] = {"queueUrl": URL, "policy": FROM_SNS}
    return hand_over(world.add(queue(importName="Orders.fifo", ordered=True, **spec)).settle())


def on_pubsub(world, **shown):
    common = {"project": "shop-prod", "effectiveLabels": {"team": "legacy"}}
    made = gcp_facts.SUBSCRIPTION.defaults | common | PUBSUB_OWN | shown
    world.cloud.resources[*gcp_facts.SUBSCRIPTION.type, "Orders", None] = made
    topic = common | {"effectiveLabels": {}, "messageRetentionDuration": "86400s"}
    world.cloud.resources[*gcp_facts.TOPIC.type, "Events", None] = topic
    claim = world.add(queue(importName="Orders", ordered=True, retentionDays=7)).settle()
    tags(claim)[names.TAG_OWNER_ID] = claim.asked("queue")["labels"][names.TAG_OWNER_ID]
    return claim.settle()


def test_an_sqs_queue_keeps_its_settings_and_its_policy_when_it_is_taken_over(aws):
    claim = on_sqs(aws, unmanaged=["policy"])
    assert (claim.ready, claim.secret["url"], aws.cloud.writes) == (True, URL, [])

    claim.edit(management="Full").settle()

    assert claim.ready
    assert SQS_OWN.items() <= claim.in_cloud("queue").items()
    assert aws.cloud.resources[*aws_facts.QUEUE_POLICY.type, URL, None]["policy"] == FROM_SNS


def test_replacing_its_policy_needs_a_confirmation(aws):
    claim = on_sqs(aws).edit(management="Full").settle()

    assert (claim.reason, aws.cloud.writes) == ("TakeoverNotConfirmed", [])
    assert "sns.amazonaws.com" in claim.message
    assert claim.edit(annotations=asked_for(claim)).settle().ready


@pytest.mark.parametrize(("name", "ordered"), [("Orders.fifo", False), ("Orders", True)])
def test_the_name_must_agree_with_the_order(aws, name, ordered):
    assert aws.add(queue(importName=name, ordered=ordered)).settle().message.startswith("spec.ordered: ")


def test_a_subscription_keeps_its_settings_and_stops_expiring_when_it_is_taken_over(gcp):
    claim = hand_over(on_pubsub(gcp))
    assert (claim.ready, claim.secret["topic"], gcp.cloud.writes) == (True, "Events", [])

    claim.edit(management="Full").settle()

    assert claim.ready, claim.message
    assert (PUBSUB_OWN | {"expirationPolicy": {"ttl": ""}}).items() <= claim.in_cloud("queue").items()
    assert claim.in_cloud("topic")["messageRetentionDuration"] == "86400s"


def test_owning_a_subscription_gives_no_right_to_publish_to_its_topic(gcp):
    claim, sender = on_pubsub(gcp), gcp.add(identity(use(queue())))
    gcp.wait(GRACE)

    assert (claim.reason, may(gcp, "send")) == ("NotOwned", set())
    assert hand_over(claim).ready and sender.ready
    assert (may(gcp, "send"), may(gcp, "receive")) == ({"Events"}, {"Orders"})


@pytest.mark.parametrize(
    ("shown", "says"),
    [
        ({"topic": "projects/elsewhere/topics/Events"}, "is in another project"),
        ({"topic": "_deleted-topic_"}, "has lost its topic"),
    ],
)
def test_one_whose_topic_is_out_of_reach_is_not_ready(gcp, shown, says):
    claim = on_pubsub(gcp, **shown)

    assert (claim.phase, claim.keys("binding/")) == ("Stalled", [])
    assert says in claim.message


def test_nor_is_one_that_pushes(gcp):
    claim = hand_over(on_pubsub(gcp, pushConfig={"pushEndpoint": "https://example.com"}))

    assert (claim.reason, claim.keys("binding/")) == ("Unreachable", [])


def test_a_queue_that_others_send_to_is_not_given_a_key_that_they_cannot_use(aws):
    aws.configure(aws={"kmsKeyArn": KEY_ARN})
    claim = on_sqs(aws, unmanaged=["policy"])
    del claim.in_cloud("queue")["kmsMasterKeyId"]

    claim.settle().edit(management="Full").settle()

    assert (claim.ready, claim.in_cloud("queue").get("kmsMasterKeyId")) == (True, None)


def test_an_armed_import_leaves_the_topic_to_its_other_subscriptions(gcp):
    claim = hand_over(on_pubsub(gcp)).edit(management="Full")
    gcp.up(armed(claim.manifest))
    assert [claim.inventory[key]["onDelete"] for key in ("queue", "topic")] == ["Delete", "Retain"]

    retire(claim)

    assert gcp.cloud.kinds() == ["Topic"]


@pytest.mark.parametrize(
    "name", [URL, "arn:aws:sqs:eu-west-1:111122223333:Orders", "projects/p/subscriptions/old"]
)
def test_an_address_in_place_of_the_name_is_explained(aws, name):
    assert "must be the name alone" in aws.add(queue(importName=name)).settle().message
