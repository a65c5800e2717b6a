"""The ceiling on GCP: the provider's bindings, each limited to the roles that it may hand out."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from function.cli.ceiling.sites import Ceiling
from function.clouds.common.site import Site
from function.clouds.gcp.members import PROJECT_GRANTOR
from function.clouds.gcp.store import ProviderNeeds
from function.kinds.identity.gcp.grants import GRANTABLE
from function.kinds.stores import ON_GCP

STANDBY_ROLE = "holdfastStandby"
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
    # Each grantor can set IAM policy, so none is bound without its limit.
    grantable: dict[str, set[str]] = defaultdict(set, {PROJECT_GRANTOR: set(offered)})
    for each in GRANTABLE:
        grantable[each.grantor].update(each.roles)

    bindings: list[dict[str, Any]] = []
    for grantor, granted in grantable.items():
        roles = sorted(granted)
        for start in range(0, len(roles), MOST_ROLES):
            condition = _only(roles[start : start + MOST_ROLES], start // MOST_ROLES + 1)
            bindings.append({"role": grantor, "members": members, "condition": condition})
    document: dict[str, Any] = {"project": project, "bindings": bindings}
    permissions: set[str] = set()
    for store in ON_GCP.values():
        # An environment that writes needs all that a standby does, and more.
        writers_first = sorted(sites, key=lambda site: not site.writes)
        needs = next((each for each in map(store.provider, writers_first) if each.roles), ProviderNeeds())
        bindings += [{"role": role, "members": members} for role in needs.roles]
        permissions.update(needs.permissions)
    if permissions:
        document["roles"] = [{"id": STANDBY_ROLE, "permissions": sorted(permissions)}]
        bindings.append({"role": f"projects/{project}/roles/{STANDBY_ROLE}", "members": members})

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
