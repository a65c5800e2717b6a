"""A BucketClaim on Cloud Storage."""

from collections.abc import Callable
from typing import Any

from function.api.claims import BucketClaim
from function.api.gcp import Gcp
from function.clouds.common.binding import binding
from function.clouds.common.sections import needed
from function.clouds.gcp.labels import labels
from function.engine.blueprint import Blueprint, Expiries, Guard, Kind, Lifecycle, Part
from function.engine.paths import mapping, mappings, text
from function.engine.scope import Scope

NAME_LENGTH = 63
SOFT_DELETE_SECONDS = 7 * 86400

# What a deletion rule expires, by its one condition and the state of the versions it applies to.
_EXPIRES = {
    ("age", "LIVE"): ("current",),
    ("age", "ANY"): ("current", "old"),
    ("age", "ARCHIVED"): ("old",),
    ("daysSinceNoncurrentTime", "ANY"): ("old",),
    ("daysSinceNoncurrentTime", "ARCHIVED"): ("old",),
}


def _expiries(read: Callable[[str], Any]) -> Expiries:
    """Read the deletion rules. One for only some objects confirms nothing."""
    found = []
    for rule in mappings(read("lifecycleRule")):
        limits = {name: value for name, value in mapping(rule.get("condition")).items() if value}
        state = text(limits.pop("withState", "ANY"))
        limits = {name: value for name, value in limits.items() if not name.endswith("IfZero")}
        if mapping(rule.get("action")).get("type") == "Delete" and len(limits) == 1:
            [(name, days)] = limits.items()
            found += [(days, what) for what in _EXPIRES.get((name, state), ()) if isinstance(days, int)]
    return {what: days for days, what in sorted(found, reverse=True)}


STORAGE = "storage.gcp.m.upbound.io/v1beta1"
BUCKET = Kind(
    STORAGE,
    "Bucket",
    Lifecycle.DATA,
    owner_tags="effectiveLabels",
    # The provider reads a bucket by its global name alone, and only repeats the project it was given.
    account_field="projectNumber",
    location=("project",),
    immutable=("location",),
    guards={"forceDestroy": Guard(safe=False, armed=True, echoed=True)},
    expiries=_expiries,
)
KINDS = (BUCKET,)

# The provider would reset these on an imported bucket, since no claim can state them.
_NOT_CLAIMED: dict[str, Any] = {
    "autoclass": {},
    "cors": [{}],
    "customPlacementConfig": {},
    "defaultEventBasedHold": False,
    "enableObjectRetention": False,
    "hierarchicalNamespace": {},
    "ipFilter": {},
    "logging": {},
    "requesterPays": False,
    "retentionPolicy": {},
    "storageClass": "STANDARD",
    "website": {},
}
_UNMANAGED: dict[str, tuple[str, Any]] = {
    "lifecycle": ("lifecycleRule", [{}]),
    "encryption": ("encryption", {}),
}


def describe(claim: BucketClaim, scope: Scope[Gcp]) -> Blueprint:
    """Describe a private bucket."""
    needed(scope.cloud.project_number, "gcp.projectNumber", scope)
    name = scope.store_name(claim, NAME_LENGTH)
    # An imported bucket may be anywhere, or in several regions.
    region = text(scope.shown("bucket", "location")).lower() or scope.cloud.region
    facts = {"bucket": name, "region": region}
    return Blueprint(
        [[_bucket(claim, scope, name)], [binding(claim, scope, "gcs", facts)]],
        outputs={**facts, "url": f"gs://{name}"},
        binding=claim.binding_name,
    )


def _bucket(claim: BucketClaim, scope: Scope[Gcp], name: str) -> Part:
    location, tags = scope.cloud.region.upper(), labels(scope)
    left_alone: dict[str, Any] = {}
    if claim.spec.import_name:
        unmanaged = dict(_UNMANAGED[each] for each in claim.spec.unmanaged if each in _UNMANAGED)
        left_alone = {**_NOT_CLAIMED, **unmanaged, "location": location}
    settings = {field: value for field, value in _settings(claim, scope).items() if field not in left_alone}
    fields = {**settings, "project": scope.cloud.project, "location": location, "labels": tags}
    expect = {**settings, "effectiveLabels": tags}
    # `atProvider` goes on showing a key that has been removed, so its absence cannot be waited for.
    if "encryption" not in {**settings, **left_alone} and not scope.writing("bucket"):
        expect["encryption.defaultKmsKeyName"] = None
    return Part("bucket", BUCKET, fields, name, expect, left_alone=left_alone)


def _settings(claim: BucketClaim, scope: Scope[Gcp]) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "uniformBucketLevelAccess": True,
        "publicAccessPrevention": "enforced",
        # Left out, versioning would stay on.
        "versioning": {"enabled": claim.spec.versioning},
        "lifecycleRule": _lifecycle_rules(claim),
    }
    # An imported bucket keeps its own period, which may be longer.
    if not claim.spec.import_name:
        seconds = 0 if scope.ephemeral else SOFT_DELETE_SECONDS
        settings["softDeletePolicy"] = {"retentionDurationSeconds": seconds}
    # The provider removes a key when the whole block is absent. An empty name would change nothing.
    if key := scope.cloud.kms_key_name:
        settings["encryption"] = {"defaultKmsKeyName": key}
    return settings


def _lifecycle_rules(claim: BucketClaim) -> list[dict[str, Any]]:
    # The provider replaces the whole list, so an expiry that is left out is removed.
    rules = [_rule("AbortIncompleteMultipartUpload", age=7, withState="ANY")]
    if days := claim.spec.expire_after_days:
        # Without LIVE it would also purge old versions, by the age of their content.
        rules.append(_rule("Delete", age=days, withState="LIVE"))
    if days := claim.spec.expire_old_versions_after_days:
        rules.append(_rule("Delete", daysSinceNoncurrentTime=days, withState="ARCHIVED"))
    return rules


def _rule(action: str, **condition: Any) -> dict[str, Any]:
    return {"action": {"type": action}, "condition": condition}
