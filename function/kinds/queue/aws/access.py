"""What IAM allows on a queue: to an identity, and to the provider."""

from collections.abc import Iterator

from function.api.aws import Aws
from function.api.rights import READ, WRITE
from function.clouds.aws.ceiling import Service, store_arns
from function.clouds.aws.iam import Statement, allow, arn, statement
from function.clouds.common.site import Site
from function.clouds.common.target import Target
from function.kinds.queue import dead_letters
from function.kinds.queue.claim import QueueClaim

_FIND = ["sqs:GetQueueUrl", "sqs:GetQueueAttributes"]
ACTIONS = {
    READ: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility", *_FIND],
    WRITE: ["sqs:SendMessage", *_FIND],
}
_PROVIDER = Service(
    "sqs",
    read="GetQueueAttributes ListQueueTags",
    write="CreateQueue SetQueueAttributes TagQueue UntagQueue",
    destroy="DeleteQueue",
)


def grants(target: Target, cloud: Aws) -> dict[str, list[Statement]]:
    """Return what a role needs to receive, dead letters included, and to send."""
    queue = arn(cloud, "sqs", target.cloud_name)
    dead = [arn(cloud, "sqs", dead_letters.cloud_name(target.cloud_name))]
    received = [queue, *dead] if dead_letters.is_granted(target) else [queue]
    return {READ: [allow(ACTIONS[READ], received)], WRITE: [allow(ACTIONS[WRITE], [queue])]}


def boundary(site: Site) -> Iterator[Statement]:
    """Yield those grants, widened to every queue."""
    yield statement("Allow", dict.fromkeys(ACTIONS[READ] + ACTIONS[WRITE]), _queues(site))


def provider(site: Site) -> Iterator[Statement]:
    """Yield what the provider needs."""
    return _PROVIDER.statements(site, _queues(site), _queues(site))


def _queues(site: Site) -> list[str]:
    return store_arns(site, QueueClaim.kind, "sqs", "{}")
