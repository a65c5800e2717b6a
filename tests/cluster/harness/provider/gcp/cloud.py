"""The GCP project, and the questions that tests put to it."""

from tests.cluster.harness.provider.cloud import Cloud, locked
from tests.cluster.harness.provider.gcp import iam, pubsub, stores
from tests.cluster.harness.provider.gcp.common import PUBSUB_AGENT
from tests.cluster.harness.provider.service import Managed

STORES = {
    "BucketClaim": stores.Bucket,
    "CacheClaim": stores.Redis,
    "DatabaseClaim": stores.DatabaseInstance,
    "QueueClaim": pubsub.Subscription,
}


class Gcp(Cloud):
    name = "gcp"

    def __init__(self):
        super().__init__(iam, stores, pubsub)
        self.entries = set()  # Of every IAM policy.
        self.contents = {}  # Of every bucket.

    def has_account(self, email):
        return email == PUBSUB_AGENT or email in self.service(iam.ServiceAccount).records

    @locked
    def store(self, kind, name):
        found = self.service(STORES[kind]).read(Managed(name, {}))
        if found and kind == "DatabaseClaim":
            found["databases"] = self.service(stores.Database).within(name)
            found["users"] = self.service(stores.User).within(name)
        return found

    @locked
    def passwords(self, kind, name):
        if kind == "CacheClaim":
            return (
                {self.service(stores.Redis).auth_string(name)}
                if self.store(kind, name).get("authEnabled")
                else set()
            )
        users = self.service(stores.User)
        return {users.passwords[key] for key in users.within(name) if key in users.passwords}

    @locked
    def put_object(self, bucket, key, text):
        assert self.store("BucketClaim", bucket), f"there is no bucket {bucket}"
        self.contents.setdefault(bucket, {})[key] = text

    @locked
    def objects(self, bucket):
        return dict(self.contents.get(bucket, {}))

    @locked
    def delete_bucket(self, name):
        self.service(stores.Bucket).delete(Managed(name, {"forceDestroy": True}))

    @locked
    def send(self, topic, text):
        self.service(pubsub.Topic).publish(pubsub.path("topics", topic), text)

    @locked
    def receive(self, subscription):
        return self.service(pubsub.Subscription).pull(pubsub.path("subscriptions", subscription))

    @locked
    def leftovers(self, identity):
        mention = identity.partition("@")[0] + "@"
        accounts = [f"account {email}" for email in self.service(iam.ServiceAccount).records]
        entries = ["grant " + " ".join(entry) for entry in sorted(self.entries)]
        return [line for line in accounts + entries if mention in line]
