"""An identity's `permissionSets` entries: whether the environment offers each one to this namespace."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from function.api.cloud import PermissionSet, matches
from function.api.errors import suggest
from function.api.reasons import Reason
from function.kinds.identity.claim import IdentityClaim, PermissionSetRef
from function.resources.types import ResourceType
from function.rules.part import Pending
from function.rules.verdict import Severity

P = TypeVar("P", bound=PermissionSet)


@dataclass(frozen=True)
class Granted(Generic[P]):
    """A set that an identity has asked for, and may have."""

    ref: PermissionSetRef
    permissions: P

    @property
    def prefix(self) -> str:
        """The start of the keys of this entry's parts."""
        return set_prefix(self.ref)


def permission_sets(
    claim: IdentityClaim, offered: Mapping[str, P], grant_type: ResourceType
) -> Iterator[Granted[P] | Pending]:
    """Resolve every entry."""
    allowed = offered_to(claim.namespace, offered)
    for ref in claim.spec.permission_sets:
        if ref.name in allowed:
            yield Granted(ref, allowed[ref.name])
        elif ref.name in offered:
            yield refused(ref, grant_type, f"it is not offered to namespace {claim.namespace}")
        else:
            yield refused(ref, grant_type, f"the environment has no such set{suggest(ref.name, allowed)}")


def set_prefix(ref: PermissionSetRef) -> str:
    """Return the start of the keys of a `permissionSets` entry's parts."""
    return f"set/{ref.name}@{ref.resource}/" if ref.resource else f"set/{ref.name}/"


def read_set_key(key: str) -> PermissionSetRef | None:
    """Return the entry that a part's key was made for. A hold has nothing else to tell it by."""
    found = re.match(r"set/(?P<name>[^/@]+)(@(?P<resource>[^/]+))?/", key)
    return PermissionSetRef.model_construct(name=found["name"], resource=found["resource"]) if found else None


def offered_to(namespace: str, offered: Mapping[str, P]) -> dict[str, P]:
    """Return the sets that a namespace may ask for."""
    return {name: each for name, each in offered.items() if matches(namespace, each.namespaces)}


def refused(ref: PermissionSetRef, grant_type: ResourceType, why: str) -> Pending:
    """Refuse one entry. What it was granted stays for the grace period."""
    prefix, message = set_prefix(ref), f'permission set "{ref.name}": {why}'
    return Pending(
        prefix.rstrip("/"), grant_type, message, Severity.STALLED, Reason.ACCESS_REFUSED, (prefix,)
    )
