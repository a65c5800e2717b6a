"""What the GCP services share."""

import itertools

from tests.cluster.harness.provider.service import CloudError, Service

PROJECT = "shop-prod"
PROJECT_NUMBER = 123456789012
PUBSUB_AGENT = f"service-{PROJECT_NUMBER}@gcp-sa-pubsub.iam.gserviceaccount.com"

_serials = itertools.count(1)


def google_error(code, message):
    return CloudError(f"googleapi: Error {code}: {message}")


class Numbered(Service):
    """A kind whose resources each get a number, which tells one from a later one of the same name."""

    def __init__(self, cloud):
        super().__init__(cloud)
        self.serials = {}

    def create(self, managed):
        self.serials[self.key(managed)] = next(_serials)
        super().create(managed)

    def address(self, managed):
        return "10.0.{}.{}".format(*divmod(self.serials[self.key(managed)], 256))


def labels_shown(managed, record):
    """Return the three label maps. Only `effectiveLabels` shows keys that the spec does not have."""
    effective = {"goog-terraform-provisioned": "true"} | record.get("labels", {})
    asked = {key: value for key, value in effective.items() if key in managed.get("labels", default={})}
    return {"labels": asked, "terraformLabels": asked, "effectiveLabels": effective}
