"""Database instances."""

from tests.cluster.harness.provider.aws.common import tag_list, tags_shown, unless_missing
from tests.cluster.harness.provider.service import CloudError, Service

# The provider's names and the API's. Fields that are in neither table stay in the service's record.
FIXED = {
    "engine": "Engine",
    "dbName": "DBName",
    "username": "MasterUsername",
    "storageEncrypted": "StorageEncrypted",
}
EDITABLE = {
    "instanceClass": "DBInstanceClass",
    "engineVersion": "EngineVersion",
    "allocatedStorage": "AllocatedStorage",
    "backupRetentionPeriod": "BackupRetentionPeriod",
    "multiAz": "MultiAZ",
    "deletionProtection": "DeletionProtection",
}


def arguments(managed, names):
    return {api: managed[field] for field, api in names.items() if field in managed.fields}


class Instance(Service):
    group, kind = "rds.aws.m.upbound.io", "Instance"
    immutable = (*FIXED, "kmsKeyId")
    echoed = ("applyImmediately", "skipFinalSnapshot", "finalSnapshotIdentifier", "deleteAutomatedBackups")
    generates_name = True

    def key(self, managed):
        return managed["identifier"]

    def describe(self, name):
        found = unless_missing(self.cloud.rds.describe_db_instances, DBInstanceIdentifier=name)
        return found and found["DBInstances"][0]

    def read(self, managed):
        name = self.key(managed)
        instance = self.describe(name)
        if not instance:
            return None
        address, port = instance["Endpoint"]["Address"], instance["Endpoint"]["Port"]
        secret = instance.get("MasterUserSecret")
        return {
            **self.records.get(name, {}),
            **{field: instance.get(api) for field, api in (FIXED | EDITABLE).items()},
            **tags_shown(instance["TagList"]),
            "identifier": name,
            "id": instance["DbiResourceId"],
            "resourceId": instance["DbiResourceId"],
            "arn": instance["DBInstanceArn"],
            "status": instance["DBInstanceStatus"],
            "engineVersionActual": instance["EngineVersion"],
            "address": address,
            "port": port,
            "endpoint": f"{address}:{port}",
            "masterUserSecret": secret and [{"secretArn": secret["SecretArn"], "secretStatus": "active"}],
        }

    def connection(self, managed, seen):
        details = {key: seen[key] for key in ("address", "endpoint", "port", "username")}
        password = {} if managed.password is None else {"password": managed.password}
        return details | {"host": seen["address"]} | password

    def create(self, managed):
        by_rds = managed.get("manageMasterUserPassword")
        login = (
            {"ManageMasterUserPassword": True} if by_rds else {"MasterUserPassword": managed.password or ""}
        )
        self.cloud.rds.create_db_instance(
            DBInstanceIdentifier=self.key(managed),
            Tags=tag_list(managed),
            **arguments(managed, FIXED | EDITABLE),
            **login,
        )
        super().create(managed)

    def update(self, managed):
        rds, name = self.cloud.rds, self.key(managed)
        instance = rds.modify_db_instance(DBInstanceIdentifier=name, **arguments(managed, EDITABLE))[
            "DBInstance"
        ]
        resource = {"ResourceName": instance["DBInstanceArn"]}
        rds.remove_tags_from_resource(**resource, TagKeys=[tag["Key"] for tag in instance["TagList"]])
        rds.add_tags_to_resource(**resource, Tags=tag_list(managed))
        super().update(managed)

    def delete(self, managed):
        if managed.get("skipFinalSnapshot"):
            snapshot = {"SkipFinalSnapshot": True}
        elif name := managed.get("finalSnapshotIdentifier"):
            snapshot = {"FinalDBSnapshotIdentifier": name}
        else:
            raise CloudError("final_snapshot_identifier is required when skip_final_snapshot is false")
        self.cloud.rds.delete_db_instance(DBInstanceIdentifier=self.key(managed), **snapshot)
        super().delete(managed)


SERVICES = (Instance,)
