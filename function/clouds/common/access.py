"""An identity's `access` entries: which store each one means, and whether it may have it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from function.api import names
from function.api.claims import Access, IdentityClaim, StorageClaim
from function.api.reasons import Phase, Reason
from function.clouds.common.kubernetes import reference, reference_to, usage
from function.engine.blueprint import HoldError, Kind, Part, Pending, Severity
from function.engine.grant_keys import access_prefix, is_disowned, shared_level
from function.engine.inputs import read_claim
from function.engine.observed import Observed
from function.engine.paths import mapping, mappings, text
from function.engine.request import Selector
from function.engine.scope import Scope


@dataclass(frozen=True)
class Target:
    """A store that an identity is to be granted."""

    claim: StorageClaim
    cloud_name: str
    # Whoever can write the target's status can write these, so check any that goes into a grant.
    outputs: Mapping[str, str]
    # The start of the keys of this entry's parts. Grants go under `read/` and `write/`.
    prefix: str
    write: bool
    # It is Ready with the spec that it has now.
    settled: bool = True


@dataclass(frozen=True)
class Entry:
    """One entry of `access`, and the ways in which it can fall short."""

    access: Access
    namespace: str
    prefix: str
    grant_kind: Kind
    write: bool

    def pending(
        self, message: str, severity: Severity, reason: Reason | None, *, keep: bool = True
    ) -> Pending:
        """Report on this entry. With `keep`, its grants stay for as long as they have consent."""
        message = f"access to {self.access.kind} {self.namespace}/{self.access.name}: {message}"
        keeps = (self.prefix,) if keep else ()
        return Pending(self.prefix.rstrip("/"), self.grant_kind, message, severity, reason, keeps)


def targets(
    claim: IdentityClaim, scope: Scope[Any], grant_kind: Kind, name_lengths: Mapping[str, int]
) -> Iterator[Target | Pending]:
    """Resolve every entry. `name_lengths` has the cloud's longest name for each claim kind."""
    for access in claim.spec.access:
        namespace = access.namespace or claim.namespace
        found = scope.referred[Selector(names.API_VERSION, access.kind, access.name, namespace)]
        shared = namespace != claim.namespace
        prefix = access_prefix(access.kind, access.name, namespace if shared else "")
        allowed = shared_level(found, claim.namespace) if shared else "ReadWrite"
        entry = Entry(
            access, namespace, prefix, grant_kind, access.level != "Read" and allowed == "ReadWrite"
        )
        if not allowed:
            # The same words whether or not it exists, which is not this namespace's business.
            message = f"it does not list namespace {claim.namespace} in shareWith"
            if access.kind != "BucketClaim":
                message = "only a bucket can be shared with another namespace"
            yield entry.pending(message, Severity.FAILING, Reason.ACCESS_REFUSED)
            continue
        yield (resolved := _resolve(entry, found, scope, name_lengths[access.kind]))
        if isinstance(resolved, Pending):
            continue
        if access.level == "ReadWrite" and not entry.write:
            message = f"it is shared with namespace {claim.namespace} for Read only"
            yield entry.pending(message, Severity.FAILING, Reason.ACCESS_REFUSED, keep=False)
        elif found and not _is_usable(found):
            yield entry.pending("it is not ready; see its status", Severity.WAITING, None, keep=False)


def usage_of(target: Target, by: Part, scope: Scope[Any]) -> Part:
    """Keep a target from being deleted while the grant `by` exists."""
    claim = target.claim
    namespace = "" if claim.namespace == scope.claim.namespace else claim.namespace
    of = reference(names.API_VERSION, claim.kind, claim.name, namespace)
    # A replay would carry out a deletion that was refused months ago.
    return usage(f"{target.prefix}usage/", of, reference_to(by, scope), replay_deletion=False)


def held_by(
    parts: Iterable[Part | Pending], kinds: Sequence[Kind], scope: Scope[Any]
) -> list[Part | Pending]:
    """Note on each grant the cloud's id of its role or account. One made anew has another, and no grants."""
    holder = text(scope.shown("identity", "uniqueId"))
    return [
        replace(part, notes={"holder": holder})
        if holder and isinstance(part, Part) and part.kind in kinds
        else part
        for part in parts
    ]


def _is_usable(store: Observed) -> bool:
    """A borrower that holds on to a share makes the bucket's claim unready, but not the bucket."""
    if Reason.ACCESS_NOT_REVOKED in (
        store.condition(each).get("reason") for each in ("Reconciling", "Stalled")
    ):
        parts = [entry for entry in mappings(store.read("status", "inventory")) if entry.get("name")]
        return all(entry.get("state") == Phase.READY for entry in parts)
    return bool(store.read("status", "phase") == Phase.READY)


def _resolve(entry: Entry, found: Observed | None, scope: Scope[Any], name_length: int) -> Target | Pending:
    if not found or found.deleted_at:
        return entry.pending("it does not exist", Severity.FAILING, Reason.TARGET_MISSING)
    try:
        claim = read_claim(found)
    except HoldError:
        return entry.pending("it is invalid; see its status", Severity.FAILING, Reason.TARGET_MISSING)
    assert isinstance(claim, StorageClaim)
    if claim.spec.environment != scope.claim.spec.environment:
        message = f'it is in environment "{claim.spec.environment}", not "{scope.claim.spec.environment}"'
        return entry.pending(message, Severity.STALLED, Reason.ACCESS_REFUSED)
    outputs = {key: text(value) for key, value in mapping(found.read("status", "outputs")).items()}
    if is_disowned(found):
        return entry.pending("its store is somebody else's", Severity.FAILING, Reason.TARGET_MISSING)
    if not outputs and found.has("Stalled"):
        return entry.pending("it is stalled; see its status", Severity.FAILING, Reason.TARGET_MISSING)
    if not outputs:
        return entry.pending("waiting for its store", Severity.WAITING, None)
    cloud_name = scope.store_name(claim, name_length)
    if outputs.get(claim.name_output) != cloud_name:
        message = f"its outputs do not name {cloud_name}, the store that it should have"
        return entry.pending(message, Severity.STALLED, Reason.ACCESS_REFUSED)
    settled = _is_usable(found) and found.read("status", "observedGeneration") == found.generation
    return Target(claim, cloud_name, outputs, entry.prefix, entry.write, settled)
