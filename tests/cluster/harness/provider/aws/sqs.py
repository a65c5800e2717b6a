"""SQS queues and their policies. Both are found by the URL in their external name, and by nothing else."""

import json

from tests.cluster.harness.provider.aws.common import AwsService, tags_shown, unless_missing
from tests.cluster.harness.provider.aws.mapped import Field, Mapped
from tests.cluster.harness.provider.service import CloudError, reformatted

GROUP = "sqs.aws.m.upbound.io"
DOCUMENTS = ("policy", "redrivePolicy", "redriveAllowPolicy")


def attributes(sqs, url, which="All"):
    answer = unless_missing(sqs.get_queue_attributes, QueueUrl=url, AttributeNames=[which])
    return answer and answer.get("Attributes")


def typed(text):
    """SQS gives every attribute as text."""
    return json.loads(text) if text.isdigit() or text in ("true", "false") else text


class Queue(Mapped):
    group, kind = GROUP, "Queue"
    generates_name = True
    immutable = ("name", "fifoQueue")
    echoed = ("region",)
    fields = {  # noqa: RUF012
        "contentBasedDeduplication": Field("ContentBasedDeduplication", omitted=False),
        "deduplicationScope": Field("DeduplicationScope"),
        "delaySeconds": Field("DelaySeconds", omitted=0),
        "fifoQueue": Field("FifoQueue", omitted=False),
        "fifoThroughputLimit": Field("FifoThroughputLimit"),
        "kmsDataKeyReusePeriodSeconds": Field("KmsDataKeyReusePeriodSeconds"),
        "kmsMasterKeyId": Field("KmsMasterKeyId", omitted=""),
        "maxMessageSize": Field("MaximumMessageSize", omitted=262_144),
        "messageRetentionSeconds": Field("MessageRetentionPeriod", omitted=345_600),
        "policy": Field("Policy"),
        "receiveWaitTimeSeconds": Field("ReceiveMessageWaitTimeSeconds", omitted=0),
        "redriveAllowPolicy": Field("RedriveAllowPolicy"),
        "redrivePolicy": Field("RedrivePolicy"),
        "sqsManagedSseEnabled": Field("SqsManagedSseEnabled"),
        "visibilityTimeoutSeconds": Field("VisibilityTimeout", omitted=30),
    }

    def key(self, managed):
        return managed.name or self.cloud.sqs.get_queue_url(QueueName=managed["name"])["QueueUrl"]

    def asked(self, managed):
        """Terraform takes an empty text for an omitted one, so no spec can remove one of the documents."""
        return {
            name: reformatted(value) if name in DOCUMENTS else value
            for name, value in super().asked(managed).items()
            if value or name not in DOCUMENTS
        }

    def read(self, managed):
        url = self.key(managed)
        found = attributes(self.cloud.sqs, url)
        if not found:
            return None
        values = {name: typed(text) for name, text in found.items()}
        shown = {name: field.value_in(values) for name, field in self.fields.items()}
        shown |= {name: reformatted(shown[name]) if shown[name] else "" for name in DOCUMENTS}
        tags = self.cloud.sqs.list_queue_tags(QueueUrl=url).get("Tags", {})
        return shown | {
            **tags_shown({"Key": key, "Value": value} for key, value in tags.items()),
            "id": url,
            "url": url,
            "arn": found["QueueArn"],
            "name": url.rpartition("/")[2],
            "kmsDataKeyReusePeriodSeconds": shown["kmsDataKeyReusePeriodSeconds"] or 300,
        }

    def connection(self, managed, seen):
        return {"url": seen["url"]}

    def sent(self, values):
        return {
            name: value if isinstance(value, str) else json.dumps(value)
            for name, value in self.arguments(values).items()
        }

    def create(self, managed):
        if managed["name"].endswith(".fifo") != managed.get("fifoQueue", default=False):
            raise CloudError(f"invalid queue name: {managed['name']}")
        # A standard queue refuses the attributes of a FIFO queue, even when they are false.
        values = {k: v for k, v in self.changes(managed, {}).items() if v is not False}
        values["visibilityTimeoutSeconds"] = managed.get("visibilityTimeoutSeconds", default=30)
        self.cloud.sqs.create_queue(
            QueueName=managed["name"], Attributes=self.sent(values), tags=managed.get("tags", default={})
        )

    def update(self, managed):
        sqs, seen = self.cloud.sqs, self.read(managed)
        tags, old = managed.get("tags", default={}), seen["tags"] or {}
        if removed := sorted(old.keys() - tags.keys()):
            sqs.untag_queue(QueueUrl=seen["url"], TagKeys=removed)
        if added := dict(tags.items() - old.items()):
            sqs.tag_queue(QueueUrl=seen["url"], Tags=added)
        if changed := self.sent(self.changes(managed, seen)):
            sqs.set_queue_attributes(QueueUrl=seen["url"], Attributes=changed)

    def delete(self, managed):
        unless_missing(self.cloud.sqs.delete_queue, QueueUrl=self.key(managed))


class QueuePolicy(AwsService):
    """One attribute of a queue. It counts as missing while it is empty, or the queue is missing."""

    group, kind = GROUP, "QueuePolicy"
    generates_name = True
    immutable = ("queueUrl",)
    echoed = ("region",)

    def key(self, managed):
        return managed.name or managed["queueUrl"]

    def read(self, managed):
        url = self.key(managed)
        policy = (attributes(self.cloud.sqs, url, "Policy") or {}).get("Policy")
        return {"id": url, "queueUrl": url, "policy": reformatted(policy)} if policy else None

    def create(self, managed):
        self.cloud.sqs.set_queue_attributes(
            QueueUrl=managed["queueUrl"], Attributes={"Policy": managed["policy"]}
        )

    update = create

    def delete(self, managed):
        unless_missing(
            self.cloud.sqs.set_queue_attributes, QueueUrl=self.key(managed), Attributes={"Policy": ""}
        )


SERVICES = (Queue, QueuePolicy)
