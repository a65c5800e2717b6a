"""A DatabaseClaim on RDS."""

import re
from typing import Any

from function.api import names
from function.api.aws import Aws, AwsDatabases
from function.api.claims import DatabaseClaim, RestoreFrom
from function.api.reasons import Reason
from function.clouds.common.binding import binding, unknown_binding, unless_password_missing, unreachable, uri
from function.clouds.common.sections import machine_types, needed, pick_size, with_size
from function.engine import naming
from function.engine.arming import is_observing
from function.engine.blueprint import Blueprint, Guard, HoldError, Kind, Lifecycle, Part, Pending, States
from function.engine.expect import AtLeast, Present, VersionAtLeast, version_passed
from function.engine.paths import mappings, text
from function.engine.scope import Scope

NAME_LENGTH = 63
# Frozen: changing one would resize every database that uses it.
SIZES = machine_types(small="db.t4g.small", medium="db.m7g.large", large="db.r7g.xlarge")
_MIN_GB, _MAX_GB = 20, 65536

INSTANCE = Kind(
    "rds.aws.m.upbound.io/v1beta1",
    "Instance",
    Lifecycle.DATA,
    owner_tags="tagsAll",
    name_field="identifier",
    immutable=(
        *("engine", "dbName", "username", "dbSubnetGroupName", "storageEncrypted", "kmsKeyId"),
        *("snapshotIdentifier", "restoreToPointInTime"),
    ),
    guards={"deletionProtection": Guard(safe=True, armed=False)},
    states=States(
        "status",
        serving=frozenset(
            {"available", "backing-up", "storage-optimization", "configuring-enhanced-monitoring"}
            | {"configuring-iam-database-auth", "configuring-log-exports"}
        ),
        passing=frozenset(
            {"creating", "modifying", "maintenance", "rebooting", "renaming", "starting", "upgrading"}
            | {"resetting-master-credentials", "converting-to-vpc", "moving-to-vpc"}
        ),
    ),
)
KINDS = (INSTANCE,)
_DISRUPTIVE = ("instanceClass", "multiAz", "storageType", "allocatedStorage", "engineVersionActual")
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
    *("passwordSecretRef", "passwordWoSecretRef"),
)


def describe(claim: DatabaseClaim, scope: Scope[Aws]) -> Blueprint:
    """Describe a private instance with one database."""
    name = scope.store_name(claim, NAME_LENGTH)
    engine = scope.shown("database", "engine")
    if (claim.spec.import_name or is_observing(scope)) and engine and engine != claim.spec.engine:
        raise HoldError(
            Reason.INVALID_CLAIM, f"spec.engine: is {claim.spec.engine}, but {name} runs {engine}"
        )
    instance = unless_password_missing(_instance(claim, scope, name), claim.spec.password_secret_ref, scope)
    secret, outputs = _connection(claim, scope, name)
    return Blueprint([[instance], [secret]], outputs, claim.binding_name)


def _instance(claim: DatabaseClaim, scope: Scope[Aws], name: str) -> Part:
    spec, section = claim.spec, needed(scope.cloud.database, "aws.database", scope)
    size = pick_size(spec.size, SIZES, section.sizes)
    editable = {
        "instanceClass": size.instance_type,
        "multiAz": spec.high_availability,
        "backupRetentionPeriod": spec.backup_retention_days,
        "maxAllocatedStorage": _storage_ceiling(claim, scope),
        "storageType": "gp3",
        "publiclyAccessible": False,
        "copyTagsToSnapshot": True,
        "vpcSecurityGroupIds": section.security_group_ids,
        **_window(section),
    }
    immediately = section.apply_changes == "Immediately"
    fields = {
        **editable,
        **_origin(claim, scope),
        **_login(claim, scope),
        **_final_snapshot(scope, name),
        "region": scope.cloud.region,
        "identifier": name,
        "engine": spec.engine,
        "allocatedStorage": max(spec.storage_gb, _MIN_GB),
        "dbSubnetGroupName": section.subnet_group,
        "storageEncrypted": True,
        "allowMajorVersionUpgrade": True,
        "applyImmediately": immediately,
        "tags": scope.tags,
    }
    if not version_passed(spec.version, scope.shown("database", "engineVersionActual")):
        fields["engineVersion"] = spec.version
    expect = {
        **editable,
        "allocatedStorage": AtLeast(spec.storage_gb),
        "engineVersionActual": VersionAtLeast(spec.version),
        "tagsAll": scope.tags,
    }
    if spec.password_secret_ref:
        expect["masterUserSecret"] = None
    elif not spec.import_name:
        expect["masterUserSecret"] = Present("a managed secret")
    deferred = () if immediately else _DISRUPTIVE
    part = Part("database", INSTANCE, fields, name, expect, deferred, overwrites=("tagsAll",))
    return with_size(part, spec.size, size, _RESERVED)


