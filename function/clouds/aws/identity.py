"""An IdentityClaim on AWS: a role that one ServiceAccount may assume."""

from collections.abc import Iterable, Sequence

from function.api.aws import Aws
from function.api.claims import IdentityClaim
from function.api.reasons import Reason
from function.clouds.aws import bucket, cache, database
from function.clouds.aws.grants import ROLE_POLICY, key_grants, set_grants, target_grants
from function.clouds.aws.iam import IAM, Statement, arn, policy
from function.clouds.common.access import Target, targets
from function.clouds.common.kubernetes import service_account
from function.clouds.common.sections import needed
from function.clouds.common.verification import verification
from function.engine import naming
from function.engine.blueprint import Blueprint, HoldError, Kind, Lifecycle, Part, Pending
from function.engine.expect import SameJson
from function.engine.scope import Scope

ROLE_PREFIX = "holdfast"
# IAM's quota for all of a role's inline policies together. It cannot be raised.
MAX_INLINE_CHARACTERS = 10240

ROLE = Kind(IAM, "Role", Lifecycle.STATELESS, owner_tags="tagsAll", location=())
ASSOCIATION = Kind(
    "eks.aws.m.upbound.io/v1beta1",
    "PodIdentityAssociation",
    Lifecycle.STATELESS,
    owner_tags="tagsAll",
    cloud_picks_name=True,
)
KINDS = (ROLE, ASSOCIATION)
_NAME_LENGTHS = {
    "BucketClaim": bucket.NAME_LENGTH,
    "CacheClaim": cache.NAME_LENGTH,
    "DatabaseClaim": database.NAME_LENGTH,
}


def describe(claim: IdentityClaim, scope: Scope[Aws]) -> Blueprint:
    """Describe the role, then its grants, then the ServiceAccount, so that no pod starts early."""
    cloud = scope.cloud
    needed(scope.environment.cluster, "cluster", scope)
    needed(cloud.oidc_issuer or cloud.pod_identity_cluster, "aws.oidcIssuer or aws.podIdentityCluster", scope)
    name = naming.fit(f"{ROLE_PREFIX}-{claim.namespace}-{claim.name}", scope.owner_id, 64)
    role_arn = arn(cloud, "iam", f"role/{name}")

    entries = list(targets(claim, scope, ROLE_POLICY, _NAME_LENGTHS))
    granted = [entry for entry in entries if isinstance(entry, Target)]
    grants: list[Part | Pending] = [entry for entry in entries if isinstance(entry, Pending)]
    grants += [part for target in granted for part in target_grants(target, name, scope)]
    grants += [
        *key_grants(claim, name, cloud),
        *set_grants(claim, name, cloud),
        *_association(claim, scope, role_arn),
    ]
    _check_quota(grants)

    annotations = {"eks.amazonaws.com/role-arn": role_arn} if cloud.oidc_issuer else {}
    waves: list[Sequence[Part | Pending]] = [
        [_role(claim, scope, name)],
        grants,
        service_account(claim, annotations),
    ]
    outputs = {"roleName": name, "roleArn": role_arn, "serviceAccount": claim.service_account_name}
    return Blueprint([*waves, verification(claim, scope, waves, granted)], outputs)


def _role(claim: IdentityClaim, scope: Scope[Aws], name: str) -> Part:
    boundary = needed(scope.cloud.permissions_boundary, "aws.permissionsBoundary", scope)
    trust = policy(_trust(claim, scope.cloud))
    fields = {
        "assumeRolePolicy": trust,
        "permissionsBoundary": boundary,
        # A policy attached by hand must not keep the role alive.
        "forceDetachPolicies": True,
        "tags": scope.tags,
    }
    expect = {"assumeRolePolicy": SameJson(trust), "permissionsBoundary": boundary, "tagsAll": scope.tags}
    return Part("identity", ROLE, fields, name, expect)


def _trust(claim: IdentityClaim, cloud: Aws) -> Statement:
    if issuer := cloud.oidc_issuer:
        principal = {"Federated": arn(cloud, "iam", f"oidc-provider/{issuer}")}
        actions = ["sts:AssumeRoleWithWebIdentity"]
        equals = {
            f"{issuer}:sub": f"system:serviceaccount:{claim.namespace}:{claim.service_account_name}",
            f"{issuer}:aud": "sts.amazonaws.com",
        }
    else:
        principal = {"Service": "pods.eks.amazonaws.com"}
        actions = ["sts:AssumeRole", "sts:TagSession"]
        equals = {
            "aws:RequestTag/eks-cluster-arn": arn(cloud, "eks", f"cluster/{cloud.pod_identity_cluster}"),
            "aws:RequestTag/kubernetes-namespace": claim.namespace,
            "aws:RequestTag/kubernetes-service-account": claim.service_account_name,
        }
    return {
        "Effect": "Allow",
        "Principal": principal,
        "Action": actions,
        "Condition": {"StringEquals": equals},
    }


def _association(claim: IdentityClaim, scope: Scope[Aws], role_arn: str) -> list[Part]:
    if not scope.cloud.pod_identity_cluster:
        return []
    link = {
        "clusterName": scope.cloud.pod_identity_cluster,
        "namespace": claim.namespace,
        "serviceAccount": claim.service_account_name,
        "roleArn": role_arn,
    }
    fields, expect = (
        {**link, "region": scope.cloud.region, "tags": scope.tags},
        {**link, "tagsAll": scope.tags},
    )
    prefix = "pod-identity/"
    return [Part(prefix + naming.digest(link, 8), ASSOCIATION, fields, expect=expect, supersedes=(prefix,))]


def _check_quota(grants: Iterable[Part | Pending]) -> None:
    size = sum(
        len(each.fields["policy"]) for each in grants if isinstance(each, Part) and each.kind is ROLE_POLICY
    )
    if size > MAX_INLINE_CHARACTERS:
        raise HoldError(
            Reason.LIMIT_EXCEEDED,
            f"the grants need {size} characters of inline policy; IAM's limit for a role is "
            f"{MAX_INLINE_CHARACTERS}. Split the identity, or use a permission set with a managed policy",
        )
