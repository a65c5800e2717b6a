"""The RDS instance of a DatabaseClaim."""

import re
from typing import Any

from function.api import names
from function.api.aws import Aws
from function.api.claims import DatabaseClaim, RestoreFrom
from function.api.reasons import Reason
from function.clouds.aws import offers, windows
from function.clouds.aws.disk import disk, with_speed
from function.clouds.aws.iam import TAGS
from function.clouds.common.sections import machine_types, needed, with_size
from function.engine import naming
from function.engine.blueprint import Guard, HoldError, Kind, Lifecycle, Part, Reader, States
from function.engine.expect import AtLeast, VersionAtLeast
from function.engine.irreversible import BACKUPS, UPGRADE, Levels, database_major, levels
from function.engine.observed import Observed
from function.engine.scope import Scope

NAME_LENGTH = 63
# Frozen: changing one would resize every database that uses it.
SIZES = machine_types(small="db.t4g.small", medium="db.m7g.large", large="db.r7g.xlarge")


def _levels(read: Reader) -> Levels:
    running = read("engineVersionActual") or read("engineVersion")
    return levels({UPGRADE: database_major(running), BACKUPS: read("backupRetentionPeriod")})


def _renamed(instance: Observed) -> str:
    """The provider follows an instance by its id, so after a switchover it shows the one left behind."""
    if (name := instance.shown("identifier")) in (None, "", instance.asked("identifier")):
        return ""
    return (
        f"has been renamed to {name}, as by a blue/green switchover, so nothing is written or published. "
        "To use the instance that has the name now, run: "
        f"kubectl delete instances.rds.aws.m.upbound.io {instance.name} --namespace {instance.namespace}"
    )


INSTANCE = Kind(
    "rds.aws.m.upbound.io/v1beta1",
    "Instance",
    Lifecycle.DATA,
    tags=TAGS,
    name_field="identifier",
    immutable=(
        *("engine", "dbName", "username", "dbSubnetGroupName", "storageEncrypted", "kmsKeyId"),
        *("snapshotIdentifier", "restoreToPointInTime"),
    ),
    resets={
        **dict.fromkeys(("customIamInstanceProfile", "replicateSourceDb", "storageEncrypted")),
        **dict.fromkeys(("domain", "domainAuthSecretArn", "domainIamRoleName", "domainOu"), ""),
        **dict.fromkeys(("customerOwnedIpEnabled", "dedicatedLogVolume"), False),
        **dict.fromkeys(("iamDatabaseAuthenticationEnabled", "performanceInsightsEnabled"), False),
        "autoMinorVersionUpgrade": True,
        "domainDnsIps": [""],
        "enabledCloudwatchLogsExports": [""],
        "monitoringInterval": 0,
    },
    guards={"deletionProtection": Guard(safe=True, armed=False)},
    states=States(
        "status",
        serving=frozenset(
            {"available", "backing-up", "storage-optimization", "storage-initialization"}
            | {"configuring-enhanced-monitoring", "configuring-iam-database-auth", "configuring-log-exports"}
        ),
        passing=frozenset(
            {"creating", "modifying", "maintenance", "rebooting", "renaming", "starting", "upgrading"}
            | {"resetting-master-credentials", "converting-to-vpc", "moving-to-vpc", "storage-config-upgrade"}
        ),
    ),
    levels=_levels,
    ranks={
        "instanceClass": offers.machine_rank,
        "storageType": lambda type_: (type_ in ("io1", "io2"),),
        **dict.fromkeys(("maintenanceWindow", "backupWindow"), lambda _: ()),
    },
    unfit=_renamed,
)
KINDS = (INSTANCE,)
_RESERVED = (
    *(
        "tags",
        "engineVersion",
        "identifierPrefix",
        "finalSnapshotIdentifier",
        "replicateSourceDb",
        "s3Import",
    ),
    *("manageMasterUserPassword", "masterUserSecretKmsKeyId", "autoGeneratePassword"),
    *("passwordSecretRef", "passwordWoSecretRef", "passwordWoVersion"),
)