def _storage_ceiling(claim: DatabaseClaim, scope: Scope[Aws]) -> int:
    """Return how far the disk may grow. RDS refuses a new ceiling that is not a tenth above the disk."""
    in_force: int = scope.shown("database", "maxAllocatedStorage") or 0
    allocated: int = scope.shown("database", "allocatedStorage") or 0
    ceiling = max(5 * max(claim.spec.storage_gb, _MIN_GB), in_force)
    too_low = ceiling < (allocated if ceiling == in_force else 1.1 * allocated)
    return min(2 * allocated if too_low else ceiling, _MAX_GB)


def _window(section: AwsDatabases) -> dict[str, str]:
    if not (window := section.maintenance_window):
        return {}
    day = window.day[:3].lower()
    return {"maintenanceWindow": f"{day}:{window.hour:02}:00-{day}:{window.hour:02}:59"}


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


def _login(claim: DatabaseClaim, scope: Scope[Aws]) -> dict[str, Any]:
    if ref := claim.spec.password_secret_ref:
        return {"passwordSecretRef": ref.model_dump()}
    if claim.spec.import_name:
        # Turning the managed secret on would change the password under whoever uses it.
        return {"manageMasterUserPassword": True} if scope.shown("database", "masterUserSecret") else {}
    key = {"masterUserSecretKmsKeyId": scope.cloud.kms_key_arn} if scope.cloud.kms_key_arn else {}
    return {"manageMasterUserPassword": True, **key}


def _final_snapshot(scope: Scope[Aws], name: str) -> dict[str, Any]:
    if scope.ephemeral:
        return {"skipFinalSnapshot": True}
    # An earlier instance of this name may have left its own, and a name that is taken blocks the deletion.
    resource_id = scope.shown("database", "resourceId")
    suffix = f"-{naming.digest(resource_id, 8)}" if resource_id else ""
    return {"skipFinalSnapshot": False, "finalSnapshotIdentifier": f"{name}-final{suffix}"}


def _connection(
    claim: DatabaseClaim, scope: Scope[Aws], name: str
) -> tuple[Part | Pending, dict[str, str] | None]:
    """Return the Secret and the outputs."""
    paths = {"host": "address", "port": "port", "database": "dbName", "username": "username"}
    facts = {fact: str(value) for fact, path in paths.items() if (value := scope.shown("database", path))}
    if not {"host", "port"} <= facts.keys():
        return unknown_binding(claim), None
    ref = claim.spec.password_secret_ref
    if not ref:
        managed = mappings(scope.shown("database", "masterUserSecret"))
        if not managed and (claim.spec.import_name or is_observing(scope)):
            advice = (
                "Put its password in a Secret and name that in spec.passwordSecretRef, or run: "
                f"aws rds modify-db-instance --db-instance-identifier {name} --manage-master-user-password"
            )
            return unreachable(claim, f"{name} has no RDS-managed secret. {advice}"), None
        if not managed:
            return unknown_binding(claim), None
        facts["secretArn"] = text(managed[0].get("secretArn"))
    outputs = {"instance": name, "region": scope.cloud.region, **facts}
    if ref:
        facts["password"] = scope.password(ref)
        if not facts["password"]:
            return unknown_binding(claim), outputs
    type_, query = ("postgresql", "?sslmode=require") if claim.spec.engine == "postgres" else ("mysql", "")
    return binding(claim, scope, type_, {**facts, "uri": uri(type_, facts, query)}), outputs
