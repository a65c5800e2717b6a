"""What an identity may do on AWS. A grant is never edited: its key holds a hash of its content."""

import re
from collections import defaultdict
from collections.abc import Iterator

from function.api.aws import Aws, AwsPermissionSet
from function.api.claims import IdentityClaim
from function.clouds.aws.iam import IAM, Statement, allow, arn, policy
from function.clouds.common.access import Target, usage_of
from function.clouds.common.permission_sets import Granted, permission_sets, refused
from function.engine import naming
from function.engine.blueprint import Kind, Lifecycle, Part, Pending
from function.engine.expect import SameJson
from function.engine.scope import Scope

ROLE_POLICY = Kind(IAM, "RolePolicy", Lifecycle.STATELESS, location=())
ATTACHMENT = Kind(IAM, "RolePolicyAttachment", Lifecycle.STATELESS, location=())
KINDS = (ROLE_POLICY, ATTACHMENT)

# Everything that Holdfast itself grants. A permissions boundary must allow these.
ACTIONS = {
    "bucket-read": ["s3:GetObject", "s3:GetObjectVersion", "s3:ListBucket", "s3:GetBucketLocation"],
    "bucket-write": [
        *("s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"),
        *("s3:ListMultipartUploadParts", "s3:ListBucketMultipartUploads"),
    ],
    "cache": ["elasticache:Connect"],
    "database": ["rds:DescribeDBInstances"],
    "database-secret": ["secretsmanager:GetSecretValue", "secretsmanager:DescribeSecret"],
    "key-read": ["kms:Decrypt"],
    "key-write": ["kms:GenerateDataKey"],
}


def target_grants(target: Target, role: str, scope: Scope[Aws]) -> list[Part]:
    """Return the grants of one `access` entry, and the Usage that protects its store."""
    cloud = scope.cloud
    read = _inline(f"{target.prefix}read/", role, *_READERS[target.claim.kind](target, cloud))
    parts = [read, usage_of(target, read, scope)]
    # A grant of its own, so that changing the level never interrupts reading.
    if target.write and target.claim.kind == "BucketClaim":
        parts.append(_inline(f"{target.prefix}write/", role, _on_bucket("bucket-write", target, cloud)))
    return parts


def key_grants(claim: IdentityClaim, role: str, cloud: Aws) -> list[Part]:
    """Return the grant of the environment's key: one for all entries, to spare the role's policy quota."""
    services = {"BucketClaim": "s3", "DatabaseClaim": "secretsmanager"}
    used = sorted({services[access.kind] for access in claim.spec.access if access.kind in services})
    if not cloud.kms_key_arn or not used:
        return []
    writes = any(access.kind == "BucketClaim" and access.level == "ReadWrite" for access in claim.spec.access)
    actions = ACTIONS["key-read"] + (ACTIONS["key-write"] if writes else [])
    through = {"kms:ViaService": [f"{service}.{cloud.region}.amazonaws.com" for service in used]}
    return [_inline("key/", role, allow(actions, [cloud.kms_key_arn], through))]


def set_grants(claim: IdentityClaim, role: str, cloud: Aws) -> Iterator[Part | Pending]:
    """Yield the grants of the claim's permission sets."""
    attached: dict[str, list[str]] = defaultdict(list)
    for entry in permission_sets(claim, cloud.permission_sets, ROLE_POLICY):
        if isinstance(entry, Pending):
            yield entry
        elif problem := _resource_problem(entry):
            yield refused(entry.ref, ROLE_POLICY, problem)
        else:
            if entry.permissions.statements:
                yield _inline(entry.prefix, role, *_statements(entry, claim.namespace))
            for policy_arn in entry.permissions.policy_arns:
                attached[policy_arn].append(entry.prefix)
    # One attachment for each policy. With one for each set, removing either set would detach it for both.
    for policy_arn, prefixes in attached.items():
        fields = {"role": role, "policyArn": policy_arn}
        yield Part(
            f"attachment/{naming.digest(fields, 8)}",
            ATTACHMENT,
            fields,
            policy_arn.rpartition("/")[2],
            fields,
            external_name=f"{role}/{policy_arn}",
            supersedes=tuple(prefixes),
            serves=tuple(prefixes),
        )


def _inline(prefix: str, role: str, *statements: Statement) -> Part:
    document = policy(*statements)
    hashed = naming.digest([prefix, role, document])
    name = naming.fit(prefix.removeprefix("access/"), hashed, 128)
    fields, expect = {"role": role, "policy": document}, {"policy": SameJson(document)}
    return Part(prefix + hashed[:8], ROLE_POLICY, fields, name, expect, supersedes=(prefix,))


def _on_bucket(actions: str, target: Target, cloud: Aws) -> Statement:
    bucket = arn(cloud, "s3", target.cloud_name)
    # Bucket names are global: once this one is deleted, a stranger can take its name.
    return allow(ACTIONS[actions], [bucket, f"{bucket}/*"], {"aws:ResourceAccount": cloud.account_id})


def _bucket(target: Target, cloud: Aws) -> list[Statement]:
    return [_on_bucket("bucket-read", target, cloud)]


def _cache(target: Target, cloud: Aws) -> list[Statement]:
    resources = [
        arn(cloud, "elasticache", f"{what}:{target.cloud_name}") for what in ("replicationgroup", "user")
    ]
    return [allow(ACTIONS["cache"], resources)]


def _database(target: Target, cloud: Aws) -> list[Statement]:
    instance = arn(cloud, "rds", f"db:{target.cloud_name}")
    statements = [allow(ACTIONS["database"], [instance])]
    # RDS picks the secret's name, so it comes from the outputs. The tag ties it to the right instance.
    secret = target.outputs.get("secretArn", "")
    if re.fullmatch(r"arn:[a-z-]+:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:rds![A-Za-z0-9-]+", secret):
        tagged = {"aws:ResourceTag/aws:rds:primaryDBInstanceArn": instance}
        statements.append(allow(ACTIONS["database-secret"], [secret], tagged))
    return statements


_READERS = {"BucketClaim": _bucket, "CacheClaim": _cache, "DatabaseClaim": _database}


def _resource_problem(entry: Granted[AwsPermissionSet]) -> str:
    takes = any(
        "{resource}" in each for statement in entry.permissions.statements for each in statement.resources
    )
    if takes == bool(entry.ref.resource):
        return ""
    return "it needs a resource" if takes else "it takes no resource"


def _statements(entry: Granted[AwsPermissionSet], namespace: str) -> Iterator[Statement]:
    for statement in entry.permissions.statements:
        resources = [
            each.replace("{namespace}", namespace).replace("{resource}", entry.ref.resource or "")
            for each in statement.resources
        ]
        yield allow(statement.actions, resources)
