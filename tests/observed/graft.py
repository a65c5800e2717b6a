"""Puts one of the real provider's objects in the place of a claim's own part.

The claim and its environment are derived from the object's spec, so the real blueprint says what is wanted.
Only names are changed: the status, the conditions and the generations stay as the provider left them.
"""

import copy
import json
import re

from function.api import names
from function.cli.simulation.cluster import ref_of
from function.objects.paths import dig
from function.server import wire
from tests.world import World, armed, bucket, cache, database, identity
from tests.world.cloud import RECORD

ACCOUNT = "123456789012"
OWNER_ID = "3f9a1c7e5b2d"
KEYS = {
    "Bucket": "bucket",
    "BucketPublicAccessBlock": "public-access-block",
    "BucketServerSideEncryptionConfiguration": "encryption",
    "BucketVersioning": "versioning",
    "BucketOwnershipControls": "ownership-controls",
    "BucketPolicy": "policy",
    "BucketLifecycleConfiguration": "lifecycle",
    "Role": "identity",
    "RolePolicyAttachment": "attachment/",
    "User": "user",
    "UserGroup": "user-group",
    "ReplicationGroup": "cache",
    "Instance": "database",
}


def graft(real):
    """Return a claim whose part is `real`, and that part's key."""
    world = World("aws", aws=_section(real))
    claim = world.add(_claim(real, world))
    policies = real["spec"]["managementPolicies"]
    if "*" in policies or "Update" in policies:
        world.up(claim.manifest)
    else:
        # The store has never been shown to be ours.
        claim.reconcile()
    own = claim.part(KEYS[real["kind"]])
    key = next(key for key, part in claim.parts.items() if part is own)
    grafted = world.objects[ref_of(own)] = _renamed(real, own)
    # The objects carry no digest. One that has the policies Holdfast wants counts as applied.
    if desired := claim.response().desired.resources.get(key):
        wanted = wire.plain(desired.resource)
        if "*" in policies or wanted["spec"]["managementPolicies"] == policies:
            grafted["metadata"]["annotations"][names.DIGEST] = wanted["metadata"]["annotations"].get(
                names.DIGEST
            )
    return claim, key


def _renamed(real, own):
    def cloud_name(part):
        asked = part["spec"]["forProvider"]
        named = asked.get("identifier") or asked.get("bucket") or asked.get("role")
        return named or part["metadata"]["annotations"][names.EXTERNAL_NAME]

    text = json.dumps(real).replace(cloud_name(real), cloud_name(own))
    grafted = json.loads(
        text.replace(OWNER_ID, dig(own, f"spec.forProvider.tags.{names.TAG_OWNER_ID}") or "")
    )
    # The objects are older than the record, which the provider would have written by now.
    for side, path in (("spec", "forProvider.tags"), ("status", "atProvider.tagsAll")):
        if tags := dig(grafted[side], path):
            own_tags = own["spec"]["forProvider"]["tags"].items()
            tags |= {key: value for key, value in own_tags if key.startswith(RECORD)}
    ours = copy.deepcopy(own["metadata"])
    for theirs in (names.DIGEST, names.CREATE_PENDING):
        ours["annotations"].pop(theirs, None)
    if notes := ours["annotations"].get(names.NOTES):
        # It would name the time of another creation than the real one's.
        ours["annotations"][names.NOTES] = re.sub(r'"createAttempt":"[^"]*",', "", notes)
    metadata = grafted["metadata"]
    metadata["annotations"] = ours["annotations"] | metadata.get("annotations", {})
    metadata |= {field: ours[field] for field in ("name", "labels", "ownerReferences", "creationTimestamp")}
    return grafted


def _section(real):
    asked = real["spec"]["forProvider"]
    network = {
        "securityGroupIds": asked.get("securityGroupIds") or asked.get("vpcSecurityGroupIds") or ["sg-1"]
    }
    sizes = {"theirs": {"instanceType": asked.get("instanceClass") or asked.get("nodeType") or "any"}}
    when = "Immediately" if asked.get("applyImmediately", True) else "MaintenanceWindow"
    key = re.search(r"arn:aws:kms:[^']+", str(asked))
    return {
        "accountId": ACCOUNT,
        "providerConfig": real["spec"]["providerConfigRef"]["name"],
        "permissionsBoundary": f"arn:aws:iam::{ACCOUNT}:policy/workload-boundary",
        "kmsKeyArn": key and key[0],
        "database": {**network, "sizes": sizes, "applyChanges": when},
        "cache": {**network, "sizes": sizes},
    }


def _claim(real, world):
    asked, policies = real["spec"]["forProvider"], real["spec"]["managementPolicies"]
    tags = asked.get("tags", {})
    spec = {
        "owner": tags.get("owner", "payments"),
        "tags": {"extra": tags["extra"]} if "extra" in tags else {},
    }
    match real["apiVersion"].partition(".")[0]:
        case "iam":
            account = re.search(r"serviceaccount:shop:(\w+)", asked.get("assumeRolePolicy", ""))
            name = account[1] if account else "checkout"
            return identity(serviceAccount={"name": name}, permissionSets=[{"name": "tracing"}], **spec)
        case "s3":
            claim = bucket(**spec, **_bucket(asked), mustExist=policies == ["Observe"])
        case "elasticache":
            high = asked.get("multiAzEnabled", False)
            claim = cache(
                **spec, size="theirs", version=asked.get("engineVersion", "8.0"), highAvailability=high
            )
        case _:
            claim = database(**spec, **_database(asked, world))
    return armed(claim) if "Delete" in policies else claim


def _bucket(asked):
    spec = {"versioning": dig(asked, "versioningConfiguration.status") in (None, "Enabled")}
    for rule in asked["rule"] if isinstance(asked.get("rule"), list) else ():
        for each in rule.get("expiration", ()):
            spec["expireAfterDays"] = each.get("days")
        for each in rule.get("noncurrentVersionExpiration", ()):
            spec["expireOldVersionsAfterDays"] = each["noncurrentDays"]
    return spec


def _database(asked, world):
    return {
        "size": "theirs",
        "version": asked["engineVersion"],
        # The disk that goes with their ceiling. Any larger one satisfies it.
        "storageGB": asked["maxAllocatedStorage"] // 5,
        "backupRetentionDays": asked["backupRetentionPeriod"],
        "databaseName": asked["dbName"],
        **({"passwordSecretRef": world.password()} if "passwordSecretRef" in asked else {}),
    }
