"""The parts that are Kubernetes objects rather than cloud resources."""

from collections.abc import Mapping
from typing import Any

from function.api.claims import IdentityClaim
from function.engine import naming
from function.engine.blueprint import Form, Kind, Lifecycle, Part
from function.engine.scope import Scope

SECRET = Kind("v1", "Secret", Lifecycle.STATELESS, Form.PLAIN)
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", Lifecycle.STATELESS, Form.PLAIN)
USAGE = Kind("protection.crossplane.io/v1beta1", "Usage", Lifecycle.STATELESS, Form.USAGE)
JOB = Kind("batch/v1", "Job", Lifecycle.STATELESS, Form.RUN_ONCE)
KINDS = (SECRET, SERVICE_ACCOUNT, USAGE, JOB)


def service_account(claim: IdentityClaim, annotations: Mapping[str, str]) -> list[Part]:
    """Return the ServiceAccount's wave, which is empty if the user brings their own."""
    name = claim.service_account_name
    if not claim.spec.service_account.create:
        return []
    return [Part(f"service-account/{name}", SERVICE_ACCOUNT, {}, name=name, annotations=annotations)]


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
