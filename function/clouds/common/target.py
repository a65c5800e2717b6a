"""A store as the identity that is being granted it sees it."""

from collections.abc import Mapping
from dataclasses import dataclass

from function.api.claims import StorageClaim


@dataclass(frozen=True)
class Target:
    """A store that an identity is to be granted."""

    claim: StorageClaim
    cloud_name: str
    # Whoever can write the target's status can write these, so check any that goes into a grant.
    outputs: Mapping[str, str]
    # The start of the keys of this entry's parts. A grant's key goes on with its right and a slash.
    prefix: str
    rights: frozenset[str]
    # It is Ready with the spec that it has now.
    settled: bool = True
