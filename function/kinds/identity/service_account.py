"""The Kubernetes ServiceAccount whose pods may use an identity."""

from collections.abc import Mapping
from typing import Any

from function.api.reasons import Reason
from function.claims.call.request import Selector
from function.claims.context import Context
from function.clouds.common.kubernetes import SERVICE_ACCOUNT
from function.kinds.identity.claim import IdentityClaim
from function.rules.part import Part, Pending
from function.rules.verdict import Severity


def account_key(claim: IdentityClaim) -> str:
    """Return the key of the claim's ServiceAccount."""
    return f"service-account/{claim.service_account_name}"


def service_account(
    claim: IdentityClaim, context: Context[Any], annotations: Mapping[str, str]
) -> tuple[list[Part | Pending], list[str]]:
    """Return the ServiceAccount's wave, and warnings. One that the user brings is only checked."""
    name = claim.service_account_name
    if claim.spec.service_account.create:
        return [Part(account_key(claim), SERVICE_ACCOUNT, {}, name=name, annotations=annotations)], []
    theirs = context.referred[Selector("v1", "ServiceAccount", name, claim.namespace)]
    present = theirs.annotations if theirs else {}
    lacking = [f"{key}: {value}" for key, value in annotations.items() if present.get(key) != value]
    if not lacking:
        return [], []
    message = f"ServiceAccount {name} needs the annotation {' and '.join(lacking)}"
    if not theirs:
        # It may come in a later sync wave, which would wait for this claim for ever.
        return [], [f"{message}, once it exists"]
    return [
        Pending("own-service-account", SERVICE_ACCOUNT, message, Severity.FAILING, Reason.NOT_ANNOTATED)
    ], []
