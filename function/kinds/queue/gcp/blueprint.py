"""The parts of a QueueClaim on Pub/Sub. The subscription holds the messages, so it is the claim's store."""

import json
import re
from dataclasses import replace

from function.api import names
from function.api.gcp import Gcp
from function.api.reasons import Reason
from function.claims.blueprint import Blueprint, HoldError
from function.claims.context import Context
from function.clouds.common.binding import binding, unknown_binding, unreachable
from function.clouds.gcp.labels import LABELS, labels
from function.kinds.queue import dead_letters
from function.kinds.queue.adoption import ORDERED
from function.kinds.queue.claim import DAY, QueueClaim, check_range, retention_level
from function.kinds.queue.gcp.access import PUBSUB, TOPIC_NAME, forwarding
from function.objects.observed import Observed
from function.objects.paths import text
from function.resources.types import ResourceType
from function.rules.part import Part, Pending

NAME_LENGTH = 63
_MOST_DAYS = 31
_DEAD_LETTER_TOPIC = "dead-letter-topic"
_NOT_PULLED = ("pushConfig.pushEndpoint", "bigqueryConfig.table", "cloudStorageConfig.bucket")


def _seconds(duration: object) -> int:
    """Read a duration such as `86400s`. None, or one that is empty, gives 0."""
    found = re.match("[0-9]+", text(duration))
    return int(found[0]) if found else 0


def _without_topic(subscription: Observed) -> str:
    if subscription.shown("topic") != "_deleted-topic_":
        return ""
    return "has lost its topic, and gets no more messages. Drain it, and use another name or storageName"


TOPIC = ResourceType(
    PUBSUB,
    "Topic",
    tags=LABELS,
    location=("project",),
    resets={
        "ingestionDataSourceSettings": {},
        "messageRetentionDuration": "",
        "messageTransforms": [{}],
        "schemaSettings": {},
    },
)
SUBSCRIPTION = ResourceType(
    PUBSUB,
    "Subscription",
    tags=LABELS,
    location=("project",),
    immutable=("topic", "enableMessageOrdering"),
    resets={
        **{block: {} for block in ("bigqueryConfig", "cloudStorageConfig", "pushConfig", "retryPolicy")},
        **dict.fromkeys(("enableExactlyOnceDelivery", "retainAckedMessages"), False),
        **dict.fromkeys(("enableMessageOrdering", "filter", "topic")),
        "messageTransforms": [{}],
    },
    levels=lambda read: retention_level(_seconds(read("messageRetentionDuration"))),
    ranks={
        "messageRetentionDuration": lambda duration: (_seconds(duration),),
        "expirationPolicy.ttl": lambda ttl: (not ttl,),
    },
    unfit=_without_topic,
)


def describe(claim: QueueClaim, context: Context[Gcp]) -> Blueprint:
    """Describe a topic with one subscription that never expires, and the same again for dead letters."""
    spec, name = claim.spec, context.store_name(claim, NAME_LENGTH)
    check_range("visibilityTimeoutSeconds", spec.visibility_timeout_seconds, 10, 600, "Pub/Sub")
    check_range("deadLetterAfter", spec.dead_letter_after, 5, 100, "Pub/Sub")
    if (store := context.seen("queue")) and bool(store.shown("enableMessageOrdering")) != spec.ordered:
        raise HoldError.of_field(
            Reason.INVALID_CLAIM,
            "spec.ordered",
            f"{name} was made {'without' if spec.ordered else 'with'} ordering, which cannot "
            f"change. Create the claim again with ordered: {json.dumps(not spec.ordered)}",
        )
    tags = labels(context)
    queue = _subscription("queue", name, spec.retention_days, claim, context, tags)
    if context.imported:
        return _imported(queue, claim, context)
    values, dead_name = _values(name, name, context), dead_letters.cloud_name(name)
    dead_tags = {**tags, names.TAG_PART: dead_letters.KEY}
    later: list[list[Part]] = []
    # A topic that was made before the field was taken back stays, or an armed claim would leave it behind.
    if (wanted := dead_letters.is_wanted(claim, context)) or context.trusted(_DEAD_LETTER_TOPIC):
        later.append([dead_letters.added(_topic(_DEAD_LETTER_TOPIC, dead_name, context, dead_tags), context)])
    if wanted:
        dead = _subscription(dead_letters.KEY, dead_name, _MOST_DAYS, claim, context, dead_tags)
        later += [[dead_letters.added(dead, context)], forwarding(name, dead_name, context)]
        queue = _forwarded(queue, dead_name, spec.dead_letter_after, context)
    if context.trusted(dead_letters.KEY):
        values["deadLetterQueue"] = dead_name
    topic = _topic("topic", name, context, tags)
    record = dead_letters.record(context) | ({ORDERED: "true"} if spec.ordered else {})
    return Blueprint([[topic], [queue], *later, [_secret(claim, context, values)]], values, record)


