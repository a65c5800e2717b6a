"""The ceiling on AWS: a boundary for the claims' roles, and the provider's own policy."""

from collections.abc import Sequence

from function.cli.ceiling import boundary, provider_roles
from function.cli.ceiling.iam import document, size
from function.cli.ceiling.sites import Ceiling
from function.clouds.aws.ceiling import aws
from function.clouds.aws.iam import statement
from function.clouds.common.site import Site
from function.kinds.stores import ON_AWS

# IAM's quotas: a boundary is a managed policy, and the provider's goes inline on its role.
QUOTAS = {"boundary": 6144, "provider": 10240}


def ceiling(sites: Sequence[Site], also_allowed: Sequence[str]) -> Ceiling:
    """Return both policies. `also_allowed` are further actions for the boundary, on any resource."""
    boundaries = sorted({arn for site in sites if (arn := aws(site).permissions_boundary)})
    grants = [each for site in sites for each in boundary.statements(site)]
    if also_allowed:
        grants.append(statement("Allow", also_allowed, ["*"]))
    rights = [
        each
        for site in sites
        for allowed in (provider_roles.allowed, *(store.provider for store in ON_AWS.values()))
        for each in allowed(site)
    ]
    policies = {
        "boundary": document(grants),
        "provider": document([*rights, *provider_roles.denied(boundaries)]),
    }

    warnings = [
        f"the {name} policy has {size(policy)} characters, and IAM takes {QUOTAS[name]}"
        for name, policy in policies.items()
        if size(policy) > QUOTAS[name]
    ]
    if not boundaries:
        warnings.append("no environment has aws.permissionsBoundary, so the provider may create no role")
    managed = sorted({policy for site in sites for policy in provider_roles.managed_policies(site)})
    if managed and not also_allowed:
        warnings.append(
            f"the boundary blocks what {', '.join(managed)} would grant. "
            "Name the actions that your workloads need with --allow"
        )
    return Ceiling(policies, warnings)
