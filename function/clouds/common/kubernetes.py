"""The parts that are Kubernetes objects rather than cloud resources."""

from collections.abc import Mapping
from typing import Any

from function.api.claims import IdentityClaim
from function.api.reasons import Reason
from function.engine import naming
from function.engine.blueprint import Form, Kind, Lifecycle, Part, Pending, Severity
from function.engine.request import Selector
from function.engine.scope import Scope

SECRET = Kind("v1", "Secret", Lifecycle.STATELESS, Form.PLAIN)
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", Lifecycle.STATELESS, Form.PLAIN)
USAGE = Kind("protection.crossplane.io/v1beta1", "Usage", Lifecycle.STATELESS, Form.USAGE)
JOB = Kind("batch/v1", "Job", Lifecycle.STATELESS, Form.RUN_ONCE)
KINDS = (SECRET, SERVICE_ACCOUNT, USAGE, JOB)


def account_key(claim: IdentityClaim) -> str:
    """Return the key of the claim's ServiceAccount."""
    return f"service-account/{claim.service_account_name}"


def service_account(
    claim: IdentityClaim, scope: Scope[Any], annotations: Mapping[str, str]
) -> tuple[list[Part | Pending], list[str]]:
    """Return the ServiceAccount's wave, and warnings. One that the user brings is only checked."""
    name = claim.service_account_name
    if claim.spec.service_account.create:
        return [Part(account_key(claim), SERVICE_ACCOUNT, {}, name=name, annotations=annotations)], []
    theirs = scope.referred[Selector("v1", "ServiceAccount", name, claim.namespace)]
    present = theirs.annotations if theirs else {}
    if not (
        lacking := [f"{key}: {value}" for key, value in annotations.items() if present.get(key) != value]
    ):
        return [], []
    message = f"ServiceAccount {name} needs the annotation {' and '.join(lacking)}"
    if not theirs:
        # It may come in a later sync wave, which would wait for this claim for ever.
        return [], [f"{message}, once it exists"]
    return [
        Pending("own-service-account", SERVICE_ACCOUNT, message, Severity.FAILING, Reason.NOT_ANNOTATED)
    ], []


def reference(api_version: str, kind: str, name: str, namespace: str = "") -> dict[str, Any]:
    """Return one end of a Usage."""
    ref = {"name": name, "namespace": namespace} if namespace else {"name": name}
    return {"apiVersion": api_version, "kind": kind, "resourceRef": ref}


def reference_to(part: Part, scope: Scope[Any]) -> dict[str, Any]:
    """Return the end of a Usage that is another part of this claim."""
    return reference(*part.kind.type, scope.object_name(part))


def usage(prefix: str, of: Mapping[str, Any], by: Mapping[str, Any], *, replay_deletion: bool) -> Part:
    """Describe a Usage. `by` must be a part: a Usage by its own claim deadlocks a foreground deletion."""
    spec = {"of": of, "by": by, "replayDeletion": replay_deletion}
    return Part(prefix + naming.digest(spec, 8), USAGE, {"spec": spec}, supersedes=(prefix,))
