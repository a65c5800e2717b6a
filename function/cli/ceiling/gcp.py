"""The ceiling on GCP: the provider's bindings, each limited to the roles that it may hand out."""

import json
import re
from collections.abc import Sequence
from typing import Any

from function.cli.ceiling.sites import Ceiling, Site
from function.clouds.gcp.grants import ROLES

# The role that makes each kind of grant. All three can set IAM policy, so none is bound without its limit.
GRANTORS = {
    "ProjectIAMMember": "roles/resourcemanager.projectIamAdmin",
    "ServiceAccountIAMMember": "roles/iam.serviceAccountAdmin",
    "BucketIAMMember": "roles/storage.admin",
}
# What a standby needs beyond the viewer roles: the provider fetches a cache's password with every read,
# and each identity gets a database user.
STANDBY_ROLE = {
    "id": "holdfastStandby",
    "permissions": ["cloudsql.users.create", "redis.instances.getAuthString"],
}
# hasOnly() takes no more, and lists cannot be joined, so further roles get a further binding.
MOST_ROLES = 10
# Roles with which the provider could grant itself the rest, and custom ones, which could hold anything.
_ESCALATING = re.compile(
    r"^roles/(owner|editor|storage\.admin|iam\..*|resourcemanager\..*Admin)$|^(projects|organizations)/"
)


def ceiling(sites: Sequence[Site], service_account: str | None) -> Ceiling:
    """Return the bindings for the project. By default the provider is the project's account `crossplane`."""
    clouds = [cloud for site in sites if (cloud := site.environment.gcp)]
    project = clouds[0].project
    members = [f"serviceAccount:{service_account or f'crossplane@{project}.iam.gserviceaccount.com'}"]
    offered = {role for cloud in clouds for each in cloud.permission_sets.values() for role in each.roles}
    grantable = {kind: set(roles) for kind, roles in ROLES.items()}
    grantable["ProjectIAMMember"] |= offered

    bindings: list[dict[str, Any]] = []
    for kind, grantor in GRANTORS.items():
        roles = sorted(grantable[kind])
        for start in range(0, len(roles), MOST_ROLES):
            condition = _only(roles[start : start + MOST_ROLES], start // MOST_ROLES + 1)
            bindings.append({"role": grantor, "members": members, "condition": condition})
    document: dict[str, Any] = {"project": project, "bindings": bindings}
    # Databases and caches need a network, and these services keep no IAM policy on them.
    if networked := [site for site in sites if site.environment.gcp and site.environment.gcp.network]:
        level = "admin" if any(site.writes for site in networked) else "viewer"
        bindings += [
            {"role": f"roles/{service}.{level}", "members": members} for service in ("cloudsql", "redis")
        ]
        if level == "viewer":
            document["roles"] = [STANDBY_ROLE]
            bindings.append({"role": f"projects/{project}/roles/{STANDBY_ROLE['id']}", "members": members})

    warnings = [
        f"a permission set offers {role}, which may let its holder grant roles beyond the ceiling"
        for role in sorted(offered)
        if _ESCALATING.search(role)
    ]
    return Ceiling(document, warnings)


def _only(roles: list[str], number: int) -> dict[str, str]:
    # A request that changes no grant has no such attribute, so the rest of the role is unaffected.
    changed = 'api.getAttribute("iam.googleapis.com/modifiedGrantsByRole", [])'
    return {"title": f"holdfast-ceiling-{number}", "expression": f"{changed}.hasOnly({json.dumps(roles)})"}
