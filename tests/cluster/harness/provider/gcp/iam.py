"""Service accounts, and the entries that name them in other resources' policies."""

from typing import NamedTuple

from tests.cluster.harness.provider.gcp.common import PROJECT, Numbered, google_error
from tests.cluster.harness.provider.service import Service

GROUP = "cloudplatform.gcp.m.upbound.io"


class Entry(NamedTuple):
    resource: str
    role: str
    member: str
    condition: str


class ServiceAccount(Numbered):
    group, kind = GROUP, "ServiceAccount"
    echoed = ("project", "createIgnoreAlreadyExists")
    defaults = (("disabled", False),)

    def key(self, managed):
        return f"{managed.name}@{managed.get('project', default=PROJECT)}.iam.gserviceaccount.com"

    def computed(self, managed, record):
        email = self.key(managed)
        name = f"projects/{managed.get('project', default=PROJECT)}/serviceAccounts/{email}"
        unique = str(10**20 + self.serials[email])
        return {
            "id": name,
            "name": name,
            "email": email,
            "member": f"serviceAccount:{email}",
            "uniqueId": unique,
        }

    def delete(self, managed):
        """Delete the account and its own policy. Other policies keep its entries, under another name."""
        account = self.read(managed)
        tombstone = f"deleted:{account['member']}?uid={account['uniqueId']}"
        self.cloud.entries = {
            entry._replace(member=tombstone) if entry.member == account["member"] else entry
            for entry in self.cloud.entries
            if entry.resource != account["name"]
        }
        super().delete(managed)


class Member(Service):
    """One entry, merged into a policy. Two resources that ask for the same entry share it."""

    generates_name = True
    resource = None

    def entry(self, managed):
        condition = managed.get("condition", "expression", default="")
        return Entry(managed[self.resource], managed["role"], managed["member"], condition)

    def key(self, managed):
        return "/".join(filter(None, (*self.entry(managed)[:3], managed.get("condition", "title"))))

    def read(self, managed):
        if self.entry(managed) not in self.cloud.entries:
            return None
        return self.asked(managed) | {"id": self.key(managed), "etag": "BwYAAAAAAAA="}

    def create(self, managed):
        email = managed["member"].removeprefix("serviceAccount:")
        if email.endswith(".iam.gserviceaccount.com") and not self.cloud.has_account(email):
            raise google_error(400, f"Service account {email} does not exist., badRequest")
        self.cloud.entries.add(self.entry(managed))

    def delete(self, managed):
        self.cloud.entries.discard(self.entry(managed))


class ProjectMember(Member):
    group, kind, resource = GROUP, "ProjectIAMMember", "project"


class BucketMember(Member):
    group, kind, resource = "storage.gcp.m.upbound.io", "BucketIAMMember", "bucket"

    def create(self, managed):
        if not self.cloud.store("BucketClaim", managed["bucket"]):
            raise google_error(404, "The specified bucket does not exist., notFound")
        super().create(managed)


class ServiceAccountMember(Member):
    group, kind, resource = GROUP, "ServiceAccountIAMMember", "serviceAccountId"

    def read(self, managed):
        # A deleted account can answer 403, which the provider does not take for "gone".
        if not self.cloud.has_account(managed["serviceAccountId"].rpartition("/")[2]):
            raise google_error(403, "Permission 'iam.serviceAccounts.getIamPolicy' denied on resource")
        return super().read(managed)


SERVICES = (ServiceAccount, ProjectMember, BucketMember, ServiceAccountMember)
