"""The parts of a QueueClaim on SQS."""

import json
from dataclasses import replace
from typing import Any

from function.api import names
from function.api.aws import Aws
from function.api.reasons import Reason
from function.claims.blueprint import Blueprint, HoldError
from function.claims.context import Context
from function.claims.store.ownership import shown_owner
from function.clouds.aws.iam import TAGS, arn, policy
from function.clouds.aws.keys import key_facts, key_output
from function.clouds.aws.policies import denials, tls_only
from function.clouds.common.binding import binding
from function.kinds.queue import dead_letters
from function.kinds.queue.aws.access import ACTIONS
from function.kinds.queue.claim import DAY, QueueClaim, check_range, retention_level
from function.objects.paths import text
from function.resources.types import ResourceType
from function.rules.expect import SameJson
from function.rules.part import Part, Pending
from function.rules.verdict import Severity

FIFO = ".fifo"
# SQS takes 80 characters, and a dead-letter queue's name is 10 longer if it is ordered.
_NAME_LENGTH = 70
_MOST_DAYS, _MOST_DELIVERIES = 14, 1000
# A queue's policy holds 8 KB, and may need three denials.
_MOST_DENIED_ROLES = 20
_OTHER_ORDER = "other-order"

SQS = "sqs.aws.m.upbound.io/v1beta1"
QUEUE = ResourceType(
    SQS,
    "Queue",
    tags=TAGS,
    name_field="name",
    immutable=("fifoQueue",),
    resets={
        "contentBasedDeduplication": False,
        "delaySeconds": 0,
        "fifoQueue": None,
        "maxMessageSize": None,
        "receiveWaitTimeSeconds": 0,
    },
    levels=lambda read: retention_level(read("messageRetentionSeconds")),
)
POLICY = ResourceType(SQS, "QueuePolicy")


def queue_name(claim: QueueClaim, context: Context[Aws]) -> str:
    """Return the cloud name of this claim's queue, or of one that it refers to."""
    name = context.store_name(claim, _NAME_LENGTH)
    return name + FIFO if claim.spec.ordered and not claim.spec.import_name else name


def describe(claim: QueueClaim, context: Context[Aws]) -> Blueprint:
    """Describe an encrypted queue that takes only TLS, and its dead-letter queue."""
    spec, cloud, name = claim.spec, context.cloud, queue_name(claim, context)
    check_range("retentionDays", spec.retention_days, 1, _MOST_DAYS, "SQS")
    if name.endswith(FIFO) != spec.ordered:
        order = "is ordered" if name.endswith(FIFO) else f"is not ordered, or its name would end in {FIFO}"
        raise HoldError.of_field(Reason.INVALID_CLAIM, "spec.ordered", f"does not fit {name}, which {order}")
    queue = _queue("queue", name, spec.retention_days, claim, context, context.tags)
    values = {"queue": name, "region": cloud.region, "url": _url(name, cloud)}
    dead: list[Part] = []
    warnings: list[str] = []
    if dead_letters.is_wanted(claim, context):
        dead_name = dead_letters.cloud_name(name)
        tags = {**context.tags, names.TAG_PART: dead_letters.KEY}
        # As long as SQS allows, because a message keeps its age when it is moved.
        part = _queue(dead_letters.KEY, dead_name, _MOST_DAYS, claim, context, tags)
        dead = [dead_letters.added(part, context)]
        queue, warnings = _with_redrive(queue, dead_name, claim, context)
        if context.trusted(dead_letters.KEY):
            values |= {"deadLetterQueue": dead_name, "deadLetterUrl": _url(dead_name, cloud)}
    policies = [] if spec.unmanaged else [_policy(each, context) for each in (queue, *dead)]
    in_use = [
        context.shown("queue", "kmsMasterKeyId"),
        None if context.observing else _new_key(claim, context),
    ]
    keys = key_facts(context, in_use)
    return Blueprint(
        # The queue comes first, since its record says whether a dead-letter queue may be created.
        [_other_order(name, context), [queue], dead, policies, [binding(claim, context, "sqs", values)]],
        outputs={**values, "arn": arn(cloud, "sqs", name), **key_output(keys)},
        facts={**keys, **dead_letters.record(context)},
        warnings=warnings,
    )


def _url(name: str, cloud: Aws) -> str:
    return f"https://sqs.{cloud.region}.{cloud.domain}/{cloud.account_id}/{name}"


