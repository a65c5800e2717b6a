"""Grants on GCP: single members added to a policy, never a whole policy or binding.

A member is never edited. The provider refuses that, and deleting it afterwards removes the wrong entry.
"""

from typing import Any, NamedTuple

from function.objects.digest import digest
from function.resources.types import ResourceType
from function.rules.part import Part

PLATFORM = "cloudplatform.gcp.m.upbound.io/v1beta1"


def member_type(api_version: str, kind: str) -> ResourceType:
    """Return the type that adds a member to the policy of some kind of resource."""
    return ResourceType(api_version, kind, location=(), cloud_picks_name=True)


PROJECT_MEMBER = member_type(PLATFORM, "ProjectIAMMember")
PROJECT_GRANTOR = "roles/resourcemanager.projectIamAdmin"


class Grantable(NamedTuple):
    """Roles that Holdfast grants. The ceiling and admission allow these and no others."""

    type: ResourceType
    roles: tuple[str, ...]
    # The role that the provider needs in order to grant them.
    grantor: str


def member(prefix: str, type_: ResourceType, fields: dict[str, Any]) -> Part:
    """Return a grant. Its key ends in a hash of its fields, so that a change makes a new one."""
    key = prefix + digest(fields, 8)
    return Part(key, type_, fields, fields["role"], {"role": fields["role"]}, supersedes=(prefix,))


def database_user(email: str) -> str:
    """Return the name under which a service account logs in to PostgreSQL."""
    return email.removesuffix(".gserviceaccount.com")