def _values(subscription: str, topic: str, context: Context[Gcp]) -> dict[str, str]:
    return {
        "queue": subscription,
        "project": context.cloud.project,
        "topic": topic,
        "subscription": subscription,
    }


def _secret(claim: QueueClaim, context: Context[Gcp], values: dict[str, str]) -> Part | Pending:
    if any(context.shown("queue", each) for each in _NOT_PULLED):
        message = f"{values['subscription']} pushes or exports its messages. Make it a pull subscription"
        return unreachable(claim, message)
    return binding(claim, context, "pubsub", values)


def _topic(key: str, name: str, context: Context[Gcp], tags: dict[str, str]) -> Part:
    cloud, editable = context.cloud, {}
    # An imported topic keeps its regions, and its key unless the environment has one.
    if kms_key := cloud.kms_key_name or (context.imported and context.in_force(key, "kmsKeyName")):
        editable["kmsKeyName"] = kms_key
    if not context.imported:
        editable["messageStoragePolicy"] = {"allowedPersistenceRegions": [cloud.region]}
    fields = {**editable, "project": cloud.project, "labels": tags}
    return Part(key, TOPIC, fields, name, {**editable, "effectiveLabels": tags})


def _subscription(
    key: str, name: str, days: int, claim: QueueClaim, context: Context[Gcp], tags: dict[str, str]
) -> Part:
    editable = {
        "messageRetentionDuration": f"{days * DAY}s",
        "ackDeadlineSeconds": claim.spec.visibility_timeout_seconds,
        # Left out, the subscription and its messages would be deleted after 31 idle days.
        "expirationPolicy": {"ttl": ""},
    }
    fields = {
        **editable,
        "project": context.cloud.project,
        "topic": _topic_path(name, context),
        "enableMessageOrdering": claim.spec.ordered,
        "labels": tags,
    }
    return Part(key, SUBSCRIPTION, fields, name, {**editable, "effectiveLabels": tags})


def _topic_path(name: str, context: Context[Gcp]) -> str:
    return f"projects/{context.cloud.project}/topics/{name}"


def _forwarded(queue: Part, dead_name: str, deliveries: int | None, context: Context[Gcp]) -> Part:
    """Set or remove the dead-letter policy, once both its topic and its subscription are known to be ours.

    A topic without a subscription discards what it is sent.
    """
    if not deliveries or not (context.trusted(_DEAD_LETTER_TOPIC) and context.trusted(dead_letters.KEY)):
        deliveries, policy = None, {}
    else:
        target = _topic_path(dead_name, context)
        policy = {"deadLetterPolicy": {"deadLetterTopic": target, "maxDeliveryAttempts": deliveries}}
    # `atProvider` goes on showing a removed policy. The same update changes this label.
    tags = {**queue.fields["labels"], dead_letters.DELIVERIES: str(deliveries or "never")}
    expect = {**queue.expect, **policy, "effectiveLabels": tags}
    return replace(queue, fields={**queue.fields, **policy, "labels": tags}, expect=expect)


def _imported(queue: Part, claim: QueueClaim, context: Context[Gcp]) -> Blueprint:
    """An import names the subscription, which shows the topic. It keeps its own dead-letter policy."""
    name, path = queue.cloud_name, text(context.shown("queue", "topic"))
    if not path:
        unknown = Pending("topic", TOPIC, f"The topic is not known until subscription {name} has been read")
        return Blueprint([[queue], [unknown], [unknown_binding(claim)]], None)
    topic = path.removeprefix(_topic_path("", context))
    if not re.fullmatch(TOPIC_NAME, topic):
        raise HoldError.of_field(
            Reason.INVALID_CLAIM, "spec.importName", f"the topic of {name} is in another project"
        )
    values = _values(name, topic, context)
    queue = replace(queue, left_alone={"deadLetterPolicy": {}})
    # It may have other subscriptions, which would get no more messages.
    shared = replace(_topic("topic", topic, context, labels(context)), spared=True)
    return Blueprint([[queue], [shared], [_secret(claim, context, values)]], values)
