"""An IdentityClaim on GCP: a service account that one Kubernetes ServiceAccount may act as."""

from collections.abc import Sequence
from dataclasses import replace

from function.api import names
from function.api.claims import IdentityClaim
from function.api.gcp import Gcp
from function.api.reasons import Reason
from function.clouds.common.access import Target, held_by, targets
from function.clouds.common.kubernetes import SERVICE_ACCOUNT, USAGE, reference_to, service_account, usage
from function.clouds.common.sections import needed
from function.clouds.common.verification import verification
from function.clouds.gcp import bucket, cache, grants, instance
from function.engine import naming
from function.engine.blueprint import Blueprint, HoldError, Kind, Lifecycle, Part, Pending
from function.engine.scope import Scope

ACCOUNT = Kind(grants.PLATFORM, "ServiceAccount", Lifecycle.STATELESS, location=("project",))
KINDS = (ACCOUNT,)
_NAME_LENGTHS = {
    "BucketClaim": bucket.NAME_LENGTH,
    "CacheClaim": cache.NAME_LENGTH,
    "DatabaseClaim": instance.NAME_LENGTH,
}
_MAX_ID, _MAX_POSTGRES_USER = 30, 63
# A policy may give one member the same role under this many conditions, and each database takes one.
MAX_DATABASES = 20


def describe(claim: IdentityClaim, scope: Scope[Gcp]) -> Blueprint:
    """Describe the account, then its grants, then the ServiceAccount, so that no pod starts early."""
    needed(scope.environment.cluster, "cluster", scope)
    if (databases := sum(each.kind == "DatabaseClaim" for each in claim.spec.access)) > MAX_DATABASES:
        raise HoldError(
            Reason.LIMIT_EXCEEDED,
            f"spec.access: lists {databases} databases; IAM's limit for an identity is {MAX_DATABASES}",
        )
    account = _account(claim, scope)
    email = f"{account.cloud_name}@{scope.cloud.project}.iam.gserviceaccount.com"

    entries = list(targets(claim, scope, grants.PROJECT_MEMBER, _NAME_LENGTHS))
    granted = [entry for entry in entries if isinstance(entry, Target)]
    parts: list[Part | Pending] = [entry for entry in entries if isinstance(entry, Pending)]
    parts.append(grants.workload_identity(claim, email, scope.cloud))
    parts += [part for target in granted for part in grants.target_grants(target, account, email, scope)]
    parts += grants.set_grants(claim, email, scope.cloud)
    members = [part for part in parts if isinstance(part, Part) and part.kind in grants.KINDS]

    last, warnings = service_account(claim, scope, {"iam.gke.io/gcp-service-account": email})
    waves: list[Sequence[Part | Pending]] = [
        [account],
        [*held_by(parts, grants.KINDS, scope), *_revoked_first(members, account, scope)],
        last,
    ]
    outputs = {
        "email": email,
        "databaseUser": grants.database_user(email),
        "serviceAccount": claim.service_account_name,
    }
    # Searching for a kind whose provider is not installed would fail every reconcile.
    on_buckets = [grants.BUCKET_MEMBER] if scope.cloud.project_number else []
    return Blueprint(
        [*waves, verification(claim, scope, waves, granted, {"HOLDFAST_IDENTITY": email})],
        outputs,
        sweep=[ACCOUNT, grants.ACCOUNT_MEMBER, grants.PROJECT_MEMBER, *on_buckets, USAGE, SERVICE_ACCOUNT],
        warnings=warnings,
    )


def _account(claim: IdentityClaim, scope: Scope[Gcp]) -> Part:
    project, owner = scope.cloud.project, scope.owner_id
    length = min(_MAX_ID, _MAX_POSTGRES_USER - len(f"@{project}.iam"))
    # An account has no labels, so only its name says whose it is. Twelve digits of hash would be few
    # enough to search for a claim name that gives another team's account.
    name = (
        naming.fit(f"{names.STORAGE_PREFIX}-{claim.namespace}-{claim.name}", owner, length - 4) + owner[12:16]
    )
    description = f"{names.TAG_OWNER_ID}={owner} claim={claim.id} {names.TAG_OWNER}={claim.spec.owner}"
    shown = {
        "displayName": claim.id[:100],
        "description": description.encode()[:256].decode(errors="ignore").strip(),
        "disabled": False,
    }
    return Part("identity", ACCOUNT, {"project": project, **shown}, name, shown)


def _revoked_first(members: list[Part], account: Part, scope: Scope[Gcp]) -> list[Part]:
    """Return Usages that keep the account until its last grant is gone.

    GCP renames the entries of a deleted account to `deleted:serviceAccount:...`. The provider then
    finds nothing to revoke, and they stay. The replay spares the garbage collector's long back-off.
    """
    of = reference_to(account, scope)
    return [
        # Whatever keeps a grant, such as a target that is waiting, keeps its Usage too.
        replace(
            usage("order/", of, reference_to(member, scope), replay_deletion=True),
            supersedes=(),
            needs=member.needs,
            serves=(member.key, *member.serves),
        )
        for member in members
    ]
