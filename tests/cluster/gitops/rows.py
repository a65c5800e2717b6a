"""Small repositories, one for each rule about guards and force, with the moves that delete their claims."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Move(StrEnum):
    """What is done to a claim."""

    REMOVE = "remove"  # It is removed from Git.
    EDIT = "edit"  # A commit gives it the row's edit, which the API server refuses.
    ADD = "add"  # That same commit adds it.
    DELETE = "delete"  # Its Application, Kustomization or HelmRelease is deleted.


REMOVE, EDIT, ADD, DELETE = Move


@dataclass(frozen=True)
class Row:
    name: str
    deleted_by: set[Move]
    annotations: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    # More of the spec of the Kustomization or HelmRelease, or of the Application's syncPolicy.
    spec: dict[str, Any] = field(default_factory=dict)
    # If given, each claim's Namespace is in Git too, with these annotations, and moves with it.
    namespace: dict[str, str] | None = None
    edit: dict[str, str] = field(default_factory=lambda: {"storageName": "another"})


def options(*words: str) -> dict[str, str]:
    return {"argocd.argoproj.io/sync-options": ",".join(words)}


def on_app(*words: str) -> dict[str, Any]:
    return {"syncOptions": list(words)}


BOTH = ("Prune=false", "Delete=false")
ARGO = options(*BOTH)
FLUX = {"kustomize.toolkit.fluxcd.io/prune": "disabled"}
FORCE = {"kustomize.toolkit.fluxcd.io/force": "enabled"}
KEEP = {"helm.sh/resource-policy": "keep"}
TYPO = {"deletionPolicy": "Retian"}
HELM_HOOK = {"helm.sh/hook": "pre-install,pre-upgrade"}

APPLICATIONS = [
    Row("no-guard", {REMOVE, DELETE}),
    Row("guard", set(), ARGO),
    Row("only-prune-false", {DELETE}, options("Prune=false")),
    Row("only-delete-false", {REMOVE}, options("Delete=false")),
    Row("helms-guard", {REMOVE}, KEEP),
    Row("fluxs-guard", {REMOVE, DELETE}, FLUX),
    Row("guard-on-the-application", {REMOVE, DELETE}, spec=on_app(*BOTH)),
    Row("force-and-replace", {EDIT}, options(*BOTH, "Force=true", "Replace=true")),
    Row("force", {EDIT}, options(*BOTH, "Force=true")),
    Row("force-and-a-typo", {EDIT}, options(*BOTH, "Force=true"), edit=TYPO),
    Row("replace", set(), options(*BOTH, "Replace=true")),
    Row("force-and-replace-on-the-application", set(), ARGO, spec=on_app("Force=true", "Replace=true")),
    Row("force-on-the-application", set(), ARGO, spec=on_app("Force=true")),
    Row(
        "force-with-replace-on-the-application",
        {EDIT},
        options(*BOTH, "Force=true"),
        spec=on_app("Replace=true"),
    ),
    Row("hook", {EDIT}, ARGO | {"argocd.argoproj.io/hook": "Sync"}),
    Row("helm-hook", {EDIT}, ARGO | HELM_HOOK),
    Row("unguarded-namespace", {REMOVE, DELETE}, ARGO, namespace={}),
    Row("guarded-namespace", set(), ARGO, namespace=ARGO),
]

KUSTOMIZATIONS = [
    Row("no-guard", {REMOVE, DELETE}),
    Row("guard", set(), FLUX),
    Row("guard-as-a-label", set(), labels=FLUX),
    Row("guard-as-a-label-against-an-annotation", set(), dict.fromkeys(FLUX, "enabled"), FLUX),
    Row("guard-in-capitals", set(), dict.fromkeys(FLUX, "Disabled")),
    Row("guard-in-common-metadata", set(), spec={"commonMetadata": {"annotations": FLUX}}),
    Row("argos-and-helms-guards", {REMOVE, DELETE}, ARGO | KEEP),
    Row("prune-false", set(), spec={"prune": False}),
    Row("prune-false-mirror", set(), spec={"prune": False, "deletionPolicy": "MirrorPrune"}),
    Row("prune-false-orphan", set(), spec={"prune": False, "deletionPolicy": "Orphan"}),
    Row("prune-false-delete", {DELETE}, spec={"prune": False, "deletionPolicy": "Delete"}),
    Row("prune-false-wait", {DELETE}, spec={"prune": False, "deletionPolicy": "WaitForTermination"}),
    Row("prune-true-orphan", {REMOVE}, spec={"deletionPolicy": "Orphan"}),
    Row("guard-against-delete", set(), FLUX, spec={"deletionPolicy": "Delete"}),
    Row("force-on-the-kustomization", {EDIT}, FLUX, spec={"force": True}),
    Row("force", {EDIT}, FLUX | FORCE),
    Row("force-and-a-typo", {EDIT}, FLUX | FORCE, edit=TYPO),
    Row("force-as-a-label", {EDIT}, FLUX, FORCE),
    Row("force-disabled-in-vain", {EDIT}, FLUX | dict.fromkeys(FORCE, "disabled"), spec={"force": True}),
    Row("force-if-not-present", set(), FLUX | FORCE | {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}),
    Row("helm-hook", set(), FLUX | HELM_HOOK),
    Row("unguarded-namespace", {REMOVE, DELETE}, FLUX, namespace={}),
    Row("guarded-namespace", set(), FLUX, namespace=FLUX),
]

UNINSTALL = {"upgrade": {"remediation": {"retries": 1, "strategy": "uninstall"}}}
ROLLBACK = {"upgrade": {"remediation": {"remediateLastFailure": True}}}
# Helm ignores `force` under server-side apply.
REPLACE = {"install": {"replace": True, "serverSideApply": False}, "upgrade": {"force": True}}

RELEASES = [
    Row("no-guard", {REMOVE, DELETE}),
    Row("guard", set(), KEEP),
    Row("guard-as-a-label", {REMOVE, DELETE}, labels=KEEP),
    Row("guard-in-capitals", {REMOVE}, dict.fromkeys(KEEP, "Keep")),
    Row("guard-in-common-metadata", set(), spec={"commonMetadata": {"annotations": KEEP}}),
    Row("fluxs-and-argos-guards", {REMOVE, DELETE}, FLUX | ARGO),
    Row("force-and-replace", set(), KEEP | FORCE, spec=REPLACE),
    Row("uninstall", {REMOVE, EDIT, ADD, DELETE}, spec=UNINSTALL),
    Row(
        "uninstall-without-retries",
        {REMOVE, DELETE},
        spec={"upgrade": {"remediation": {"strategy": "uninstall"}}},
    ),
    Row("guard-against-uninstall", set(), KEEP, spec=UNINSTALL),
    Row("rollback", {REMOVE, ADD, DELETE}, spec=ROLLBACK),
    Row("guard-against-rollback", set(), KEEP, spec=ROLLBACK),
    Row("cleanup-on-fail", {ADD}, KEEP, spec={"upgrade": {"cleanupOnFail": True}}),
    Row("hook", {EDIT}, KEEP | HELM_HOOK),
    Row("install-hook", set(), KEEP | {"helm.sh/hook": "pre-install"}),
    Row("unguarded-namespace", {REMOVE, DELETE}, KEEP, namespace={}),
    Row("guarded-namespace", set(), KEEP, namespace=KEEP),
]
