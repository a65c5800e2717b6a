"""An IdentityClaim on AWS: a role that one ServiceAccount may assume."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from function.api.aws import Aws
from function.api.reasons import Reason
from function.claims import naming
from function.claims.blueprint import Blueprint, HoldError
from function.claims.context import Context
from function.clouds.aws.iam import IAM, ROLE_POLICY, ROLE_PREFIX, TAGS, Statement, arn, policy
from function.clouds.common.kubernetes import SERVICE_ACCOUNT, USAGE
from function.clouds.common.sections import needed
from function.clouds.common.target import Target
from function.kinds.identity.access import held_by, targets
from function.kinds.identity.aws.grants import ATTACHMENT, key_grants, set_grants, target_grants
from function.kinds.identity.claim import IdentityClaim
from function.kinds.identity.service_account import account_key, service_account
from function.kinds.identity.verification import verification
from function.objects.digest import digest
from function.objects.paths import text
from function.resources.types import ResourceType
from function.rules.expect import SameJson
from function.rules.part import Part, Pending

# IAM's quota for all of a role's inline policies together. It cannot be raised.
MAX_INLINE_CHARACTERS = 10240

ROLE = ResourceType(IAM, "Role", tags=TAGS, location=())
ASSOCIATION = ResourceType(
    "eks.aws.m.upbound.io/v1beta1",
    "PodIdentityAssociation",
    tags=TAGS,
    cloud_picks_name=True,
)


def describe(claim: IdentityClaim, context: Context[Aws]) -> Blueprint:
    """Describe the role, then its grants, then the ServiceAccount, so that no pod starts early."""
    cloud = context.cloud
    needed(context.environment.cluster, "cluster", context)
    needed(
        cloud.oidc_issuer or cloud.pod_identity_cluster, "aws.oidcIssuer or aws.podIdentityCluster", context
    )
    name = naming.fit(f"{ROLE_PREFIX}-{claim.namespace}-{claim.name}", context.owner_id, 64)
    role_arn = arn(cloud, "iam", f"role/{name}")

    entries = list(targets(claim, context, ROLE_POLICY))
    granted = [entry for entry in entries if isinstance(entry, Target)]
    grants, warnings = _grants(claim, granted, name, context)
    annotations = {"eks.amazonaws.com/role-arn": role_arn} if cloud.oidc_issuer else {}
    account, unchecked = service_account(claim, context, annotations)
    role = _role(claim, context, name, claim.service_account_name)
    association = _association(claim, context, role_arn)
    waves: list[Sequence[Part | Pending]] = [
        # The pods of somebody else's ServiceAccount must not be trusted.
        [replace(role, needs=account_key(claim), otherwise=_role(claim, context, name, ""))],
        [*(entry for entry in entries if isinstance(entry, Pending)), *grants, *association],
        account,
    ]
    # A pod that starts before its credentials are injected would fall back on the node's role.
    env = {"HOLDFAST_IDENTITY": role_arn, "AWS_EC2_METADATA_DISABLED": "true"}
    return Blueprint(
        [*waves, verification(claim, context, waves, granted, env)],
        {"roleName": name, "roleArn": role_arn, "serviceAccount": claim.service_account_name},
        sweep=[ROLE, ROLE_POLICY, ATTACHMENT, USAGE, SERVICE_ACCOUNT, *(part.type for part in association)],
        warnings=[*warnings, *unchecked],
    )


def _grants(
    claim: IdentityClaim, granted: Sequence[Target], role: str, context: Context[Aws]
) -> tuple[list[Part | Pending], list[str]]:
    """Return the grants, fitted into the role's quota, and warnings."""
    others = [*key_grants(claim, granted, role, context), *set_grants(claim, role, context.cloud)]
    for optional in (True, False):
        grants = [
            *(part for each in granted for part in target_grants(each, role, context, optional=optional)),
            *others,
        ]
        if (size := sum(len(each.fields["policy"]) for each in _inline(grants))) <= MAX_INLINE_CHARACTERS:
            break
    else:
        raise HoldError(
            Reason.LIMIT_EXCEEDED,
            f"the grants need {size} characters of inline policy; IAM's limit for a role is "
            f"{MAX_INLINE_CHARACTERS}. Split the identity, or use a permission set with a managed policy",
        )
    wanted = {each.key for each in grants}
    outgoing = (
        each for key, each in context.observed.items() if each.gvk == ROLE_POLICY.gvk and key not in wanted
    )
    if size + sum(len(text(each.asked("policy"))) for each in outgoing) > MAX_INLINE_CHARACTERS:
        # The new grants cannot be made while the old ones wait for them, so the old ones go first.
        first = {each.key: replace(each, supersedes=()) for each in _inline(grants)}
        grants = [first.get(each.key, each) for each in grants]
    warning = "The role's policies are too large to also allow object tags, which `aws s3 sync` copies"
    return held_by(grants, (ROLE_POLICY, ATTACHMENT), context), [] if optional else [warning]


def _inline(grants: Iterable[Part | Pending]) -> list[Part]:
    return [each for each in grants if isinstance(each, Part) and each.type is ROLE_POLICY]


def _role(claim: IdentityClaim, context: Context[Aws], name: str, account: str) -> Part:
    boundary = needed(context.cloud.permissions_boundary, "aws.permissionsBoundary", context)
    trust = policy(_trust(claim.namespace, account, context.cloud))
    fields = {
        "assumeRolePolicy": trust,
        "permissionsBoundary": boundary,
        # A policy attached by hand must not keep the role alive.
        "forceDetachPolicies": True,
        "tags": context.tags,
    }
    expect = {"assumeRolePolicy": SameJson(trust), "permissionsBoundary": boundary, "tagsAll": context.tags}
    return Part("identity", ROLE, fields, name, expect)


def _trust(namespace: str, account: str, cloud: Aws) -> Statement:
    if issuer := cloud.oidc_issuer:
        principal = {"Federated": arn(cloud, "iam", f"oidc-provider/{issuer}")}
        actions = ["sts:AssumeRoleWithWebIdentity"]
        equals = {
            f"{issuer}:sub": f"system:serviceaccount:{namespace}:{account}",
            f"{issuer}:aud": "sts.amazonaws.com",
        }
    else:
        principal = {"Service": "pods.eks.amazonaws.com"}
        actions = ["sts:AssumeRole", "sts:TagSession"]
        equals = {
            "aws:RequestTag/eks-cluster-arn": arn(cloud, "eks", f"cluster/{cloud.pod_identity_cluster}"),
            "aws:RequestTag/kubernetes-namespace": namespace,
            "aws:RequestTag/kubernetes-service-account": account,
        }
    return {
        "Effect": "Allow",
        "Principal": principal,
        "Action": actions,
        "Condition": {"StringEquals": equals},
    }


def _association(claim: IdentityClaim, context: Context[Aws], role_arn: str) -> list[Part]:
    if not context.cloud.pod_identity_cluster:
        return []
    link = {
        "clusterName": context.cloud.pod_identity_cluster,
        "namespace": claim.namespace,
        "serviceAccount": claim.service_account_name,
        "roleArn": role_arn,
    }
    fields = {**link, "region": context.cloud.region, "tags": context.tags}
    expect = {**link, "tagsAll": context.tags}
    prefix = "pod-identity/"
    key = prefix + digest(link, 8)
    # It gives the role to every pod of that ServiceAccount, whoever made it.
    return [Part(key, ASSOCIATION, fields, expect=expect, supersedes=(prefix,), needs=account_key(claim))]
