"""What an identity may do on AWS. A grant's key holds a hash of its content, so a change makes a new one."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from function.api.aws import Aws, AwsPermissionSet
from function.api.claims import IdentityClaim, PermissionSetRef
from function.clouds.aws import keys
from function.clouds.aws.iam import IAM, Statement, allow, arn, policy
from function.clouds.common.access import Target, usage_of
from function.clouds.common.lending import Lending
from function.clouds.common.permission_sets import Granted, offered_to, permission_sets, refused
from function.engine import naming
from function.engine.blueprint import Kind, Lifecycle, Part, Pending
from function.engine.differences import members
from function.engine.expect import SameJson
from function.engine.observed import Observed
from function.engine.paths import dig, text
from function.engine.scope import Scope

ROLE_POLICY = Kind(IAM, "RolePolicy", Lifecycle.STATELESS, location=())
ATTACHMENT = Kind(IAM, "RolePolicyAttachment", Lifecycle.STATELESS, location=())
KINDS = (ROLE_POLICY, ATTACHMENT)
ROLE_PREFIX = "holdfast"

# Everything that Holdfast itself grants. A permissions boundary must allow these.
ACTIONS = {
    "bucket-read": ["s3:GetObject", "s3:GetObjectVersion", "s3:ListBucket", "s3:GetBucketLocation"],
    "bucket-write": [
        *("s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"),
        *("s3:ListMultipartUploadParts", "s3:ListBucketMultipartUploads"),
    ],
    # `aws s3 cp` and `sync` copy an object's tags along with it.
    "bucket-read-tags": ["s3:GetObjectTagging"],
    "bucket-write-tags": ["s3:PutObjectTagging"],
    "cache": ["elasticache:Connect"],
    "database": ["rds:DescribeDBInstances"],
    "database-secret": ["secretsmanager:GetSecretValue", "secretsmanager:DescribeSecret"],
    "key-read": ["kms:Decrypt"],
    "key-write": ["kms:GenerateDataKey"],
}


def target_grants(target: Target, role: str, scope: Scope[Aws], *, tags: bool) -> list[Part]:
    """Return the grants of one `access` entry, and the Usage that protects its store."""
    if target.claim.kind == "BucketClaim":
        # Writing is a grant of its own, so that changing the level never interrupts reading.
        levels = ("read", "write") if target.write else ("read",)
        read, *write = (_on_bucket(level, target, role, scope.cloud, tags=tags) for level in levels)
    else:
        statements = _READERS[target.claim.kind](target, scope.cloud)
        read, write = _inline(f"{target.prefix}read/", role, *statements), []
    return [read, usage_of(target, read, scope), *write]


def key_grants(claim: IdentityClaim, granted: Sequence[Target], role: str, scope: Scope[Aws]) -> list[Part]:
    """Return the grant of the stores' keys: one for all entries, to spare the role's policy quota."""
    services = {"BucketClaim": "s3", "DatabaseClaim": "secretsmanager"}
    used = sorted({services[access.kind] for access in claim.spec.access if access.kind in services})
    named = [key for target in granted for key in target.outputs.get(keys.OUTPUT, "").split()]
    if len(granted) < len(claim.spec.access):
        # An entry that is waiting keeps its grants, and so its keys.
        live = (each for key, each in scope.observed.items() if key.startswith("key/"))
        named += [resource for each in live for _, resource in _allowed(each.asked("policy"))]
    if not used or not (arns := keys.key_arns([scope.cloud.kms_key_arn, *named])):
        return []
    writes = any(access.kind == "BucketClaim" and access.level == "ReadWrite" for access in claim.spec.access)
    actions = ACTIONS["key-read"] + (ACTIONS["key-write"] if writes else [])
    through = {"kms:ViaService": [f"{service}.{scope.cloud.region}.amazonaws.com" for service in used]}
    return [_inline("key/", role, allow(actions, arns, through))]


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


def covers(cloud: Aws, namespace: str, ref: PermissionSetRef, grant: Observed) -> bool:
    """Say whether a permission set still gives a namespace all that one of its grants does."""
    if not (permissions := offered_to(namespace, cloud.permission_sets).get(ref.name)):
        return False
    if grant.type == ATTACHMENT.type:
        return grant.asked("policyArn") in permissions.policy_arns
    offered = _allowed(policy(*_statements(Granted(ref, permissions), namespace)))
    return grant.type == ROLE_POLICY.type and all(
        any(fnmatchcase(action.lower(), a.lower()) and fnmatchcase(resource, r) for a, r in offered)
        for action, resource in _allowed(grant.asked("policy")) - offered
    )


def denials(shares: Lending, bucket_arn: str, cloud: Aws) -> Iterator[Statement]:
    """Yield the statements with which a bucket shuts out roles that have kept a withdrawn grant."""
    write = ACTIONS["bucket-write"] + ACTIONS["bucket-write-tags"]
    everything = ACTIONS["bucket-read"] + ACTIONS["bucket-read-tags"] + write
    for name, grants, actions in (
        ("Shares", shares.unshared, everything),
        ("Writes", shares.read_only, write),
    ):
        roles = {text(grant.asked("role")) for grant in grants}
        # Only claims' roles, so that no forged grant can lock the provider out. A policy holds 20 KB.
        ours = sorted(role for role in roles if re.fullmatch(rf"{ROLE_PREFIX}-[a-z0-9-]+", role))[:80]
        if ours:
            yield {
                "Sid": f"DenyWithdrawn{name}",
                "Effect": "Deny",
                "Principal": "*",
                "Action": actions,
                "Resource": [bucket_arn, f"{bucket_arn}/*"],
                "Condition": {
                    "ArnEquals": {"aws:PrincipalArn": [arn(cloud, "iam", f"role/{r}") for r in ours]}
                },
            }


def _allowed(document: object) -> set[tuple[str, str]]:
    """Return each action and resource of a policy that Holdfast wrote."""
    statements = [json.loads(each) for each in members(document)]
    return {
        (action, resource)
        for each in statements
        for action in dig(each, "Action") or ()
        for resource in dig(each, "Resource") or ()
    }


def _inline(prefix: str, role: str, *statements: Statement) -> Part:
    document = policy(*statements)
    hashed = naming.digest([prefix, role, document])
    name = naming.fit(prefix.removeprefix("access/"), hashed, 128)
    fields, expect = {"role": role, "policy": document}, {"policy": SameJson(document)}
    return Part(prefix + hashed[:8], ROLE_POLICY, fields, name, expect, supersedes=(prefix,))


def _on_bucket(level: str, target: Target, role: str, cloud: Aws, *, tags: bool) -> Part:
    bucket, actions = arn(cloud, "s3", target.cloud_name), ACTIONS[f"bucket-{level}"]
    # Bucket names are global: once this one is deleted, a stranger can take its name.
    statement = allow(actions, [bucket, f"{bucket}/*"], {"aws:ResourceAccount": cloud.account_id})
    part = _inline(f"{target.prefix}{level}/", role, statement)
    if not tags:
        return part
    # Edited in place under the same key, because a role near its quota has no room for both versions.
    document = policy({**statement, "Action": actions + ACTIONS[f"bucket-{level}-tags"]})
    return replace(part, fields={"role": role, "policy": document}, expect={"policy": SameJson(document)})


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


_READERS = {"CacheClaim": _cache, "DatabaseClaim": _database}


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
