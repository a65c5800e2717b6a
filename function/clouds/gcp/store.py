"""What a kind that holds data must bring for GCP."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from function.api.gcp import Gcp
from function.claims.context import Context
from function.claims.kind import StoreImplementation
from function.clouds.common.site import Site
from function.clouds.common.target import Target
from function.clouds.gcp.members import Grantable
from function.rules.part import Part


class ProviderNeeds(NamedTuple):
    """What the provider must be allowed on the project, besides what its grantor roles give it."""

    roles: tuple[str, ...] = ()
    # For a standby: what it needs beyond those roles, which then only read.
    permissions: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class GcpStore(StoreImplementation):
    """A kind that holds data, on GCP."""

    # The parts that give the service account with this email its access.
    grants: Callable[[Target, str, Context[Gcp]], list[Part]]
    grantable: tuple[Grantable, ...]
    # Whether an environment shows that the provider of the grant types is installed. Searching for a type
    # that the cluster lacks would fail every reconcile of every identity.
    is_installed: Callable[[Gcp], bool]
    # How many such stores one identity can be granted, if IAM has a limit.
    most_per_identity: int | None = None
    provider: Callable[[Site], ProviderNeeds]


def in_network(site: Site, service: str, standby_permission: str) -> ProviderNeeds:
    """Return the needs of a service whose instances are in the VPC, and have no IAM policy of their own."""
    if not (site.environment.gcp and site.environment.gcp.network):
        return ProviderNeeds()
    if site.writes:
        return ProviderNeeds((f"roles/{service}.admin",))
    return ProviderNeeds((f"roles/{service}.viewer",), (standby_permission,))
