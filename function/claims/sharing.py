"""What a store offers to other namespaces, and whether those who may no longer use it have let go.

A borrower revokes its own grants, but not while it is paused. So the store's notes keep each share until
the owner has seen that namespace's grants go.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from function.api import names
from function.api.claims import Claim
from function.api.reasons import Reason
from function.api.rights import level_of, rights_of
from function.claims.blueprint import Blueprint
from function.claims.call.request import Fetcher
from function.claims.grant_keys import access_prefix
from function.objects.observed import Observed
from function.objects.paths import mappings, text
from function.resources.lifecycle import Lifecycle
from function.resources.types import ResourceType
from function.rules.part import Part, Pending
from function.rules.verdict import Severity


@dataclass(frozen=True)
class Shares:
    """The shares of a store, and the grants that have outlived theirs."""

    # For the store's notes: the most that each namespace may still hold. None if it cannot be shared.
    lent: dict[str, str] | None = None
    # The grants of namespaces that are offered nothing any more.
    unshared: list[Observed] = field(default_factory=list)
    # By right, the grants of namespaces that are still offered the other one.
    lowered: dict[str, list[Observed]] = field(default_factory=dict)
    pending: list[Pending] = field(default_factory=list)


def offers(model: type[Claim], claim: Observed | None) -> dict[str, frozenset[str]]:
    """Return the rights on offer, by namespace. The claim is not validated: an invalid one can withdraw."""
    listed = mappings(claim.read("spec", "shareWith")) if claim and model.is_shareable() else []
    return {text(each.get("namespace")): rights_of(each.get("level")) for each in reversed(listed)}


def shared_rights(model: type[Claim], claim: Observed | None, namespace: str) -> frozenset[str]:
    """Return what a claim offers to one namespace."""
    return offers(model, claim).get(namespace, frozenset())


def with_offers(lent: Mapping[str, str], offered: Mapping[str, frozenset[str]]) -> dict[str, str]:
    """Add what is offered now to what has been lent."""
    raised = {
        name: level_of(rights | rights_of(lent.get(name))) for name, rights in offered.items() if rights
    }
    return {**lent, **raised}


def find_shares(
    claim: Claim,
    stored: Observed,
    store: Observed | None,
    grant_types: Sequence[ResourceType],
    fetcher: Fetcher,
) -> Shares:
    """Look for grants in each namespace whose share has been lowered or ended."""
    if not claim.is_shareable():
        return Shares()
    offered, lent = offers(type(claim), stored), store.notes.lent if store else {}
    withdrawn = [each for each in sorted(lent) if rights_of(lent[each]) - offered.get(each, frozenset())]
    label = (names.LABEL_LIFECYCLE, Lifecycle.STATELESS.value)
    listed = {
        namespace: [
            grant for each in grant_types for grant in fetcher.ask_labelled(each.gvk, namespace, label)
        ]
        for namespace in withdrawn
    }
    if withdrawn:
        fetcher.wait()

    still_lent, unshared, pending = {}, [], []
    lowered: dict[str, list[Observed]] = defaultdict(list)
    prefix = access_prefix(claim.noun, claim.name, claim.namespace)
    for namespace, grants in listed.items():
        if namespace in offered:
            [right] = rights_of(lent[namespace]) - offered[namespace]
            left = [grant for grant in grants if _is_under(grant, f"{prefix}{right}/")]
            lowered[right] += left
        else:
            left = [grant for grant in grants if _is_under(grant, prefix)]
            unshared += left
        if left:
            still_lent[namespace] = lent[namespace]
            pending.append(_not_revoked(namespace, left, grant_types[0]))
    return Shares(with_offers(still_lent, offered), unshared, dict(lowered), pending)


def with_shares(blueprint: Blueprint, store_key: str, shares: Shares) -> Blueprint:
    """Have the store remember its shares, and the claim stay unready while a withdrawn one is held."""
    if shares.lent is None:
        return blueprint

    def noted(item: Part | Pending) -> Part | Pending:
        if item.key != store_key or not isinstance(item, Part):
            return item
        return replace(item, notes={**item.notes, "lent": shares.lent})

    *earlier, last = ([noted(item) for item in wave] for wave in blueprint.waves)
    return replace(blueprint, waves=[*earlier, [*last, *shares.pending]])


def _is_under(grant: Observed, prefix: str) -> bool:
    keys = [text(grant.annotations.get(names.RESOURCE_KEY)), *grant.serves]
    return any(key.startswith(prefix) for key in keys)


def _not_revoked(namespace: str, grants: list[Observed], type_: ResourceType) -> Pending:
    holders = {
        f"IdentityClaim {namespace}/{claim}"
        if (claim := text(grant.controller.get("name")))
        else f"{grant.kind} {namespace}/{grant.name}"
        for grant in grants
    }
    message = f"shareWith no longer allows the access that is still held by {', '.join(sorted(holders))}"
    return Pending(f"share/{namespace}", type_, message, Severity.FAILING, Reason.ACCESS_NOT_REVOKED)
