"""An identity's `permissionSets` entries: whether the environment offers each one to this namespace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from function.api.claims import IdentityClaim, PermissionSetRef
from function.api.cloud import PermissionSet, matches
from function.api.errors import suggest
from function.api.reasons import Reason
from function.engine.blueprint import Kind, Pending, Severity
from function.engine.grant_keys import set_prefix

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
    claim: IdentityClaim, offered: Mapping[str, P], grant_kind: Kind
) -> Iterator[Granted[P] | Pending]:
    """Resolve every entry."""
    allowed = offered_to(claim.namespace, offered)
    for ref in claim.spec.permission_sets:
        if ref.name in allowed:
            yield Granted(ref, allowed[ref.name])
        elif ref.name in offered:
            yield refused(ref, grant_kind, f"it is not offered to namespace {claim.namespace}")
        else:
            yield refused(ref, grant_kind, f"the environment has no such set{suggest(ref.name, allowed)}")


def offered_to(namespace: str, offered: Mapping[str, P]) -> dict[str, P]:
    """Return the sets that a namespace may ask for."""
    return {name: each for name, each in offered.items() if matches(namespace, each.namespaces)}


def refused(ref: PermissionSetRef, grant_kind: Kind, why: str) -> Pending:
    """Refuse one entry. What it was granted stays for the grace period."""
    prefix, message = set_prefix(ref), f'permission set "{ref.name}": {why}'
    return Pending(
        prefix.rstrip("/"), grant_kind, message, Severity.STALLED, Reason.ACCESS_REFUSED, (prefix,)
    )
