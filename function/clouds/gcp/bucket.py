"""A BucketClaim on Cloud Storage."""

from typing import Any

from function.api.claims import BucketClaim
from function.api.gcp import Gcp
from function.clouds.common.binding import binding
from function.clouds.common.lending import lending
from function.clouds.common.sections import needed
from function.clouds.gcp.grants import BUCKET_MEMBER, STORAGE
from function.clouds.gcp.labels import LABELS, labels
from function.engine.blueprint import Blueprint, Guard, Kind, Lifecycle, Part, Reader
from function.engine.irreversible import EXPIRY, OLD_VERSIONS, Irreversible, Levels, shortest
from function.engine.paths import mapping, mappings, text
from function.engine.scope import Scope

NAME_LENGTH = 63
SOFT_DELETE_SECONDS = 7 * 86400

# What a deletion rule expires, by its one condition and the state of the versions it applies to.
_EXPIRES = {
    ("age", "LIVE"): (EXPIRY,),
    ("age", "ANY"): (EXPIRY, OLD_VERSIONS),
    ("age", "ARCHIVED"): (OLD_VERSIONS,),
    ("daysSinceNoncurrentTime", "ANY"): (OLD_VERSIONS,),
    ("daysSinceNoncurrentTime", "ARCHIVED"): (OLD_VERSIONS,),
}


def _expiries(read: Reader) -> Levels:
    """Read the deletion rules. One for only some objects confirms nothing."""
    found: list[tuple[Irreversible, Any]] = []
    for rule in mappings(read("lifecycleRule")):
        limits = {name: value for name, value in mapping(rule.get("condition")).items() if value}
        state = text(limits.pop("withState", "ANY"))
        limits = {name: value for name, value in limits.items() if not name.endswith("IfZero")}
        if mapping(rule.get("action")).get("type") == "Delete" and len(limits) == 1:
            [(name, days)] = limits.items()
            found += [(row, days) for row in _EXPIRES.get((name, state), ())]
    return shortest(found)


BUCKET = Kind(
    STORAGE,
    "Bucket",
    Lifecycle.DATA,
    tags=LABELS,
    # The provider reads a bucket by its global name alone, and only repeats the project it was given.
    account_field="projectNumber",
    location=("project",),
    immutable=("location",),
    resets={
        **{block: {} for block in ("autoclass", "customPlacementConfig", "hierarchicalNamespace")},
        **{block: {} for block in ("ipFilter", "logging", "retentionPolicy", "website")},
        **dict.fromkeys(("defaultEventBasedHold", "enableObjectRetention", "requesterPays"), False),
        "cors": [{}],
        "storageClass": "STANDARD",
    },
    guards={"forceDestroy": Guard(safe=False, armed=True, echoed=True)},
    levels=_expiries,
)
KINDS = (BUCKET,)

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
    shares = lending(claim, scope, BUCKET_MEMBER)
    return Blueprint(
        [[_bucket(claim, scope, name, shares.notes)], [binding(claim, scope, "gcs", facts), *shares.pending]],
        outputs={**facts, "url": f"gs://{name}"},
        binding=claim.binding_name,
    )


def _bucket(claim: BucketClaim, scope: Scope[Gcp], name: str, notes: dict[str, Any]) -> Part:
    location, tags = scope.cloud.region.upper(), labels(scope)
    left_alone: dict[str, Any] = {}
    if claim.spec.import_name:
        unmanaged = dict(_UNMANAGED[each] for each in claim.spec.unmanaged if each in _UNMANAGED)
        left_alone = {**unmanaged, "location": location}
    settings = {field: value for field, value in _settings(claim, scope).items() if field not in left_alone}
    fields = {**settings, "project": scope.cloud.project, "location": location, "labels": tags}
    expect = {**settings, "effectiveLabels": tags}
    # `atProvider` goes on showing a key that has been removed, so its absence cannot be waited for.
    store = scope.trusted("bucket")
    sent = store and store.written and "encryption" not in store.keys("spec", "initProvider")
    if "encryption" not in {**settings, **left_alone} and not sent:
        expect["encryption.defaultKmsKeyName"] = None
    return Part("bucket", BUCKET, fields, name, expect, notes=notes, left_alone=left_alone)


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
