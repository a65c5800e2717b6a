"""A bucket's side of sharing: whether those who may no longer use it have let go.

A borrower revokes its own grants, but not while it is paused. So the owner remembers each share until it
has seen that namespace's grants go.
"""

from dataclasses import dataclass
from typing import Any

from function.api import names
from function.api.claims import BucketClaim
from function.api.reasons import Reason
from function.engine.blueprint import Kind, Lifecycle, Pending, Severity
from function.engine.grant_keys import access_prefix, includes
from function.engine.observed import Observed
from function.engine.paths import text
from function.engine.scope import Scope


@dataclass(frozen=True)
class Lending:
    """The shares of a bucket."""

    # For the bucket's notes.
    notes: dict[str, Any]
    # Grants that have outlived their share: of namespaces that may not even read, and of those that may.
    unshared: list[Observed]
    read_only: list[Observed]
    pending: list[Pending]


def lending(claim: BucketClaim, scope: Scope[Any], grant_kind: Kind) -> Lending:
    """Look for grants in each namespace whose share has been lowered or ended."""
    offered: dict[str, str] = {share.namespace: share.level for share in claim.spec.share_with}
    lent = scope.notes(claim.noun).lent
    withdrawn = [each for each in sorted(lent) if not includes(offered.get(each), lent[each])]
    label = (names.LABEL_LIFECYCLE, Lifecycle.STATELESS.value)
    listed = {each: scope.fetcher.ask_labelled(grant_kind.type, each, label) for each in withdrawn}
    if withdrawn:
        scope.fetcher.wait()

    result = Lending({"lent": dict(offered)}, [], [], [])
    for namespace, grants in listed.items():
        prefix = access_prefix(claim.kind, claim.name, claim.namespace) + (
            "write/" if namespace in offered else ""
        )
        if left := [grant for grant in grants if _is_under(grant, prefix)]:
            result.notes["lent"][namespace] = lent[namespace]
            (result.read_only if namespace in offered else result.unshared).extend(left)
            result.pending.append(_not_revoked(namespace, left, grant_kind))
    return result


def _is_under(grant: Observed, prefix: str) -> bool:
    keys = [text(grant.annotations.get(names.RESOURCE_KEY)), *grant.serves]
    return any(key.startswith(prefix) for key in keys)


def _not_revoked(namespace: str, grants: list[Observed], kind: Kind) -> Pending:
    holders = {
        f"IdentityClaim {namespace}/{claim}"
        if (claim := text(grant.controller.get("name")))
        else f"{kind.kind} {namespace}/{grant.name}"
        for grant in grants
    }
    message = f"shareWith no longer allows the access that is still held by {', '.join(sorted(holders))}"
    return Pending(f"share/{namespace}", kind, message, Severity.FAILING, Reason.ACCESS_NOT_REVOKED)
