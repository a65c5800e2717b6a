"""Cloud Storage, Memorystore and Cloud SQL."""

from tests.cluster.harness.objects import dig
from tests.cluster.harness.provider.gcp.common import (
    PROJECT,
    PROJECT_NUMBER,
    Numbered,
    google_error,
    labels_shown,
)
from tests.cluster.harness.provider.service import CloudError, Service

SQL = "sql.gcp.m.upbound.io"


def certificate(name):
    return f"-----BEGIN CERTIFICATE-----\n{name}\n-----END CERTIFICATE-----\n"


class Bucket(Numbered):
    group, kind = "storage.gcp.m.upbound.io", "Bucket"
    immutable = ("location",)
    echoed = ("project", "forceDestroy")
    defaults = (("storageClass", "STANDARD"),)

    def computed(self, managed, record):
        return labels_shown(managed, record) | {
            "location": record["location"].upper(),
            "projectNumber": PROJECT_NUMBER,
            "url": f"gs://{managed.name}",
            "selfLink": f"https://www.googleapis.com/storage/v1/b/{managed.name}",
            "timeCreated": f"2026-01-01T00:00:00.{self.serials[managed.name]:06}Z",
        }

    def asked(self, managed):
        return super().asked(managed) | {"location": managed.get("location", default="").upper()}

    def needs_replacing(self, managed, seen):
        same = seen["location"] == self.asked(managed)["location"]
        return None if same else super().needs_replacing(managed, seen)

    def delete(self, managed):
        if self.cloud.objects(managed.name) and not managed.get("forceDestroy"):
            raise CloudError(
                f"Error trying to delete bucket {managed.name} containing objects without `force_destroy`"
            )
        self.cloud.contents.pop(managed.name, None)
        self.cloud.entries = {entry for entry in self.cloud.entries if entry.resource != managed.name}
        super().delete(managed)


class Redis(Numbered):
    group, kind = "redis.gcp.m.upbound.io", "Instance"
    immutable = (
        "region",
        "tier",
        "transitEncryptionMode",
        "authorizedNetwork",
        "connectMode",
        "customerManagedKey",
    )
    echoed = ("project", "deletionProtection")
    defaults = (("tier", "BASIC"), ("redisVersion", "REDIS_7_0"), ("connectMode", "DIRECT_PEERING"))

    def computed(self, managed, record):
        encrypted = record.get("transitEncryptionMode") == "SERVER_AUTHENTICATION"
        return labels_shown(managed, record) | {
            "id": f"projects/{PROJECT}/locations/{record['region']}/instances/{managed.name}",
            "host": self.address(managed),
            "port": 6378 if encrypted else 6379,
            "serverCaCerts": [{"cert": certificate(managed.name)}] if encrypted else None,
        }

    def auth_string(self, name):
        return f"auth-string-{self.serials[name]}"

    def connection(self, managed, seen):
        details = {"host": seen["host"], "port": seen["port"]}
        if seen.get("authEnabled"):
            details["attribute.auth_string"] = self.auth_string(managed.name)
        for number, authority in enumerate(seen["serverCaCerts"] or []):
            details[f"server_ca_certs_{number}_cert"] = authority["cert"]
        return details

    def delete(self, managed):
        if managed.get("deletionProtection"):
            raise CloudError("cannot destroy redis instance without setting deletion_protection=false")
        super().delete(managed)


class DatabaseInstance(Numbered):
    group, kind = SQL, "DatabaseInstance"
    immutable = ("region", "encryptionKeyName", "settings.diskType")
    echoed = ("project", "deletionProtection")

    def computed(self, managed, record):
        filled = {
            "activationPolicy": "ALWAYS",
            "availabilityType": "ZONAL",
            "diskAutoresize": True,
            "diskSize": 10,
        }
        return {
            "settings": filled | {"diskType": "PD_SSD"} | record["settings"],
            "connectionName": f"{PROJECT}:{record['region']}:{managed.name}",
            "privateIpAddress": self.address(managed),
            "publicIpAddress": "",
        }

    def create(self, managed):
        super().create(managed)
        if source := managed.get("clone", "sourceInstanceName"):
            for service in map(self.cloud.service, (Database, User)):
                for key, record in service.within(source).items():
                    service.records[managed.name + key.removeprefix(source)] = record | {
                        "instance": managed.name
                    }
            users = self.cloud.service(User)
            for key in users.within(source).keys() & users.passwords.keys():
                users.passwords[managed.name + key.removeprefix(source)] = users.passwords[key]

    def connection(self, managed, seen):
        return {
            "connectionName": seen["connectionName"],
            "privateIP": seen["privateIpAddress"],
            "serverCACertificateCert": certificate(managed.name),
        }

    def delete(self, managed):
        if managed.get("deletionProtection", default=True):
            raise CloudError("failed to delete instance because deletion_protection is set to true")
        if dig(self.records[managed.name], "settings", "deletionProtectionEnabled"):
            raise google_error(400, "The instance is protected. Please disable the deletion protection.")
        for service in map(self.cloud.service, (Database, User)):
            for key in service.within(managed.name):
                del service.records[key]
        super().delete(managed)


class InsideInstance(Service):
    group = SQL
    echoed = ("project", "deletionPolicy", "databaseRoles")

    def key(self, managed):
        return f"{managed['instance']}/{managed.name}"

    def within(self, instance):
        return {key: dict(record) for key, record in self.records.items() if record["instance"] == instance}

    def read(self, managed):
        if managed["instance"] not in self.cloud.service(DatabaseInstance).records:
            raise google_error(404, "The Cloud SQL instance does not exist., instanceDoesNotExist")
        return super().read(managed)


class Database(InsideInstance):
    kind = "Database"


class User(InsideInstance):
    """An update sends the password if it or the policy has changed, and never the policy itself.

    A read leaves the provider's own copy of the policy in place unless Cloud SQL shows one. This takes
    every user to have none there, as one that was created without a policy does.
    """

    kind = "User"
    immutable = ("type", "host")
    echoed = (*InsideInstance.echoed, "passwordPolicy")

    def __init__(self, cloud):
        super().__init__(cloud)
        self.passwords = {}

    def connection(self, managed, seen):
        return {"password": managed.secrets["password"]} if "password" in managed.secrets else {}

    def create(self, managed):
        self.passwords.pop(self.key(managed), None)
        self.set_password(managed)
        super().create(managed)

    def update(self, managed):
        if managed.changed & {"password", "passwordPolicy"}:
            self.set_password(managed)
        super().update(managed)

    def set_password(self, managed):
        """Nobody has seen what Cloud SQL makes of an empty password, so this assumes the worst each time.

        A missing Secret empties the password, and a reference that is taken out leaves the old one.
        """
        if "password" in managed.secrets:
            self.passwords[self.key(managed)] = managed.secrets["password"]


SERVICES = (Bucket, Redis, DatabaseInstance, Database, User)
