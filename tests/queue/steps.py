"""What the in-memory cloud would do with a queue's messages and with those who use them."""

import json

from tests.world.cloud import address

_MAY = {
    "receive": ("sqs:ReceiveMessage", "pubsub.subscriber"),
    "send": ("sqs:SendMessage", "pubsub.publisher"),
}


def retention_days(claim, key="queue"):
    shown = claim.in_cloud(key)
    return int(shown.get("messageRetentionSeconds") or shown["messageRetentionDuration"][:-1]) / 86400


def dead_lettering(claim):
    """Return after how many deliveries the cloud moves a message, and the name of the queue it goes to."""
    shown = claim.in_cloud("queue")
    if redrive := json.loads(shown.get("redrivePolicy") or "{}"):
        return redrive["maxReceiveCount"], redrive["deadLetterTargetArn"].rpartition(":")[2]
    policy = shown.get("deadLetterPolicy")
    return policy and (policy["maxDeliveryAttempts"], policy["deadLetterTopic"].rpartition("/")[2])


def may(world, verb):
    """Return the names of the queues on which some identity may receive or send."""
    action, role = _MAY[verb]
    found = set()
    for (_, kind, *_), each in world.cloud.resources.items():
        if kind == "RolePolicy":
            allowing = (one for one in json.loads(each["policy"])["Statement"] if action in one["Action"])
            found |= {arn.rpartition(":")[2] for one in allowing for arn in one["Resource"]}
        elif each.get("role") == f"roles/{role}" and "gcp-sa-pubsub" not in each["member"]:
            found.add(each.get("subscription") or each["topic"])
    return found


def created(claim, key):
    return ("create", address(claim.part(key))) in claim.world.cloud.writes
