"""An identity's `permissionSets` entries: whether the environment offers each one to this namespace."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from function.api.claims import IdentityClaim, PermissionSetRef
from function.api.cloud import PermissionSet, matches
from function.api.errors import suggest
from function.api.reasons import Reason
from function.engine.blueprint import Kind, Pending, Severity

P = TypeVar("P", bound=PermissionSet)


@dataclass(frozen=True)
class Granted(Generic[P]):
    """A set that an identity has asked for, and may have."""

    ref: PermissionSetRef
    permissions: P

    @property
    def prefix(self) -> str:
        """The start of the keys of this entry's parts."""
        return _prefix(self.ref)


def permission_sets(
    claim: IdentityClaim, offered: Mapping[str, P], grant_kind: Kind
) -> Iterator[Granted[P] | Pending]:
    """Resolve every entry."""
    allowed = {name: each for name, each in offered.items() if matches(claim.namespace, each.namespaces)}
    for ref in claim.spec.permission_sets:
        if ref.name in allowed:
            yield Granted(ref, allowed[ref.name])
        elif ref.name in offered:
            yield refused(ref, grant_kind, f"it is not offered to namespace {claim.namespace}")
        else:
            yield refused(ref, grant_kind, f"the environment has no such set{suggest(ref.name, allowed)}")


def refused(ref: PermissionSetRef, grant_kind: Kind, why: str) -> Pending:
    """Refuse one entry. What it was granted stays, so that a typo in the environment is no outage."""
    prefix, message = _prefix(ref), f'permission set "{ref.name}": {why}'
    return Pending(
        prefix.rstrip("/"), grant_kind, message, Severity.STALLED, Reason.ACCESS_REFUSED, (prefix,)
    )


def _prefix(ref: PermissionSetRef) -> str:
    return f"set/{ref.name}@{ref.resource}/" if ref.resource else f"set/{ref.name}/"
