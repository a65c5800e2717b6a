"""Manifests. Nothing else writes a management policy."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from function.api import names
from function.engine import naming
from function.engine.blueprint import Form, Kind, Lifecycle, Part
from function.engine.observed import Observed
from function.engine.ownership import Ownership
from function.engine.paths import mapping, put
from function.engine.retention import ALL, OBSERVE, Permit, Policies, management_policies
from function.engine.scope import Scope
from function.engine.slots import Slot

# Others write these. A copy from a stale cache, applied with force, would undo their newer value.
_NOT_OURS = ("crossplane.io/external-create-", "crossplane.io/in-use", names.PAUSED, "kubectl.kubernetes.io/")


class Rendered(NamedTuple):
    """A part as it should be."""

    manifest: Mapping[str, Any]
    digest: str


def render(slot: Slot, part: Part, permit: Permit, scope: Scope[Any], claim_label: str) -> Rendered:
    """Render a wanted part."""
    kind = part.kind
    annotations = dict(part.annotations)
    if part.serves:
        annotations[names.SERVES] = " ".join(sorted(part.serves))
    if permit.deletable:
        annotations[names.ARMED] = scope.claim.id
        if scope.ephemeral:
            annotations[names.EPHEMERAL] = "true"
    body = {"spec": _spec(slot, part, permit, scope)} if kind.form is Form.MANAGED else part.fields
    # The digest can reach the status, so it must not be a hash of a Secret's data.
    digest = naming.digest([annotations, {key: value for key, value in body.items() if key != "data"}])
    annotations[names.DIGEST] = digest
    if notes := scope.notes(slot.key).updated(part.notes).stored():
        annotations[names.NOTES] = notes
    if kind.form is Form.MANAGED and not kind.cloud_picks_name:
        annotations[names.EXTERNAL_NAME] = _external_name(part, slot.observed)
    labels = {names.LABEL_CLAIM: claim_label, names.LABEL_LIFECYCLE: kind.lifecycle.value}
    metadata = {"name": slot.name, "labels": labels, "annotations": annotations}
    return Rendered({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": metadata, **body}, digest)


def _spec(slot: Slot, part: Part, permit: Permit, scope: Scope[Any]) -> dict[str, Any]:
    fields = part.fields
    for path, guard in part.kind.guards.items():
        fields = put(fields, path, guard.armed if permit.armed else guard.safe)
    spec = {
        "managementPolicies": list(management_policies(part.kind, permit)),
        "providerConfigRef": {"kind": "ClusterProviderConfig", "name": scope.cloud.provider_config},
        "forProvider": fields,
    }
    if part.left_alone:
        spec["initProvider"] = part.left_alone
    # The provider publishes a stranger's credentials just as readily.
    if part.connection and permit.ownership is Ownership.OURS:
        spec["writeConnectionSecretToRef"] = {"name": f"{slot.name}-connection"}
    return spec


def _external_name(part: Part, observed: Observed | None) -> Any:
    seed = part.external_name or part.cloud_name
    # Where the provider replaces the seed with an id, sending the seed again would fight it.
    if part.kind.name_field and observed:
        return observed.annotations.get(names.EXTERNAL_NAME) or seed
    return seed


def as_observed(kind: Kind, observed: Observed, claim: Observed, rights: Policies = ALL) -> dict[str, Any]:
    """Render an object as it is, except that a store is disarmed and the provider keeps at most `rights`."""
    manifest = {key: observed.read(key) for key in observed.keys() if key not in ("metadata", "status")}  # noqa: SIM118
    labels = _ours(mapping(observed.read("metadata", "labels")))
    annotations = _ours(observed.annotations)
    # Without a digest it is not taken for ready until it has been rendered afresh.
    annotations.pop(names.DIGEST, None)
    if kind.form is Form.MANAGED:
        # Sent back empty, `initProvider` makes the provider discard its next read.
        spec = {k: v for k, v in mapping(manifest.get("spec")).items() if v or k != "initProvider"}
        policies = observed.policies
        if kind.lifecycle is Lifecycle.DATA and not (
            "Delete" in rights and _is_armed_preview(observed, claim)
        ):
            annotations.pop(names.ARMED, None)
            policies = _disarmed(observed)
            for path, guard in kind.guards.items():
                spec = put(spec, f"forProvider.{path}", guard.safe)
        if kind.lifecycle is not Lifecycle.STATELESS:
            spec["managementPolicies"] = [policy for policy in policies if policy in rights]
        manifest["spec"] = spec
    return {**manifest, "metadata": {"name": observed.name, "labels": labels, "annotations": annotations}}


def _ours(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if not key.startswith(_NOT_OURS)}


def _is_armed_preview(observed: Observed, claim: Observed) -> bool:
    """A preview stays armed through a hold, or every broken pull request would leak its storage."""
    return names.EPHEMERAL in observed.annotations and claim.read("spec", "deletionPolicy") == "Delete"


def _disarmed(observed: Observed) -> Policies:
    if observed.deleted_at:
        return OBSERVE
    if observed.written:
        return ("Observe", "Update")
    if "Create" in observed.policies and not observed.seen_in_cloud:
        return ("Observe", "Create")
    return OBSERVE
