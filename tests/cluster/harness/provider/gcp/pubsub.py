"""Pub/Sub: topics, subscriptions, their IAM members, and where a message goes."""

from dataclasses import dataclass

from tests.cluster.harness.provider.gcp.common import (
    PROJECT,
    PUBSUB_AGENT,
    Numbered,
    google_error,
    labels_shown,
)
from tests.cluster.harness.provider.gcp.iam import Entry, Member
from tests.cluster.harness.provider.service import replacement

GROUP = "pubsub.gcp.m.upbound.io"
DELETED_TOPIC = "_deleted-topic_"
PUBLISHER, SUBSCRIBER = "roles/pubsub.publisher", "roles/pubsub.subscriber"


def path(collection, name, project=PROJECT):
    """Return the full name of a topic or a subscription. The provider takes either form."""
    return name if "/" in name else f"projects/{project}/{collection}/{name}"


@dataclass
class Message:
    text: str
    deliveries: int = 0


class Resource(Numbered):
    """An update resets what the spec omits, except the `kept` fields, which Terraform has as `Computed`.

    `defaults` has a block that is not set as an empty one, which is how upjet shows it. Laid over the last
    status, that removes nothing.
    """

    group = GROUP
    echoed = ("project",)
    collection, kept = None, ()

    def key(self, managed):
        return path(self.collection, managed.name, managed.get("project", default=PROJECT))

    def computed(self, managed, record):
        return labels_shown(managed, record)

    def left_alone(self, managed):
        record = self.records.get(self.key(managed), {})
        return super().left_alone(managed) | {name: record[name] for name in self.kept if name in record}

    def require(self, name):
        if name not in self.records:
            raise google_error(404, f"Resource not found (resource={name.rpartition('/')[2]}).")

    def delete(self, managed):
        self.cloud.entries = {entry for entry in self.cloud.entries if entry.resource != self.key(managed)}
        super().delete(managed)


class Topic(Resource):
    kind, collection = "Topic", "topics"
    kept = ("messageStoragePolicy",)
    defaults = (
        *((name, "") for name in ("kmsKeyName", "messageRetentionDuration")),
        *((name, {}) for name in ("ingestionDataSourceSettings", "messageStoragePolicy", "schemaSettings")),
    )

    def publish(self, topic, text):
        """Give each of the topic's subscriptions a copy. With none, the message is lost."""
        self.require(topic)
        subscriptions = self.cloud.service(Subscription)
        for name in subscriptions.of(topic):
            subscriptions.backlogs[name].append(Message(text))

    def delete(self, managed):
        """Its subscriptions stay, and a new topic of the same name does not get them back."""
        subscriptions = self.cloud.service(Subscription)
        for name in subscriptions.of(self.key(managed)):
            subscriptions.records[name]["topic"] = DELETED_TOPIC
        super().delete(managed)


class Subscription(Resource):
    kind, collection = "Subscription", "subscriptions"
    immutable = ("topic", "enableMessageOrdering", "filter")
    kept = ("ackDeadlineSeconds", "expirationPolicy")
    defaults = (
        ("ackDeadlineSeconds", 10),
        ("expirationPolicy", {"ttl": "2678400s"}),
        ("messageRetentionDuration", "604800s"),
        ("filter", ""),
        *((name, False) for name in ("enableExactlyOnceDelivery", "enableMessageOrdering")),
        ("retainAckedMessages", False),
        *((name, {}) for name in ("bigqueryConfig", "cloudStorageConfig", "pushConfig")),
        *((name, {}) for name in ("deadLetterPolicy", "retryPolicy")),
    )

    def __init__(self, cloud):
        super().__init__(cloud)
        self.backlogs = {}

    def of(self, topic):
        return [name for name, record in self.records.items() if record["topic"] == topic]

    def asked(self, managed):
        asked = super().asked(managed)
        if "topic" in asked:
            asked["topic"] = path("topics", asked["topic"], managed.get("project", default=PROJECT))
        return asked

    def needs_replacing(self, managed, seen):
        new = dict(self.defaults) | self.left_alone(managed) | self.asked(managed)
        changed = [name for name in self.immutable if new.get(name) != seen[name]]
        return changed and replacement(changed[0], seen[changed[0]], new.get(changed[0]))

    def require_dead_letter_topic(self, managed):
        if topic := managed.get("deadLetterPolicy", "deadLetterTopic"):
            self.cloud.service(Topic).require(topic)

    def create(self, managed):
        self.cloud.service(Topic).require(self.asked(managed)["topic"])
        self.require_dead_letter_topic(managed)
        self.backlogs[self.key(managed)] = []
        super().create(managed)

    def update(self, managed):
        self.require_dead_letter_topic(managed)
        super().update(managed)

    def delete(self, managed):
        """Upjet deletes by applying the pending diff, so one that needs a replacement goes on to create."""
        seen = self.read(managed)
        self.backlogs.pop(self.key(managed), None)
        super().delete(managed)
        if seen and self.needs_replacing(managed, seen):
            self.create(managed)

    def pull(self, name):
        """Deliver the backlog, and acknowledge nothing.

        A message that has had its attempts is forwarded instead, if Pub/Sub's own account has both grants.
        """
        self.require(name)
        policy, backlog = self.records[name].get("deadLetterPolicy"), self.backlogs[name]
        agent = f"serviceAccount:{PUBSUB_AGENT}"
        if policy and self.cloud.entries >= {
            Entry(name, SUBSCRIBER, agent, ""),
            Entry(policy["deadLetterTopic"], PUBLISHER, agent, ""),
        }:
            for message in [each for each in backlog if each.deliveries >= policy["maxDeliveryAttempts"]]:
                self.cloud.service(Topic).publish(policy["deadLetterTopic"], message.text)
                backlog.remove(message)
        for message in backlog:
            message.deliveries += 1
        return [message.text for message in backlog]


class PubSubMember(Member):
    """The provider finds the entry by the spec's fields. Any external name is enough to make it look."""

    group, parent = GROUP, None

    def entry(self, managed):
        project = managed.get("project", default=PROJECT)
        entry = super().entry(managed)
        return entry._replace(resource=path(self.parent.collection, entry.resource, project))

    def create(self, managed):
        self.cloud.service(self.parent).require(self.entry(managed).resource)
        super().create(managed)


class TopicMember(PubSubMember):
    kind, resource, parent = "TopicIAMMember", "topic", Topic

    def asked(self, managed):
        """The provider shows the topic's full name, whichever form the spec has."""
        return super().asked(managed) | {"topic": self.entry(managed).resource}


class SubscriptionMember(PubSubMember):
    kind, resource, parent = "SubscriptionIAMMember", "subscription", Subscription


SERVICES = (Topic, Subscription, TopicMember, SubscriptionMember)
