"""What a kind that holds data must bring for AWS."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from function.api.aws import Aws
from function.claims.kind import StoreImplementation
from function.clouds.aws.iam import ROLE_POLICY, Statement
from function.clouds.common.site import Site
from function.clouds.common.target import Target
from function.resources.types import ResourceType


@dataclass(frozen=True, kw_only=True)
class AwsStore(StoreImplementation):
    """A kind that holds data, on AWS."""

    grant_types: tuple[ResourceType, ...] = (ROLE_POLICY,)
    # What a role is allowed on the store. Each right gets a policy of its own, so that changing the level
    # never interrupts the right that stays.
    grants: Callable[[Target, Aws], Mapping[str, list[Statement]]]
    # By right, actions to add to its first statement as long as the role's policy quota has room.
    optional_actions: Mapping[str, list[str]] = field(default_factory=dict)
    # The service through which a role uses the store's KMS keys, if it does. With the right to write it
    # may also encrypt.
    key_service: str | None
    # For `ceiling`: `grants` widened to every store, and what the provider must be allowed.
    boundary: Callable[[Site], Iterable[Statement]]
    provider: Callable[[Site], Iterable[Statement]]
