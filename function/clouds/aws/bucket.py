"""A BucketClaim on S3."""

from collections.abc import Callable
from typing import Any

from function.api.aws import Aws
from function.api.claims import BucketClaim
from function.clouds.aws.iam import arn, policy
from function.clouds.common.binding import binding
from function.engine.blueprint import Blueprint, Expiries, Guard, Kind, Lifecycle, Part
from function.engine.expect import SameJson
from function.engine.paths import mapping, mappings
from function.engine.scope import Scope

NAME_LENGTH = 63


def _shortest(expiries: list[tuple[str, Any]]) -> Expiries:
    known = [(days, what) for what, days in expiries if isinstance(days, int) and days > 0]
    return {what: days for days, what in sorted(known, reverse=True)}


def _bucket_expiries(read: Callable[[str], Any]) -> Expiries:
    """Read the rules that the bucket itself shows. A rule for only some objects confirms nothing."""
    return _shortest(
        [
            (what, mapping(rule.get(block)).get("days"))
            for rule in mappings(read("lifecycleRule"))
            if rule.get("enabled") and not rule.get("prefix") and not rule.get("tags")
            for what, block in (("current", "expiration"), ("old", "noncurrentVersionExpiration"))
        ]
    )


def _rule_expiries(read: Callable[[str], Any]) -> Expiries:
    blocks = (("current", "expiration", "days"), ("old", "noncurrentVersionExpiration", "noncurrentDays"))
    return _shortest(
        [
            (what, each.get(field))
            for rule in mappings(read("rule"))
            if rule.get("status") == "Enabled" and not rule.get("prefix")
            if not any(any(narrowing.values()) for narrowing in mappings(rule.get("filter")))
            for what, block, field in blocks
            for each in mappings(rule.get(block))
        ]
    )


S3 = "s3.aws.m.upbound.io/v1beta1"
BUCKET = Kind(
    S3,
    "Bucket",
    Lifecycle.DATA,
    owner_tags="tagsAll",
    guards={"forceDestroy": Guard(safe=False, armed=True, echoed=True)},
    expiries=_bucket_expiries,
)
SETTINGS = {
    "public-access-block": Kind(S3, "BucketPublicAccessBlock", Lifecycle.SETTING),
    "encryption": Kind(S3, "BucketServerSideEncryptionConfiguration", Lifecycle.SETTING),
    "versioning": Kind(S3, "BucketVersioning", Lifecycle.SETTING),
    "ownership-controls": Kind(S3, "BucketOwnershipControls", Lifecycle.SETTING),
    "policy": Kind(S3, "BucketPolicy", Lifecycle.SETTING),
    "lifecycle": Kind(S3, "BucketLifecycleConfiguration", Lifecycle.SETTING, expiries=_rule_expiries),
}
KINDS = (BUCKET, *SETTINGS.values())


def describe(claim: BucketClaim, scope: Scope[Aws]) -> Blueprint:
    """Describe a private bucket."""
    cloud, name = scope.cloud, scope.store_name(claim, NAME_LENGTH)
    fields = {"region": cloud.region, "tags": scope.tags}
    store = Part("bucket", BUCKET, fields, name, {"tagsAll": scope.tags}, overwrites=("tagsAll",))

    def setting(key: str, fields: dict[str, Any], expect: dict[str, Any] | None = None) -> Part:
        return Part(
            key, SETTINGS[key], {"region": cloud.region, "bucket": name, **fields}, name, expect or fields
        )

    bucket_arn = arn(cloud, "s3", name)
    tls_only = _tls_only(bucket_arn)
    encryption = _encryption(cloud)
    blocks = ("blockPublicAcls", "blockPublicPolicy", "ignorePublicAcls", "restrictPublicBuckets")
    # A setting that is left out stays in force, so "off" is written out.
    versioning = "Enabled" if claim.spec.versioning else "Suspended"
    settings = [
        setting("public-access-block", dict.fromkeys(blocks, True)),
        # Left unsaid, the SSE-C block that AWS adds makes the provider rewrite this for ever.
        setting(
            "encryption",
            {"rule": [{**encryption, "blockedEncryptionTypes": ["SSE-C"]}]},
            {"rule": [encryption]},
        ),
        setting("versioning", {"versioningConfiguration": {"status": versioning}}),
        setting("ownership-controls", {"rule": {"objectOwnership": "BucketOwnerEnforced"}}),
        setting("policy", {"policy": tls_only}, {"policy": SameJson(tls_only)}),
        setting("lifecycle", {"rule": _lifecycle_rules(claim)}),
    ]
    facts = {"bucket": name, "region": cloud.region}
    return Blueprint(
        [
            [store],
            [part for part in settings if part.key not in claim.spec.unmanaged],
            [binding(claim, scope, "s3", facts)],
        ],
        outputs={**facts, "arn": bucket_arn},
        binding=claim.binding_name,
    )


def _encryption(cloud: Aws) -> dict[str, Any]:
    key = cloud.kms_key_arn
    default = {"sseAlgorithm": "aws:kms", "kmsMasterKeyId": key} if key else {"sseAlgorithm": "AES256"}
    return {"applyServerSideEncryptionByDefault": default, "bucketKeyEnabled": bool(key)}


def _tls_only(bucket_arn: str) -> str:
    return policy(
        {
            "Sid": "DenyInsecureTransport",
            "Effect": "Deny",
            "Principal": "*",
            "Action": ["s3:*"],
            "Resource": [bucket_arn, f"{bucket_arn}/*"],
            "Condition": {"Bool": {"aws:SecureTransport": "false"}},
        }
    )


def _lifecycle_rules(claim: BucketClaim) -> list[dict[str, Any]]:
    # One rule is always there: S3 refuses an empty list, and the old expiry would stay.
    rules: dict[str, Any] = {
        "abort-uploads": {"abortIncompleteMultipartUpload": [{"daysAfterInitiation": 7}]}
    }
    if days := claim.spec.expire_after_days:
        rules["expire"] = {"expiration": [{"days": days}]}
    if days := claim.spec.expire_old_versions_after_days:
        rules["expire-old-versions"] = {"noncurrentVersionExpiration": [{"noncurrentDays": days}]}
    return [
        {"id": name, "status": "Enabled", "filter": [{"prefix": ""}], **rule} for name, rule in rules.items()
    ]
