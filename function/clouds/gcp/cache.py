"""A CacheClaim on Memorystore for Redis."""

from typing import Any

from function.api.claims import CacheClaim
from function.api.gcp import Gcp, MemorySize
from function.api.reasons import Reason
from function.clouds.common.binding import binding, published, unknown_binding, unreachable, uri
from function.clouds.common.sections import pick_size, with_size
from function.clouds.gcp.labels import LABELS, labels
from function.clouds.gcp.network import SameNetwork, network
from function.engine.blueprint import Blueprint, Guard, HoldError, Kind, Lifecycle, Part, Pending
from function.engine.expect import Present, VersionAtLeast, rounded_up, version_passed
from function.engine.irreversible import UPGRADE, cache_major, levels
from function.engine.paths import mappings, text
from function.engine.scope import Scope

NAME_LENGTH = 40
# Frozen: changing one would resize every cache that uses it.
SIZES = {
    name: MemorySize.model_construct(memory_gb=gb)
    for name, gb in {"small": 1, "medium": 5, "large": 20}.items()
}
# The versions that can do TLS.
_VERSIONS = {
    "4.0": "REDIS_4_0",
    "5.0": "REDIS_5_0",
    "6.2": "REDIS_6_X",
    "7.0": "REDIS_7_0",
    "7.2": "REDIS_7_2",
}

INSTANCE = Kind(
    "redis.gcp.m.upbound.io/v1beta1",
    "Instance",
    Lifecycle.DATA,
    tags=LABELS,
    location=("project", "region"),
    immutable=("tier", "transitEncryptionMode", "authorizedNetwork", "connectMode", "customerManagedKey"),
    resets={
        "authEnabled": True,
        "connectMode": "PRIVATE_SERVICE_ACCESS",
        "customerManagedKey": None,
        "displayName": "",
        "maintenancePolicy": {},
        "redisConfigs": {"maxmemory-policy": "volatile-lru"},
        "tier": "BASIC",
        "transitEncryptionMode": "SERVER_AUTHENTICATION",
    },
    guards={"deletionProtection": Guard(safe=True, armed=False, echoed=True)},
    levels=lambda read: levels({UPGRADE: cache_major(read("redisVersion"))}),
)
KINDS = (INSTANCE,)
_RESERVED = ("labels", "redisVersion", "authEnabled")


def describe(claim: CacheClaim, scope: Scope[Gcp]) -> Blueprint:
    """Describe an instance with an auth string and TLS. An imported one keeps the login it has."""
    if claim.spec.password_secret_ref:
        raise HoldError(
            Reason.INVALID_CLAIM,
            "spec.passwordSecretRef: Memorystore makes its own password, so remove this field. "
            f"The password will be in Secret {claim.binding_name}",
        )
    name = scope.store_name(claim, NAME_LENGTH)
    instance = _instance(claim, scope, name)
    secret, outputs = _connection(claim, scope, name)
    return Blueprint([[instance], [secret]], outputs, claim.binding_name)


def _instance(claim: CacheClaim, scope: Scope[Gcp], name: str) -> Part:
    spec, cloud, tags = claim.spec, scope.cloud, labels(scope)
    size = pick_size(spec.size, SIZES, cloud.cache.sizes if cloud.cache else {})
    checked: dict[str, Any] = {
        "memorySizeGb": size.memory_gb,
        "tier": "STANDARD_HA" if spec.high_availability else "BASIC",
        "transitEncryptionMode": "SERVER_AUTHENTICATION",
    }
    if not spec.import_name:
        checked["authEnabled"] = True
    fields = {
        **checked,
        "project": cloud.project,
        "region": cloud.region,
        "authorizedNetwork": network(scope),
        # Cloud SQL needs this connection anyway, and direct peering does not work in a Shared VPC.
        "connectMode": "PRIVATE_SERVICE_ACCESS",
        "labels": tags,
    }
    expect = {**checked, "effectiveLabels": tags, "host": Present("an address")}
    if cloud.kms_key_name:
        fields["customerManagedKey"] = cloud.kms_key_name
    if spec.version:
        running = text(scope.shown("cache", "redisVersion"))
        wanted = _redis_version(spec.version, running)
        expect["redisVersion"] = VersionAtLeast(wanted)
        if not version_passed(wanted, running):
            fields["redisVersion"] = wanted
    part = Part("cache", INSTANCE, fields, name, expect, connection=True)
    return with_size(part, spec.size, size, _RESERVED)


def _redis_version(lowest: str, running: str) -> str:
    """Return the oldest version that is new enough. Memorystore picks the patch level."""
    wanted = ".".join(lowest.split(".")[:2])
    offered = _VERSIONS.get(rounded_up(wanted, _VERSIONS) or "")
    # An instance that is new enough is not raised to a rounded version.
    if VersionAtLeast(wanted).holds(running) and not (offered and VersionAtLeast(offered).holds(running)):
        return running
    if offered:
        return offered
    raise HoldError(Reason.INVALID_CLAIM, f"spec.version: Memorystore offers Redis up to {[*_VERSIONS][-1]}")


def _connection(
    claim: CacheClaim, scope: Scope[Gcp], name: str
) -> tuple[Part | Pending, dict[str, str] | None]:
    """Return the Secret and the outputs."""
    host, port = scope.shown("cache", "host"), scope.shown("cache", "port")
    if not host or not port:
        return unknown_binding(claim), None
    imported, theirs = claim.spec.import_name, text(scope.shown("cache", "authorizedNetwork"))
    if imported and theirs and not SameNetwork(network(scope)).holds(theirs):
        advice = f"An instance cannot move, so import it in an environment whose gcp.network is {theirs}"
        return unreachable(claim, f"{name} is not in network {network(scope)}. {advice}"), None
    facts = {"host": host, "port": str(port)}
    outputs = {"instance": name, "region": scope.cloud.region, **facts}
    if not imported or scope.shown("cache", "authEnabled"):
        facts["password"] = published(claim, scope, "cache", "attribute.auth_string", "password")
    if not imported or scope.shown("cache", "transitEncryptionMode") == "SERVER_AUTHENTICATION":
        # All of them: while Google rotates the authority, the server may use either.
        authorities = mappings(scope.shown("cache", "serverCaCerts"))
        facts["ca.crt"] = "".join(f"{text(each.get('cert')).strip()}\n" for each in authorities)
    if not all(facts.values()):
        return unknown_binding(claim), outputs
    scheme = "rediss" if "ca.crt" in facts else "redis"
    return binding(claim, scope, "redis", {**facts, "uri": uri(scheme, facts)}), outputs
