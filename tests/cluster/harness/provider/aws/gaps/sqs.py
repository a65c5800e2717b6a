"""SQS: a queue keeps its policy when another attribute is set."""

from moto.sqs.models import SQSBackend

from tests.cluster.harness.provider.aws.gaps import around


@around(SQSBackend, "set_queue_attributes")
def keep_policy(set_attributes, backend, queue_name, attributes):
    return set_attributes(backend, queue_name, {"Policy": backend.get_queue(queue_name).policy} | attributes)
