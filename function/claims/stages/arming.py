"""Whether a claim's data may be destroyed with it."""

from dataclasses import dataclass
from typing import Any

from function.api import names
from function.api.claims import StorageClaim
from function.api.cloud import matches
from function.claims.context import Context


@dataclass(frozen=True)
class Arming:
    """The decision, and what to tell someone who has taken only some of the steps."""

    armed: bool = False
    warning: str = ""


def arming(context: Context[Any]) -> Arming:
    """Decide. It takes the claim's policy, its confirmation, and the platform team's consent."""
    claim = context.claim
    if not isinstance(claim, StorageClaim):
        return Arming()
    policy = claim.spec.deletion_policy == "Delete"
    confirmation = claim.metadata.annotations.get(names.CONFIRM_DESTROY)
    needs = {"spec.deletionPolicy: Delete": policy, "management: Full": not context.observing}
    if not context.ephemeral:
        needs[f"the annotation {names.CONFIRM_DESTROY}: {claim.id}"] = confirmation == claim.id
        # The data's own name too, or consent to `tmp-*` would reach any store that a `tmp-` claim names.
        data = f"{claim.namespace}/{claim.spec.import_name or claim.storage_name}"
        for name in (claim.id, data):
            allowed = matches(name, context.environment.allow_destroy)
            needs[f"a match for {name} in the environment's allowDestroy"] = allowed
    missing = [need for need, met in needs.items() if not met]
    if not missing:
        return Arming(armed=True)
    if policy or confirmation is not None or context.ephemeral:
        return Arming(warning=f"The data will be retained. Destroying it also needs {' and '.join(missing)}")
    return Arming()
