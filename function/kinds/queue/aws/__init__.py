"""A QueueClaim on SQS."""

from function.claims.kind import Listed
from function.clouds.aws.store import AwsStore
from function.kinds.queue.aws import access
from function.kinds.queue.aws.blueprint import POLICY, QUEUE, describe, queue_name

AWS = AwsStore(
    describe=describe,
    resource_types=(QUEUE, POLICY),
    cloud_name=queue_name,
    grants=access.grants,
    key_service="sqs",
    boundary=access.boundary,
    provider=access.provider,
    listed={"sqs": Listed.STORE},
    made_up={QUEUE: lambda queue: queue.kept("redrivePolicy")},
)
