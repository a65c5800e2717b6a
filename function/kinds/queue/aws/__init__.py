"""A QueueClaim on SQS."""

from typing import Any

from function.claims.kind import Listed, Simulated
from function.clouds.aws.store import AwsStore
from function.kinds.queue.aws import access
from function.kinds.queue.aws.blueprint import POLICY, QUEUE, describe, queue_name


def _made_up(queue: Simulated) -> dict[str, Any]:
    """A redrive policy stays when it is no longer asked for."""
    policy = queue.asked.get("redrivePolicy") or queue.earlier.get("redrivePolicy")
    return {"redrivePolicy": policy} if policy else {}


AWS = AwsStore(
    describe=describe,
    resource_types=(QUEUE, POLICY),
    cloud_name=queue_name,
    grants=access.grants,
    key_service="sqs",
    boundary=access.boundary,
    provider=access.provider,
    listed={"sqs": Listed.STORE},
    made_up={QUEUE: _made_up},
)
