"""A CacheClaim on ElastiCache."""

from typing import Any

from function.api.aws import Aws
from function.api.claims import CacheClaim
from function.clouds.aws import offers
from function.clouds.aws.cache_login import RECEIPT, RULES, authentication
from function.clouds.aws.iam import TAGS
from function.clouds.common.binding import binding, unknown_binding, unreachable, uri
from function.clouds.common.password import Login, login
from function.clouds.common.sections import machine_types, needed, with_size
from function.engine.blueprint import Blueprint, Kind, Lifecycle, Part, Pending, Reader
from function.engine.expect import Present, VersionAtLeast
from function.engine.irreversible import BACKUPS, UPGRADE, Levels, cache_major, levels
from function.engine.paths import text
from function.engine.scope import Scope

NAME_LENGTH = 40
# Frozen: changing one would resize every cache that uses it.
SIZES = machine_types(small="cache.t4g.small", medium="cache.m7g.large", large="cache.r7g.xlarge")


def _levels(read: Reader) -> Levels:
    running = read("engineVersionActual") or read("engineVersion")
    return levels({UPGRADE: cache_major(running), BACKUPS: read("snapshotRetentionLimit")})


ELASTICACHE = "elasticache.aws.m.upbound.io/v1beta1"
USER = Kind(ELASTICACHE, "User", Lifecycle.DATA, tags=TAGS, immutable=("userName",))
USER_GROUP = Kind(ELASTICACHE, "UserGroup", Lifecycle.DATA, tags=TAGS)
REPLICATION_GROUP = Kind(
    ELASTICACHE,
    "ReplicationGroup",
    Lifecycle.DATA,
    tags=TAGS,
    immutable=(
        "engine",
        "subnetGroupName",
        "atRestEncryptionEnabled",
        "transitEncryptionEnabled",
        "kmsKeyId",
    ),
    resets={
        "kmsKeyId": None,
        "logDeliveryConfiguration": [{}],
        "notificationTopicArn": "",
        "port": None,
        "snapshotRetentionLimit": 0,
        "userGroupIds": [""],
    },
    levels=_levels,
    ranks={"nodeType": offers.machine_rank},
)
KINDS = (USER, USER_GROUP, REPLICATION_GROUP)
_RESERVED = (
    "tags",
    "engineVersion",
    "userGroupIds",
    "authTokenSecretRef",
    "autoGenerateAuthToken",
    "transitEncryptionMode",
    "snapshotName",
    "snapshotArns",
)


def describe(claim: CacheClaim, scope: Scope[Aws]) -> Blueprint:
    """Describe a Valkey cache with one user. An imported cache keeps the users it has."""
    name = scope.store_name(claim, NAME_LENGTH)
    cache = _replication_group(claim, scope, name)
    password = login(claim.spec.password_secret_ref, scope, None if scope.imported else RECEIPT, RULES)
    waves: list[list[Part | Pending]]
    if scope.imported:
        waves = [[password.guard(cache)]]
    else:
        user = password.guard(_user(claim, scope, name, password))
        waves = [[user, *password.parts], [_user_group(scope, name)], [cache]]
    secret, outputs = _connection(claim, scope, name, password)
    return Blueprint([*waves, [secret]], outputs, claim.binding_name)


def _user(claim: CacheClaim, scope: Scope[Aws], name: str, password: Login) -> Part:
    count = scope.shown(RECEIPT.key, RECEIPT.path)
    mode, shown = authentication(password if claim.spec.password_secret_ref else None, count, scope.now)
    # IAM login needs the user's name to equal its id.
    fields = {"userName": name, "accessString": "on ~* &* +@all", "authenticationMode": mode}
    return Part("user", USER, {**_common(scope), **fields}, name, {"tagsAll": scope.tags, **shown})


def _user_group(scope: Scope[Aws], name: str) -> Part:
    members = {"userIds": [name]}
    return Part(
        "user-group", USER_GROUP, {**_common(scope), **members}, name, {"tagsAll": scope.tags, **members}
    )


def _common(scope: Scope[Aws]) -> dict[str, Any]:
    return {"region": scope.cloud.region, "engine": "valkey", "tags": scope.tags}


def _replication_group(claim: CacheClaim, scope: Scope[Aws], name: str) -> Part:
    spec, section = claim.spec, needed(scope.cloud.cache, "aws.cache", scope)
    size = offers.offered_size(spec.size, SIZES, section.sizes, "nodeType", scope)
    editable: dict[str, Any] = {
        "nodeType": size.instance_type,
        "numCacheClusters": 2 if spec.high_availability else 1,
        "automaticFailoverEnabled": spec.high_availability,
        "multiAzEnabled": spec.high_availability,
        "securityGroupIds": section.security_group_ids,
    }
    if not spec.import_name:
        editable["userGroupIds"] = [name]
    description = scope.shown("cache", "description") if spec.import_name else None
    fields = {
        **_common(scope),
        **editable,
        "description": description or f"{claim.namespace}/{claim.storage_name}",
        "subnetGroupName": section.subnet_group,
        "atRestEncryptionEnabled": "true",
        "transitEncryptionEnabled": True,
        "applyImmediately": True,
    }
    expect = {**editable, "tagsAll": scope.tags}
    if scope.cloud.kms_key_arn:
        fields["kmsKeyId"] = scope.cloud.kms_key_arn
    if spec.version:
        expect["engineVersionActual"] = VersionAtLeast(spec.version)
        engine = text(scope.shown("cache", "engine")).lower() or "valkey"
        running = scope.shown("cache", "engineVersionActual")
        if not scope.observing:
            offers.check_engine_has(engine, spec.version, running)
        if version := offers.cache_version(engine, spec.version, running):
            fields["engineVersion"] = version
    if not spec.import_name:
        expect["primaryEndpointAddress"] = Present("an endpoint")
    part = Part("cache", REPLICATION_GROUP, fields, name, expect)
    return with_size(part, spec.size, size, _RESERVED)


def _connection(
    claim: CacheClaim, scope: Scope[Aws], name: str, password: Login
) -> tuple[Part | Pending, dict[str, str] | None]:
    """Return the Secret and the outputs."""
    ref, imported = claim.spec.password_secret_ref, claim.spec.import_name
    host, port = scope.shown("cache", "primaryEndpointAddress"), scope.shown("cache", "port")
    if imported and scope.shown("cache", "clusterEnabled"):
        return unreachable(claim, f"{name} runs in cluster mode, which a CacheClaim cannot describe"), None
    if not host or not port:
        return unknown_binding(claim), None
    tls = not imported or bool(scope.shown("cache", "transitEncryptionEnabled"))
    own_user = not imported or name in (scope.shown("cache", "userGroupIds") or ())
    if tls and not own_user and not ref:
        advice = "Put the password of its default user in a Secret, and name that in spec.passwordSecretRef"
        return unreachable(claim, f"{name} has a login that Holdfast did not make. {advice}"), None
    if not ref and scope.observing and scope.shown("user", "authenticationMode.type") == "password":
        advice = "Put it in a Secret, and name that in spec.passwordSecretRef"
        return unreachable(claim, f"{name} logs in with a password. {advice}"), None
    facts = {"host": host, "port": str(port), **({"username": name} if own_user else {})}
    outputs = {"instance": name, "region": scope.cloud.region, **facts}
    if ref:
        facts["password"] = password.password
        if not facts["password"]:
            return unknown_binding(claim), outputs
    return binding(claim, scope, "redis", {**facts, "uri": uri("rediss" if tls else "redis", facts)}), outputs
