"""Caches, with the users and user groups that log in to them."""

import uuid

from tests.cluster.harness.provider.aws.common import ACCOUNT
from tests.cluster.harness.provider.service import CloudError, Service


class ElastiCache(Service):
    group = "elasticache.aws.m.upbound.io"

    def computed(self, managed, record):
        arn = f"arn:aws:elasticache:{record['region']}:{ACCOUNT}:{self.kind.lower()}:{managed.name}"
        return {"arn": arn, "tagsAll": record.get("tags")}

    def require(self, service, names):
        if missing := [name for name in names if name not in self.cloud.service(service).records]:
            raise CloudError(f"api error {service.kind}NotFound: {missing[0]} not found")


class User(ElastiCache):
    kind = "User"
    immutable = ("userName",)

    def asked(self, managed):
        fields = super().asked(managed)
        fields.get("authenticationMode", {}).pop("passwordsSecretRef", None)
        return fields


class UserGroup(ElastiCache):
    kind = "UserGroup"

    def create(self, managed):
        self.require(User, managed.get("userIds", default=[]))
        super().create(managed)


class ReplicationGroup(ElastiCache):
    kind = "ReplicationGroup"
    immutable = ("engine", "atRestEncryptionEnabled", "kmsKeyId", "subnetGroupName")
    echoed = ("applyImmediately", "finalSnapshotIdentifier")
    defaults = (("port", 6379), ("engineVersion", "8.0"))

    def __init__(self, cloud):
        super().__init__(cloud)
        self.serials = {}

    def computed(self, managed, record):
        version = record.get("engineVersion", dict(self.defaults)["engineVersion"])
        host = f"{managed.name}.{self.serials[managed.name]}.euw1.cache.amazonaws.com"
        return super().computed(managed, record) | {
            "engineVersionActual": ".".join([*version.split("."), "0"][:2]) + ".1",
            "primaryEndpointAddress": f"master.{host}",
            "readerEndpointAddress": f"replica.{host}" if record.get("numCacheClusters", 1) > 1 else None,
        }

    def connection(self, managed, seen):
        token = {} if managed.password is None else {"attribute.auth_token": managed.password}
        return {"primary_endpoint_address": seen["primaryEndpointAddress"], "port": seen["port"]} | token

    def create(self, managed):
        self.require(UserGroup, managed.get("userGroupIds", default=[]))
        self.serials[managed.name] = uuid.uuid4().hex[:6]
        super().create(managed)


SERVICES = (User, UserGroup, ReplicationGroup)
