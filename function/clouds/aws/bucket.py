"""A BucketClaim on S3."""

from dataclasses import replace
from typing import Any

from function.api.aws import Aws
from function.api.claims import BucketClaim
from function.clouds.aws.grants import ROLE_POLICY, denials
from function.clouds.aws.iam import TAGS, Statement, arn, policy
from function.clouds.aws.keys import key_facts, key_output
from function.clouds.common.binding import binding
from function.clouds.common.lending import lending
from function.engine.blueprint import Blueprint, Guard, Kind, Lifecycle, Part, Reader
from function.engine.expect import SameJson
from function.engine.irreversible import EXPIRY, OLD_VERSIONS, Levels, shortest
from function.engine.paths import dig, mappings
from function.engine.scope import Scope

NAME_LENGTH = 63


def _expiries(read: Reader) -> Levels:
    """Read the deletion rules. One that spares some objects or versions confirms nothing."""
    blocks = ((EXPIRY, "expiration", "days"), (OLD_VERSIONS, "noncurrentVersionExpiration", "noncurrentDays"))
    return shortest(
        (row, each.get(field))
        for rule in mappings(read("rule"))
        if rule.get("status") == "Enabled" and not rule.get("prefix")
        if not any(any(narrowing.values()) for narrowing in mappings(rule.get("filter")))
        for row, block, field in blocks
        for each in mappings(rule.get(block))
        if not each.get("newerNoncurrentVersions")
    )


S3 = "s3.aws.m.upbound.io/v1beta1"
BUCKET = Kind(
    S3,
    "Bucket",
    Lifecycle.DATA,
    tags=TAGS,
    guards={"forceDestroy": Guard(safe=False, armed=True, echoed=True)},
)
SETTINGS = {
    "public-access-block": Kind(S3, "BucketPublicAccessBlock", Lifecycle.SETTING),
    "encryption": Kind(S3, "BucketServerSideEncryptionConfiguration", Lifecycle.SETTING),
    "versioning": Kind(
        S3,
        "BucketVersioning",
        Lifecycle.SETTING,
        ranks={"versioningConfiguration.status": lambda status: (status == "Enabled",)},
    ),
    "ownership-controls": Kind(S3, "BucketOwnershipControls", Lifecycle.SETTING),
    "policy": Kind(S3, "BucketPolicy", Lifecycle.SETTING),
    "lifecycle": Kind(S3, "BucketLifecycleConfiguration", Lifecycle.SETTING, levels=_expiries),
}
KINDS = (BUCKET, *SETTINGS.values())


def describe(claim: BucketClaim, scope: Scope[Aws]) -> Blueprint:
    """Describe a private bucket."""
    cloud, name = scope.cloud, scope.store_name(claim, NAME_LENGTH)
    shares = lending(claim, scope, ROLE_POLICY)
    fields = {"region": cloud.region, "tags": scope.tags}
    store = Part("bucket", BUCKET, fields, name, {"tagsAll": scope.tags}, notes=shares.notes)

    def setting(key: str, fields: dict[str, Any], expect: dict[str, Any] | None = None) -> Part:
        return Part(
            key, SETTINGS[key], {"region": cloud.region, "bucket": name, **fields}, name, expect or fields
        )

    bucket_arn = arn(cloud, "s3", name)
    denied = denials(shares, bucket_arn, cloud)
    document = policy(_tls_only(bucket_arn), *denied)
    encryption = _encryption(cloud)
    blocks = ("blockPublicAcls", "blockPublicPolicy", "ignorePublicAcls", "restrictPublicBuckets")
    # A setting that is left out stays in force, so "off" is written out.
    versioning = "Enabled" if claim.spec.versioning else "Suspended"
    settings = [
        setting("public-access-block", dict.fromkeys(blocks, True)),
        setting(
            "encryption",
            {"rule": [{**encryption, "blockedEncryptionTypes": _blocked_encryption(scope)}]},
            {"rule": [encryption]},
        ),
        setting("versioning", {"versioningConfiguration": {"status": versioning}}),
        setting("ownership-controls", {"rule": {"objectOwnership": "BucketOwnerEnforced"}}),
        replace(
            setting("policy", {"policy": document}, {"policy": SameJson(document)}), withdraws=bool(denied)
        ),
        setting("lifecycle", {"rule": _lifecycle_rules(claim)}),
    ]
    facts, keys = {"bucket": name, "region": cloud.region}, key_facts(scope, _keys_in_use(claim, scope))
    return Blueprint(
        [
            [store],
            [part for part in settings if part.key not in claim.spec.unmanaged],
            [binding(claim, scope, "s3", facts), *shares.pending],
        ],
        outputs={**facts, "arn": bucket_arn, **key_output(keys)},
        binding=claim.binding_name,
        facts=keys,
    )


def _keys_in_use(claim: BucketClaim, scope: Scope[Aws]) -> list[object]:
    rules = [scope.shown("bucket", "serverSideEncryptionConfiguration.rule")]
    rules += mappings(scope.shown("encryption", "rule"))
    shown = [dig(rule, "applyServerSideEncryptionByDefault.kmsMasterKeyId") for rule in rules]
    sets_key = not scope.observing and "encryption" not in claim.spec.unmanaged
    return [*shown, scope.cloud.kms_key_arn if sets_key else None]


def _blocked_encryption(scope: Scope[Aws]) -> Any:
    """Omitting blockedEncryptionTypes makes the provider update for ever. An import keeps its own value."""
    rules = mappings(scope.in_force("encryption", "rule")) if scope.imported else []
    return next((types for rule in rules if (types := rule.get("blockedEncryptionTypes"))), ["SSE-C"])


def _encryption(cloud: Aws) -> dict[str, Any]:
    key = cloud.kms_key_arn
    default = {"sseAlgorithm": "aws:kms", "kmsMasterKeyId": key} if key else {"sseAlgorithm": "AES256"}
    return {"applyServerSideEncryptionByDefault": default, "bucketKeyEnabled": bool(key)}


def _tls_only(bucket_arn: str) -> Statement:
    return {
        "Sid": "DenyInsecureTransport",
        "Effect": "Deny",
        "Principal": "*",
        "Action": ["s3:*"],
        "Resource": [bucket_arn, f"{bucket_arn}/*"],
        "Condition": {"Bool": {"aws:SecureTransport": "false"}},
    }


def _lifecycle_rules(claim: BucketClaim) -> list[dict[str, Any]]:
    # One rule is always there: S3 refuses an empty list, and the old expiry would stay.
    rules: dict[str, Any] = {
        "abort-uploads": {"abortIncompleteMultipartUpload": [{"daysAfterInitiation": 7}]}
    }
    if days := claim.spec.expire_after_days:
        rules["expire"] = {"expiration": [{"days": days}]}
    if days := claim.spec.expire_old_versions_after_days:
        rules["expire-old-versions"] = {"noncurrentVersionExpiration": [{"noncurrentDays": days}]}
        # A marker stays when the last version under it has gone. An expiry of objects clears those itself.
        if not claim.spec.expire_after_days:
            rules["clear-delete-markers"] = {"expiration": [{"expiredObjectDeleteMarker": True}]}
    return [
        {"id": name, "status": "Enabled", "filter": [{"prefix": ""}], **rule} for name, rule in rules.items()
    ]
