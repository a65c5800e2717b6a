"""Caches, with the users and user groups that log in to them."""

from typing import ClassVar

from tests.cluster.harness.provider.aws.common import tag_list, unless_missing
from tests.cluster.harness.provider.aws.mapped import Field, Mapped, difference, numbers
from tests.cluster.harness.provider.service import replacement


class ElastiCache(Mapped):
    group = "elasticache.aws.m.upbound.io"
    echoed = ("region",)
    api = property(lambda self: self.cloud.elasticache)


class User(ElastiCache):
    kind = "User"
    immutable = ("userName",)
    fields: ClassVar = {
        "userName": Field("UserName"),
        "engine": Field("Engine"),
        "accessString": Field("AccessString"),
    }

    def describe(self, name):
        found = unless_missing(self.api.describe_users, UserId=name)
        return found and found["Users"][0]

    def computed(self, managed, user):
        login = user["Authentication"]
        return {"authenticationMode": {"type": login["Type"], "passwordCount": login.get("PasswordCount", 0)}}

    def asked(self, managed):
        fields = super().asked(managed)
        fields.get("authenticationMode", {}).pop("passwordsSecretRef", None)
        return fields

    def login(self, managed):
        passwords = [password for password in managed.secrets.get("passwords", []) if password]
        mode = {"Type": managed.get("authenticationMode", "type", default="password")}
        return {"AuthenticationMode": mode | ({"Passwords": passwords} if passwords else {})}

    def create(self, managed):
        arguments = self.arguments(managed.fields) | self.login(managed)
        self.api.create_user(UserId=managed.name, **arguments, Tags=tag_list(managed))
        self.record(managed)

    def update(self, managed):
        seen = self.read(managed)
        changes = self.changes(managed, seen)
        login = (
            self.login(managed) if "authenticationMode" in changes or "passwords" in managed.changed else {}
        )
        if arguments := self.arguments(changes) | login:
            self.api.modify_user(UserId=managed.name, **arguments)
        self.retag(managed, seen)
        self.record(managed)

    def delete(self, managed):
        self.api.delete_user(UserId=managed.name)
        super().delete(managed)


class UserGroup(ElastiCache):
    kind = "UserGroup"
    fields: ClassVar = {"engine": Field("Engine"), "userIds": Field("UserIds", omitted=[])}

    def describe(self, name):
        found = unless_missing(self.api.describe_user_groups, UserGroupId=name)
        return found and found["UserGroups"][0]

    def create(self, managed):
        self.api.create_user_group(
            UserGroupId=managed.name, **self.arguments(managed.fields), Tags=tag_list(managed)
        )

    def update(self, managed):
        seen = self.read(managed)
        if members := difference("UserIds", seen["userIds"], managed.get("userIds")):
            self.api.modify_user_group(UserGroupId=managed.name, **members)
        self.retag(managed, seen)

    def delete(self, managed):
        self.api.delete_user_group(UserGroupId=managed.name)


LOG_FORMAT = {"logType": "LogType", "logFormat": "LogFormat", "destinationType": "DestinationType"}
DESTINATIONS = {
    "cloudwatch-logs": ("CloudWatchLogsDetails", "LogGroup"),
    "kinesis-firehose": ("KinesisFirehoseDetails", "DeliveryStream"),
}


def log_sent(log):
    details, name = DESTINATIONS[log["destinationType"]]
    destination = {"DestinationDetails": {details: {name: log["destination"]}}}
    return {api: log[field] for field, api in LOG_FORMAT.items()} | destination


def log_shown(log):
    details, name = DESTINATIONS[log["DestinationType"]]
    destination = {"destination": log["DestinationDetails"][details][name]}
    return {field: log[api] for field, api in LOG_FORMAT.items()} | destination


