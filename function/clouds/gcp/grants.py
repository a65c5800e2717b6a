"""What an identity may do on GCP: single members added to a policy, never a whole policy or binding.

A member is never edited. The provider refuses that, and deleting it afterwards removes the wrong entry.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from function.api.claims import DatabaseClaim, IdentityClaim, PermissionSetRef
from function.api.gcp import Gcp
from function.clouds.common.access import Target, usage_of
from function.clouds.common.kubernetes import account_key
from function.clouds.common.permission_sets import offered_to, permission_sets, refused
from function.clouds.gcp.database import USER, inside, logs_in_by_iam
from function.engine import naming
from function.engine.blueprint import Kind, Lifecycle, Part, Pending
from function.engine.observed import Observed
from function.engine.scope import Scope

PLATFORM = "cloudplatform.gcp.m.upbound.io/v1beta1"
STORAGE = "storage.gcp.m.upbound.io/v1beta1"


def _member_kind(api_version: str, kind: str) -> Kind:
    return Kind(api_version, kind, Lifecycle.STATELESS, location=(), cloud_picks_name=True)


BUCKET_MEMBER = _member_kind(STORAGE, "BucketIAMMember")
PROJECT_MEMBER = _member_kind(PLATFORM, "ProjectIAMMember")
ACCOUNT_MEMBER = _member_kind(PLATFORM, "ServiceAccountIAMMember")
KINDS = (BUCKET_MEMBER, PROJECT_MEMBER, ACCOUNT_MEMBER)

_READ, _WRITE = "roles/storage.objectViewer", "roles/storage.objectUser"
# `gcloud storage rsync` and several libraries read the bucket's own metadata first.
_DESCRIBE = "roles/storage.legacyBucketReader"
_CONNECT, _LOG_IN = "roles/cloudsql.client", "roles/cloudsql.instanceUser"
_IMPERSONATE = "roles/iam.workloadIdentityUser"
# Every role that Holdfast itself grants, by the kind that grants it. The provider's ceiling must allow these.
ROLES = {
    BUCKET_MEMBER.kind: (_WRITE, _READ, _DESCRIBE),
    PROJECT_MEMBER.kind: (_CONNECT, _LOG_IN),
    ACCOUNT_MEMBER.kind: (_IMPERSONATE,),
}


def database_user(email: str) -> str:
    """Return the name under which a service account logs in to PostgreSQL."""
    return email.removesuffix(".gserviceaccount.com")


def workload_identity(claim: IdentityClaim, email: str, cloud: Gcp) -> Part:
    """Return the grant that lets the claim's ServiceAccount act as the account."""
    pool = f"{cloud.cluster_project or cloud.project}.svc.id.goog"
    fields = {
        "serviceAccountId": f"projects/{cloud.project}/serviceAccounts/{email}",
        "role": _IMPERSONATE,
        "member": f"serviceAccount:{pool}[{claim.namespace}/{claim.service_account_name}]",
    }
    return replace(_member("workload-identity/", ACCOUNT_MEMBER, fields), needs=account_key(claim))


def target_grants(target: Target, account: Part, email: str, scope: Scope[Gcp]) -> list[Part]:
    """Return the grants of one `access` entry, and the Usage that protects its store."""
    grants: list[Part] = []
    if isinstance(target.claim, DatabaseClaim):
        grants = _database(target, target.claim, email, scope)
    elif target.claim.kind == "BucketClaim":
        grants = _bucket(target, email)
    grants = [_once(grant, scope) for grant in grants]
    # Memorystore has no grants: whoever has the Secret can log in. The account stands in for one.
    return [*grants, usage_of(target, grants[0] if grants else account, scope)]


def set_grants(claim: IdentityClaim, email: str, cloud: Gcp) -> Iterator[Part | Pending]:
    """Yield the grants of the claim's permission sets."""
    asked: dict[str, list[str]] = defaultdict(list)
    for entry in permission_sets(claim, cloud.permission_sets, PROJECT_MEMBER):
        if isinstance(entry, Pending):
            yield entry
        elif entry.ref.resource:
            yield refused(entry.ref, PROJECT_MEMBER, "it takes no resource")
        else:
            for role in dict.fromkeys(entry.permissions.roles):
                asked[role].append(entry.prefix)
    # One member for each role. With one for each set, removing either set would revoke it for both.
    for role, prefixes in asked.items():
        fields = {"project": cloud.project, "role": role, "member": f"serviceAccount:{email}"}
        yield replace(
            _member("role/", PROJECT_MEMBER, fields), supersedes=tuple(prefixes), serves=tuple(prefixes)
        )


def covers(cloud: Gcp, namespace: str, ref: PermissionSetRef, grant: Observed) -> bool:
    """Say whether a permission set still gives a namespace the role of one of its grants."""
    permissions = offered_to(namespace, cloud.permission_sets).get(ref.name)
    return permissions is not None and grant.asked("role") in permissions.roles


def _member(prefix: str, kind: Kind, fields: dict[str, Any]) -> Part:
    key = prefix + naming.digest(fields, 8)
    return Part(key, kind, fields, fields["role"], {"role": fields["role"]}, supersedes=(prefix,))


def _once(member: Part, scope: Scope[Gcp]) -> Part:
    """Take over the part that already holds this very entry, as when a store passes to another claim.

    Two parts would share one entry in the policy, and removing either would revoke it.
    """
    if member.key in scope.observed:
        return member
    ending = member.key[member.key.rindex("/") :]
    same = (k for k, each in scope.observed.items() if k.endswith(ending) and each.type == member.kind.type)
    key = min(same, default=None)
    return replace(member, key=key, serves=(member.key,)) if key else member


def _bucket(target: Target, email: str) -> list[Part]:
    # Writing is a grant of its own, so that changing the level never interrupts reading.
    roles = {"read/": _READ, "read/metadata/": _DESCRIBE, **({"write/": _WRITE} if target.write else {})}
    fields = {"bucket": target.cloud_name, "member": f"serviceAccount:{email}"}
    return [
        _member(target.prefix + level, BUCKET_MEMBER, {**fields, "role": r}) for level, r in roles.items()
    ]


def _database(target: Target, claim: DatabaseClaim, email: str, scope: Scope[Gcp]) -> list[Part]:
    project, prefix = scope.cloud.project, f"{target.prefix}read/"
    # Cloud SQL has no policy of its own, and without the condition these roles open every instance.
    condition = {
        "title": target.cloud_name[:100],
        "expression": f'resource.name == "projects/{project}/instances/{target.cloud_name}" '
        '&& resource.service == "sqladmin.googleapis.com"',
    }
    fields = {"project": project, "member": f"serviceAccount:{email}", "condition": condition}
    connect = _member(f"{prefix}connect/", PROJECT_MEMBER, {**fields, "role": _CONNECT})
    login = _member(f"{prefix}login/", PROJECT_MEMBER, {**fields, "role": _LOG_IN})
    # A database that is moving to a password keeps its IAM logins until it has published that password.
    if not logs_in_by_iam(claim) and (target.settled or login.key not in scope.observed):
        return [connect]
    # It owns the tables that it creates, so it is never deleted. Without a role it could create none.
    user = {
        **inside(target.cloud_name, scope),
        "type": "CLOUD_IAM_SERVICE_ACCOUNT",
        "databaseRoles": ["cloudsqlsuperuser"],
    }
    key = f"{prefix}user/{naming.digest([target.cloud_name, email], 8)}"
    return [connect, login, Part(key, USER, user, database_user(email))]