def _location(name: str, cloud: Aws) -> dict[str, Any]:
    return {"region": cloud.region, "name": name, "fifoQueue": name.endswith(FIFO)}


def _queue(
    key: str, name: str, days: int, claim: QueueClaim, context: Context[Aws], tags: dict[str, str]
) -> Part:
    kms_key = _new_key(claim, context) or (context.imported and context.in_force(key, "kmsMasterKeyId"))
    editable = {
        "messageRetentionSeconds": days * DAY,
        "visibilityTimeoutSeconds": claim.spec.visibility_timeout_seconds,
        **({"kmsMasterKeyId": kms_key} if kms_key else {"sqsManagedSseEnabled": True}),
    }
    fields = {**_location(name, context.cloud), **editable, "tags": tags}
    # Without an external name the provider would not look for the queue, and CreateQueue adopts one silently.
    return Part(
        key, QUEUE, fields, name, {**editable, "tagsAll": tags}, external_name=_url(name, context.cloud)
    )


def _new_key(claim: QueueClaim, context: Context[Aws]) -> str | None:
    """A queue that keeps its policy keeps its key too: those whom the policy lets send could not use ours."""
    return None if claim.spec.unmanaged else context.cloud.kms_key_arn


def _with_redrive(
    queue: Part, dead_name: str, claim: QueueClaim, context: Context[Aws]
) -> tuple[Part, list[str]]:
    """Return the queue with its redrive policy, and warnings.

    The provider cannot remove that policy. So when the claim stops asking for one, it is raised to the
    most deliveries that SQS allows, and then left for a person to remove.
    """
    deliveries, shown = claim.spec.dead_letter_after, context.shown(queue.key, "redrivePolicy")
    target = arn(context.cloud, "sqs", dead_name)
    # Until the dead-letter queue is known to be ours, messages could go to somebody else's.
    if not context.trusted(dead_letters.KEY) or not (deliveries or target in text(shown)):
        return queue, []
    redrive = json.dumps({"deadLetterTargetArn": target, "maxReceiveCount": deliveries or _MOST_DELIVERIES})
    if not deliveries and SameJson(redrive).holds(shown):
        return queue, [
            f"The provider cannot turn dead-lettering off, so a message moves after {_MOST_DELIVERIES} "
            "deliveries. To stop that, run: aws sqs set-queue-attributes "
            f"--queue-url {queue.external_name} "
            """--attributes '{"RedrivePolicy":""}'"""
        ]
    expect = {**queue.expect, "redrivePolicy": SameJson(redrive)}
    return replace(queue, fields={**queue.fields, "redrivePolicy": redrive}, expect=expect), []


def _policy(queue: Part, context: Context[Aws]) -> Part:
    cloud, url = context.cloud, queue.external_name
    resources = [arn(cloud, "sqs", queue.cloud_name)]
    denied = list(denials(context.shares, ACTIONS, resources, cloud, _MOST_DENIED_ROLES))
    document = policy(tls_only("sqs", resources), *denied)
    return Part(
        f"{queue.key}-policy",
        POLICY,
        {"region": cloud.region, "queueUrl": url, "policy": document},
        queue.cloud_name,
        {"policy": SameJson(document)},
        external_name=url,
        withdraws=bool(denied),
    )


def _other_order(name: str, context: Context[Aws]) -> list[Part | Pending]:
    """Before a queue is created, look for the claim's queue under the name that the other `ordered` gives.

    Otherwise a claim that is applied again with `ordered` changed would be Ready with an empty queue.
    """
    if context.imported or context.ephemeral or "queue" in context.observed:
        return []
    other, probe = name.removesuffix(FIFO) if name.endswith(FIFO) else name + FIFO, QUEUE.as_probe()
    look = Part(
        _OTHER_ORDER, probe, _location(other, context.cloud), other, external_name=_url(other, context.cloud)
    )
    if shown_owner(QUEUE, context.observed.get(_OTHER_ORDER)) != context.owner_id:
        return [look]
    message = (
        f"spec.ordered: the claim's messages are in {other}. Create the claim again with ordered: "
        f"{json.dumps(other.endswith(FIFO))}, or for a new queue use another name or storageName"
    )
    return [look, Pending("ordered", probe, message, Severity.STALLED, Reason.OTHER_ORIGIN)]