class ReplicationGroup(ElastiCache):
    kind = "ReplicationGroup"
    immutable = ("atRestEncryptionEnabled", "kmsKeyId", "subnetGroupName", "port")
    # The provider never reads the topic back, so it does not see one that was set elsewhere.
    echoed = ("region", "applyImmediately", "finalSnapshotIdentifier", "notificationTopicArn")
    fields: ClassVar = {
        "atRestEncryptionEnabled": Field("AtRestEncryptionEnabled"),
        "automaticFailoverEnabled": Field("AutomaticFailover", "AutomaticFailoverEnabled", False),
        "description": Field("Description", "ReplicationGroupDescription"),
        "engine": Field("Engine"),
        "engineVersion": Field("Node.EngineVersion", "EngineVersion"),
        "kmsKeyId": Field("KmsKeyId", omitted=""),
        "logDeliveryConfiguration": Field("LogDeliveryConfigurations", omitted=[]),
        "maintenanceWindow": Field("Node.PreferredMaintenanceWindow", "PreferredMaintenanceWindow"),
        "multiAzEnabled": Field("MultiAZ", "MultiAZEnabled", False),
        "nodeType": Field("CacheNodeType"),
        "numCacheClusters": Field("MemberClusters", "NumCacheClusters"),
        "port": Field("NodeGroups.PrimaryEndpoint.Port", "Port", 6379),
        "securityGroupIds": Field("Node.SecurityGroups", "SecurityGroupIds"),
        "snapshotRetentionLimit": Field("SnapshotRetentionLimit", omitted=0),
        "snapshotWindow": Field("SnapshotWindow"),
        "subnetGroupName": Field("Node.CacheSubnetGroupName", "CacheSubnetGroupName"),
        "transitEncryptionEnabled": Field("TransitEncryptionEnabled"),
        "userGroupIds": Field("UserGroupIds", omitted=[]),
    }

    def describe(self, name):
        found = unless_missing(self.api.describe_replication_groups, ReplicationGroupId=name)
        if not found:
            return None
        [cache] = found["ReplicationGroups"]
        [node] = self.api.describe_cache_clusters(CacheClusterId=cache["MemberClusters"][0])["CacheClusters"]
        return cache | {"Node": node}

    def computed(self, managed, cache):
        """Return what is no field of the spec, and the fields that the API has in another form."""
        node = cache["Node"]
        return {
            "atRestEncryptionEnabled": str(cache["AtRestEncryptionEnabled"]).lower(),
            "automaticFailoverEnabled": cache["AutomaticFailover"] == "enabled",
            "multiAzEnabled": cache["MultiAZ"] == "enabled",
            "numCacheClusters": len(cache["MemberClusters"]),
            "securityGroupIds": [group["SecurityGroupId"] for group in node["SecurityGroups"]] or None,
            "logDeliveryConfiguration": list(map(log_shown, cache["LogDeliveryConfigurations"])) or None,
            "engineVersion": node["EngineVersion"].rpartition(".")[0],
            "engineVersionActual": node["EngineVersion"],
            "clusterEnabled": cache["ClusterEnabled"],
            "primaryEndpointAddress": Field("NodeGroups.PrimaryEndpoint.Address").value_in(cache),
            "readerEndpointAddress": Field("NodeGroups.ReaderEndpoint.Address").value_in(cache),
        }

    def needs_replacing(self, managed, seen):
        engine, version = (managed.get(name, default=seen[name]) for name in ("engine", "engineVersion"))
        if (seen["engine"], engine) == ("valkey", "redis"):
            return replacement("engine", seen["engine"], engine)
        if numbers(version) < numbers(seen["engineVersion"]):
            return replacement("engineVersion", seen["engineVersion"], version)
        return super().needs_replacing(managed, seen)

    def connection(self, managed, seen):
        token = (
            {"attribute.auth_token": managed.secrets["authToken"]} if "authToken" in managed.secrets else {}
        )
        return {"primary_endpoint_address": seen["primaryEndpointAddress"], "port": seen["port"]} | token

    def arguments(self, values):
        arguments = super().arguments(values)
        if "atRestEncryptionEnabled" in values:
            arguments["AtRestEncryptionEnabled"] = values["atRestEncryptionEnabled"] == "true"
        if "logDeliveryConfiguration" in values:
            arguments["LogDeliveryConfigurations"] = list(map(log_sent, values["logDeliveryConfiguration"]))
        return arguments

    def unread(self, managed, changed):
        """Return the arguments for those of the changed values that the provider cannot read back."""
        arguments = {}
        if "notificationTopicArn" in changed:
            arguments["NotificationTopicArn"] = managed.get("notificationTopicArn", default="")
        if "authToken" in changed and managed.secrets.get("authToken"):
            arguments["AuthToken"] = managed.secrets["authToken"]
        return arguments

    def create(self, managed):
        arguments = self.arguments(managed.fields) | self.unread(managed, {*managed.fields, *managed.secrets})
        self.api.create_replication_group(
            ReplicationGroupId=managed.name, **arguments, Tags=tag_list(managed)
        )
        self.record(managed)

    def update(self, managed):
        seen = self.read(managed)
        changes, cache = self.changes(managed, seen), {"ReplicationGroupId": managed.name}
        if count := changes.pop("numCacheClusters", None):
            grows = count > seen["numCacheClusters"]
            resize = self.api.increase_replica_count if grows else self.api.decrease_replica_count
            resize(**cache, NewReplicaCount=count - 1, ApplyImmediately=True)
        groups = difference(
            "UserGroupIds", seen["userGroupIds"], changes.pop("userGroupIds", seen["userGroupIds"])
        )
        arguments = self.arguments(changes) | groups | self.unread(managed, managed.changed)
        if (logs := arguments.get("LogDeliveryConfigurations")) is not None:
            before = {log["logType"] for log in seen["logDeliveryConfiguration"] or []}
            logs += [
                {"LogType": kind, "Enabled": False} for kind in before - {log["LogType"] for log in logs}
            ]
        if arguments:
            self.api.modify_replication_group(**cache, **arguments)
        self.retag(managed, seen)
        self.record(managed)

    def delete(self, managed):
        self.api.delete_replication_group(ReplicationGroupId=managed.name)
        super().delete(managed)


SERVICES = (User, UserGroup, ReplicationGroup)
