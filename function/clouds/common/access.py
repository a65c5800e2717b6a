"""An identity's `access` entries: which store each one means, and whether it may have it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from function.api import names
from function.api.claims import Access, IdentityClaim, StorageClaim
from function.api.reasons import Reason
from function.clouds.common.kubernetes import reference, reference_to, usage
from function.engine.blueprint import HoldError, Kind, Part, Pending, Severity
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
        """Report on this entry. Its grants stay, though never above the level it now asks for."""
        kept = ("read/", "usage/", "write/") if self.write else ("read/", "usage/")
        message = f"access to {self.access.kind} {self.namespace}/{self.access.name}: {message}"
        keeps = tuple(self.prefix + each for each in kept) if keep else ()
        return Pending(self.prefix.rstrip("/"), self.grant_kind, message, severity, reason, keeps)


def targets(
    claim: IdentityClaim, scope: Scope[Any], grant_kind: Kind, name_lengths: Mapping[str, int]
) -> Iterator[Target | Pending]:
    """Resolve every entry. `name_lengths` has the cloud's longest name for each claim kind."""
    for access in claim.spec.access:
        namespace = access.namespace or claim.namespace
        found = scope.referred[Selector(names.API_VERSION, access.kind, access.name, namespace)]
        shared = namespace != claim.namespace
        noun = access.kind.removesuffix("Claim").lower()
        prefix = f"access/{noun}/{access.name}@{namespace}/" if shared else f"access/{noun}/{access.name}/"
        allowed = _consent(found, claim.namespace) if shared else "ReadWrite"
        entry = Entry(
            access, namespace, prefix, grant_kind, access.level != "Read" and allowed == "ReadWrite"
        )
        if not allowed:
            # The same words whether or not it exists, which is not this namespace's business.
            message = f"it does not list namespace {claim.namespace} in shareWith"
            if access.kind != "BucketClaim":
                message = "only a bucket can be shared with another namespace"
            yield entry.pending(message, Severity.FAILING, Reason.ACCESS_REFUSED, keep=False)
            continue
        resolved = _resolve(entry, found, scope, name_lengths[access.kind])
        yield resolved
        if isinstance(resolved, Target) and access.level == "ReadWrite" and not entry.write:
            message = f"it is shared with namespace {claim.namespace} for Read only"
            yield entry.pending(message, Severity.FAILING, Reason.ACCESS_REFUSED, keep=False)


def usage_of(target: Target, by: Part, scope: Scope[Any]) -> Part:
    """Keep a target from being deleted while the grant `by` exists."""
    claim = target.claim
    namespace = "" if claim.namespace == scope.claim.namespace else claim.namespace
    of = reference(names.API_VERSION, claim.kind, claim.name, namespace)
    # A replay would carry out a deletion that was refused months ago.
    return usage(f"{target.prefix}usage/", of, reference_to(by, scope), replay_deletion=False)


def _consent(found: Observed | None, namespace: str) -> str:
    """Read the level without parsing the claim, so that an invalid one can still withdraw its consent."""
    if not found or found.type[1] != "BucketClaim":
        return ""
    shares = mappings(found.read("spec", "shareWith"))
    return next((text(share.get("level")) for share in shares if share.get("namespace") == namespace), "")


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
    if not outputs and found.has("Stalled"):
        return entry.pending("it is stalled; see its status", Severity.FAILING, Reason.TARGET_MISSING)
    if not outputs:
        return entry.pending("waiting for its store", Severity.WAITING, None)
    cloud_name = scope.store_name(claim, name_length)
    if outputs.get(claim.name_output) != cloud_name:
        message = f"its outputs do not name {cloud_name}, the store that it should have"
        return entry.pending(message, Severity.STALLED, Reason.ACCESS_REFUSED)
    return Target(claim, cloud_name, outputs, entry.prefix, entry.write)