def instance(claim: DatabaseClaim, scope: Scope[Aws], name: str) -> Part:
    """Describe a private instance with backups, all but its login."""
    spec, section = claim.spec, needed(scope.cloud.database, "aws.database", scope)
    size = offers.offered_size(spec.size, SIZES, section.sizes, "instanceClass", scope)
    editable = {
        "instanceClass": size.instance_type,
        "multiAz": spec.high_availability,
        "backupRetentionPeriod": spec.backup_retention_days,
        "storageType": "gp3",
        "publiclyAccessible": False,
        "copyTagsToSnapshot": True,
        "vpcSecurityGroupIds": section.security_group_ids,
        **disk(spec, size.instance_type, scope),
        **windows.maintenance_window(section),
    }
    immediately = section.apply_changes == "Immediately"
    fields = {
        **editable,
        **_origin(claim, scope),
        **_final_snapshot(scope, name),
        "region": scope.cloud.region,
        "identifier": name,
        "engine": spec.engine,
        "dbSubnetGroupName": section.subnet_group,
        "storageEncrypted": True,
        "allowMajorVersionUpgrade": True,
        "applyImmediately": immediately,
        "tags": scope.tags,
    }
    running = scope.shown("database", "engineVersionActual")
    if version := offers.database_version(spec.engine, spec.version, running):
        fields["engineVersion"] = version
    expect = {
        **editable,
        "allocatedStorage": AtLeast(spec.storage_gb),
        "engineVersionActual": VersionAtLeast(spec.version),
        "tagsAll": scope.tags,
    }
    sized = with_size(Part("database", INSTANCE, fields, name, expect), spec.size, size, _RESERVED)
    part = windows.with_backups_apart(with_speed(sized, scope), scope)
    if immediately:
        return part
    return windows.in_window(part, section, [path for path in sized.expect if path not in expect], scope)


def _origin(claim: DatabaseClaim, scope: Scope[Aws]) -> dict[str, Any]:
    """Return what a new instance starts from. A copy has its source's database, user and key."""
    if restore := claim.spec.restore_from:
        return _restore(restore, scope.sibling_name(restore.storage_name, NAME_LENGTH))
    key = {"kmsKeyId": scope.cloud.kms_key_arn} if scope.cloud.kms_key_arn else {}
    return {"dbName": claim.spec.database_name, "username": "holdfast", **key}


def _restore(restore: RestoreFrom, source: str) -> dict[str, Any]:
    snapshot = restore.snapshot
    if not snapshot:
        return {"restoreToPointInTime": {"sourceDbInstanceIdentifier": source, "restoreTime": restore.time}}
    # Only a snapshot that is named after the source, or a claim could open anybody's data.
    if snapshot.removeprefix("rds:").startswith(f"{source}-"):
        return {"snapshotIdentifier": snapshot}
    if re.match(rf"rds:|{names.STORAGE_PREFIX}-", snapshot):
        raise HoldError(Reason.INVALID_CLAIM, f"spec.restoreFrom.snapshot: is not a snapshot of {source}")
    return {"snapshotIdentifier": f"{source}-{snapshot}"}


def _final_snapshot(scope: Scope[Aws], name: str) -> dict[str, Any]:
    if scope.ephemeral:
        return {"skipFinalSnapshot": True}
    # An earlier instance of this name may have left its own, and a name that is taken blocks the deletion.
    resource_id = scope.shown("database", "resourceId")
    suffix = f"-{naming.digest(resource_id, 8)}" if resource_id else ""
    # The team that handed an instance over can still restore any snapshot that starts with its name.
    if scope.imported and name.startswith(f"{names.STORAGE_PREFIX}-"):
        name = name.replace("-", "-imported-", 1)
    return {"skipFinalSnapshot": False, "finalSnapshotIdentifier": f"{name}-final{suffix}"}
